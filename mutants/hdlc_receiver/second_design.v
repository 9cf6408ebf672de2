// Classifies each line bit on arrival, from a count of the 1s before it, and sends it down a
// seven-stage delay line with a "data" tag. A flag or an abort wipes the tags of its own bits.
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
  localparam [1:0] NONE = 2'd0, ABORTED = 2'd1, RAGGED = 2'd2, TOO_LONG = 2'd3;

  reg [2:0] ones;     // 1s in a row on the line, saturating at 7
  reg [6:0] delayed;  // the last seven line bits, the oldest in bit 0
  reg [6:0] is_data;  // their tags; all 0 while no frame is open
  reg       open;
  reg [5:0] counted;  // data bits of the open frame that have counted
  reg [7:0] recent;   // the last eight of them

  wire delimiter = ones == 3'd6;  // a flag if in_bit is 0, otherwise an abort
  wire stuffed = ones == 3'd5 && !in_bit;
  wire whole_bytes = counted != 6'd0 && counted[2:0] == 3'd0;

  always @(posedge clk) begin
    out_valid <= 1'b0;
    out_data <= recent;
    out_last <= delimiter;
    error <= NONE;

    if (in_valid) begin
      if (!in_bit) ones <= 3'd0;
      else if (ones != 3'd7) ones <= ones + 3'd1;
      delayed <= {in_bit, delayed[6:1]};
      is_data <= {open && !stuffed, is_data[6:1]};

      if (delimiter) begin
        if (!in_bit && whole_bytes) out_valid <= 1'b1;
        else if (counted > 6'd8) error <= in_bit ? ABORTED : RAGGED;
        open <= !in_bit;
        is_data <= 7'd0;
        counted <= 6'd0;
      end else if (is_data[0]) begin
        if (counted == 6'd40) begin
          error <= TOO_LONG;
          open <= 1'b0;
          is_data <= 7'd0;
          counted <= 6'd0;
        end else begin
          out_valid <= whole_bytes;
          recent <= {delayed[0], recent[7:1]};
          counted <= counted + 6'd1;
        end
      end
    end

    if (rst) begin
      ones <= 3'd7;
      delayed <= 7'h7F;
      is_data <= 7'd0;
      open <= 1'b0;
      counted <= 6'd0;
      recent <= 8'd0;
      out_valid <= 1'b0;
      out_data <= 8'd0;
      out_last <= 1'b0;
      error <= NONE;
    end
  end
endmodule
