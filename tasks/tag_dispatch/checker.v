module tag_dispatch_checker (
    input  wire        clk,
    input  wire        rst,
    input  wire        free_in_valid,
    input  wire [23:0] free_in_tag,
    output wire        in_valid,
    input  wire        in_ready,
    output wire [23:0] in_tag,
    input  wire        out_valid,
    input  wire        out_ready,
    input  wire [ 2:0] out_queue,
    output wire [ 8:0] bad,
    output wire        done
);
  localparam [78*24-1:0] TAGS = {
    216'h12442D_2AB131_4488D5_561DBE_59A905_5F3C77_6FECC6_7601F2_C75E58,
    216'h010275_5965DC_6C7E9A_88549E_8E294D_985F71_F5FBC5_FBA2F7_FCD463,
    240'h0EB039_1F0E34_69D422_6C287F_7672EE_A8703F_B22EC3_BF031A_C96DE8_D599F0,
    240'h032C4A_3CF086_40796D_438672_445DFF_54C65A_6112ED_808D63_BDC19D_CC188F,
    240'h07DE1C_083137_0F87D9_17F8D3_4148D4_6D5875_8EF211_90CA9E_973082_F28C95,
    240'h24FE6F_4EDFD6_85301C_923854_A11E6B_A5237F_B3DA6F_B7174A_F49092_F4D696,
    240'h39B133_62C1DC_6FA1CB_85D99E_AACF0E_B18CD0_B47B81_B9D06D_D172F1_DF63AD,
    240'h14DC58_1A4E6F_1E9EA3_2CA962_759495_819035_9DDA07_AAB625_B7ED8C_CF4818
  };

  // Whether the tag is listed, and its queue. The first six queues have ten tags, and the rest nine.
  function automatic [3:0] look_up(input [23:0] tag);
    integer i;
    begin
      look_up = 0;
      for (i = 0; i < 78; i = i + 1)
        look_up = look_up | {4{TAGS[24*i+:24] == tag}} & 8 + (i < 69 ? i / 10 : 7);
    end
  endfunction

  // An offer of an unlisted value becomes one of the tags.
  function automatic [23:0] some_tag(input [6:0] choice);
    integer i;
    begin
      some_tag = 0;
      for (i = 0; i < 78; i = i + 1)
        some_tag = some_tag | {24{choice == i || choice == i + 78}} & TAGS[24*i+:24];
    end
  endfunction

  wire [3:0] free_entry = look_up(free_in_tag), entry = look_up(in_tag);

  tecpatl_scoreboard #(
      .REQUEST_BITS(24), .REQUEST("in_tag"),
      .RESULT_BITS(3), .RESULT("out_queue"),
      .LATENCY(12), .WAIT(12), .CAPACITY(8)
  ) board (
      .free_request(!free_in_valid || free_entry[3] ? free_in_tag : some_tag(free_in_tag[6:0])),
      .request(in_tag),
      .answer(entry[2:0]),
      .result(out_queue),
      .*
  );
endmodule
