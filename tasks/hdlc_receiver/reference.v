// HDLC receiver. It takes data seven bits behind the line, so a flag is seen before it can leak in.
module hdlc_receiver (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    input  wire       in_bit,
    output reg        out_valid,
    output reg  [7:0] out_data,
    output reg        out_last,
    output reg  [1:0] error
);
  localparam [1:0] NONE = 2'd0, ABORTED = 2'd1, MISALIGNED = 2'd2, TOO_LONG = 2'd3;
  localparam [8:0] EMPTY = 9'h100;

  reg [11:0] history;  // the line, newest bit lowest
  reg        in_frame;
  reg [ 2:0] flag_left;  // bits of the opening flag that have yet to pass history[6]
  reg [ 8:0] shifter;  // data bits enter at the top, behind a 1 that marks how far they reach
  reg [ 3:0] delivered;  // a 1 for each byte

  wire mark = in_valid && history[6:0] == 7'b0111111;  // a flag or an abort, by in_bit
  wire stuffed = &history[11:7];  // history[6] is then a 0, since six 1s are never data
  wire whole_byte = shifter[0];

  always @(posedge clk) begin
    out_valid <= 1'b0;
    out_data <= shifter[8:1];
    out_last <= mark;
    error <= NONE;
    if (in_valid) history <= {history[10:0], in_bit};

    if (in_valid && in_frame) begin
      if (mark) begin
        if (!in_bit && whole_byte) out_valid <= 1'b1;
        else if (delivered[0]) error <= in_bit ? ABORTED : MISALIGNED;
      end else if (|flag_left) begin
        flag_left <= flag_left - 3'd1;
      end else if (!stuffed) begin
        if (!whole_byte) begin
          shifter <= {history[6], shifter[8:1]};
        end else if (delivered[3]) begin
          error <= TOO_LONG;
          in_frame <= 1'b0;
        end else begin
          out_valid <= 1'b1;
          delivered <= {delivered[2:0], 1'b1};
          shifter <= {history[6], EMPTY[8:1]};
        end
      end
    end

    if (mark || rst) begin
      in_frame <= !in_bit && !rst;
      flag_left <= 3'd7;
      shifter <= EMPTY;
      delivered <= 4'd0;
    end
    if (rst) begin
      history <= 12'hFFF;
      out_valid <= 1'b0;
      error <= NONE;
    end
  end
endmodule
