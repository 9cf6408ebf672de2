// The kept lanes are first squeezed together, then ORed into an eight-byte shift
// register that has its oldest byte in lane 0 and zeros above the bytes held.
module byte_packer (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    input  wire [31:0] in_data,
    input  wire [3:0]  in_keep,
    input  wire        in_last,
    output wire        in_ready,
    output wire        out_valid,
    output wire [31:0] out_data,
    output wire [3:0]  out_keep,
    output wire        out_last,
    input  wire        out_ready
);
    reg [63:0] held;
    reg [3:0]  count;
    reg        ended;

    wire more = count > 4'd4;

    assign out_valid = more || ended;
    assign out_data  = held[31:0];
    assign out_keep  = {count > 4'd3, count > 4'd2, count > 4'd1, count > 4'd0};
    assign out_last  = ended && !more;
    assign in_ready  = !ended && (!out_valid || out_ready);

    // The input word without its gaps.
    reg [31:0] dense;
    reg [3:0]  dense_count;
    integer    lane;
    always @* begin
        dense       = 32'd0;
        dense_count = 4'd0;
        for (lane = 3; lane >= 0; lane = lane - 1)
            if (in_keep[lane]) begin
                dense       = {dense[23:0], in_data[8*lane +: 8]};
                dense_count = dense_count + 4'd1;
            end
    end

    // What stays after this edge's output word, if any, has left.
    wire        pop        = out_valid && out_ready;
    wire [63:0] rest       = pop ? {32'd0, held[63:32]} : held;
    wire [3:0]  rest_count = !pop ? count : more ? count - 4'd4 : 4'd0;
    wire [3:0]  total      = rest_count + dense_count;

    always @(posedge clk) begin
        if (rst) begin
            held  <= 64'd0;
            count <= 4'd0;
            ended <= 1'b0;
        end else if (in_valid && in_ready) begin
            held  <= rest | ({32'd0, dense} << {rest_count, 3'b000});
            count <= total;
            ended <= in_last && total != 4'd0;
        end else begin
            held  <= rest;
            count <= rest_count;
            ended <= ended && rest_count != 4'd0;
        end
    end
endmodule
