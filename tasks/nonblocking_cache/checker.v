// Plays the processor and the memory. It checks the data of one byte, which the search chooses.
module nonblocking_cache_checker (
    input  wire        clk,
    input  wire        free_rst, free_req_valid, free_req_we, free_ans_valid, free_ans_we,
    input  wire [ 7:0] free_req_addr,
    input  wire [15:0] free_req_wdata,
    input  wire [ 1:0] free_req_be, free_req_id,
    input  wire [ 5:0] free_ans_line,
    input  wire [63:0] free_ans_data,
    input  wire [ 8:0] free_watched,  // under reset: the byte's address,
    input  wire [ 7:0] free_contents,  // and what the memory holds there
    input  wire [ 7:0] free_focus,  // bits of a request's address to take from the byte's
    input  wire [ 2:0] free_pick,  // if not 0, answer this entry of the list
    output wire        rst, req_valid, req_we, ans_valid,
    output wire [ 7:0] req_addr,
    output wire [15:0] req_wdata,
    output wire [ 1:0] req_be, req_id,
    output wire        ans_we,
    output wire [ 5:0] ans_line,
    output reg  [63:0] ans_data,
    input  wire        req_ready, rsp_valid, rsp_ready, mem_valid, mem_ready, mem_we,
    input  wire [ 1:0] rsp_id,
    input  wire [15:0] rsp_data,
    input  wire [ 5:0] mem_line,
    input  wire [63:0] mem_wdata,
    output wire [11:0] bad,
    output wire        done
);
  localparam PLACES = 10, ENTRY = 23;

  reg [1:0] resets = 0;
  always @(posedge clk) resets <= {resets[0], rst};
  assign rst = free_rst || resets == 2'b01;

  reg [8:0] watched = 0;
  reg [7:0] in_memory = 0, latest = 0;  // the byte in the memory, and after all accepted writes

  // The unanswered transactions, oldest first. An entry has these fields, and an empty place is 0.
  localparam LINE = 0, WE = 6, SENT = 7, USED = 8, AGE = 9, PASSED = 11, BYTE = 15;
  reg [PLACES*ENTRY-1:0] list = 0;

  // The processor.
  reg [3:0] in_use = 0;
  wire offers = free_req_valid && !rst && !list[8*ENTRY+USED] && (free_req_we || !in_use[free_req_id]);
  wire stores_nothing = offers && free_req_we && free_req_be == 0;
  tecpatl_source #(29) requests (
      .clk, .rst, .free_valid(offers),
      .free_data({free_req_we, free_req_addr & ~free_focus | watched[8:1] & free_focus,
                  free_req_wdata, free_req_be | {2{stores_nothing}}, free_req_id}),
      .valid(req_valid), .ready(req_ready), .data({req_we, req_addr, req_wdata, req_be, req_id})
  );

  // The memory. Of a line's transactions, only the oldest can have been sent.
  reg [PLACES-1:0] answered;
  reg [5:0] picked;
  reg answered_we;
  reg [7:0] answered_byte;
  integer a;
  always @* begin
    picked = free_ans_line;
    for (a = 1; a < 8; a = a + 1) if (free_pick == a) picked = list[(a-1)*ENTRY+LINE+:6];
    {answered_we, answered_byte} = {free_ans_we, 8'd0};
    for (a = 0; a < PLACES; a = a + 1) begin
      answered[a] = free_ans_valid && !rst && list[a*ENTRY+SENT] && list[a*ENTRY+LINE+:6] == picked;
      if (answered[a]) {answered_we, answered_byte} = {list[a*ENTRY+WE], list[a*ENTRY+BYTE+:8]};
    end
    ans_data = free_ans_data;
    for (a = 0; a < 8; a = a + 1)
      if (|answered && !answered_we && {picked, 3'(a)} == watched) ans_data[8*a+:8] = in_memory;
  end
  assign {ans_valid, ans_we, ans_line} = {|answered, answered_we, picked};

  // The request's set.
  reg [3:0] owned = 0;
  reg [23:0] owners = 0;
  reg [31:0] written = 0;  // in each tenure, by byte
  wire [5:0] line = req_addr[7:2];
  wire [1:0] set = line[1:0];
  wire [5:0] owner = owners[6*set+:6];
  wire [7:0] set_written = written[8*set+:8];
  wire hit = owned[set] && owner == line, dirty = set_written != 0;
  wire accepted = req_valid && req_ready;
  wire reads = accepted && !req_we, misses = accepted && !hit;

  // The list after this cycle's answer, then its miss, then its transfer.
  reg [PLACES*ENTRY-1:0] now, next;
  reg [ENTRY-1:0] entry;
  reg [3:0] count, of_line;
  reg [7:0] owed_byte;
  reg clear, closing_up, issuable, is_owed, any_due, starved;
  integer p, q;
  always @* begin
    {clear, closing_up, count, of_line, is_owed, owed_byte, any_due, starved} = 21'h100000;
    now = list;
    for (p = 0; p < PLACES; p = p + 1) begin
      entry = list[p*ENTRY+:ENTRY];
      if (entry[USED] && entry[LINE+:6] == owner) clear = 0;
      if (dirty && entry[WE] && (!entry[SENT] || entry[LINE+:2] == set)) clear = 0;
      closing_up = closing_up || answered[p];
      if (closing_up) now[p*ENTRY+:ENTRY] = list >> (p + 1) * ENTRY;
      count = count + now[p*ENTRY+USED];
    end
    for (p = 0; p < PLACES; p = p + 1) begin
      if (misses && count == p) now[p*ENTRY+:ENTRY] = {3'b100, line};
      if (misses && dirty && count + 1 == p) now[p*ENTRY+:ENTRY] = {latest, 6'd0, 3'b101, owner};
    end
    for (p = 0; p < PLACES; p = p + 1) begin
      entry = now[p*ENTRY+:ENTRY];
      of_line = of_line + (entry[USED] && entry[LINE+:6] == line);
      issuable = entry[USED] && !entry[SENT];
      for (q = 0; q < p; q = q + 1) if (now[q*ENTRY+LINE+:6] == entry[LINE+:6]) issuable = 0;
      if (issuable && {mem_valid, mem_we, mem_line} == {1'b1, entry[WE], entry[LINE+:6]}) begin
        {is_owed, owed_byte} = {1'b1, entry[BYTE+:8]};
        entry[SENT] = mem_ready;
      end
      if (issuable && entry[AGE+:2] == 2) begin
        any_due = 1;
        if (mem_valid && mem_ready && !entry[SENT]) entry[PASSED+:4] = entry[PASSED+:4] + 1;
        starved = starved || entry[PASSED+:4] > 8;
      end else entry[AGE+:2] = entry[AGE+:2] + issuable;
      next[p*ENTRY+:ENTRY] = entry;
    end
  end

  // Each id's read. It is answerable once `waits` more answers have come for its line.
  assign done = !rst && rsp_valid && rsp_ready;
  wire [3:0] open = in_use | 4'(reads) << req_id, responded = done ? 4'd1 << rsp_id : 4'd0;
  wire [3:0] read_due, read_starved, read_watched;
  wire [31:0] read_bytes;
  for (genvar id = 0; id < 4; id = id + 1) begin : ids
    reg [7:0] address = 0, value = 0;
    reg [3:0] waited = 0, passed = 0;
    reg [1:0] age = 0;
    wire [3:0] waits = in_use[id] ? waited - (waited != 0 && ans_valid && ans_line == address[7:2])
        : hit && &set_written[2*req_addr[1:0]+:2] ? 0 : of_line;
    assign read_due[id] = in_use[id] && age == 2;
    assign read_starved[id] = read_due[id] && done && !responded[id] && passed == 8;
    assign read_watched[id] = (in_use[id] ? address : req_addr) == watched[8:1];
    assign read_bytes[8*id+:8] = in_use[id] ? value : latest;
    always @(posedge clk) begin
      if (!in_use[id]) {address, value} <= {req_addr, latest};
      waited <= waits;
      age <= waits != 0 ? 0 : in_use[id] ? age + (age != 2) : 1;
      passed <= read_due[id] ? passed + done : 0;
    end
  end

  reg refused_clear = 0;
  wire refuses_clear = req_valid && !req_ready && !hit && (!owned[set] || clear);
  wire [7:0] stores = req_we ? req_be << 2 * req_addr[1:0] : 8'd0;
  integer s;
  always @(posedge clk) begin
    {list, in_use, refused_clear} <= {next, open & ~responded, refuses_clear};
    for (s = 0; s < 4; s = s + 1)
      if (accepted && set == s)
        {owned[s], owners[6*s+:6], written[8*s+:8]} <= {1'b1, line, (hit ? set_written : 8'd0) | stores};
    if (accepted && line == watched[8:3] && stores[watched[2:0]]) latest <= req_wdata[8*watched[0]+:8];
    if (ans_valid && ans_we && ans_line == watched[8:3]) in_memory <= answered_byte;
    if (rst) begin
      {list, in_use, owned, written} <= 0;
      {watched, in_memory, latest} <= {free_watched, free_contents, free_contents};
    end
  end

  tecpatl_hold #(18, "rsp_valid") rsp_hold (
      .clk, .rst, .valid(rsp_valid), .ready(rsp_ready), .data({rsp_id, rsp_data}), .bad(bad[0])
  );
  tecpatl_hold #(71, "mem_valid") mem_hold (
      .clk, .rst, .valid(mem_valid), .ready(mem_ready),
      .data({mem_we, mem_line, mem_we ? mem_wdata : 64'd0}), .bad(bad[1])
  );
  tecpatl_rule #("reads", "a response is offered, but no read with its id is waiting") no_read (
      .broken(!rst && rsp_valid && !open[rsp_id]), .bad(bad[2])
  );
  reg [15:0] right_word;
  reg [63:0] right_line;
  always @* begin
    {right_word, right_line} = {rsp_data, mem_wdata};
    if (read_watched[rsp_id]) right_word[8*watched[0]+:8] = read_bytes[8*rsp_id+:8];
    if (mem_line == watched[8:3]) right_line[8*watched[2:0]+:8] = owed_byte;
  end
  tecpatl_rule #(
      .NAME("reads"), .TEXT("a read must return the word as it stood when the read was accepted"),
      .RESULT_BITS(16), .RESULT("rsp_data")
  ) read_data (
      .broken(!rst && rsp_valid && open[rsp_id] && rsp_data != right_word), .bad(bad[3]),
      .expected(right_word), .actual(rsp_data)
  );
  tecpatl_rule #("traffic", "only an issuable transaction may be offered") not_owed (
      .broken(!rst && mem_valid && !is_owed), .bad(bad[4])
  );
  tecpatl_rule #(
      .NAME("traffic"), .TEXT("a write-back must carry the line as it stood at the end of its tenure"),
      .RESULT_BITS(64), .RESULT("mem_wdata")
  ) write_back_data (
      .broken(!rst && is_owed && mem_we && mem_wdata != right_line), .bad(bad[5]),
      .expected(right_line), .actual(mem_wdata)
  );
  tecpatl_rule #("hits", "req_ready must be 1 while a hit is offered") hits (
      .broken(req_valid && hit && !req_ready), .bad(bad[6])
  );
  tecpatl_rule #("misses", "a miss must be accepted by its second clear cycle in a row") clear_misses (
      .broken(refused_clear && refuses_clear), .bad(bad[7])
  );
  tecpatl_rule #("latency", "rsp_valid must be 1 while a read is due") rsp_latency (
      .broken(!rst && |read_due && !rsp_valid), .bad(bad[8])
  );
  tecpatl_rule #("latency", "mem_valid must be 1 while a transaction is due") mem_latency (
      .broken(!rst && any_due && !mem_valid), .bad(bad[9])
  );
  tecpatl_rule #("fairness", "at most 8 other responses may pass a read that is due") rsp_fairness (
      .broken(|read_starved), .bad(bad[10])
  );
  tecpatl_rule #("fairness", "at most 8 others may pass a transaction that is due") mem_fairness (
      .broken(!rst && starved), .bad(bad[11])
  );
endmodule
