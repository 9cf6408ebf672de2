// Unsigned division by a constant power of two is only wiring. Yosys's own techmap builds a whole
// divider, which takes seconds at the 32 bits of `(a + b) / 2`.
(* techmap_celltype = "$div $mod" *)
module tecpatl_halving (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CELLTYPE_ = "";
  parameter [B_WIDTH-1:0] _TECHMAP_CONSTMSK_B_ = 0, _TECHMAP_CONSTVAL_B_ = 0;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  localparam [B_WIDTH-1:0] DIVISOR = _TECHMAP_CONSTVAL_B_, BELOW = DIVISOR - 1'b1;
  localparam IS_POWER = (&_TECHMAP_CONSTMSK_B_ && DIVISOR != 0 && (DIVISOR & BELOW) == 0) === 1'b1;
  wire _TECHMAP_FAIL_ = A_SIGNED || B_SIGNED || !IS_POWER;

  if (IS_POWER) assign Y = _TECHMAP_CELLTYPE_ == "$div" ? A >> $clog2(DIVISOR) : A & BELOW;
endmodule
