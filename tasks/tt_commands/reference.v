// Looks a word up by its last four letters, which tell all 48 apart.
module tt_um_commands (
    input  wire       clk,
    input  wire       rst_n,
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena
);
  wire in_valid = uio_in[0], out_ready = uio_in[1], in_last = uio_in[4];
  reg out_valid;
  wire in_ready = !out_valid || out_ready;

  reg [23:0] earlier;  // the word's three letters before this one, or 0 where it has none
  reg [2:0] unit, out_unit;

  always @*
    case ({earlier, ui_in})
      "ARM", "LEAR", "IMIT", "FSET", "SCAN", "STOP":  unit = 3'd1;
      "LOSE", "DUMP", "LUSH", "MASK", "OPEN", "READ": unit = 3'd2;
      "OUNT", "HOLD", "MUTE", "TART", "STEP", "TRIM": unit = 3'd3;
      "JUMP", "LOCK", "MODE", "RITY", "AUSE", "SUME": unit = 3'd4;
      "ECHO", "ETCH", "HALT", "PING", "ANGE", "SEEK": unit = 3'd5;
      "RASE", "POLL", "ESET", "SAVE", "LEEP", "WAKE": unit = 3'd6;
      "LINK", "ALIB", "ELAY", "GAIN", "INIT", "LOAD": unit = 3'd7;
      default: unit = 3'd0;
    endcase

  always @(posedge clk) begin
    if (in_ready) begin
      out_valid <= in_valid && in_last;
      out_unit  <= unit;
      if (in_valid) earlier <= in_last ? 24'd0 : {earlier[15:0], ui_in};
    end
    if (!rst_n) begin
      out_valid <= 1'b0;
      earlier   <= 24'd0;
    end
  end

  assign uo_out  = {5'd0, out_unit};
  assign uio_out = {4'd0, out_valid, in_ready, 2'd0};
  assign uio_oe  = 8'b0000_1100;
endmodule
