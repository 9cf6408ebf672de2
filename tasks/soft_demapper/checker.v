module soft_demapper_checker (
    input  wire       clk,
    input  wire       rst,
    input  wire       free_in_valid,
    input  wire [5:0] free_in_i,
    input  wire [5:0] free_in_q,
    output wire       in_valid,
    input  wire       in_ready,
    output wire [5:0] in_i,
    output wire [5:0] in_q,
    input  wire       out_valid,
    input  wire       out_ready,
    input  wire [3:0] out_soft2,
    input  wire [3:0] out_soft1,
    input  wire [3:0] out_soft0,
    output wire [8:0] bad,
    output wire       done
);
  // Every I, and then every Q.
  localparam [0:16*6-1] POINTS = {
     -6'd5,   6'd8, -6'd22,  6'd24,  -6'd7,  6'd17, -6'd17,   6'd6,
      6'd3,  -6'd3,   6'd9,  -6'd8,  6'd22,  6'd16, -6'd17, -6'd23
  };

  // The squared distance to each point, less the sample's own square, which cancels.
  wire signed [12:0] d[0:7];
  for (genvar k = 0; k < 8; k = k + 1) begin : point
    localparam signed [12:0] I = $signed(POINTS[6*k+:6]), Q = $signed(POINTS[6*k+48+:6]);
    assign d[k] = I * I + Q * Q - (I * $signed(in_i) + Q * $signed(in_q) <<< 1);
  end

  function automatic signed [12:0] min(input signed [12:0] a, input signed [12:0] b);
    min = a < b ? a : b;
  endfunction

  // The least and the most that are right, given D1 - D0.
  function automatic [7:0] bounds(input signed [12:0] lead);
    reg [9:0] limited;
    begin
      limited = lead > 13'sd448 ? 13'sd448 : lead < -13'sd448 ? -13'sd448 : lead;
      bounds = {limited[9:6] - (limited[5:0] == 0), limited[9:6] + (limited[9:6] != 4'd7)};
    end
  endfunction

  wire signed [12:0] d01 = min(d[0], d[1]), d23 = min(d[2], d[3]);
  wire signed [12:0] d45 = min(d[4], d[5]), d67 = min(d[6], d[7]);
  wire signed [12:0] even = min(min(d[0], d[2]), min(d[4], d[6]));
  wire signed [12:0] odd = min(min(d[1], d[3]), min(d[5], d[7]));
  wire [7:0] bit2 = bounds(min(d45, d67) - min(d01, d23));
  wire [7:0] bit1 = bounds(min(d23, d67) - min(d01, d45));
  wire [7:0] bit0 = bounds(odd - even);

  tecpatl_scoreboard #(
      .REQUEST_BITS(12), .REQUEST("in_i in_q"),
      .RESULT_BITS(12), .RESULT("out_soft2 out_soft1 out_soft0"), .RANGES(3),
      .LATENCY(16), .WAIT(16), .CAPACITY(8)
  ) board (
      .free_request({free_in_i, free_in_q}),
      .request({in_i, in_q}),
      .answer({bit2[7:4], bit1[7:4], bit0[7:4], bit2[3:0], bit1[3:0], bit0[3:0]}),
      .result({out_soft2, out_soft1, out_soft0}),
      .*
  );
endmodule
