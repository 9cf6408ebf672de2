// Compares the whole tag with every listed one. Queue 0 takes what matches none of the others.
module tag_dispatch (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [23:0] in_tag,
    output reg         out_valid,
    input  wire        out_ready,
    output reg  [ 2:0] out_queue
);
  localparam [239:0] QUEUE_1 = 240'h39B133_62C1DC_6FA1CB_85D99E_AACF0E_B18CD0_B47B81_B9D06D_D172F1_DF63AD;
  localparam [239:0] QUEUE_2 = 240'h24FE6F_4EDFD6_85301C_923854_A11E6B_A5237F_B3DA6F_B7174A_F49092_F4D696;
  localparam [239:0] QUEUE_3 = 240'h07DE1C_083137_0F87D9_17F8D3_4148D4_6D5875_8EF211_90CA9E_973082_F28C95;
  localparam [239:0] QUEUE_4 = 240'h032C4A_3CF086_40796D_438672_445DFF_54C65A_6112ED_808D63_BDC19D_CC188F;
  localparam [239:0] QUEUE_5 = 240'h0EB039_1F0E34_69D422_6C287F_7672EE_A8703F_B22EC3_BF031A_C96DE8_D599F0;
  localparam [215:0] QUEUE_6 = 216'h010275_5965DC_6C7E9A_88549E_8E294D_985F71_F5FBC5_FBA2F7_FCD463;
  localparam [215:0] QUEUE_7 = 216'h12442D_2AB131_4488D5_561DBE_59A905_5F3C77_6FECC6_7601F2_C75E58;

  function automatic listed(input [23:0] tag, input [239:0] tags);
    listed = 1'b0;
    for (int i = 0; i < 240; i += 24) listed |= tags[i+:24] == tag;
  endfunction

  reg [2:0] queue;
  always @* begin
    queue = 3'd0;
    if (listed(in_tag, QUEUE_1)) queue = 3'd1;
    if (listed(in_tag, QUEUE_2)) queue = 3'd2;
    if (listed(in_tag, QUEUE_3)) queue = 3'd3;
    if (listed(in_tag, QUEUE_4)) queue = 3'd4;
    if (listed(in_tag, QUEUE_5)) queue = 3'd5;
    if (listed(in_tag, 240'(QUEUE_6))) queue = 3'd6;
    if (listed(in_tag, 240'(QUEUE_7))) queue = 3'd7;
  end

  assign in_ready = !out_valid || out_ready;

  always @(posedge clk) begin
    if (in_ready) out_queue <= queue;
    if (rst) out_valid <= 1'b0;
    else if (in_ready) out_valid <= in_valid;
  end
endmodule
