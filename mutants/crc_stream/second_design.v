// A chain of four byte-wide CRC steps, each bypassed if its lane is not kept,
// between a running register and a result register.
module crc_stream (
    input  wire        clk,
    input  wire        rst,
    input  wire        restart,
    input  wire        in_valid,
    input  wire [31:0] in_data,
    input  wire [3:0]  in_keep,
    input  wire        in_last,
    output wire        in_ready,
    output reg         out_valid,
    output reg  [12:0] out_crc,
    input  wire        out_ready
);
    localparam [12:0] SEED = 13'h0B3D, POLY = 13'h1CF5, XOR_OUT = 13'h1A06;

    function [12:0] add_byte(input [12:0] r, input [7:0] data);
        integer i;
        begin
            add_byte = r;
            for (i = 0; i < 8; i = i + 1)
                add_byte = {add_byte[11:0], 1'b0} ^ (POLY & {13{add_byte[12] ^ data[i]}});
        end
    endfunction

    function [12:0] reversed(input [12:0] r);
        integer i;
        begin
            for (i = 0; i < 13; i = i + 1) reversed[i] = r[12 - i];
        end
    endfunction

    reg [12:0] running;

    wire [12:0] start  = restart ? SEED : running;
    wire [12:0] after0 = in_keep[0] ? add_byte(start,  in_data[7:0])   : start;
    wire [12:0] after1 = in_keep[1] ? add_byte(after0, in_data[15:8])  : after0;
    wire [12:0] after2 = in_keep[2] ? add_byte(after1, in_data[23:16]) : after1;
    wire [12:0] after3 = in_keep[3] ? add_byte(after2, in_data[31:24]) : after2;

    assign in_ready = !(in_last && out_valid && !out_ready);

    wire accept = in_valid && in_ready;

    always @(posedge clk) begin
        if (rst) begin
            running   <= SEED;
            out_valid <= 1'b0;
            out_crc   <= 13'd0;
        end else begin
            running <= !accept ? start : in_last ? SEED : after3;
            if (accept && in_last) begin
                out_valid <= 1'b1;
                out_crc   <= reversed(after3) ^ XOR_OUT;
            end else if (out_ready) begin
                out_valid <= 1'b0;
            end
        end
    end
endmodule
