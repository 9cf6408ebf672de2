// A ring buffer between two streams. Its pointers wrap at DEPTH, which need not be a power of two.
module bypass_fifo #(
    parameter WIDTH  = 8,
    parameter DEPTH  = 4,
    parameter BYPASS = 0
) (
    input  wire                       clk,
    input  wire                       rst,
    input  wire                       in_valid,
    output wire                       in_ready,
    input  wire [WIDTH-1:0]           in_data,
    output wire                       out_valid,
    input  wire                       out_ready,
    output wire [WIDTH-1:0]           out_data,
    output reg  [$clog2(DEPTH+1)-1:0] level
);
  localparam LAST = DEPTH - 1;
  localparam TOP_BIT = DEPTH == 1 ? 0 : $clog2(DEPTH) - 1;

  reg [WIDTH-1:0] words[DEPTH];
  reg [TOP_BIT:0] head, tail;

  wire empty = level == '0;
  wire bypassing = BYPASS && empty;
  wire push = in_valid && in_ready && !(bypassing && out_ready);
  wire pop = out_ready && !empty;

  assign in_ready  = level != DEPTH;
  assign out_valid = bypassing ? in_valid : !empty;
  assign out_data  = bypassing ? in_data : words[head];

  always @(posedge clk) begin
    if (rst) begin
      {head, tail, level} <= '0;
    end else begin
      if (push) begin
        words[tail] <= in_data;
        tail <= tail == LAST ? '0 : tail + 1'b1;
      end
      if (pop) head <= head == LAST ? '0 : head + 1'b1;
      level <= level + push - pop;
    end
  end
endmodule
