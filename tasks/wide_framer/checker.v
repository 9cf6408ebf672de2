// Decodes by runs of 1s and never looks ahead, so it knows each beat as soon as any design can.
module wide_framer_checker (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    input  wire [7:0] in_data,
    input  wire       out_valid,
    input  wire [7:0] out_data,
    input  wire       out_last,
    input  wire [1:0] out_status,
    output wire [2:0] bad,
    output wire       done
);
  localparam BEAT = 14;  // {the number of its reference bit's word, status, last, data}
  localparam DEPTH = 8;  // more than can be due within the latency

  reg [2:0] number = 0;  // of the word on `in_data`

  // A 0 and the 1s after it may be a delimiter, so a byte is only a candidate until the next 0.
  reg [2:0] ones, count, candidate_word;
  reg [7:0] partial, candidate, held;
  reg in_frame, has_candidate, has_held, left_over;
  reg [36:0] state = 0;

  reg [2*BEAT-1:0] found;  // a word settles two beats at most; the newest is lowest
  reg [1:0] finds;
  integer i;
  always @* begin
    {ones, count, candidate_word, partial, candidate, held, in_frame, has_candidate, has_held,
     left_over} = state;
    {found, finds} = 0;
    for (i = 0; i < 8; i = i + 1) begin
      if (ones == 6) begin
        if (has_held) begin
          found = {found[BEAT-1:0], number, in_data[i], !in_data[i] && left_over, 1'b1, held};
          finds = finds + 1;
        end
        in_frame = !in_data[i];
        {count, has_candidate, has_held, left_over} = 0;
      end else if (in_frame) begin
        if (!in_data[i]) begin
          if (has_candidate && has_held) begin
            found = {found[BEAT-1:0], candidate_word, 3'b000, held};
            finds = finds + 1;
          end
          if (has_candidate) {has_held, held, has_candidate} = {1'b1, candidate, 1'b0};
          left_over = count != 0;
        end
        if (ones != 5) begin
          partial = {in_data[i], partial[7:1]};
          if (count == 7) {has_candidate, candidate, candidate_word} = {1'b1, partial, number};
          count = count + 1;
        end
      end
      ones = in_data[i] ? ones + (ones != 7) : 0;
    end
  end

  reg [DEPTH*BEAT-1:0] queue = 0;  // the newest is lowest
  reg [3:0] queued = 0;
  reg [31:0] transaction = 1;

  wire [1:0] arrivals = in_valid ? finds : 0;
  wire [3:0] due = queued + arrivals;
  wire [DEPTH*BEAT-1:0] beats =
      arrivals == 2 ? {queue, found} : arrivals == 1 ? {queue, found[BEAT-1:0]} : queue;
  assign done = !rst && out_valid;
  wire [3:0] kept = due - done;

  reg [10:0] expected;
  reg [2:0] oldest_word;  // of the beats that are kept
  integer place;
  always @* begin
    {expected, oldest_word} = 0;
    for (place = 0; place < DEPTH; place = place + 1) begin
      if (due == place + 1) expected = beats[BEAT*place+:11];
      if (kept == place + 1) oldest_word = beats[BEAT*place+11+:3];
    end
  end

  always @(posedge clk) begin
    if (rst) state <= {3'd7, 34'd0};
    else if (in_valid)
      state <= {ones, count, candidate_word, partial, candidate, held, in_frame, has_candidate,
                has_held, left_over};
    number <= rst ? 0 : number + in_valid;
    queue <= beats;
    queued <= rst ? 0 : kept;
    transaction <= rst ? 1 : transaction + done;
  end

  wire [10:0] actual = {out_last ? out_status : 2'd0, out_last, out_data};
  wire [2:0] age = number - oldest_word;

  tecpatl_rule #("order", "out_valid is 1, but the line so far settles no further beat") order (
      .broken(done && due == 0), .bad(bad[0]), .transaction
  );
  tecpatl_rule #(
      .NAME("result"), .TEXT("the beats must be the whole bytes of all frames, in order"),
      .RESULT_BITS(11), .RESULT("out_status out_last out_data")
  ) result (
      .broken(done && due != 0 && actual != expected), .bad(bad[1]), .transaction, .expected, .actual
  );
  tecpatl_rule #("latency", "a beat must come within 4 words of its reference bit") latency (
      .broken(!rst && in_valid && due > done && age == 4), .bad(bad[2]),
      .transaction(transaction + done)
  );
endmodule
