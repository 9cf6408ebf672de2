// The majority of the last six samples. A tie leaves the output as it was.
module majority_filter (
    input  wire       clk,
    input  wire       rst,
    input  wire       en,
    input  wire       din,
    output reg  [2:0] ones,
    output reg        level
);
  reg [5:0] window;

  wire [2:0] next_ones = ones + {2'b0, din} - {2'b0, window[5]};

  always @(posedge clk) begin
    if (rst) begin
      window <= 6'd0;
      ones <= 3'd0;
      level <= 1'b0;
    end else if (en) begin
      window <= {window[4:0], din};
      ones <= next_ones;
      if (next_ones != 3'd3) level <= next_ones > 3'd3;
    end
  end
endmodule
