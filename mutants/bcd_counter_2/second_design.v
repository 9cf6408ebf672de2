// Two cascaded decade submodules, each a five-bit Johnson counter decoded to BCD.
module bcd_counter_2 (
  input  wire       clk,
  input  wire       rst,
  input  wire       en,
  output wire [3:0] ones,
  output wire [3:0] tens,
  output wire       carry_out
);
  wire tens_en;

  johnson_decade u_ones (.clk(clk), .rst(rst), .en(en),      .digit(ones), .carry(tens_en));
  johnson_decade u_tens (.clk(clk), .rst(rst), .en(tens_en), .digit(tens), .carry(carry_out));
endmodule

module johnson_decade (
  input  wire       clk,
  input  wire       rst,
  input  wire       en,
  output reg  [3:0] digit,
  output wire       carry
);
  reg [4:0] ring;

  always @(posedge clk) begin
    if (rst)     ring <= 5'b00000;
    else if (en) ring <= {ring[3:0], ~ring[4]};
  end

  always @(*) begin
    case (ring)
      5'b00001: digit = 4'd1;
      5'b00011: digit = 4'd2;
      5'b00111: digit = 4'd3;
      5'b01111: digit = 4'd4;
      5'b11111: digit = 4'd5;
      5'b11110: digit = 4'd6;
      5'b11100: digit = 4'd7;
      5'b11000: digit = 4'd8;
      5'b10000: digit = 4'd9;
      default:  digit = 4'd0;
    endcase
  end

  // Of the ten states, only nine (10000) starts with 10.
  assign carry = en & ring[4] & ~ring[3];
endmodule
