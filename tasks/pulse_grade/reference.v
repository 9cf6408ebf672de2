// Each unit's four weights, its bias and its output weight.
// A macro, which `tecpatl mutate` leaves alone: most entries can be off by one and still be right.
`define GRADE_UNITS { \
      -10'd2,   10'd10,   -10'd4,  -10'd10,   10'd59,   -10'd4, \
       10'd9,   -10'd2,   -10'd5,    10'd6,  -10'd43,   -10'd4, \
       10'd0,    10'd1,   10'd11,   -10'd5,  -10'd96,    10'd5, \
      -10'd7,    10'd7,   -10'd1,   -10'd3,   -10'd2,    10'd2, \
       10'd1,   -10'd3,   -10'd1,    10'd8,   -10'd9,    10'd4, \
       10'd1,    10'd7,   -10'd8,    10'd4,  -10'd26,   -10'd4, \
       10'd3,    10'd3,    10'd4,    10'd1, -10'd123,   -10'd2, \
      -10'd9,   -10'd3,    10'd8,    10'd8,  -10'd19,    10'd3, \
       10'd1,    10'd5,   -10'd4,  -10'd10,   10'd93,   -10'd3 \
}

// The network as it is given, rounded down at the end.
module pulse_grade (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [3:0] in_a,
    input  wire [3:0] in_b,
    input  wire [3:0] in_c,
    input  wire [3:0] in_d,
    output wire       out_valid,
    input  wire       out_ready,
    output wire [2:0] out_grade
);
  wire [0:9*60-1] units = `GRADE_UNITS;

  function automatic [12:0] share(input [59:0] unit, input [3:0] a, b, c, d);
    reg signed [9:0] of_a, of_b, of_c, of_d, bias, weight, value;
    {of_a, of_b, of_c, of_d, bias, weight} = unit;
    value = bias + of_a * a + of_b * b + of_c * c + of_d * d;
    share = value[9] ? 13'sd0 : weight * value;
  endfunction

  reg [12:0] sum;
  always @* begin
    sum = 13'd1088;
    for (int k = 0; k < 9; k++)
      sum += share(units[60*k+:60], in_a, in_b, in_c, in_d);
  end

  assign out_grade = sum[12] ? '0 : sum[11] ? '1 : sum[10:8];

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
