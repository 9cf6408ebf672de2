// The modules that a task's checker.v may instantiate. docs/streams.md describes them.

// A named rule. `bad` follows `broken`; the other inputs are optional, and serve feedback only.
module tecpatl_rule #(
    parameter NAME = "rule",
    parameter TEXT = "",
    parameter LIMIT = -1,  // replaces {} in the text
    parameter REQUEST_BITS = 1,
    parameter REQUEST = "-",  // the ports that are joined in `request`, with spaces between
    parameter RESULT_BITS = 1,
    parameter RESULT = "-"  // and those in `expected` and `actual`
) (
    input wire broken,
    output wire bad,
    input wire [31:0] transaction,
    input wire [REQUEST_BITS-1:0] request,
    input wire [RESULT_BITS-1:0] expected,
    input wire [RESULT_BITS-1:0] actual
);
  assign bad = broken;
`ifdef TECPATL_REPLAY
  initial $display("rule %m %0s", NAME);
  always @(tecpatl_replay.report)
    if (broken !== 1'b0)
      $display("broken %m %0s %b %b %b %b %b %0d %0s|%0s|%0s", NAME, broken, transaction, request,
               expected, actual, LIMIT, REQUEST, RESULT, TEXT);
`endif
endmodule

// Turns free inputs into a legal source: an offer stays until it is accepted, or a reset comes.
module tecpatl_source #(
    parameter BITS = 1
) (
    input wire clk,
    input wire rst,
    input wire free_valid,
    input wire [BITS-1:0] free_data,
    input wire ready,
    output wire valid,
    output wire [BITS-1:0] data
);
  reg owed = 1'b0;
  reg [BITS-1:0] held = 0;

  assign valid = owed && !rst || free_valid;
  assign data = owed && !rst ? held : free_data;

  always @(posedge clk) begin
    owed <= !rst && valid && !ready;
    held <= data;
  end
endmodule

// The same rule, asked of a stream that the design drives.
module tecpatl_hold #(
    parameter BITS = 1,
    parameter VALID = "valid"  // the port's name, for feedback
) (
    input wire clk,
    input wire rst,
    input wire valid,
    input wire ready,
    input wire [BITS-1:0] data,
    output wire bad
);
  reg owed = 1'b0;
  reg [BITS-1:0] held = 0;
  reg [31:0] transaction = 1;

  always @(posedge clk) begin
    owed <= !rst && valid && !ready;
    held <= data;
    transaction <= rst ? 1 : transaction + (valid && ready);
  end

  tecpatl_rule #(
      .NAME("hold"),
      .TEXT({"once ", VALID, " is 1, it must stay 1 with the same data until the transfer"})
  ) hold (.broken(!rst && owed && !(valid && data == held)), .bad, .transaction);
endmodule

// Counts cycles, and says when the present one would be the first beyond the limit.
module tecpatl_timer #(
    parameter LIMIT = 1
) (
    input wire clk,
    input wire running,  // while this is 0, the count is 0
    input wire counts,
    output wire late
);
  reg [$clog2(LIMIT + 2)-1:0] count = 0;

  assign late = running && counts && count >= LIMIT;
  always @(posedge clk) count <= running ? count + counts : 0;
endmodule

// One stream in, one stream out, one result for each request, in order. It is the source too.
// The rules are those of testbench/scoreboard.py. A limit of -1 is off.
module tecpatl_scoreboard #(
    parameter REQUEST_BITS = 1,
    parameter REQUEST = "-",
    parameter RESULT_BITS = 1,
    parameter RESULT = "-",
    parameter CAPACITY = 1,
    parameter LATENCY = -1,
    parameter WAIT = -1,
    parameter INTERVAL = -1,
    parameter SILENCE = -1,
    parameter SAME_CYCLE = 1,
    parameter RANGES = 0,  // the result has so many fields of one width, each with a tolerance
    parameter ANSWER_BITS = RANGES ? 2 * RESULT_BITS : RESULT_BITS
) (
    input wire clk,
    input wire rst,
    input wire free_in_valid,
    input wire [REQUEST_BITS-1:0] free_request,
    output wire in_valid,
    input wire in_ready,
    output wire [REQUEST_BITS-1:0] request,
    input wire [ANSWER_BITS-1:0] answer,  // the right result of `request`, or {least, most}
    input wire out_valid,
    input wire out_ready,
    input wire [RESULT_BITS-1:0] result,
    output wire [8:0] bad,
    output wire done
);
  localparam TIME_BITS = $clog2(LATENCY + 3);

  tecpatl_source #(REQUEST_BITS) source (
      .clk, .rst, .free_valid(free_in_valid), .free_data(free_request),
      .valid(in_valid), .ready(in_ready), .data(request)
  );

  wire accepted = !rst && in_valid && in_ready;
  wire refused = !rst && in_valid && !in_ready;
  wire offered = !rst && out_valid;
  wire stalled = offered && !out_ready;
  assign done = offered && out_ready;

  // The results that are due, oldest first. An empty place is 0, which helps the prover.
  reg [$clog2(CAPACITY + 2)-1:0] due = 0;
  reg [CAPACITY*ANSWER_BITS-1:0] answers = 0;
  reg [CAPACITY*REQUEST_BITS-1:0] requests = 0;
  reg [CAPACITY*TIME_BITS-1:0] ages = 0;
  reg [31:0] transaction = 1;

  wire any_due = due != 0;
  wire [ANSWER_BITS-1:0] allowed = any_due ? answers[ANSWER_BITS-1:0] : answer;
  wire [REQUEST_BITS-1:0] oldest = any_due ? requests[REQUEST_BITS-1:0] : request;
  wire [TIME_BITS-1:0] age = ages[TIME_BITS-1:0];
  wire [31:0] newest = transaction + due;

  wire [CAPACITY*ANSWER_BITS-1:0] kept_answers = done ? answers >> ANSWER_BITS : answers;
  wire [CAPACITY*REQUEST_BITS-1:0] kept_requests = done ? requests >> REQUEST_BITS : requests;
  wire [CAPACITY*TIME_BITS-1:0] kept_ages = done ? ages >> TIME_BITS : ages;
  wire [$clog2(CAPACITY + 2)-1:0] kept = due - done, next_due = kept + accepted;

  integer place;
  always @(posedge clk) begin
    due <= rst ? 0 : next_due;
    transaction <= rst ? 1 : transaction + done;
    for (place = 0; place < CAPACITY; place = place + 1) begin
      answers[place*ANSWER_BITS+:ANSWER_BITS] <= rst || place >= next_due ? 0
          : place == kept ? answer : kept_answers[place*ANSWER_BITS+:ANSWER_BITS];
      requests[place*REQUEST_BITS+:REQUEST_BITS] <=
          place == kept ? request : kept_requests[place*REQUEST_BITS+:REQUEST_BITS];
      ages[place*TIME_BITS+:TIME_BITS] <=
          rst || place >= next_due ? 0 : kept_ages[place*TIME_BITS+:TIME_BITS] + (stalled ? 0 : 1);
    end
  end

  // The right result that is nearest to the design's. A range may wrap, so it may be signed.
  wire [RESULT_BITS-1:0] expected;
  if (RANGES == 0) assign expected = allowed;
  for (genvar field = 0; field < RANGES; field = field + 1) begin : ranges
    localparam BITS = RESULT_BITS / RANGES;
    wire [BITS-1:0] least = allowed[RESULT_BITS+field*BITS+:BITS], most = allowed[field*BITS+:BITS];
    wire [BITS-1:0] value = result[field*BITS+:BITS];
    assign expected[field*BITS+:BITS] = value - least <= most - least ? value
        : least - value < value - most ? least : most;
  end

  wire owed = any_due || SAME_CYCLE && in_valid && (in_ready || !out_ready);

  tecpatl_hold #(RESULT_BITS, "out_valid") hold (
      .clk, .rst, .valid(out_valid), .ready(out_ready), .data(result), .bad(bad[0])
  );
  tecpatl_rule #("order", "a result is offered, but no request is due one") order (
      .broken(offered && !owed), .bad(bad[1])
  );
  tecpatl_rule #(
      "result",
      RANGES ? "each result must be in its range, of which the nearest end is given as expected"
             : "each result must be right, and in the order of the requests",
      -1, REQUEST_BITS, REQUEST, RESULT_BITS, RESULT
  ) right (
      .broken(offered && owed && result != expected), .bad(bad[2]),
      .transaction, .request(oldest), .expected, .actual(result)
  );
  tecpatl_rule #(
      "capacity", "at most {} results may be due at once", CAPACITY, REQUEST_BITS, REQUEST
  ) capacity (
      .broken(accepted && !done && due == CAPACITY), .bad(bad[3]), .transaction(newest), .request
  );

  if (LATENCY >= 0) begin : with_latency
    tecpatl_rule #(
        "latency", "a result must be offered within {} cycles, stalls aside", LATENCY,
        REQUEST_BITS, REQUEST
    ) latency (
        .broken(!rst && (any_due || accepted) && (out_valid ? age > LATENCY : age >= LATENCY)),
        .bad(bad[4]), .transaction, .request(oldest)
    );
  end else assign bad[4] = 1'b0;

  if (WAIT >= 0) begin : with_wait
    wire late;
    tecpatl_timer #(WAIT) timer (.clk, .running(refused), .counts(!stalled), .late);
    tecpatl_rule #(
        "wait", "a request may be refused in at most {} cycles, stalls aside", WAIT,
        REQUEST_BITS, REQUEST
    ) waiting (.broken(late), .bad(bad[5]), .transaction(newest), .request);
  end else assign bad[5] = 1'b0;

  if (INTERVAL >= 0) begin : with_interval
    // Each eager cycle adds one to a debt, and each request that is accepted pays off INTERVAL.
    reg [$clog2(WAIT + 3)-1:0] debt = 0;
    wire eager = !rst && in_valid && out_ready;
    always @(posedge clk)
      debt <= !eager ? 0 : !accepted ? debt + 1 : debt + 1 > INTERVAL ? debt + 1 - INTERVAL : 0;
    tecpatl_rule #(
        "rate", "at full pace, a request must be accepted every {} cycles", INTERVAL,
        REQUEST_BITS, REQUEST
    ) rate (.broken(eager && !accepted && debt >= WAIT), .bad(bad[6]), .transaction(newest), .request);
  end else assign bad[6] = 1'b0;

  if (SILENCE >= 0) begin : with_silence
    wire deaf, mute;
    tecpatl_timer #(SILENCE) intake (.clk, .running(refused && !any_due), .counts(1'b1), .late(deaf));
    tecpatl_timer #(SILENCE) outlet (
        .clk, .running(!rst && any_due && !out_valid), .counts(1'b1), .late(mute)
    );
    tecpatl_rule #(
        "progress", "with no result due, a request may be refused for at most {} cycles", SILENCE,
        REQUEST_BITS, REQUEST
    ) accepts (.broken(deaf), .bad(bad[7]), .transaction, .request);
    tecpatl_rule #(
        "progress", "while a result is due, at most {} cycles in a row may pass with no offer",
        SILENCE, REQUEST_BITS, REQUEST
    ) offers (.broken(mute), .bad(bad[8]), .transaction, .request(oldest));
  end else assign bad[8:7] = 2'b00;
endmodule

// With several clocks: says when so many rounds have passed. A round ends once every clock has risen.
module tecpatl_rounds #(
    parameter LIMIT = 1,
    parameter CLOCKS = 2
) (
    input wire step,
    input wire [CLOCKS-1:0] rises,
    input wire running,  // while this is 0, the count is 0
    output wire passed
);
  reg [$clog2(LIMIT + 1)-1:0] count = 0;
  reg [CLOCKS-1:0] risen = 0;
  wire ends = &(risen | rises);

  assign passed = count == LIMIT;
  always @(posedge step) begin
    count <= running ? count + (ends && !passed) : 0;
    risen <= running && !ends && !passed ? risen | rises : 0;
  end
endmodule
