// Plays the source of descriptors and both memories, and follows each channel through the bursts.
module dma_realign_checker (
    input  wire        clk,
    input  wire        free_rst, free_d_valid, free_r_valid, free_r_err, free_b_valid, free_b_err,
    input  wire [11:0] free_d_src, free_d_dst,
    input  wire [ 7:0] free_d_len,
    input  wire [31:0] free_r_data,
    input  wire        free_r_last,
    input  wire        free_pass,  // do not watch the read beat that is new in this cycle
    output wire        rst, d_valid, r_valid, r_last, r_err, b_valid, b_err,
    output wire [11:0] d_src, d_dst,
    output wire [ 7:0] d_len,
    output wire [31:0] r_data,
    input  wire        d_ready, ar_valid, ar_ready, r_ready, aw_valid, aw_ready,
    input  wire        w_valid, w_ready, w_last, b_ready, done_valid, done_ready, done_err,
    input  wire [11:0] ar_addr, aw_addr,
    input  wire [ 2:0] ar_len, aw_len,
    input  wire [31:0] w_data,
    input  wire [ 3:0] w_strb,
    output wire [11:0] bad,
    output wire        done
);
  reg [1:0] resets = 0;
  always @(posedge clk) resets <= {resets[0], rst};
  assign rst = free_rst || resets == 2'b01;

  wire d_moves = d_valid && d_ready, ar_moves = ar_valid && ar_ready, r_moves = r_valid && r_ready;
  wire aw_moves = aw_valid && aw_ready, w_moves = w_valid && w_ready, b_moves = b_valid && b_ready;
  assign done = !rst && done_valid && done_ready;

  // Descriptors are numbered modulo 16. The unfinished ones are in a ring, from their first offer.
  reg [3:0] accepted = 0, completed = 0;
  wire [3:0] offered = accepted + d_valid;
  reg [255:0] stored = 0;
  wire [255:0] ring;
  for (genvar slot = 0; slot < 8; slot = slot + 1) begin : slots
    assign ring[32*slot+:32] =
        d_valid && accepted[2:0] == slot ? {d_src, d_dst, d_len} : stored[32*slot+:32];
  end

  // A place is {a descriptor's number, its words in earlier bursts}.
  wire [10:0] ar_place, r_place, aw_place, w_place, b_place;
  wire [3:0] r_number = r_place[10:7], w_number = w_place[10:7], b_number = b_place[10:7];
  wire [14:0] ar_burst, aw_burst;
  wire [6:0] r_word, w_word;
  wire [31:0] w_descriptor;
  wire r_ends, w_ends, w_is_last, b_is_last;
  dma_place #(1) ar (.clk, .rst, .ring, .step(ar_moves), .place(ar_place), .burst(ar_burst));
  dma_place #(0) aw (.clk, .rst, .ring, .step(aw_moves), .place(aw_place), .burst(aw_burst));
  dma_place #(0) b (.clk, .rst, .ring, .step(b_moves), .place(b_place), .is_last(b_is_last));
  dma_place #(1, 1) r (
      .clk, .rst, .ring, .step(r_moves), .place(r_place), .word(r_word), .ends(r_ends)
  );
  dma_place #(0, 1) w (
      .clk, .rst, .ring, .step(w_moves), .place(w_place), .word(w_word), .ends(w_ends),
      .is_last(w_is_last), .descriptor(w_descriptor)
  );

  function automatic is_beyond(input [3:0] number, input [3:0] other);
    is_beyond = 4'(number - other - 1) < 8;
  endfunction

  // The environment.
  function automatic [11:0] within_memory(input [11:0] base, input [7:0] bytes);
    within_memory = 13'(base) + bytes > 13'd4096 ? base & 12'hEFF : base;
  endfunction
  wire [7:0] bytes = free_d_len | (free_d_len == 0);
  wire [31:0] legal = {within_memory(free_d_src, bytes), within_memory(free_d_dst, bytes), bytes};
  wire [3:0] too_old = accepted - 4'd8;
  wire has_room = completed != too_old && r_number != too_old && b_number != too_old;
  wire owes_r = r_place != ar_place, owes_b = b_place != aw_place && b_place != w_place;
  wire offers_d = free_d_valid && has_room && !rst;

  tecpatl_source #(32) descriptors (
      .clk, .rst, .free_valid(offers_d),
      .free_data(offers_d ? legal : {free_d_src, free_d_dst, free_d_len}),
      .valid(d_valid), .ready(d_ready), .data({d_src, d_dst, d_len})
  );
  tecpatl_source #(33) read_beats (
      .clk, .rst, .free_valid(free_r_valid && owes_r && !rst), .free_data({free_r_err, free_r_data}),
      .valid(r_valid), .ready(r_ready), .data({r_err, r_data})
  );
  tecpatl_source responses (
      .clk, .rst, .free_valid(free_b_valid && owes_b && !rst), .free_data(free_b_err),
      .valid(b_valid), .ready(b_ready), .data(b_err)
  );
  assign r_last = r_valid ? r_ends : free_r_last;

  // A design may buffer any number of read beats, so one at a time is watched, and any can be.
  reg r_stalled = 0, was_watching = 0;
  reg [42:0] kept = 0;
  wire watching = was_watching || (r_valid && !r_stalled && !free_pass);
  wire [3:0] watched_number;
  wire [6:0] watched_word;
  wire [31:0] watched_data;
  assign {watched_number, watched_word, watched_data} =
      was_watching ? kept : {r_number, r_word, r_data};
  wire watches_w = watching && watched_number == w_number;

  // The write beat that is due.
  reg [3:0] strobes;
  reg [31:0] lanes, expected;
  reg [9:0] index, source;  // of a lane's byte: in the descriptor, and from its first source word
  reg [6:0] needed;  // the last source word that the beat takes a byte from
  integer lane;
  always @* begin
    needed = 0;
    for (lane = 0; lane < 4; lane = lane + 1) begin
      index = {w_word, 2'(lane)} - w_descriptor[9:8];
      source = index + w_descriptor[21:20];
      strobes[lane] = index < w_descriptor[7:0];
      lanes[8*lane+:8] = {8{strobes[lane]}};
      if (strobes[lane]) needed = source[8:2];
      expected[8*lane+:8] = watches_w && source[8:2] == watched_word
          ? watched_data[8*source[1:0]+:8] : w_data[8*lane+:8];
    end
  end
  wire has_its_data =
      is_beyond(r_number, w_number) || (r_number == w_number && needed < r_word + r_valid);

  reg [7:0] failed = 0;
  reg d_stalled = 0;
  reg [31:0] transaction = 1;
  wire [7:0] failing = failed | (r_valid && r_err) << r_number[2:0] | (b_valid && b_err) << b_number[2:0];
  wire may_complete = completed != 4'(accepted + d_moves)
      && (is_beyond(b_number, completed) || (b_number == completed && b_valid && b_is_last));

  always @(posedge clk) begin
    accepted <= rst ? 0 : accepted + d_moves;
    completed <= rst ? 0 : completed + done;
    transaction <= rst ? 1 : transaction + done;
    stored <= ring;
    d_stalled <= d_valid && !d_ready;
    r_stalled <= r_valid && !r_ready;
    failed <= failing & ~(8'(d_valid && !d_stalled) << accepted[2:0]);
    kept <= {watched_number, watched_word, watched_data};
    was_watching <= !rst && watching
        && !(watches_w && w_moves && (needed > watched_word || (w_ends && w_is_last)));
  end

  // A memory that has no reason left to wait for the design holds things up.
  wire held_up = done_valid || (owes_r && !r_valid) || (owes_b && !b_valid)
      || (ar_valid && !owes_r)
      || (aw_valid && aw_place == b_place && (w_valid || w_place != b_place))
      || (w_valid && w_place == b_place && aw_place != b_place);
  wire has_work = completed != offered || r_number != offered || b_number != offered;
  wire any_moves = d_moves || ar_moves || r_moves || aw_moves || w_moves || b_moves || done;
  wire late;
  tecpatl_timer #(500) timer (.clk, .running(!rst && has_work && !any_moves), .counts(!held_up), .late);

  tecpatl_hold #(15, "ar_valid") ar_hold (
      .clk, .rst, .valid(ar_valid), .ready(ar_ready), .data({ar_addr, ar_len}), .bad(bad[0])
  );
  tecpatl_hold #(15, "aw_valid") aw_hold (
      .clk, .rst, .valid(aw_valid), .ready(aw_ready), .data({aw_addr, aw_len}), .bad(bad[1])
  );
  tecpatl_hold #(37, "w_valid") w_hold (
      .clk, .rst, .valid(w_valid), .ready(w_ready), .data({w_data & lanes, w_strb, w_last}), .bad(bad[2])
  );
  tecpatl_hold #(1, "done_valid") done_hold (
      .clk, .rst, .valid(done_valid), .ready(done_ready), .data(done_err), .bad(bad[3])
  );

  wire ar_is_due = ar_place[10:7] != offered, aw_is_due = aw_place[10:7] != offered;
  tecpatl_rule #("order", "a burst is offered, but no descriptor is due one") burst_order (
      .broken(!rst && ((ar_valid && !ar_is_due) || (aw_valid && !aw_is_due))), .bad(bad[4])
  );
  tecpatl_rule #(
      .NAME("bursts"), .TEXT("read bursts must cover the source words, and be as long as they may"),
      .RESULT_BITS(15), .RESULT("ar_addr ar_len")
  ) read_bursts (
      .broken(!rst && ar_valid && ar_is_due && {ar_addr, ar_len} != ar_burst), .bad(bad[5]),
      .expected(ar_burst), .actual({ar_addr, ar_len})
  );
  tecpatl_rule #(
      .NAME("bursts"), .TEXT("write bursts must cover the destination words, and be as long as they may"),
      .RESULT_BITS(15), .RESULT("aw_addr aw_len")
  ) write_bursts (
      .broken(!rst && aw_valid && aw_is_due && {aw_addr, aw_len} != aw_burst), .bad(bad[6]),
      .expected(aw_burst), .actual({aw_addr, aw_len})
  );
  tecpatl_rule #("order", "a write beat is offered before the read beats that hold its bytes") w_order (
      .broken(!rst && w_valid && !has_its_data), .bad(bad[7])
  );
  wire [36:0] right_beat = {expected & lanes, strobes, w_ends}, beat = {w_data & lanes, w_strb, w_last};
  tecpatl_rule #(
      .NAME("data"), .TEXT("a write beat must carry the source's bytes in the destination's lanes"),
      .RESULT_BITS(37), .RESULT("w_data w_strb w_last")
  ) data (
      .broken(!rst && w_valid && has_its_data && beat != right_beat), .bad(bad[8]),
      .expected(right_beat), .actual(beat)
  );
  tecpatl_rule #("order", "done is offered before a descriptor is accepted and answered") done_order (
      .broken(!rst && done_valid && !may_complete), .bad(bad[9]), .transaction
  );
  tecpatl_rule #(
      .NAME("completion"), .TEXT("done_err must say whether the descriptor had an error"),
      .RESULT("done_err")
  ) completion (
      .broken(!rst && done_valid && may_complete && done_err != failing[completed[2:0]]), .bad(bad[10]),
      .transaction, .expected(failing[completed[2:0]]), .actual(done_err)
  );
  tecpatl_rule #("progress", "while work remains, at most 500 cycles may pass with no transfer") progress (
      .broken(late), .bad(bad[11]), .transaction
  );
endmodule

// How far one channel has come through the bursts of the descriptors.
module dma_place #(
    parameter READS = 0,
    parameter BY_BEAT = 0  // a step is a beat, and not a burst
) (
    input  wire         clk, rst, step,
    input  wire [255:0] ring,
    output wire [ 10:0] place,
    output wire [ 31:0] descriptor,
    output wire [ 14:0] burst,    // {addr, len}
    output wire [  6:0] word,     // the beat's, from the descriptor's first
    output wire         ends,     // the step ends the burst
    output wire         is_last   // the burst ends the descriptor
);
  reg [3:0] number = 0;
  reg [6:0] taken = 0;
  reg [2:0] beat = 0;

  assign descriptor = ring[{number[2:0], 5'd0}+:32];
  wire [11:0] base = READS ? descriptor[31:20] : descriptor[19:8];
  wire [11:0] top = base + descriptor[7:0] - 1;
  wire [10:0] first = base[11:2] + taken;
  wire [10:0] limit = first + 11'd7 < (first | 11'd15) ? first + 11'd7 : first | 11'd15;
  wire [2:0] len = (is_last ? top[11:2] : limit) - first;

  assign is_last = top[11:2] <= limit;
  assign {place, burst} = {number, taken, first[9:0], 2'b00, len};
  assign word = taken + beat;
  assign ends = !BY_BEAT || beat == len;

  always @(posedge clk)
    if (rst) {number, taken, beat} <= 0;
    else if (step && !ends) beat <= beat + 1;
    else if (step) {number, taken, beat} <= {number + is_last, is_last ? 7'd0 : taken + len + 7'd1, 3'd0};
endmodule
