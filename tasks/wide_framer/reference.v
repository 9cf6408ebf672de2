// A bit-serial deframer, unrolled eight times. It runs a word behind the line, so that it knows a
// delimiter at its first bit, and holds each byte until it knows whether that is the last.
module wide_framer (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    input  wire [7:0] in_data,
    output reg        out_valid,
    output reg  [7:0] out_data,
    output reg        out_last,
    output reg  [1:0] out_status
);
  localparam [6:0] DELIMITER = 7'b1111110;  // its first seven bits, the earliest in bit 0

  reg [7:0] word;  // being decoded
  reg [4:0] earlier;  // the five bits before it
  reg in_frame, next_in_frame;
  reg skipping, next_skipping;  // a delimiter's 1s, and the 0 that ends them
  reg [2:0] count, next_count;  // bits in `partial`
  reg [7:0] partial, next_partial;
  reg [7:0] held, next_held;
  reg [1:0] status, next_status;
  reg is_held, is_last;  // `held` waits for the frame to go on or close; or it has closed
  reg completes, closes;  // `word` ends a byte; a delimiter begins in it

  wire [15:0] ahead = {in_data, word};
  wire [12:0] behind = {word, earlier};

  integer i;
  always @* begin
    {next_in_frame, next_skipping, next_count} = {in_frame, skipping, count};
    {next_partial, next_held, next_status} = {partial, held, status};
    {completes, closes} = 2'b00;
    for (i = 0; i < 8; i = i + 1)
      if (ahead[i+:7] == DELIMITER) begin
        if (!closes) next_status = ahead[i+7] ? 2'd2 : {1'b0, |next_count};
        closes = 1'b1;
        next_in_frame = !ahead[i+7];
        next_skipping = 1'b1;
        next_count = 3'd0;
      end else if (next_skipping) begin
        next_skipping = word[i];
      end else if (next_in_frame && !(&behind[i+:5])) begin
        next_partial = {word[i], next_partial[7:1]};
        if (&next_count) {completes, next_held} = {1'b1, next_partial};
        next_count = next_count + 3'd1;
      end
  end

  wire has_byte = is_held || completes;

  always @(posedge clk) begin
    // A word can end a byte and close the frame, so the last byte leaves with the next word.
    out_valid <= in_valid && (is_last || (is_held && completes));
    {out_data, out_last, out_status} <= {held, is_last, status};

    if (in_valid) begin
      {word, earlier} <= {in_data, word[7:3]};
      {in_frame, skipping, count} <= {next_in_frame, next_skipping, next_count};
      {partial, held, status} <= {next_partial, next_held, next_status};
      is_held <= has_byte && !closes;
      is_last <= has_byte && closes;
    end

    if (rst) begin
      word <= '1;  // no delimiter begins with a 1
      {in_frame, is_held, is_last, out_valid} <= '0;
    end
  end
endmodule
