// Each set has a line and a victim, and knows which of the line's bytes it has. Each id has a slot
// that takes those bytes when a read is accepted, and the rest from the fill.
module nonblocking_cache (
    input  wire        clk,
    input  wire        rst,
    input  wire        req_valid,
    output wire        req_ready,
    input  wire        req_we,
    input  wire [ 7:0] req_addr,
    input  wire [15:0] req_wdata,
    input  wire [ 1:0] req_be, req_id,
    output wire        rsp_valid,
    input  wire        rsp_ready,
    output wire [ 1:0] rsp_id,
    output wire [15:0] rsp_data,
    output wire        mem_valid,
    input  wire        mem_ready,
    output wire        mem_we,
    output wire [ 5:0] mem_line,
    output wire [63:0] mem_wdata,
    input  wire        ans_valid,
    input  wire        ans_we,
    input  wire [ 5:0] ans_line,
    input  wire [63:0] ans_data
);
  wire [3:0] req_tag, ans_tag, can_accept, wants_fill, wants_write_back, can_respond,
             fill_sent, write_back_sent, responded;
  wire [1:0] req_set, req_word, ans_set, mem_set;
  wire [63:0] lines[4], victims[4];
  wire [7:0] present[4];
  wire [3:0] tags[4], victim_tags[4];
  wire [15:0] words[4];

  assign {req_tag, req_set, req_word} = req_addr;
  assign {ans_tag, ans_set} = ans_line;
  assign req_ready = can_accept[req_set];
  assign mem_line = {mem_we ? victim_tags[mem_set] : tags[mem_set], mem_set};
  assign mem_wdata = victims[mem_set];
  assign rsp_data = words[rsp_id];

  wire accepts = req_valid && req_ready;
  wire [7:0] req_bytes = {6'd0, req_be} << 2 * req_word;

  // One-hot, by set or by id.
  wire [3:0] to_set = accepts << req_set, to_slot = (accepts && !req_we) << req_id,
             filled = (ans_valid && !ans_we) << ans_set,
             written_back = (ans_valid && ans_we) << ans_set;

  cache_arbiter #(3) memory_arbiter (
      .clk, .rst, .wants({wants_write_back, wants_fill}), .served({write_back_sent, fill_sent}),
      .valid(mem_valid), .ready(mem_ready), .choice({mem_we, mem_set})
  );
  cache_arbiter #(2) response_arbiter (
      .clk, .rst, .wants(can_respond), .served(responded),
      .valid(rsp_valid), .ready(rsp_ready), .choice(rsp_id)
  );

  for (genvar n = 0; n < 4; n++) begin : sets
    reg owned, filling, fill_waits, writing_back, write_back_waits;
    reg [3:0] tag, victim_tag;
    reg [63:0] line, victim;
    reg [7:0] written;  // the bytes stored in this tenure, which a fill must spare

    wire hit = owned && tag == req_tag, dirty = |written;

    assign can_accept[n] = hit || !(filling || (dirty && writing_back));
    assign wants_fill[n] = fill_waits && !(writing_back && victim_tag == tag);
    assign wants_write_back[n] = write_back_waits;
    assign {lines[n], tags[n], victims[n], victim_tags[n]} = {line, tag, victim, victim_tag};
    assign present[n] = !hit ? '0 : filling ? written : '1;

    always @(posedge clk) begin
      if (fill_sent[n]) fill_waits <= '0;
      if (filled[n]) filling <= '0;
      if (write_back_sent[n]) write_back_waits <= '0;
      if (written_back[n]) writing_back <= '0;
      if (to_set[n] && !hit) begin
        {owned, filling, fill_waits} <= '1;
        {tag, written} <= {req_tag, 8'd0};
        if (dirty) {writing_back, write_back_waits, victim_tag, victim} <= {2'b11, tag, line};
      end
      for (int b = 0; b < $bits(written); b++)
        if (to_set[n] && req_we && req_bytes[b])
          {written[b], line[8*b+:8]} <= {1'b1, req_wdata[8*(b%2)+:8]};
        else if (filled[n] && !written[b]) line[8*b+:8] <= ans_data[8*b+:8];
      if (rst) {owned, written, filling, fill_waits, writing_back, write_back_waits} <= '0;
    end
  end

  // A set's next tenure waits for its fill, so a slot's missing bytes come with the set's next fill.
  wire [15:0] req_data = lines[req_set][16*req_word+:16];
  wire [1:0] req_missing = ~present[req_set][2*req_word+:2];

  for (genvar n = 0; n < 4; n++) begin : slots
    reg in_use;
    reg [1:0] set, word, missing;
    reg [7:0] high, low;

    wire [1:0] its_set, its_word, needs;
    wire [7:0] ans_high, ans_low;
    assign {its_set, its_word, needs} =
        to_slot[n] ? {req_set, req_word, req_missing} : {set, word, missing};
    assign {ans_high, ans_low} = ans_data[16*its_word+:16];
    assign can_respond[n] = in_use && !(|missing);
    assign words[n] = {high, low};

    always @(posedge clk) begin
      {set, word} <= {its_set, its_word};
      missing <= filled[its_set] ? '0 : needs;
      if (to_slot[n]) {in_use, high, low} <= {1'b1, req_data};
      if (needs[1]) high <= ans_high;
      if (needs[0]) low <= ans_low;
      if (rst || responded[n]) in_use <= '0;
    end
  end
endmodule

// Round robin. A choice keeps the turn until it is served, and then wants nothing for a cycle.
module cache_arbiter #(
    parameter BITS = 1
) (
    input  wire               clk,
    input  wire               rst,
    input  wire [2**BITS-1:0] wants,
    output wire [2**BITS-1:0] served,
    output wire               valid,
    input  wire               ready,
    output reg  [   BITS-1:0] choice
);
  reg [BITS-1:0] turn;

  always @* begin
    choice = turn;
    repeat ($bits(wants)) if (!wants[choice]) choice++;
  end

  assign valid  = |wants;
  assign served = wants & ready << choice;

  always @(posedge clk) turn <= rst ? '0 : choice;
endmodule
