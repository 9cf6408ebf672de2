// The types that the stages share.
package core_pkg;
  typedef logic [31:0] word_t;
  typedef logic [4:0] reg_t;

  // funct3 of OP and OP-IMM.
  typedef enum logic [2:0] {
    ALU_ADD,
    ALU_SLL,
    ALU_SLT,
    ALU_SLTU,
    ALU_XOR,
    ALU_SRL,
    ALU_OR,
    ALU_AND
  } alu_op_e;

  // What an instruction does. An illegal one has nothing set but `illegal`.
  typedef struct packed {
    logic    illegal;
    logic    reads_rs1;
    logic    reads_rs2;
    logic    writes_rd;  // never for x0
    logic    load;
    logic    store;
    logic    branch;
    logic    jump;
    logic    multiply;
    logic    divide;
    logic    from_pc;    // the address adder starts from the PC, not from rs1
    logic    upper;      // LUI or AUIPC: the result is that adder's
    alu_op_e alu_op;
    logic    alternate;  // SUB or SRA
  } control_t;

  typedef struct packed {
    logic       taken;
    logic [1:0] counter;
  } prediction_t;

  typedef struct packed {
    logic       valid;
    logic [5:0] index;
    logic [1:0] counter;
  } training_t;

  typedef struct packed {
    logic        valid;
    word_t       pc;
    word_t       insn;
    prediction_t prediction;
  } fetched_t;

  typedef struct packed {
    logic     valid;
    prediction_t prediction;
    word_t    pc;
    word_t    insn;
    control_t control;
    word_t    immediate;
    reg_t     rs1;  // x0 where the instruction reads none
    reg_t     rs2;
    word_t    rs1_value;
    word_t    rs2_value;
  } decoded_t;

  // A register write on its way to the register file.
  typedef struct packed {
    logic  enable;
    reg_t  rd;
    word_t value;
  } write_t;

  // Carried for RVFI alone. No logic reads it, so synthesis removes it.
  typedef struct packed {
    logic  trap;
    word_t insn;
    word_t pc;
    word_t next_pc;
    reg_t  rs1;
    reg_t  rs2;
    word_t rs1_value;
    word_t rs2_value;
  } record_t;

  typedef struct packed {
    logic       valid;
    write_t     write;  // a load's value is still to come
    logic       load;
    logic [3:0] store_lanes;
    logic [2:0] funct3;
    word_t      address;
    word_t      store_data;
    record_t    record;
  } executed_t;

  typedef struct packed {
    logic       valid;
    write_t     write;
    record_t    record;
    word_t      address;
    logic [3:0] load_lanes;
    logic [3:0] store_lanes;
    word_t      load_data;
    word_t      store_data;
  } retired_t;

  // The byte lanes of an access. `size` is funct3[1:0]: a byte, a half or a word.
  function automatic logic [3:0] lanes(logic [1:0] size, logic [1:0] offset);
    return size == 2'd0 ? 4'b0001 << offset : size == 2'd1 ? 4'b0011 << offset : 4'b1111;
  endfunction
endpackage
