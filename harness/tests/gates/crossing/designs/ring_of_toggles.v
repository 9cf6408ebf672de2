// A Johnson counter, arrays for the stages, and resets that pass through registers of their own.
module event_crossing (
    input logic src_clk, src_rst, src_event, dst_clk, dst_rst,
    output logic dst_pulse
);
  logic [3:0] ring, follower;
  logic [3:0] stage[2];
  logic [1:0] settling;

  always_ff @(posedge src_clk)
    if (src_rst) ring <= '0;
    else if (src_event) ring <= {ring[2:0], !ring[3]};

  always_ff @(posedge dst_clk or posedge dst_rst)
    if (dst_rst) settling <= '1;
    else settling <= settling >> 1;

  always_ff @(posedge dst_clk or posedge settling[0])
    if (settling[0]) begin
      stage[0] <= '0;
      stage[1] <= '0;
      follower <= '0;
    end else begin
      stage[0] <= ring;
      stage[1] <= stage[0];
      if (dst_pulse) follower <= {follower[2:0], !follower[3]};
    end

  assign dst_pulse = follower != stage[1];
endmodule
