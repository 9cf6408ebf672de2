// A seven-byte shift register, oldest byte at the top and zeros below the bytes
// held; a new word is masked, shifted down past what stays, and ORed in.
module gearbox_24_40 (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    input  wire [23:0] in_data,
    input  wire        in_last,
    input  wire [1:0]  in_bytes,
    output wire        in_ready,
    output wire        out_valid,
    output wire [39:0] out_data,
    output wire        out_last,
    output wire [2:0]  out_bytes,
    input  wire        out_ready
);
    reg [55:0] held;
    reg [2:0]  count;
    reg        ended;

    assign out_valid = count >= 3'd5 || ended;
    assign out_data  = held[55:16];
    assign out_bytes = count >= 3'd5 ? 3'd5 : count;
    assign out_last  = ended && count <= 3'd5;

    // What stays after this edge's output word, if any, has left.
    wire        pop        = out_valid && out_ready;
    wire [55:0] rest       = pop ? {held[15:0], 40'd0} : held;
    wire [2:0]  rest_count = pop ? count - out_bytes : count;
    wire        rest_ended = ended && !(pop && out_last);

    assign in_ready = rest_count < 3'd5 && !rest_ended;

    wire [1:0]  new_count = in_last ? in_bytes : 2'd3;
    wire [23:0] new_data  = in_data & ~(24'hFFFFFF >> {new_count, 3'b000});

    always @(posedge clk) begin
        if (rst) begin
            held  <= 56'd0;
            count <= 3'd0;
            ended <= 1'b0;
        end else if (in_valid && in_ready) begin
            held  <= rest | ({new_data, 32'd0} >> {rest_count, 3'b000});
            count <= rest_count + {1'b0, new_count};
            ended <= in_last;
        end else begin
            held  <= rest;
            count <= rest_count;
            ended <= rest_ended;
        end
    end
endmodule
