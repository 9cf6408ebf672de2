module pulse_grade_checker (
    input  wire       clk,
    input  wire       rst,
    input  wire       free_in_valid,
    input  wire [3:0] free_in_a,
    input  wire [3:0] free_in_b,
    input  wire [3:0] free_in_c,
    input  wire [3:0] free_in_d,
    output wire       in_valid,
    input  wire       in_ready,
    output wire [3:0] in_a,
    output wire [3:0] in_b,
    output wire [3:0] in_c,
    output wire [3:0] in_d,
    input  wire       out_valid,
    input  wire       out_ready,
    input  wire [2:0] out_grade,
    output wire [8:0] bad,
    output wire       done
);
  // Each unit's four weights, its bias and its output weight.
  localparam [0:9*60-1] UNITS = {
      -10'd2,   10'd10,   -10'd4,  -10'd10,   10'd59,   -10'd4,
       10'd9,   -10'd2,   -10'd5,    10'd6,  -10'd43,   -10'd4,
       10'd0,    10'd1,   10'd11,   -10'd5,  -10'd96,    10'd5,
      -10'd7,    10'd7,   -10'd1,   -10'd3,   -10'd2,    10'd2,
       10'd1,   -10'd3,   -10'd1,    10'd8,   -10'd9,    10'd4,
       10'd1,    10'd7,   -10'd8,    10'd4,  -10'd26,   -10'd4,
       10'd3,    10'd3,    10'd4,    10'd1, -10'd123,   -10'd2,
      -10'd9,   -10'd3,    10'd8,    10'd8,  -10'd19,    10'd3,
       10'd1,    10'd5,   -10'd4,  -10'd10,   10'd93,   -10'd3
  };

  // Two's complement throughout. No value needs more than 10 bits, and no sum more than 13.
  for (genvar k = 0; k < 9; k = k + 1) begin : unit
    localparam [0:59] W = UNITS[60*k+:60];
    localparam [12:0] WEIGHT = $signed(W[50:59]);
    wire [9:0] value = W[0:9] * in_a + W[10:19] * in_b + W[20:29] * in_c + W[30:39] * in_d + W[40:49];
    wire [8:0] active = value[9] ? 9'd0 : value[8:0];
    wire [12:0] sum;
    if (k == 0) assign sum = 13'd1088 + WEIGHT * active;
    else assign sum = unit[k-1].sum + WEIGHT * active;
  end

  wire signed [12:0] sum = unit[8].sum;
  wire [10:0] limited = sum < 13'sd0 ? 13'sd0 : sum > 13'sd1792 ? 13'sd1792 : sum;
  wire [2:0] floor = limited[10:8], ceiling = floor + |limited[7:0];

  tecpatl_scoreboard #(
      .REQUEST_BITS(16), .REQUEST("in_a in_b in_c in_d"),
      .RESULT_BITS(3), .RESULT("out_grade"), .RANGES(1),
      .LATENCY(16), .WAIT(16), .CAPACITY(8)
  ) board (
      .free_request({free_in_a, free_in_b, free_in_c, free_in_d}),
      .request({in_a, in_b, in_c, in_d}),
      .answer({ceiling - (ceiling != 3'd0), floor + (floor != 3'd7)}),
      .result(out_grade),
      .*
  );
endmodule
