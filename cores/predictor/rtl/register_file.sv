// Two read ports and one write port. A read sees the write of the same cycle.
module register_file
  import core_pkg::*;
(
    input  logic   clock,
    input  write_t write,
    input  reg_t   rs1,
    input  reg_t   rs2,
    output word_t  rs1_value,
    output word_t  rs2_value
);
  word_t registers[32];

  always_ff @(posedge clock) if (write.enable) registers[write.rd] <= write.value;

  assign rs1_value = rs1 == 5'd0 ? '0 : write.enable && write.rd == rs1 ? write.value : registers[rs1];
  assign rs2_value = rs2 == 5'd0 ? '0 : write.enable && write.rd == rs2 ? write.value : registers[rs2];
endmodule
