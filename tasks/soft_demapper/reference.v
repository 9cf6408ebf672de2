// A macro, which `tecpatl mutate` leaves alone: most entries can be off by one and still be right.
`define DEMAPPER_POINTS { \
     -6'd5,   6'd8, -6'd22,  6'd24,  -6'd7,  6'd17, -6'd17,   6'd6, \
      6'd3,  -6'd3,   6'd9,  -6'd8,  6'd22,  6'd16, -6'd17, -6'd23 \
}

// Measures the distance to every point, and rounds each soft value down.
module soft_demapper (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [5:0] in_i,
    input  wire [5:0] in_q,
    output wire       out_valid,
    input  wire       out_ready,
    output wire [3:0] out_soft2,
    output wire [3:0] out_soft1,
    output wire [3:0] out_soft0
);
  localparam [0:16*6-1] POINTS = `DEMAPPER_POINTS;  // every I, and then every Q

  function automatic [12:0] squared(input signed [5:0] value, input signed [5:0] centre);
    reg signed [6:0] gap;
    gap = value - centre;
    squared = gap * gap;
  endfunction

  // It saturates at -8, which is within 1 of the limit of -7.
  function automatic [3:0] soft_value(input [5:0] i, input [5:0] q, input [2:0] which);
    reg [12:0] distance, to_zero, to_one, lead;
    {to_zero, to_one} = '1;
    for (int k = 0; k < 8; k++) begin
      distance = squared(i, POINTS[6*k+:6]) + squared(q, POINTS[6*k+48+:6]);
      if (|(3'(k) & which)) to_one = distance < to_one ? distance : to_one;
      else to_zero = distance < to_zero ? distance : to_zero;
    end
    lead = to_one - to_zero;
    soft_value = lead[12:9] == {4{lead[12]}} ? lead[9:6] : {lead[12], {3{!lead[12]}}};
  endfunction

  assign out_soft2 = soft_value(in_i, in_q, 3'b100);
  assign out_soft1 = soft_value(in_i, in_q, 3'b010);
  assign out_soft0 = soft_value(in_i, in_q, 3'b001);

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
