// Descriptors wait in a ring. Four walkers go round it, one for each of ar, aw, w and b, so that
// no channel waits for another. Read beats pass straight to w through a byte shifter.
module dma_realign (
    input  wire        clk,
    input  wire        rst,
    input  wire        d_valid,
    output wire        d_ready,
    input  wire [11:0] d_src, d_dst,
    input  wire [ 7:0] d_len,
    output wire        ar_valid,
    input  wire        ar_ready,
    output wire [11:0] ar_addr,
    output wire [ 2:0] ar_len,
    input  wire        r_valid,
    output wire        r_ready,
    input  wire [31:0] r_data,
    input  wire        r_last, r_err,
    output wire        aw_valid,
    input  wire        aw_ready,
    output wire [11:0] aw_addr,
    output wire [ 2:0] aw_len,
    output wire        w_valid,
    input  wire        w_ready,
    output wire [31:0] w_data,
    output wire [ 3:0] w_strb,
    output wire        w_last,
    input  wire        b_valid,
    output wire        b_ready,
    input  wire        b_err,
    output wire        done_valid,
    input  wire        done_ready,
    output wire        done_err
);
  reg [11:0] sources[0:7], destinations[0:7];
  reg [7:0] lengths[0:7];
  reg [7:0] failed;
  reg [2:0] tail;  // the slot that the next descriptor takes
  wire [2:0] ar_slot, aw_slot, w_slot, b_slot, w_len;
  wire [1:0] last_lane;
  wire w_in_last_burst, b_in_last_burst;

  wire [2:0] next_tail = tail + 3'd1;
  wire [11:0] w_source = sources[w_slot], w_destination = destinations[w_slot];
  wire w_moves = w_valid && w_ready;

  dma_walker ar_walker (
      .clk, .rst, .step(ar_valid && ar_ready), .slot(ar_slot),
      .base(sources[ar_slot]), .bytes(lengths[ar_slot]),
      .addr(ar_addr), .len(ar_len), .is_last(), .last_lane()
  );
  dma_walker aw_walker (
      .clk, .rst, .step(aw_valid && aw_ready), .slot(aw_slot),
      .base(destinations[aw_slot]), .bytes(lengths[aw_slot]),
      .addr(aw_addr), .len(aw_len), .is_last(), .last_lane()
  );
  dma_walker w_walker (
      .clk, .rst, .step(w_moves && w_last), .slot(w_slot),
      .base(w_destination), .bytes(lengths[w_slot]),
      .addr(), .len(w_len), .is_last(w_in_last_burst), .last_lane
  );
  dma_walker b_walker (
      .clk, .rst, .step(b_valid && b_ready), .slot(b_slot),
      .base(destinations[b_slot]), .bytes(lengths[b_slot]),
      .addr(), .len(), .is_last(b_in_last_burst), .last_lane()
  );

  assign d_ready  = next_tail != b_slot;
  assign ar_valid = ar_slot != tail;
  assign aw_valid = aw_slot != tail;

  // A write beat takes its lowest `shift` lanes from the previous read beat, and the rest from
  // the one on offer. So a descriptor may begin with a read alone, and end with a write alone.
  reg [31:0] previous;
  reg [2:0] beat;
  reg has_read, has_written;  // for the descriptor in w_slot

  wire [1:0] first_lane = w_destination[1:0];
  wire [1:0] shift = first_lane - w_source[1:0];
  wire is_last_word = w_last && w_in_last_burst;
  wire reads_alone = !has_read && first_lane < shift;
  wire writes_alone = has_read && is_last_word && last_lane < shift;
  wire [31:0] spilled;

  assign r_ready = reads_alone || (w_ready && !writes_alone);
  assign w_valid = writes_alone || (r_valid && !reads_alone);
  assign {w_data, spilled} = {r_data, previous} << 8 * shift;
  assign w_strb = (has_written ? 4'hF : 4'hF << first_lane)
      & (is_last_word ? 4'hF >> ~last_lane : 4'hF);
  assign w_last = beat >= w_len;

  // A descriptor's last response passes straight to done.
  assign done_valid = b_valid && b_in_last_burst;
  assign done_err = failed[b_slot] || b_err;
  assign b_ready = done_ready || !b_in_last_burst;

  always @(posedge clk) begin
    if (d_valid && d_ready) begin
      {sources[tail], destinations[tail], lengths[tail]} <= {d_src, d_dst, d_len};
      failed[tail] <= 1'b0;
      tail <= next_tail;
    end
    if (r_valid && r_ready) begin
      previous <= r_data;
      has_read <= 1'b1;
      if (r_err) failed[w_slot] <= 1'b1;
    end
    if (w_moves) begin
      beat <= w_last ? '0 : beat + 3'd1;
      {has_read, has_written} <= is_last_word ? '0 : '1;
    end
    if (b_valid && b_err) failed[b_slot] <= 1'b1;

    if (rst) {tail, beat, has_read, has_written} <= '0;
  end
endmodule

// Cuts the range of the descriptor in `slot` into bursts, and then goes on to the next slot.
module dma_walker (
    input  wire        clk,
    input  wire        rst,
    input  wire        step,
    output reg  [ 2:0] slot,
    input  wire [11:0] base,
    input  wire [ 7:0] bytes,
    output wire [11:0] addr,
    output wire [ 2:0] len,
    output wire        is_last,   // the burst ends the range
    output wire [ 1:0] last_lane  // of the range's last byte
);
  reg  [6:0] taken;  // words in the earlier bursts
  wire [9:0] last_word;
  assign {last_word, last_lane} = base + bytes - 12'd1;

  wire [9:0] word = base[11:2] + taken;
  wire [9:0] left = last_word - word;
  wire [2:0] longest = word[3] ? ~word[2:0] : '1;  // the boundary is near, or 8 words fit

  assign is_last = left <= longest;
  assign len = is_last ? left[2:0] : longest;
  assign addr = {word, 2'b00};

  always @(posedge clk)
    if (rst) {slot, taken} <= '0;
    else if (step) begin
      slot  <= slot + is_last;
      taken <= is_last ? '0 : taken + len + 7'd1;
    end
endmodule
