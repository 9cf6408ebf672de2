// UART receiver for five data bits and odd parity. Its timer counts eighths of a cycle.
module uart_receiver (
    input  wire       clk,
    input  wire       rst,
    input  wire [4:0] period,
    input  wire       rx,
    output reg        busy,
    output reg        valid,
    output reg  [4:0] data,
    output reg        parity_error,
    output reg        framing_error,
    output reg        noise,
    output reg        line_break
);
  localparam START_BIT = 0, STOP_BIT = 7;

  reg [1:0] rx_was;  // newest lowest
  reg [4:0] bit_time;
  reg [5:0] timer;
  reg [3:0] index;
  reg [8:0] decided;  // 0 for the bits to come
  reg       noisy;
  reg [2:0] highs;  // in a break, the edges in a row with rx at 1

  wire [2:0] samples = {rx_was, rx};
  wire vote = (rx_was[1] && rx_was[0]) || (rx && rx_was[1] != rx_was[0]);
  wire split = |samples && !(&samples);

  reg [8:0] bits;
  always @* begin
    bits = decided;
    if (vote) bits[index] = 1'b1;
  end

  wire decides = busy && timer < 6'd8;
  wire false_start = decides && index == START_BIT && vote;
  wire delivers = decides && index >= STOP_BIT && |bits;
  wire breaks = decides && index > STOP_BIT && !vote;
  wire free = (!busy && !line_break) || false_start || delivers;

  wire [4:0] clamped = period[4:2] < 3'd3 ? 5'd12 : period;

  always @(posedge clk) begin
    rx_was <= {rx_was[0], rx};
    timer <= timer - 6'd8;
    valid <= delivers;
    data <= bits[5:1];
    parity_error <= ~^bits[6:1];
    framing_error <= !bits[STOP_BIT];
    noise <= noisy || split;

    if (decides) begin
      timer <= timer + {bit_time, 1'b0} - 6'd8;
      index <= index + 4'd1;
      if (split) noisy <= 1'b1;
      decided <= bits;
    end

    if (breaks) begin
      busy <= 1'b0;
      line_break <= 1'b1;
    end
    if (line_break) begin
      highs <= rx ? highs + 3'd1 : 3'd0;
      if (rx && {highs, 2'b00} + 6'd4 >= bit_time) line_break <= 1'b0;
    end

    // Between frames, every edge is taken for a possible start.
    if (free || rst) begin
      busy <= rx_was[0] && !rx && !rst;
      bit_time <= clamped;
      timer <= clamped;  // half a bit
      index <= 4'd0;
      decided <= 9'd0;
      noisy <= 1'b0;
      highs <= 3'd0;
    end

    if (rst) begin
      rx_was <= 2'b00;
      valid <= 1'b0;
      line_break <= 1'b0;
    end
  end
endmodule
