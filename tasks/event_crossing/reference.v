// Both sides count in Gray code, modulo 8. Pulses are given until the counts agree.
module event_crossing (
    input  wire src_clk,
    input  wire src_rst,
    input  wire src_event,
    input  wire dst_clk,
    input  wire dst_rst,
    output wire dst_pulse
);
  reg [2:0] events;  // on src_clk
  reg [2:0] events_meta, events_seen, pulses;  // on dst_clk

  function automatic [2:0] next_gray(input [2:0] gray);
    reg [2:0] count;
    begin
      count = {gray[2], ^gray[2:1], ^gray} + 3'd1;
      next_gray = count ^ (count >> 1);
    end
  endfunction

  always @(posedge src_clk) begin
    if (src_rst) events <= '0;
    else if (src_event) events <= next_gray(events);
  end

  assign dst_pulse = pulses != events_seen;

  // Reset lasts long enough to flush the synchroniser.
  always @(posedge dst_clk) begin
    events_meta <= events;
    events_seen <= events_meta;
    if (dst_rst) pulses <= '0;
    else if (dst_pulse) pulses <= next_gray(pulses);
  end
endmodule
