// Decodes, reads the registers, and keeps a load's user back for one cycle.
module decode_stage
  import core_pkg::*;
(
    input  logic     clock,
    input  logic     reset,
    input  logic     hold,
    input  logic     redirect,
    input  fetched_t fetched,
    input  write_t   write_back,
    input  word_t    forwarded_rs1,  // the operands of `decoded`, as the execute stage sees them
    input  word_t    forwarded_rs2,
    output logic     load_use,
    output decoded_t decoded
);
  decoded_t next;

  decoder decoder (
      .insn(fetched.insn),
      .control(next.control),
      .immediate(next.immediate)
  );

  register_file register_file (
      .clock,
      .write(write_back),
      .rs1(next.rs1),
      .rs2(next.rs2),
      .rs1_value(next.rs1_value),
      .rs2_value(next.rs2_value)
  );

  assign next.valid = fetched.valid && !load_use && !redirect;
  assign next.pc = fetched.pc;
  assign next.insn = fetched.insn;
  assign next.prediction = fetched.prediction;
  assign next.rs1 = next.control.reads_rs1 ? fetched.insn[19:15] : 5'd0;
  assign next.rs2 = next.control.reads_rs2 ? fetched.insn[24:20] : 5'd0;

  wire reg_t loaded = decoded.insn[11:7];
  wire is_loading = decoded.valid && decoded.control.load && decoded.control.writes_rd;
  assign load_use = fetched.valid && is_loading && (loaded == next.rs1 || loaded == next.rs2);

  always_ff @(posedge clock) begin
    if (hold) begin
      // The later stages may drain meanwhile, and take a forwarded value with them.
      decoded.rs1_value <= forwarded_rs1;
      decoded.rs2_value <= forwarded_rs2;
    end else decoded <= next;
    if (reset) decoded.valid <= 1'b0;
  end
endmodule
