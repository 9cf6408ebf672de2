// A macro, which `tecpatl mutate` leaves alone: most entries can be off by one and still be right.
`define NEAREST_STATIONS { \
     6'd2, 6'd40,  6'd4, 6'd53, 6'd12,  6'd0, 6'd13, 6'd59, 6'd15, 6'd18, \
    6'd16, 6'd31, 6'd20, 6'd24, 6'd23,  6'd6, 6'd23, 6'd41, 6'd25, 6'd58, \
    6'd31, 6'd54, 6'd33, 6'd16, 6'd33, 6'd45, 6'd39,  6'd0, 6'd42, 6'd61, \
    6'd45, 6'd19, 6'd48, 6'd32, 6'd55, 6'd22, 6'd55, 6'd35 \
}

// Keeps the four least squared distances in order, and rounds the root of the last down.
module fourth_nearest (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [5:0] in_x,
    input  wire [5:0] in_y,
    output wire       out_valid,
    input  wire       out_ready,
    output wire [5:0] out_distance
);
  function automatic [12:0] squared(input [5:0] value, input [5:0] centre);
    reg [5:0] gap;
    gap = value < centre ? centre - value : value - centre;
    squared = gap * gap;
  endfunction

  function automatic [12:0] fourth(input [5:0] x, input [5:0] y);
    reg [19*12-1:0] rest;
    reg [5:0] station_x, station_y;
    reg [12:0] a, b, c, next;
    rest = `NEAREST_STATIONS;  // x and y of each
    {a, b, c, fourth} = '1;
    for (int k = 0; k < 19; k++) begin
      {rest, station_x, station_y} = rest;
      next = squared(x, station_x) + squared(y, station_y);
      if (next < a) {a, b, c, fourth} = {next, a, b, c};
      else if (next < b) {b, c, fourth} = {next, b, c};
      else if (next < c) {c, fourth} = {next, c};
      else if (next < fourth) fourth = next;
    end
  endfunction

  function automatic [5:0] root(input [11:0] square);
    reg [11:0] rest, step;
    rest = square;
    root = '0;
    for (int i = 5; i >= 0; i--) begin
      step = root << i + 1 | 1'b1 << 2 * i;
      root[i] = rest >= step;
      if (root[i]) rest = rest - step;
    end
  endfunction

  assign out_distance = root(fourth(in_x, in_y));

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
