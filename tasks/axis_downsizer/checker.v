module axis_downsizer_checker (
    input  wire        aclk,
    input  wire        aresetn,
    input  wire        free_s_axis_tvalid,
    input  wire [31:0] free_s_axis_tdata,
    input  wire [ 3:0] free_s_axis_tkeep,
    input  wire        free_s_axis_tlast,
    output wire        s_axis_tvalid,
    input  wire        s_axis_tready,
    output wire [31:0] s_axis_tdata,
    output wire [ 3:0] s_axis_tkeep,
    output wire        s_axis_tlast,
    input  wire        m_axis_tvalid,
    input  wire        m_axis_tready,
    input  wire [ 7:0] m_axis_tdata,
    input  wire        m_axis_tlast,
    output wire [ 6:0] bad,
    output wire        done
);
  wire clk = aclk, rst = !aresetn;

  wire ends_empty = free_s_axis_tvalid && free_s_axis_tlast && free_s_axis_tkeep == 0;
  tecpatl_source #(37) source (
      .clk, .rst,
      .free_valid(free_s_axis_tvalid && !rst),
      .free_data({free_s_axis_tlast, free_s_axis_tkeep | {3'd0, ends_empty}, free_s_axis_tdata}),
      .valid(s_axis_tvalid), .ready(s_axis_tready), .data({s_axis_tlast, s_axis_tkeep, s_axis_tdata})
  );

  wire accepted = s_axis_tvalid && s_axis_tready;
  wire offered = !rst && m_axis_tvalid;
  assign done = offered && m_axis_tready;

  // The bytes of the beat that is accepted, each under its tlast, with the null lanes left out.
  reg [35:0] arriving;
  reg [ 2:0] arrivals;
  integer lane;
  always @* begin
    {arriving, arrivals} = 0;
    for (lane = 3; lane >= 0; lane = lane - 1)
      if (accepted && s_axis_tkeep[lane]) begin
        arriving = {arriving[26:0], s_axis_tlast && arrivals == 0, s_axis_tdata[8*lane+:8]};
        arrivals = arrivals + 1;
      end
  end

  reg [71:0] bytes = 0;  // those that are held, oldest first
  reg [ 3:0] held = 0;
  reg [ 2:0] fresh = 0;  // how many of them were accepted in the last cycle
  reg [31:0] transaction = 1;
  reg was_reset = 1, flowing = 0, steady = 0;

  wire [3:0] kept = held - done;
  reg [71:0] next_bytes;
  integer place;
  always @* begin
    next_bytes = done ? bytes >> 9 : bytes;
    for (place = 0; place < 8; place = place + 1)
      if (kept == place) next_bytes = next_bytes | {36'd0, arriving} << 9 * place;
  end

  // A run begins with nothing held, and lasts while full beats and a ready receiver do.
  wire eager = s_axis_tvalid && &s_axis_tkeep && m_axis_tready;
  wire in_a_run = eager && (steady || held == 0);

  always @(posedge clk) begin
    bytes <= rst ? 0 : next_bytes;
    held <= rst ? 0 : kept + arrivals;
    fresh <= arrivals;
    transaction <= rst ? 1 : transaction + done;
    was_reset <= rst;
    steady <= in_a_run;
    flowing <= in_a_run && (flowing || done);
  end

  tecpatl_hold #(9, "m_axis_tvalid") hold (
      .clk, .rst, .valid(m_axis_tvalid), .ready(m_axis_tready),
      .data({m_axis_tlast, m_axis_tdata}), .bad(bad[0])
  );
  tecpatl_rule #("order", "only a held byte may be offered") order (
      .broken(offered && held == 0), .bad(bad[1])
  );
  tecpatl_rule #(
      .NAME("result"), .TEXT("every byte must be sent once, in order, with tlast on a packet's last"),
      .RESULT_BITS(9), .RESULT("m_axis_tlast m_axis_tdata")
  ) result (
      .broken(offered && held != 0 && {m_axis_tlast, m_axis_tdata} != bytes[8:0]), .bad(bad[2]),
      .transaction, .expected(bytes[8:0]), .actual({m_axis_tlast, m_axis_tdata})
  );
  tecpatl_rule #("latency", "m_axis_tvalid must be 1 while a byte is two cycles old") latency (
      .broken(!rst && held > fresh && !m_axis_tvalid), .bad(bad[3]), .transaction
  );
  tecpatl_rule #("readiness", "s_axis_tready must be 1 while no byte is held") readiness (
      .broken(!rst && !was_reset && held == 0 && !s_axis_tready), .bad(bad[4])
  );
  tecpatl_rule #("capacity", "at most 8 bytes may be held") capacity (
      .broken(!rst && held > 8), .bad(bad[5])
  );
  tecpatl_rule #("rate", "full beats without a pause must leave without a gap") rate (
      .broken(flowing && eager && !m_axis_tvalid), .bad(bad[6]), .transaction
  );
endmodule
