// A register gathers the block; closing it loads the code, the bytes and any end
// of frame into a seven-byte shift register, which feeds the output.
module cobs_encoder (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    input  wire [7:0] in_data,
    input  wire       in_last,
    output wire       in_ready,
    output wire       out_valid,
    output wire [7:0] out_data,
    input  wire       out_ready
);
    reg [31:0] block;  // first byte lowest, zeros above the bytes gathered
    reg [2:0]  size;
    reg [55:0] queue;  // first byte due lowest
    reg [2:0]  due;

    assign out_valid = due != 3'd0;
    assign out_data  = queue[7:0];
    assign in_ready  = due == 3'd0 || (due == 3'd1 && out_ready);

    wire       zero     = in_data == 8'h00;
    wire [2:0] new_size = size + {2'd0, !zero};
    wire       close    = zero || in_last || new_size == 3'd5;

    // A frame that ends in 00 closes an empty block too, whose code 01 takes that
    // byte's place. The 00 that ends a frame comes from the zeros above.
    wire        extra    = zero && in_last;
    wire [7:0]  new_byte = extra ? 8'h01 : in_data;
    wire [39:0] body     = {8'd0, block} | ({32'd0, new_byte} << {size, 3'b000});
    wire [2:0]  code     = new_size + 3'd1;

    always @(posedge clk) begin
        if (rst) begin
            block <= 32'd0;
            size  <= 3'd0;
            queue <= 56'd0;
            due   <= 3'd0;
        end else begin
            if (out_valid && out_ready) begin
                queue <= queue >> 8;
                due   <= due - 3'd1;
            end
            if (in_valid && in_ready) begin
                if (close) begin
                    queue <= {8'h00, body, 5'd0, code};
                    due   <= code + {2'd0, extra} + {2'd0, in_last};
                    block <= 32'd0;
                    size  <= 3'd0;
                end else begin
                    block <= body[31:0];
                    size  <= new_size;
                end
            end
        end
    end
endmodule
