// What one instruction must do, from the RISC-V unprivileged manual (RV32I 2.1 and M 2.0).
// It shares nothing with the Python simulator, so that a mistake in one shows against the other.
module isa_model #(
    parameter CHECKED = 0,  // a check of another kind leaves the costly arithmetic out
    parameter ANY_DIVISION = 1  // with 0, only the special cases and a dividend of zero are right
) (
    input [31:0] insn, pc, rs1, rs2, loaded_word,
    output reg [2:0] kind,  // one of the kinds below, or 0 for an illegal word
    output reg trap,
    output reg reads_rs1, reads_rs2, writes_rd,
    output reg [31:0] result, next_pc, address, store_data,
    output reg [3:0] load_lanes, store_lanes
);
  localparam [2:0] ALU = 1, JUMP = 2, LOAD = 3, STORE = 4, MULTIPLY = 5, DIVIDE = 6, SYSTEM = 7;

  wire [6:0] opcode = insn[6:0], funct7 = insn[31:25];
  wire [2:0] funct3 = insn[14:12];
  wire [31:0] imm_i = {{20{insn[31]}}, insn[31:20]};
  wire [31:0] imm_s = {{20{insn[31]}}, insn[31:25], insn[11:7]};
  wire [31:0] imm_b = {{20{insn[31]}}, insn[7], insn[30:25], insn[11:8], 1'b0};
  wire [31:0] imm_j = {{12{insn[31]}}, insn[19:12], insn[20], insn[30:21], 1'b0};
  wire [31:0] imm_u = {insn[31:12], 12'b0};

  // Each signed operation stands alone: beside an unsigned operand it would turn unsigned.
  wire [31:0] operand = opcode == 7'b0110011 ? rs2 : imm_i;
  wire signed [31:0] shifted_signed = $signed(rs1) >>> operand[4:0];
  wire signed [31:0] quotient = $signed(rs1) / $signed(rs2);
  wire signed [31:0] remainder = $signed(rs1) % $signed(rs2);
  wire [31:0] signed_division = funct3[1] ? remainder : quotient;
  wire [31:0] unsigned_division = funct3[1] ? rs1 % rs2 : rs1 / rs2;
  wire [31:0] division = !ANY_DIVISION ? 0 : funct3[0] ? unsigned_division : signed_division;
  wire overflows = rs1 == 32'h8000_0000 && rs2 == 32'hFFFF_FFFF;
  wire rs1_negative = funct3 != 3'd3 && rs1[31], rs2_negative = funct3 == 3'd1 && rs2[31];
  wire [63:0] product = {{32{rs1_negative}}, rs1} * {{32{rs2_negative}}, rs2};

  wire [31:0] byte_address = rs1 + (opcode == 7'b0100011 ? imm_s : imm_i);
  wire [4:0] lane_shift = {byte_address[1:0], 3'b000};
  wire [31:0] loaded = loaded_word >> lane_shift;
  wire [3:0] lanes = (funct3[1] ? 4'b1111 : funct3[0] ? 4'b0011 : 4'b0001) << byte_address[1:0];
  wire misaligned = funct3[1] ? byte_address[1:0] != 0 : funct3[0] && byte_address[0];

  reg taken;
  always @* begin
    {kind, reads_rs1, reads_rs2, writes_rd, result, load_lanes, store_lanes, taken} = 0;
    next_pc = pc + 4;
    address = {byte_address[31:2], 2'b00};
    store_data = rs2 << lane_shift;
    case (opcode)
      7'b0110111, 7'b0010111: begin  // LUI, AUIPC
        {kind, writes_rd} = {ALU, 1'b1};
        result = opcode[5] ? imm_u : pc + imm_u;
      end
      7'b1101111: begin  // JAL
        {kind, writes_rd} = {JUMP, 1'b1};
        result = pc + 4;
        next_pc = pc + imm_j;
      end
      7'b1100111:
      if (funct3 == 0) begin  // JALR
        {kind, reads_rs1, writes_rd} = {JUMP, 2'b11};
        result = pc + 4;
        next_pc = (rs1 + imm_i) & ~32'd1;
      end
      7'b1100011:
      if (funct3 != 2 && funct3 != 3) begin
        {kind, reads_rs1, reads_rs2} = {JUMP, 2'b11};
        case (funct3)
          0: taken = rs1 == rs2;
          1: taken = rs1 != rs2;
          4: taken = $signed(rs1) < $signed(rs2);
          5: taken = $signed(rs1) >= $signed(rs2);
          6: taken = rs1 < rs2;
          default: taken = rs1 >= rs2;
        endcase
        if (taken) next_pc = pc + imm_b;
      end
      7'b0000011:
      if (funct3 != 3 && funct3 < 6) begin
        {kind, reads_rs1, writes_rd} = {LOAD, 2'b11};
        load_lanes = lanes;
        case (funct3)
          0: result = {{24{loaded[7]}}, loaded[7:0]};
          1: result = {{16{loaded[15]}}, loaded[15:0]};
          4: result = loaded[7:0];
          5: result = loaded[15:0];
          default: result = loaded;
        endcase
      end
      7'b0100011:
      if (funct3 < 3) begin
        {kind, reads_rs1, reads_rs2} = {STORE, 2'b11};
        store_lanes = lanes;
      end
      7'b0010011, 7'b0110011:
      if (opcode[5] && funct7 == 1) begin
        {kind, reads_rs1, reads_rs2, writes_rd} = {funct3[2] ? DIVIDE : MULTIPLY, 3'b111};
        if (CHECKED == MULTIPLY) result = funct3 == 0 ? product[31:0] : product[63:32];
        if (CHECKED == DIVIDE) case (funct3)
          4: result = rs2 == 0 ? ~32'd0 : overflows ? rs1 : division;
          5: result = rs2 == 0 ? ~32'd0 : division;
          6: result = rs2 == 0 ? rs1 : overflows ? 32'd0 : division;
          default: result = rs2 == 0 ? rs1 : division;
        endcase
      end else if (funct7 == 0 || (!opcode[5] && funct3 != 1 && funct3 != 5)
                   || (funct7 == 7'b0100000 && (funct3 == 0 || funct3 == 5))) begin
        {kind, reads_rs1, reads_rs2, writes_rd} = {ALU, 1'b1, opcode[5], 1'b1};
        case (funct3)
          0: result = opcode[5] && insn[30] ? rs1 - operand : rs1 + operand;
          1: result = rs1 << operand[4:0];
          2: result = $signed(rs1) < $signed(operand);
          3: result = rs1 < operand;
          4: result = rs1 ^ operand;
          5: result = insn[30] ? shifted_signed : rs1 >> operand[4:0];
          6: result = rs1 | operand;
          7: result = rs1 & operand;
        endcase
      end
      7'b0001111: if (funct3 == 0) kind = SYSTEM;  // FENCE
      7'b1110011: if (insn == 32'h0010_0073) kind = SYSTEM;  // EBREAK
    endcase
    trap = kind == 0 || next_pc[1:0] != 0 || (misaligned && (kind == LOAD || kind == STORE));
  end
endmodule
