// Five-way multiplexer. The three unused select codes give 0.
module mux_5way (
    input  wire [2:0] sel,
    input  wire [3:0] a,
    input  wire [3:0] b,
    input  wire [3:0] c,
    input  wire [3:0] d,
    input  wire [3:0] e,
    output reg  [3:0] y
);
  always @* begin
    case (sel)
      3'd1: y = a;
      3'd2: y = b;
      3'd3: y = c;
      3'd4: y = d;
      3'd5: y = e;
      default: y = 4'd0;
    endcase
  end
endmodule
