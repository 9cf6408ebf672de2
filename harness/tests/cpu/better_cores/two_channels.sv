// A two-stage core that issues two instructions at once. The bus gives the first, and a cache the
// second, which must be an ADD, an ADDI or a LUI. An ADDI may use the LUI that it is paired with.
`define RVFI_PORTS(n) \
    output logic io_rvfi_valid_``n, io_rvfi_trap_``n, io_rvfi_halt_``n, io_rvfi_intr_``n, \
    output logic [1:0] io_rvfi_mode_``n, io_rvfi_ixl_``n, \
    output logic [3:0] io_rvfi_mem_rmask_``n, io_rvfi_mem_wmask_``n, \
    output logic [4:0] io_rvfi_rs1_addr_``n, io_rvfi_rs2_addr_``n, io_rvfi_rd_addr_``n, \
    output logic [31:0] io_rvfi_insn_``n, io_rvfi_pc_rdata_``n, io_rvfi_pc_wdata_``n, \
    output logic [31:0] io_rvfi_rs1_rdata_``n, io_rvfi_rs2_rdata_``n, io_rvfi_rd_wdata_``n, \
    output logic [31:0] io_rvfi_mem_addr_``n, io_rvfi_mem_rdata_``n, io_rvfi_mem_wdata_``n, \
    output logic [63:0] io_rvfi_order_``n

`define RVFI_REPORT(n) \
    assign io_rvfi_valid_``n = retired[n].valid; \
    assign io_rvfi_order_``n = order + n; \
    assign {io_rvfi_halt_``n, io_rvfi_intr_``n, io_rvfi_mode_``n, io_rvfi_ixl_``n} = 6'b00_11_01; \
    assign {io_rvfi_trap_``n, io_rvfi_insn_``n, io_rvfi_pc_rdata_``n, io_rvfi_pc_wdata_``n, \
        io_rvfi_rs1_addr_``n, io_rvfi_rs2_addr_``n, io_rvfi_rs1_rdata_``n, io_rvfi_rs2_rdata_``n} \
        = retired[n].record; \
    assign {io_rvfi_rd_addr_``n, io_rvfi_rd_wdata_``n} \
        = retired[n].write.enable ? {retired[n].write.rd, retired[n].write.value} : '0; \
    assign {io_rvfi_mem_addr_``n, io_rvfi_mem_rmask_``n, io_rvfi_mem_wmask_``n} \
        = {retired[n].address, retired[n].load_lanes, retired[n].store_lanes}; \
    assign {io_rvfi_mem_rdata_``n, io_rvfi_mem_wdata_``n} = {retired[n].load_data, retired[n].store_data};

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
    `RVFI_PORTS(0),
    `RVFI_PORTS(1)
);
  function automatic logic is_lui(word_t word);
    return word[6:0] == 7'h37;
  endfunction

  function automatic logic is_addi(word_t word);
    return {word[14:12], word[6:0]} == 10'h13;
  endfunction

  function automatic logic is_add(word_t word);
    return {word[31:25], word[14:12], word[6:0]} == 17'h33;
  endfunction

  // ---- Fetch. The cache holds only words that can go second.
  typedef struct packed {
    logic [31:8] tag;
    word_t word;
  } line_t;

  line_t lines[64];
  logic [63:0] filled;
  word_t pc, second, target;
  fetched_t first;
  logic paired, fused, hold, redirect;

  assign io_imemAddr = pc;
  wire word_t word = io_imemData, beside = pc + 32'd4;
  wire line_t line = lines[beside[7:2]];
  wire needs_rs1 = !is_lui(line.word) && line.word[19:15] == word[11:7];
  wire needs_rs2 = is_add(line.word) && line.word[24:20] == word[11:7];
  wire fuses = is_lui(word) && is_addi(line.word) && needs_rs1 && word[11:7] != 5'd0;
  wire pairs = filled[beside[7:2]] && line.tag == beside[31:8] && (fuses || !(needs_rs1 || needs_rs2));

  always_ff @(posedge clock) begin
    if (io_imemReady && (is_lui(word) || is_addi(word) || is_add(word))) begin
      lines[pc[7:2]] <= '{pc[31:8], word};
      filled[pc[7:2]] <= 1'b1;
    end
    if (!hold) begin
      first <= '{io_imemReady, pc, word};
      {second, paired, fused} <= {line.word, pairs, fuses};
      if (io_imemReady) pc <= pairs ? pc + 32'd8 : beside;
    end
    if (redirect) {first.valid, pc} <= {1'b0, target};
    if (reset) {first.valid, pc, filled} <= '0;
  end

  // ---- The registers: a bank for each lane, and a bit that says which has the later value.
  word_t bank_0[32], bank_1[32];
  logic [31:0] in_bank_1;
  write_t [1:0] writes;

  reg_t rs1, rs2, rs3, rs4;
  word_t a, b, unfused, d;
  wire reg_t [3:0] sources = {rs1, rs2, rs3, rs4};
  word_t [3:0] values;
  assign {a, b, unfused, d} = values;
  for (genvar n = 0; n < 4; n++)
    assign values[n] = sources[n] == 5'd0 ? '0 : in_bank_1[sources[n]] ? bank_1[sources[n]] : bank_0[sources[n]];

  always_ff @(posedge clock) begin
    if (writes[0].enable) bank_0[writes[0].rd] <= writes[0].value;
    if (writes[1].enable) bank_1[writes[1].rd] <= writes[1].value;
    for (int n = 0; n < 2; n++) if (writes[n].enable) in_bank_1[writes[n].rd] <= n[0];
  end

  // ---- The first lane runs any instruction.
  control_t control;
  word_t immediate, alu_result, product, division;
  logic divided;
  decoder decoder (.insn(first.insn), .control, .immediate);

  wire valid = first.valid && !reset;
  wire [2:0] funct3 = first.insn[14:12];
  assign rs1 = control.reads_rs1 ? first.insn[19:15] : 5'd0;
  assign rs2 = control.reads_rs2 ? first.insn[24:20] : 5'd0;

  alu alu (
      .op(control.alu_op),
      .alternate(control.alternate),
      .a,
      .b(control.reads_rs2 ? b : immediate),
      .result(alu_result)
  );
  multiplier multiplier (.op(funct3[1:0]), .a, .b, .result(product));
  divider divider (
      .clock,
      .reset,
      .request(valid && control.divide),
      .taken(1'b1),
      .op(funct3[1:0]),
      .a,
      .b,
      .done(divided),
      .result(division)
  );

  wire word_t address = (control.from_pc ? first.pc : a) + immediate;
  wire word_t following = first.pc + 32'd4;
  wire less = funct3[1] ? a < b : signed'(a) < signed'(b);
  wire jumps = control.jump || (control.branch && (funct3[2] ? less : a == b) != funct3[0]);
  wire accesses = control.load || control.store;
  wire misaligned = funct3[1] ? address[1:0] != 2'd0 : funct3[0] && address[0];
  wire trap = control.illegal || (jumps && address[1]) || (accesses && misaligned);
  wire acts = valid && !trap;
  wire [3:0] used_lanes = lanes(funct3[1:0], address[1:0]);

  assign hold = acts && ((accesses && !io_dmemReady) || (control.divide && !divided));
  assign redirect = acts && jumps;
  assign target = {address[31:1], 1'b0};
  assign io_dmemAddr = address;
  assign io_dmemREn = acts && control.load;
  assign io_dmemWEn = acts && control.store ? used_lanes : 4'b0000;
  assign io_dmemWData = b << {address[1:0], 3'b000};

  wire word_t low = io_dmemRData >> {address[1:0], 3'b000};
  wire word_t loaded = funct3[1] ? low
      : funct3[0] ? {{16{!funct3[2] && low[15]}}, low[15:0]} : {{24{!funct3[2] && low[7]}}, low[7:0]};
  wire word_t result = control.load ? loaded : control.multiply ? product : control.divide ? division
      : control.jump ? following : control.upper ? address : alu_result;
  assign writes[0] = '{acts && !hold && control.writes_rd, first.insn[11:7], result};

  // ---- The second lane adds.
  wire issues = valid && paired && !hold && !redirect;
  assign rs3 = is_lui(second) ? 5'd0 : second[19:15];
  assign rs4 = is_add(second) ? second[24:20] : 5'd0;
  wire word_t c = fused ? {first.insn[31:12], 12'b0} : unfused;
  wire word_t constant = is_lui(second) ? {second[31:12], 12'b0} : 32'(signed'(second[31:20]));
  wire word_t sum = c + (is_add(second) ? d : constant);
  assign writes[1] = '{issues && second[11:7] != 5'd0, second[11:7], sum};

  // ---- RVFI
  retired_t [1:0] retired;
  logic [63:0] order;

  always_ff @(posedge clock) begin
    retired[0] <= '{
        valid: valid && !hold,
        write: writes[0],
        record: '{trap, first.insn, first.pc, redirect ? target : following, rs1, rs2, a, b},
        address: {address[31:2], 2'b00},
        load_lanes: io_dmemREn ? used_lanes : 4'b0000,
        store_lanes: io_dmemWEn,
        load_data: io_dmemRData,
        store_data: io_dmemWData
    };
    retired[1] <= '0;
    retired[1].valid <= issues;
    retired[1].write <= writes[1];
    retired[1].record <= '{1'b0, second, following, first.pc + 32'd8, rs3, rs4, c, d};
    order <= reset ? '0 : order + 64'(retired[0].valid) + 64'(retired[1].valid);
  end

  `RVFI_REPORT(0)
  `RVFI_REPORT(1)
endmodule
