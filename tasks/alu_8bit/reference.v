// Combinational 8-bit ALU with carry, overflow, zero and negative flags.
module alu_8bit (
    input  wire [2:0] op,
    input  wire [7:0] a,
    input  wire [7:0] b,
    output reg  [7:0] result,
    output reg        carry,
    output reg        overflow,
    output wire       zero,
    output wire       negative
);
  localparam [2:0] ADD = 3'd0, SUB = 3'd1, AND = 3'd2, OR = 3'd3;
  localparam [2:0] XOR = 3'd4, NOT = 3'd5, SHL = 3'd6, SHR = 3'd7;

  assign zero = result == 8'd0;
  assign negative = result[7];

  always @* begin
    carry = 1'b0;
    overflow = 1'b0;
    case (op)
      ADD: begin
        {carry, result} = {1'b0, a} + {1'b0, b};
        overflow = a[7] == b[7] && result[7] != a[7];
      end
      SUB: begin
        {carry, result} = {1'b0, a} - {1'b0, b};
        overflow = a[7] != b[7] && result[7] != a[7];
      end
      AND: result = a & b;
      OR:  result = a | b;
      XOR: result = a ^ b;
      NOT: result = ~a;
      SHL: {carry, result} = {a, 1'b0};
      SHR: {result, carry} = {1'b0, a};
    endcase
  end
endmodule
