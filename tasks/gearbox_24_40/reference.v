// Regroups packets from 3-byte words into 5-byte words, first byte most significant.
module gearbox_24_40 (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    input  wire [23:0] in_data,
    input  wire        in_last,
    input  wire [ 1:0] in_bytes,
    output wire        in_ready,
    output wire        out_valid,
    output wire [39:0] out_data,
    output wire        out_last,
    output wire [ 2:0] out_bytes,
    input  wire        out_ready
);
  reg [55:0] bytes;  // the oldest at the top, and zeros below the newest
  reg [ 2:0] held;
  reg        ended;

  assign out_valid = held >= 3'd5 || ended;
  assign out_data = bytes[55:16];
  assign out_last = ended && held <= 3'd5;
  assign out_bytes = out_last ? held : 3'd5;

  // What stays once the sink has had its turn.
  wire        take = out_valid && out_ready;
  wire [55:0] bytes_left = take ? bytes << 40 : bytes;
  wire [ 2:0] held_left = take ? held - out_bytes : held;
  wire        ended_left = ended && !(take && out_last);

  assign in_ready = held_left < 3'd5 && !ended_left;

  wire [ 1:0] arriving = in_last ? in_bytes : 2'd3;
  wire [23:0] word = in_data & ~(24'hFFFFFF >> {arriving, 3'd0});

  always @(posedge clk) begin
    if (rst) begin
      bytes <= 56'd0;
      held <= 3'd0;
      ended <= 1'b0;
    end else if (in_valid && in_ready) begin
      bytes <= bytes_left | ({word, 32'd0} >> {held_left, 3'd0});
      held <= held_left + arriving;
      ended <= in_last;
    end else begin
      bytes <= bytes_left;
      held <= held_left;
      ended <= ended_left;
    end
  end
endmodule
