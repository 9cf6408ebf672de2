// Counts the events that are owed, keeps them to 7, and follows any one of them to its pulse.
module event_crossing_checker (
    input  wire       step,
    input  wire       src_clk_rises,
    input  wire       src_rst,
    input  wire       free_src_event,
    output wire       src_event,
    input  wire       dst_clk_rises,
    input  wire       dst_rst,
    input  wire       dst_pulse,
    input  wire       free_skip,  // do not follow this event
    output wire [1:0] bad
);
  reg [2:0] owed = 0;
  reg [2:0] place = 0;  // of the followed event among those owed, from 1; or 0

  assign src_event = free_src_event && (src_rst || owed != 7);

  wire released = !src_rst && !dst_rst;
  wire happens = src_clk_rises && !src_rst && src_event;
  wire given = dst_clk_rises && !dst_rst && dst_pulse;
  wire [2:0] next_owed = owed + happens - given;

  always @(posedge step) begin
    owed <= src_rst ? 0 : next_owed;
    if (src_rst) place <= 0;
    else if (place != 0) place <= place - given;
    else if (happens && !free_skip) place <= next_owed;
  end

  wire overdue;
  tecpatl_rounds #(8) age (
      .step, .rises({src_clk_rises, dst_clk_rises}), .running(released && place != 0),
      .passed(overdue)
  );

  tecpatl_rule #("extra", "dst_pulse is 1, but no event is owed") extra (
      .broken(!dst_rst && dst_pulse && owed == 0), .bad(bad[0])
  );
  tecpatl_rule #("lost", "dst_pulse must be 1 when an event has been owed for 8 rounds") lost (
      .broken(released && place != 0 && overdue && !dst_pulse), .bad(bad[1])
  );
endmodule
