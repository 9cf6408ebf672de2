// A 13-bit CRC of up to four bytes a cycle, with a place for one finished result.
module crc_stream (
    input  wire        clk,
    input  wire        rst,
    input  wire        restart,
    input  wire        in_valid,
    input  wire [31:0] in_data,
    input  wire [ 3:0] in_keep,
    input  wire        in_last,
    output wire        in_ready,
    output reg         out_valid,
    output reg  [12:0] out_crc,
    input  wire        out_ready
);
  localparam [12:0] POLYNOMIAL = 13'h1CF5, INITIAL = 13'h0B3D, FINAL_XOR = 13'h1A06;

  function automatic [12:0] with_byte(input [12:0] r, input [7:0] bits);
    with_byte = r;
    for (integer i = 0; i < 8; i = i + 1) begin
      with_byte = (with_byte << 1) ^ (with_byte[12] != bits[0] ? POLYNOMIAL : 13'd0);
      bits = bits >> 1;
    end
  endfunction

  function automatic [12:0] reversed(input [12:0] r);
    for (integer i = 0; i < 13; i = i + 1) reversed[i] = r[12-i];
  endfunction

  reg  [12:0] remainder;

  wire [12:0] start = restart ? INITIAL : remainder;
  wire [12:0] after0 = in_keep[0] ? with_byte(start, in_data[7:0]) : start;
  wire [12:0] after1 = in_keep[1] ? with_byte(after0, in_data[15:8]) : after0;
  wire [12:0] after2 = in_keep[2] ? with_byte(after1, in_data[23:16]) : after1;
  wire [12:0] after3 = in_keep[3] ? with_byte(after2, in_data[31:24]) : after2;

  wire stalled = out_valid && !out_ready;
  assign in_ready = !(in_last && stalled);

  wire accept = in_valid && in_ready;
  wire finish = accept && in_last;

  always @(posedge clk) begin
    remainder <= rst || finish ? INITIAL : accept ? after3 : start;
    out_valid <= !rst && (finish || stalled);
    if (finish) out_crc <= reversed(after3) ^ FINAL_XOR;
  end
endmodule
