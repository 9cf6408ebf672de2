// Holds one beat, and moves its kept lanes, lowest first, through an output register.
module axis_downsizer (
    input  wire        aclk,
    input  wire        aresetn,
    input  wire        s_axis_tvalid,
    output wire        s_axis_tready,
    input  wire [31:0] s_axis_tdata,
    input  wire [ 3:0] s_axis_tkeep,
    input  wire        s_axis_tlast,
    output reg         m_axis_tvalid,
    input  wire        m_axis_tready,
    output reg  [ 7:0] m_axis_tdata,
    output reg         m_axis_tlast
);
  reg  [31:0] data;
  reg  [ 3:0] keep;  // the lanes that are still to go
  reg         last;

  wire [ 1:0] lane = keep[0] ? 2'd0 : keep[1] ? 2'd1 : keep[2] ? 2'd2 : 2'd3;
  wire [ 3:0] rest = keep & (keep - 4'd1);
  wire        advance = !m_axis_tvalid || m_axis_tready;

  assign s_axis_tready = advance && rest == 4'd0;

  always @(posedge aclk) begin
    if (!aresetn) begin
      keep <= 4'd0;
      m_axis_tvalid <= 1'b0;
    end else if (advance) begin
      keep <= s_axis_tvalid && s_axis_tready ? s_axis_tkeep : rest;
      m_axis_tvalid <= |keep;
    end

    if (s_axis_tready) begin
      data <= s_axis_tdata;
      last <= s_axis_tlast;
    end
    if (advance) begin
      m_axis_tdata <= data[8*lane+:8];
      m_axis_tlast <= last && rest == 4'd0;
    end
  end
endmodule
