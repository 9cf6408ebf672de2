// COBS encoder with blocks of up to five bytes: it gathers a block, then sends it behind its code.
module cobs_encoder (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    input  wire [7:0] in_data,
    input  wire       in_last,
    output wire       in_ready,
    output wire       out_valid,
    output reg  [7:0] out_data,
    input  wire       out_ready
);
  typedef enum logic [2:0] {GATHER, CODE, DATA, EMPTY_BLOCK, DELIMITER} state_t;

  state_t state, following;
  state_t after_block;  // where to go once the closed block is sent
  reg [7:0] block[0:4];
  reg [2:0] gathered;  // bytes in the open block
  reg [2:0] length;  // bytes in the closed one
  reg [2:0] index;  // the one of those that is on offer

  always @* begin
    following = GATHER;
    out_data = 8'h00;
    case (state)
      CODE: begin
        out_data = length + 8'd1;
        if (length == 3'd0) following = after_block;
        else following = DATA;
      end
      DATA: begin
        out_data = block[index];
        if (index + 3'd1 == length) following = after_block;
        else following = DATA;
      end
      EMPTY_BLOCK: begin
        out_data = 8'h01;
        following = DELIMITER;
      end
      default: ;
    endcase
  end

  assign out_valid = state != GATHER;
  assign in_ready = !out_valid || (out_ready && following == GATHER);

  wire       zero = in_data == 8'h00;
  wire [2:0] filled = gathered + !zero;

  always @(posedge clk) begin
    if (out_ready) begin
      state <= following;
      if (state == DATA) index <= index + 3'd1;
    end
    if (in_valid && in_ready) begin
      block[gathered] <= in_data;
      gathered <= filled;
      if (zero || in_last || filled == 3'd5) begin
        state <= CODE;
        gathered <= 3'd0;
        length <= filled;
        index <= 3'd0;
        if (!in_last) after_block <= GATHER;
        else if (zero) after_block <= EMPTY_BLOCK;
        else after_block <= DELIMITER;
      end
    end
    if (rst) begin
      state <= GATHER;
      gathered <= 3'd0;
    end
  end
endmodule
