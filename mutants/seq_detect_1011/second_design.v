// Three-bit history register and a registered comparison, with no state machine.
module seq_detect_1011 (
  input  logic clk,
  input  logic rst,
  input  logic din,
  output logic detected
);
  localparam logic [3:0] PATTERN = 4'b1011;

  // The pattern starts with a 1, so the zeros left by reset cannot begin a match.
  logic [2:0] history;
  logic [3:0] window;

  assign window = {history, din};

  always_ff @(posedge clk) begin
    if (rst) begin
      history  <= 3'b000;
      detected <= 1'b0;
    end else begin
      history  <= window[2:0];
      detected <= (window == PATTERN);
    end
  end
endmodule
