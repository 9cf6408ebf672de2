// Forwards operands, computes results and addresses, resolves branches, and finds traps.
// An instruction that traps has no effect, and the next one follows it.
module execute_stage
  import core_pkg::*;
(
    input  logic      clock,
    input  logic      reset,
    input  logic      hold,
    input  decoded_t  decoded,
    input  write_t    write_back,
    output word_t     rs1_value,
    output word_t     rs2_value,
    output logic      dividing,
    output logic      redirect,
    output word_t     target,
    output training_t training,
    output executed_t executed
);
  wire control_t control = decoded.control;
  wire [2:0] funct3 = decoded.insn[14:12];

  // The younger write wins. It is never a load's, since decode waited for that.
  function automatic word_t forwarded(reg_t rs, word_t read, write_t younger, write_t older);
    if (younger.enable && younger.rd == rs) return younger.value;
    if (older.enable && older.rd == rs) return older.value;
    return read;
  endfunction

  assign rs1_value = forwarded(decoded.rs1, decoded.rs1_value, executed.write, write_back);
  assign rs2_value = forwarded(decoded.rs2, decoded.rs2_value, executed.write, write_back);

  word_t alu_result, product, division;
  logic divided;

  alu alu (
      .op(control.alu_op),
      .alternate(control.alternate),
      .a(rs1_value),
      .b(control.reads_rs2 ? rs2_value : decoded.immediate),
      .result(alu_result)
  );

  multiplier multiplier (
      .op(funct3[1:0]),
      .a(rs1_value),
      .b(rs2_value),
      .result(product)
  );

  divider divider (
      .clock,
      .reset,
      .request(decoded.valid && control.divide),
      .taken(!hold),
      .op(funct3[1:0]),
      .a(rs1_value),
      .b(rs2_value),
      .done(divided),
      .result(division)
  );

  assign dividing = decoded.valid && control.divide && !divided;

  // One adder serves loads, stores, jumps, branches, LUI and AUIPC.
  wire word_t address = (control.from_pc ? decoded.pc : rs1_value) + decoded.immediate;
  wire word_t following = decoded.pc + 32'd4;

  wire less = funct3[1] ? rs1_value < rs2_value : signed'(rs1_value) < signed'(rs2_value);
  wire condition = (funct3[2] ? less : rs1_value == rs2_value) != funct3[0];
  wire taken = control.jump || (control.branch && condition);

  wire misaligned = funct3[1] ? address[1:0] != 2'd0 : funct3[0] && address[0];
  wire trap = control.illegal || (taken && address[1])
      || ((control.load || control.store) && misaligned);
  wire advances = decoded.valid && !dividing;
  wire acts = advances && !trap;

  wire jumps = taken && !trap;
  assign target   = decoded.prediction.taken ? following : {address[31:1], 1'b0};
  assign redirect = decoded.valid && jumps != decoded.prediction.taken && !hold;

  wire [1:0] counter = decoded.prediction.counter;
  always_ff @(posedge clock)
    training <= '{
        valid: decoded.valid && control.branch,
        index: decoded.pc[7:2],
        counter: condition ? counter + 2'(counter != 2'd3) : counter - 2'(counter != 2'd0)
    };

  executed_t next;
  always_comb begin
    next.valid = advances;
    next.write.enable = acts && control.writes_rd;
    next.write.rd = decoded.insn[11:7];
    next.write.value = control.multiply ? product
        : control.divide ? division
        : control.jump ? following
        : control.upper ? address
        : alu_result;
    next.load = acts && control.load;
    next.store_lanes = acts && control.store ? lanes(funct3[1:0], address[1:0]) : 4'b0000;
    next.funct3 = funct3;
    next.address = address;
    next.store_data = funct3[1] ? rs2_value : funct3[0] ? {2{rs2_value[15:0]}} : {4{rs2_value[7:0]}};
    next.record = '{
        trap: trap,
        insn: decoded.insn,
        pc: decoded.pc,
        next_pc: jumps ? {address[31:1], 1'b0} : following,
        rs1: decoded.rs1,
        rs2: decoded.rs2,
        rs1_value: rs1_value,
        rs2_value: rs2_value
    };
  end

  always_ff @(posedge clock) begin
    if (!hold) executed <= next;
    if (reset) begin
      executed.valid <= 1'b0;
      executed.write.enable <= 1'b0;
      executed.load <= 1'b0;
      executed.store_lanes <= 4'b0000;
    end
  end
endmodule
