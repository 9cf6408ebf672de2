// Packs the kept bytes of each packet into full words, holding one back until it knows of the end.
module byte_packer (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    input  wire [31:0] in_data,
    input  wire [ 3:0] in_keep,
    input  wire        in_last,
    output wire        in_ready,
    output wire        out_valid,
    output wire [31:0] out_data,
    output wire [ 3:0] out_keep,
    output wire        out_last,
    input  wire        out_ready
);
  reg [63:0] bytes;  // the oldest at the bottom, and zeros above the newest
  reg [ 3:0] held;
  reg        ended;

  assign out_last = held <= 4'd4;
  assign out_valid = ended || !out_last;
  assign out_data = bytes[31:0];
  assign out_keep = ~(4'b1111 << held);
  assign in_ready = !ended && (!out_valid || out_ready);

  // The kept bytes from each lane upwards, with the gaps closed.
  wire [ 7:0] from3 = in_keep[3] ? in_data[31:24] : 8'd0;
  wire [15:0] from2 = in_keep[2] ? {from3, in_data[23:16]} : 16'(from3);
  wire [23:0] from1 = in_keep[1] ? {from2, in_data[15:8]} : 24'(from2);
  wire [31:0] from0 = in_keep[0] ? {from1, in_data[7:0]} : 32'(from1);
  wire [ 2:0] arriving = in_keep[0] + in_keep[1] + in_keep[2] + in_keep[3];

  // What stays once the sink has had its turn.
  wire        take = out_valid && out_ready;
  wire [63:0] bytes_left = take ? bytes >> 32 : bytes;
  wire [ 3:0] held_left = !take ? held : out_last ? 4'd0 : held - 4'd4;

  wire        accept = in_valid && in_ready;
  wire [ 3:0] held_next = accept ? held_left + arriving : held_left;

  always @(posedge clk) begin
    if (rst) begin
      bytes <= 64'd0;
      held <= 4'd0;
      ended <= 1'b0;
    end else begin
      bytes <= accept ? bytes_left | (from0 << {held_left, 3'd0}) : bytes_left;
      held <= held_next;
      ended <= (ended || (accept && in_last)) && held_next != 4'd0;
    end
  end
endmodule
