// Fetches along the predicted path. A wrong prediction, or a JALR, costs two cycles.
module fetch_stage
  import core_pkg::*;
(
    input  logic     clock,
    input  logic     reset,
    input  logic     hold,
    input  logic     redirect,
    input  word_t    target,
    input  training_t training,
    output word_t    imem_address,
    input  word_t    imem_data,
    input  logic     imem_ready,
    output fetched_t fetched
);
  word_t pc;
  assign imem_address = pc;

  prediction_t prediction;
  word_t predicted;
  predictor predictor (
      .clock,
      .pc,
      .insn(imem_data),
      .training,
      .prediction,
      .target(predicted)
  );

  always_ff @(posedge clock) begin
    if (!hold) begin
      fetched <= '{valid: imem_ready, pc: pc, insn: imem_data, prediction: prediction};
      if (imem_ready) pc <= prediction.taken ? predicted : pc + 32'd4;
    end
    if (redirect) begin
      fetched.valid <= 1'b0;
      pc <= target;
    end
    if (reset) begin
      fetched.valid <= 1'b0;
      pc <= '0;
    end
  end
endmodule
