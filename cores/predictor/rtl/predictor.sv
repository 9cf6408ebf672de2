// Predicts the instruction that is being fetched: JAL always jumps, and a branch follows a two-bit
// counter. The counters need no reset, since a wrong guess costs only time.
module predictor
  import core_pkg::*;
(
    input  logic        clock,
    input  word_t       pc,
    input  word_t       insn,
    input  training_t   training,
    output prediction_t prediction,
    output word_t       target
);
  logic [1:0] counters[64];
  always_ff @(posedge clock) if (training.valid) counters[training.index] <= training.counter;

  wire is_jal = insn[6:0] == 7'h6F;
  wire is_branch = insn[6:0] == 7'h63;
  wire word_t offset = insn[2]
      ? 32'(signed'({insn[31], insn[19:12], insn[20], insn[30:21], 1'b0}))
      : 32'(signed'({insn[31], insn[7], insn[30:25], insn[11:8], 1'b0}));
  assign target = pc + offset;

  // Not even a wrong path may fetch from a misaligned address, or from outside the memory.
  wire can_fetch = !offset[1] && target[31:20] == '0;
  assign prediction.counter = counters[pc[7:2]];
  assign prediction.taken = can_fetch && (is_jal || (is_branch && prediction.counter[1]));
endmodule
