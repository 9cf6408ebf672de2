module fourth_nearest_checker (
    input  wire       clk,
    input  wire       rst,
    input  wire       free_in_valid,
    input  wire [5:0] free_in_x,
    input  wire [5:0] free_in_y,
    output wire       in_valid,
    input  wire       in_ready,
    output wire [5:0] in_x,
    output wire [5:0] in_y,
    input  wire       out_valid,
    input  wire       out_ready,
    input  wire [5:0] out_distance,
    output wire [8:0] bad,
    output wire       done
);
  // x and y of each.
  localparam [0:19*12-1] STATIONS = {
     6'd2, 6'd40,  6'd4, 6'd53, 6'd12,  6'd0, 6'd13, 6'd59, 6'd15, 6'd18,
    6'd16, 6'd31, 6'd20, 6'd24, 6'd23,  6'd6, 6'd23, 6'd41, 6'd25, 6'd58,
    6'd31, 6'd54, 6'd33, 6'd16, 6'd33, 6'd45, 6'd39,  6'd0, 6'd42, 6'd61,
    6'd45, 6'd19, 6'd48, 6'd32, 6'd55, 6'd22, 6'd55, 6'd35
  };

  // The four least squared distances so far, in rising order from the top. The fourth of all is
  // under 2047, so any larger one counts as that.
  wire [43:0] nearest[0:19];
  assign nearest[0] = {44{1'b1}};
  wire [12:0] own = in_x * in_x + in_y * in_y;
  for (genvar k = 0; k < 19; k = k + 1) begin : station
    localparam [12:0] X = STATIONS[12*k+:6], Y = STATIONS[12*k+6+:6];
    wire [12:0] square = X * X + Y * Y + own - (X * in_x + Y * in_y << 1);
    wire [10:0] next = square[10:0] | {11{|square[12:11]}};
    wire [10:0] a, b, c, d;
    assign {a, b, c, d} = nearest[k];
    assign nearest[k+1] = {
      next < a ? next : a,
      next < a ? a : next < b ? next : b,
      next < b ? b : next < c ? next : c,
      next < c ? c : next < d ? next : d
    };
  end

  // The square root, rounded down, and then whether anything remains.
  function automatic [6:0] root(input [11:0] square);
    reg [7:0] rest, less;
    reg [5:0] found;
    integer i;
    begin
      {rest, found} = 0;
      for (i = 0; i < 6; i = i + 1) begin
        rest = {rest, square[11-2*i-:2]};
        less = rest - {found, 2'b01};
        found = {found, !less[i+2]};
        if (found[0]) rest = less;
        rest = rest & ~({8{1'b1}} << i + 2);  // these bits are 0, and saying so saves gates
      end
      root = {found, rest != 0};
    end
  endfunction

  wire [6:0] distance = root(nearest[19][10:0]);
  wire [5:0] floor = distance[6:1], ceiling = floor + distance[0];

  tecpatl_scoreboard #(
      .REQUEST_BITS(12), .REQUEST("in_x in_y"),
      .RESULT_BITS(6), .RESULT("out_distance"), .RANGES(1),
      .LATENCY(16), .WAIT(16), .CAPACITY(8)
  ) board (
      .free_request({free_in_x, free_in_y}),
      .request({in_x, in_y}),
      .answer({ceiling - 6'd2, floor + 6'd2}),
      .result(out_distance),
      .*
  );
endmodule
