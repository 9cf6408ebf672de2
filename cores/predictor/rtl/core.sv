// A five-stage, in-order RV32IM core: fetch, decode, execute, memory, write-back.
module core
  import core_pkg::*;
(
    input  logic        clock,
    input  logic        reset,

    output logic [31:0] io_imemAddr,
    input  logic [31:0] io_imemData,
    input  logic        io_imemReady,

    output logic [31:0] io_dmemAddr,
    output logic [31:0] io_dmemWData,
    output logic [ 3:0] io_dmemWEn,
    output logic        io_dmemREn,
    input  logic [31:0] io_dmemRData,
    input  logic        io_dmemReady,

    output logic        io_rvfi_valid_0,
    output logic [63:0] io_rvfi_order_0,
    output logic [31:0] io_rvfi_insn_0,
    output logic        io_rvfi_trap_0,
    output logic        io_rvfi_halt_0,
    output logic        io_rvfi_intr_0,
    output logic [ 1:0] io_rvfi_mode_0,
    output logic [ 1:0] io_rvfi_ixl_0,
    output logic [ 4:0] io_rvfi_rs1_addr_0,
    output logic [31:0] io_rvfi_rs1_rdata_0,
    output logic [ 4:0] io_rvfi_rs2_addr_0,
    output logic [31:0] io_rvfi_rs2_rdata_0,
    output logic [ 4:0] io_rvfi_rd_addr_0,
    output logic [31:0] io_rvfi_rd_wdata_0,
    output logic [31:0] io_rvfi_pc_rdata_0,
    output logic [31:0] io_rvfi_pc_wdata_0,
    output logic [31:0] io_rvfi_mem_addr_0,
    output logic [ 3:0] io_rvfi_mem_rmask_0,
    output logic [ 3:0] io_rvfi_mem_wmask_0,
    output logic [31:0] io_rvfi_mem_rdata_0,
    output logic [31:0] io_rvfi_mem_wdata_0
);
  // Each is the register at the end of its stage.
  fetched_t  fetched;
  decoded_t  decoded;
  executed_t executed;
  retired_t  retired;

  // A stage that must wait holds all those before it, and sends a bubble on.
  logic load_use, dividing, waiting;
  logic redirect;
  training_t training;
  word_t target, rs1_value, rs2_value;

  fetch_stage fetch (
      .clock,
      .reset,
      .hold(load_use || dividing || waiting),
      .redirect,
      .target,
      .training,
      .imem_address(io_imemAddr),
      .imem_data(io_imemData),
      .imem_ready(io_imemReady),
      .fetched
  );

  decode_stage decode (
      .clock,
      .reset,
      .hold(dividing || waiting),
      .redirect,
      .fetched,
      .write_back(retired.write),
      .forwarded_rs1(rs1_value),
      .forwarded_rs2(rs2_value),
      .load_use,
      .decoded
  );

  execute_stage execute (
      .clock,
      .reset,
      .hold(waiting),
      .decoded,
      .write_back(retired.write),
      .rs1_value,
      .rs2_value,
      .dividing,
      .redirect,
      .target,
      .training,
      .executed
  );

  memory_stage memory (
      .clock,
      .reset,
      .executed,
      .dmem_address(io_dmemAddr),
      .dmem_write_data(io_dmemWData),
      .dmem_write_lanes(io_dmemWEn),
      .dmem_read(io_dmemREn),
      .dmem_read_data(io_dmemRData),
      .dmem_ready(io_dmemReady),
      .waiting,
      .retired
  );

  logic [63:0] order;
  always_ff @(posedge clock)
    if (reset) order <= '0;
    else if (retired.valid) order <= order + 64'd1;

  assign io_rvfi_valid_0 = retired.valid;
  assign io_rvfi_order_0 = order;
  assign io_rvfi_insn_0 = retired.record.insn;
  assign io_rvfi_trap_0 = retired.record.trap;
  assign io_rvfi_halt_0 = 1'b0;
  assign io_rvfi_intr_0 = 1'b0;
  assign io_rvfi_mode_0 = 2'd3;
  assign io_rvfi_ixl_0 = 2'd1;
  assign io_rvfi_rs1_addr_0 = retired.record.rs1;
  assign io_rvfi_rs1_rdata_0 = retired.record.rs1_value;
  assign io_rvfi_rs2_addr_0 = retired.record.rs2;
  assign io_rvfi_rs2_rdata_0 = retired.record.rs2_value;
  assign io_rvfi_rd_addr_0 = retired.write.enable ? retired.write.rd : 5'd0;
  assign io_rvfi_rd_wdata_0 = retired.write.enable ? retired.write.value : '0;
  assign io_rvfi_pc_rdata_0 = retired.record.pc;
  assign io_rvfi_pc_wdata_0 = retired.record.next_pc;
  assign io_rvfi_mem_addr_0 = retired.address;
  assign io_rvfi_mem_rmask_0 = retired.load_lanes;
  assign io_rvfi_mem_wmask_0 = retired.store_lanes;
  assign io_rvfi_mem_rdata_0 = retired.load_data;
  assign io_rvfi_mem_wdata_0 = retired.store_data;
endmodule
