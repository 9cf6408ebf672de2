// The shape of a SHA-256 round: a state of 256 bits, and sums of up to six words.
module hash_round (
    input  wire        clk,
    input  wire        load,
    input  wire [31:0] word,
    output reg  [31:0] a
);
  reg [31:0] b, c, d, e, f, g, h;

  function automatic [31:0] turn(input [31:0] x, input integer by);
    turn = x >> by | x << 32 - by;
  endfunction

  wire [31:0] t1 = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + (e & f ^ ~e & g) + word;
  wire [31:0] t2 = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + (a & b ^ a & c ^ b & c);

  always @(posedge clk) begin
    {b, c, d, f, g, h} <= {a, b, c, e, f, g};
    a <= load ? word : t1 + t2;
    e <= load ? d : d + t1;
  end
endmodule
