// One shared adder for ADD, SUB and SHL (a + a), and a truth-table unit for the bitwise operations.
module alu_8bit (
  input  wire [2:0] op,
  input  wire [7:0] a,
  input  wire [7:0] b,
  output wire [7:0] result,
  output wire       carry,
  output wire       overflow,
  output wire       zero,
  output wire       negative
);
  localparam [2:0] OP_ADD = 3'd0, OP_SUB = 3'd1, OP_AND = 3'd2, OP_OR  = 3'd3,
                   OP_XOR = 3'd4, OP_NOT = 3'd5, OP_SHL = 3'd6, OP_SHR = 3'd7;

  wire is_add    = (op == OP_ADD);
  wire is_sub    = (op == OP_SUB);
  wire is_shl    = (op == OP_SHL);
  wire is_shr    = (op == OP_SHR);
  wire use_adder = is_add | is_sub | is_shl;

  // SUB is a + ~b + 1, and its borrow is the inverse of the carry out.
  wire [7:0] addend     = is_shl ? a : (b ^ {8{is_sub}});
  wire [8:0] sum        = {1'b0, a} + {1'b0, addend} + {8'd0, is_sub};
  wire       carry_to_7 = sum[7] ^ a[7] ^ addend[7];

  // Indexed by {a[i], b[i]}.
  reg [3:0] truth;
  always @(*) begin
    case (op)
      OP_AND:  truth = 4'b1000;
      OP_OR:   truth = 4'b1110;
      OP_XOR:  truth = 4'b0110;
      OP_NOT:  truth = 4'b0011;
      default: truth = 4'b0000;
    endcase
  end

  wire [7:0] bitwise;
  genvar i;
  generate
    for (i = 0; i < 8; i = i + 1) begin : g_bit
      assign bitwise[i] = truth[{a[i], b[i]}];
    end
  endgenerate

  assign result   = use_adder ? sum[7:0] : (is_shr ? {1'b0, a[7:1]} : bitwise);
  assign carry    = use_adder ? (sum[8] ^ is_sub) : (is_shr & a[0]);
  assign overflow = (is_add | is_sub) & (sum[8] ^ carry_to_7);
  assign zero     = ~|result;
  assign negative = result[7];
endmodule
