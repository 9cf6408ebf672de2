// Toggle counter with no adder: a bit flips when enabled and all lower bits are 1.
module counter_4bit (clk, rst, en, count);
  input        clk;
  input        rst;
  input        en;
  output [3:0] count;

  reg  [3:0] count;
  wire [3:0] toggle;

  assign toggle[0] = en;
  assign toggle[1] = en & count[0];
  assign toggle[2] = en & (&count[1:0]);
  assign toggle[3] = en & (&count[2:0]);

  always @(posedge clk) begin
    if (rst) count <= 4'b0000;
    else     count <= count ^ toggle;
  end
endmodule
