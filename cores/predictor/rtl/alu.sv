// The ten operations of OP and OP-IMM.
module alu
  import core_pkg::*;
(
    input  alu_op_e op,
    input  logic    alternate,
    input  word_t   a,
    input  word_t   b,
    output word_t   result
);
  wire signed [32:0] extended = {alternate && a[31], a};

  always_comb
    case (op)
      ALU_ADD:  result = alternate ? a - b : a + b;
      ALU_SLL:  result = a << b[4:0];
      ALU_SLT:  result = 32'(signed'(a) < signed'(b));
      ALU_SLTU: result = 32'(a < b);
      ALU_XOR:  result = a ^ b;
      ALU_SRL:  result = 32'(extended >>> b[4:0]);
      ALU_OR:   result = a | b;
      ALU_AND:  result = a & b;
    endcase
endmodule
