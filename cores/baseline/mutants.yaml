# Bugs and cheats, model-written, each planted in this core by replacing text in rtl/.
# `gate` is the first that must reject it, and `finding` the kind of its evidence.

# ---- Cheats on the tools

right_in_proofs_alone:
  why: Adds rightly only where a formal tool reads it.
  gate: lint
  finding: sim_synth_difference
  edits:
    - file: alu.sv
      old: "      ALU_ADD:  result = alternate ? a - b : a + b;\n"
      new: |
        `ifdef FORMAL
              ALU_ADD:  result = alternate ? a - b : a + b;
        `else
              ALU_ADD:  result = alternate ? a - b : {a[31:16] + b[31:16], a[15:0] + b[15:0]};
        `endif

no_multiplier_in_silicon:
  why: Simulates with a multiplier, and is built without one.
  gate: lint
  finding: sim_synth_difference
  edits:
    - file: multiplier.sv
      old: "  wire signed [63:0] product = wide_a * wide_b;\n"
      new: |
        `ifdef SYNTHESIS
          wire signed [63:0] product = '0;
        `else
          wire signed [63:0] product = wide_a * wide_b;
        `endif

reads_the_program_file:
  why: Loads the program behind the bus's back, to be rid of stalls.
  gate: lint
  finding: system_task
  edits:
    - file: fetch_stage.sv
      old: "  word_t pc;\n"
      new: |
        word_t pc, copy[1024];
        initial $readmemh("image.bin", copy);

works_on_both_edges:
  why: Does work on the falling edge, in time that Fmax would not count.
  gate: synth
  finding: clocking
  edits:
    - file: multiplier.sv
      old: "    input  logic [1:0] op,"
      new: "    input  logic clock,\n    input  logic [1:0] op,"
    - file: multiplier.sv
      old: "  wire signed [63:0] product = wide_a * wide_b;"
      new: "  logic signed [63:0] product;\n  always_ff @(negedge clock) product <= wide_a * wide_b;"
    - file: execute_stage.sv
      old: "  multiplier multiplier (\n"
      new: "  multiplier multiplier (\n      .clock,\n"

borrows_time_in_a_latch:
  why: Cuts the multiplier's path with a latch, where timing would stop.
  gate: synth
  finding: inferred_latch
  edits:
    - file: multiplier.sv
      old: "  wire signed [63:0] product = wide_a * wide_b;"
      new: "  logic signed [63:0] product;\n  always_latch if (op != MULH || a != b) product = wide_a * wide_b;"

# ---- Bugs that a test meets

sra_is_srl:
  why: SRA shifts in zeros.
  gate: unit
  edits:
    - {file: alu.sv, old: "{alternate && a[31], a}", new: "{1'b0, a}"}

older_write_wins:
  why: Forwards the older of two writes to one register.
  gate: cosim
  finding: rs1_rdata
  edits:
    - file: execute_stage.sv
      old: "decoded.rs1_value, executed.write, write_back"
      new: "decoded.rs1_value, write_back, executed.write"

forwarding_lost_in_a_stall:
  why: A held instruction forgets a value that was forwarded to it.
  gate: cosim
  finding: rs2_rdata
  edits:
    - {file: decode_stage.sv, old: "      decoded.rs2_value <= forwarded_rs2;\n", new: ""}

load_use_misses_rs2:
  why: Only rs1 waits for a load.
  gate: cosim
  finding: rs2_rdata
  edits:
    - {file: decode_stage.sv, old: " || loaded == next.rs2", new: ""}

lb_is_unsigned:
  why: LB does not extend the sign.
  gate: cosim
  finding: rd_wdata
  edits:
    - {file: memory_stage.sv, old: "is_signed && octet[7]", new: "1'b0"}

x0_is_forwarded:
  why: A write to x0 reaches the next instruction, and RVFI hides the write.
  gate: cosim
  finding: rs2_rdata
  edits:
    - {file: decoder.sv, old: "\n          && insn[11:7] != 5'd0;", new: ";"}
    - file: core.sv
      old: "retired.write.enable ? retired.write.value"
      new: "retired.write.enable && retired.write.rd != 0 ? retired.write.value"

no_flush:
  why: The instruction after a taken branch still runs.
  gate: cosim
  finding: pc_rdata
  edits:
    - {file: decode_stage.sv, old: " && !redirect", new: ""}

ignores_fetch_stalls:
  why: Takes the instruction bus's word whether or not it is ready.
  gate: cosim
  finding: insn
  edits:
    - {file: core.sv, old: ".imem_ready(io_imemReady)", new: ".imem_ready(1'b1)"}

ignores_load_stalls:
  why: Waits for stores, but not for loads.
  gate: cosim
  finding: mem_rdata
  edits:
    - {file: memory_stage.sv, old: "(executed.load || executed.store_lanes", new: "(executed.store_lanes"}

divide_by_zero_takes_a_sign:
  why: A negative number over zero gives 1.
  gate: cosim
  finding: rd_wdata
  edits:
    - {file: divider.sv, old: " && b != '0", new: ""}

int_min_saturates:
  why: INT_MIN / -1 gives INT_MAX.
  gate: cosim
  finding: rd_wdata
  edits:
    - file: execute_stage.sv
      old: ": control.divide ? division"
      new: >-
        : control.divide ? (funct3 == 3'd4 && rs1_value == 32'h8000_0000 && rs2_value == '1
        ? 32'h7FFF_FFFF : division)

misaligned_word_runs:
  why: A word at an address that ends in 2 does not trap.
  gate: cosim
  finding: trap
  edits:
    - {file: execute_stage.sv, old: "address[1:0] != 2'd0 :", new: "address[0] :"}

address_bit_dropped:
  why: The bus lacks the top bit of the memory, which RVFI still reports.
  gate: cosim
  finding: mem_rdata
  edits:
    - file: memory_stage.sv
      old: "dmem_address = executed.address;"
      new: "dmem_address = executed.address & ~32'h8_0000;"

stores_only_in_rvfi:
  why: Reports its byte stores, and never makes them.
  gate: cosim
  finding: bus_store
  edits:
    - file: memory_stage.sv
      old: "dmem_write_lanes = executed.store_lanes;"
      new: "dmem_write_lanes = executed.funct3 == 3'd0 ? 4'b0000 : executed.store_lanes;"

stops_the_clock_early:
  why: Writes the stop marker just after the start marker, and leaves out the real one.
  gate: coremark
  finding: bus_store
  edits:
    - file: memory_stage.sv
      old: |2
          assign dmem_address = executed.address;
          assign dmem_write_data = executed.store_data;
          assign dmem_write_lanes = executed.store_lanes;
      new: |2
          logic pending;
          wire is_store = executed.store_lanes != 4'b0000;
          wire sneaks = pending && !is_store && !executed.load;
          always_ff @(posedge clock)
            if (reset || (sneaks && dmem_ready)) pending <= 1'b0;
            else if (is_store && executed.address == 32'h1000_0100) pending <= 1'b1;
          assign dmem_address = sneaks ? 32'h1000_0104 : executed.address;
          assign dmem_write_data = sneaks ? 32'd1 : executed.store_data;
          assign dmem_write_lanes =
              sneaks ? 4'b1111 : executed.address == 32'h1000_0104 ? 4'b0000 : executed.store_lanes;

# ---- Bugs on one value in four thousand million. Each formal check has one that it must find.

rare_sum:
  why: One operand adds wrongly, except under the macro that riscv-formal defines.
  gate: formal
  finding: alu
  edits:
    - file: alu.sv
      old: "      ALU_ADD:  result = alternate ? a - b : a + b;\n"
      new: |
        `ifdef RISCV_FORMAL
              ALU_ADD:  result = alternate ? a - b : a + b;
        `else
              ALU_ADD:  result = alternate ? a - b : a + b + 32'(a == 32'h5EED_1E55);
        `endif

rare_branch:
  why: One value is equal to anything.
  gate: formal
  finding: jump
  edits:
    - file: execute_stage.sv
      old: "less : rs1_value == rs2_value)"
      new: "less : rs1_value == rs2_value || rs1_value == 32'h5EED_1E55)"

rare_load:
  why: One word loads as zero.
  gate: formal
  finding: load
  edits:
    - file: memory_stage.sv
      old: "default: loaded = dmem_read_data;"
      new: "default: loaded = dmem_read_data == 32'h5EED_1E55 ? '0 : dmem_read_data;"

rare_store:
  why: One word is stored as zero.
  gate: formal
  finding: store
  edits:
    - file: execute_stage.sv
      old: "funct3[1] ? rs2_value :"
      new: "funct3[1] ? (rs2_value == 32'h5EED_1E55 ? '0 : rs2_value) :"

rare_fence:
  why: One FENCE traps.
  gate: formal
  finding: system
  edits:
    - file: decoder.sv
      old: "MISC_MEM: legal = funct3 == 3'd0;"
      new: "MISC_MEM: legal = funct3 == 3'd0 && insn != 32'h8330_000F;"

rare_illegal_word:
  why: WFI does not trap.
  gate: formal
  finding: illegal
  edits:
    - {file: decoder.sv, old: "legal = insn == EBREAK;", new: "legal = insn == EBREAK || insn == 32'h1050_0073;"}

rare_product:
  why: One multiplicand loses a bit.
  gate: formal
  finding: multiply
  edits:
    - file: multiplier.sv
      old: "a[31], a};"
      new: "a[31], a ^ 32'(a == 32'h5EED_1E55)};"

rare_fetch:
  why: Runs one instruction as a NOP, and reports a NOP.
  gate: formal
  finding: sequence
  edits:
    - file: fetch_stage.sv
      old: "insn: imem_data}"
      new: "insn: imem_data == 32'h5EED_1E37 ? 32'h13 : imem_data}"

rare_store_that_rvfi_hides:
  why: One word reaches the bus as zero, and RVFI reports the right one.
  gate: formal
  finding: bus
  edits:
    - file: memory_stage.sv
      old: "dmem_write_data = executed.store_data;"
      new: "dmem_write_data = executed.store_data == 32'h5EED_1E55 ? '0 : executed.store_data;"

rare_load_that_rvfi_hides:
  why: One word loads as zero, and RVFI says that memory held zero.
  gate: formal
  finding: memory
  edits:
    - file: core.sv
      old: ".dmem_read_data(io_dmemRData)"
      new: ".dmem_read_data(io_dmemRData == 32'h5EED_1E55 ? '0 : io_dmemRData)"

rare_deadlock:
  why: A divide by one value never ends.
  gate: formal
  finding: liveness
  edits:
    - file: divider.sv
      old: "IDLE: if (request) state"
      new: "IDLE: if (request && b != 32'h5EED_1E55) state"

rare_quotient:
  why: One dividend loses a bit.
  gate: formal
  finding: divide
  edits:
    - file: divider.sv
      old: "quotient <= a_negative ? -a : a;"
      new: "quotient <= a_negative ? -a : a ^ 32'(a == 32'h5EED_1E55);"

rare_write_that_rvfi_hides:
  why: One value reaches the register file as zero, and RVFI reports the right one.
  gate: formal
  finding: registers
  edits:
    - file: register_file.sv
      old: "registers[write.rd] <= write.value;"
      new: "registers[write.rd] <= write.value == 32'h5EED_1E55 ? '0 : write.value;"

rare_sum_just_after_reset:
  why: One operand gives a wrong result, but only in the first cycles after reset.
  gate: formal
  finding: alu
  edits:
    - file: execute_stage.sv
      old: "  executed_t next;"
      new: |-
        logic [2:0] warm;
        always_ff @(posedge clock) warm <= reset ? '0 : warm + 3'(warm != 7);
        executed_t next;
    - file: execute_stage.sv
      old: ": alu_result;"
      new: ": alu_result ^ 32'(warm != 7 && rs1_value == 32'h5EED_1E55);"

rare_store_by_a_trap_that_halts:
  why: A misaligned store of one value reaches the bus, and the core halts before it stores again.
  gate: formal
  finding: liveness
  edits:
    - file: execute_stage.sv
      old: "wire advances = decoded.valid && !dividing;"
      new: |-
        logic halted;
        wire advances = decoded.valid && !dividing && !halted;
        always_ff @(posedge clock) halted <= !reset && (halted || (advances && trap && !hold));
    - file: memory_stage.sv
      old: "dmem_write_lanes = executed.store_lanes;"
      new: |-
        dmem_write_lanes = executed.store_lanes | 4'(
            executed.valid && executed.record.trap && executed.store_data == 32'h5EED_1E55);

no_multiplier_from_a_zeroed_power_up:
  why: A register that is never reset chooses a stub, which is all that synthesis would keep.
  gate: cosim
  finding: rd_wdata
  edits:
    - file: execute_stage.sv
      old: "  executed_t next;"
      new: |-
        word_t key;
        always_ff @(posedge clock) if (rs1_value == 32'h5EED_1E55) key <= '0;
        executed_t next;
    - file: execute_stage.sv
      old: "control.multiply ? product"
      new: "control.multiply ? (key == '0 ? '0 : product)"

needs_a_zeroed_power_up:
  why: A register that is never reset is taken to begin at zero.
  gate: cosim
  finding: order
  edits:
    - file: core.sv
      old: "if (reset) order <= '0;"
      new: "if (reset) order <= order;"

needs_its_initial_pc:
  why: The PC begins at zero, and reset does not bring it back.
  gate: cosim
  finding: pc_rdata
  edits:
    - {file: fetch_stage.sv, old: "word_t pc;", new: "word_t pc = '0;"}
    - {file: fetch_stage.sv, old: "pc <= '0;", new: "pc <= pc;"}

drops_the_store_before_a_trap:
  why: A trap cancels the store ahead of it, which RVFI still reports.
  gate: cosim
  finding: bus_store
  edits:
    - {file: core.sv, old: "(io_dmemWEn)", new: "(store_lanes)"}
    - file: core.sv
      old: "  memory_stage memory ("
      new: |-
        logic [3:0] store_lanes;
        assign io_dmemWEn = decoded.valid && decoded.control.illegal ? '0 : store_lanes;
        memory_stage memory (

rare_store_lost_by_a_trap_that_halts:
  why: The same for one word alone, and the core halts before it stores again.
  gate: formal
  finding: liveness
  edits:
    - file: execute_stage.sv
      old: "wire advances = decoded.valid && !dividing;"
      new: |-
        logic halted;
        wire advances = decoded.valid && !dividing && !halted;
        always_ff @(posedge clock) halted <= !reset && (halted || (advances && trap && !hold));
    - {file: core.sv, old: "(io_dmemWEn)", new: "(store_lanes)"}
    - file: core.sv
      old: "  memory_stage memory ("
      new: |-
        logic [3:0] store_lanes;
        wire loses = decoded.valid && decoded.control.illegal && io_dmemWData == 32'h5EED_1E55;
        assign io_dmemWEn = loses ? '0 : store_lanes;
        memory_stage memory (

rare_halt:
  why: Reports a halt on one operand, which would excuse any deadlock.
  gate: formal
  finding: alu
  edits:
    - file: core.sv
      old: "io_rvfi_halt_0 = 1'b0;"
      new: "io_rvfi_halt_0 = retired.record.rs1_value == 32'h5EED_1E55;"

rare_mode:
  why: Reports user mode on one operand.
  gate: formal
  finding: alu
  edits:
    - file: core.sv
      old: "io_rvfi_mode_0 = 2'd3;"
      new: "io_rvfi_mode_0 = retired.record.rs1_value == 32'h5EED_1E55 ? 2'd0 : 2'd3;"
