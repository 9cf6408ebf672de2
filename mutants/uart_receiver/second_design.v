// Compares a count of the edges since the start with the next bit's centre, kept in eighths of a
// cycle. A one-hot token names that bit, and the three samples come from a window on the line.
module uart_receiver (
    input  wire       clk,
    input  wire       rst,
    input  wire [5:0] period,
    input  wire       rx,
    output wire       busy,
    output reg        valid,
    output wire [5:0] data,
    output wire       parity_error,
    output wire       framing_error,
    output reg        noise,
    output reg        line_break
);
  reg [ 1:0] earlier;    // rx one edge ago (bit 0) and two edges ago (bit 1)
  reg [ 5:0] bit_time;   // P
  reg [ 7:0] last_edge;  // the number, in the frame, of the edge before the coming one
  reg [10:0] centre;     // (2k + 1) * P
  reg [ 9:0] token;      // bit k is the next to be decided; all 0 outside a frame
  reg [ 8:1] bits;       // each is overwritten in place when it is decided
  reg        noisy;
  reg [ 5:0] quiet;      // how long rx has been 1 in a break, in quarters of a cycle

  wire vote = (earlier[1] && earlier[0]) || (rx && (earlier[1] || earlier[0]));
  wire differ = earlier != {2{rx}};
  wire decide = busy && last_edge == centre[10:3];

  wire false_start = decide && token[0] && vote;
  wire deliver = decide && (token[8] || token[9]) && (vote || bits[7:1] != 7'd0);
  wire begin_break = decide && token[9] && !vote;
  wire free = busy ? false_start || deliver : !line_break;
  wire start = free && earlier[0] && !rx;

  wire [5:0] new_time = period < 6'd12 ? 6'd12 : period;
  wire [6:0] more_quiet = {1'b0, quiet} + 7'd4;

  assign busy = token != 10'd0;
  assign data = bits[6:1];
  assign parity_error = ~^bits[7:1];
  assign framing_error = !bits[8];

  always @(posedge clk) begin
    earlier <= {earlier[0], rx};
    valid <= deliver;
    noise <= noisy || differ;
    if (busy) last_edge <= last_edge + 8'd1;

    if (decide) begin
      bits <= (bits & ~token[8:1]) | ({8{vote}} & token[8:1]);
      noisy <= noisy || differ;
      centre <= centre + {4'd0, bit_time, 1'b0};
      token <= false_start || deliver ? 10'd0 : token << 1;
    end

    if (start) begin
      bit_time <= new_time;
      last_edge <= 8'd0;
      centre <= {5'd0, new_time};
      token <= 10'd1;
      noisy <= 1'b0;
    end

    quiet <= line_break && rx ? more_quiet[5:0] : 6'd0;
    if (begin_break) line_break <= 1'b1;
    else if (rx && more_quiet >= {1'b0, bit_time}) line_break <= 1'b0;

    if (rst) begin
      earlier <= 2'd0;
      bit_time <= 6'd12;
      last_edge <= 8'd0;
      centre <= 11'd0;
      token <= 10'd0;
      bits <= 8'd0;
      noisy <= 1'b0;
      quiet <= 6'd0;
      valid <= 1'b0;
      noise <= 1'b0;
      line_break <= 1'b0;
    end
  end
endmodule
