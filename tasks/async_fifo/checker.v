// Counts the words, and follows any one of them from its write to its read.
module async_fifo_checker #(
    parameter WIDTH = 8,
    parameter DEPTH = 4
) (
    input  wire             step,
    input  wire             wr_clk_rises,
    input  wire             wr_rst,
    input  wire             wr_valid,
    input  wire [WIDTH-1:0] wr_data,
    input  wire             wr_ready,
    input  wire             rd_clk,
    input  wire             rd_clk_rises,
    input  wire             rd_rst,
    input  wire             rd_valid,
    input  wire [WIDTH-1:0] rd_data,
    input  wire             rd_ready,
    input  wire             free_skip,     // do not follow this word
    input  wire             free_recount,  // take a new count for the rule on wr_ready
    output wire [      5:0] bad
);
  localparam BITS = $clog2(DEPTH + 4);

  wire [1:0] rises = {wr_clk_rises, rd_clk_rises};
  wire released = !wr_rst && !rd_rst;
  wire write = wr_clk_rises && !wr_rst && wr_valid && wr_ready;
  wire offered = !rd_rst && rd_valid;
  wire read = rd_clk_rises && offered && rd_ready;

  reg [BITS-1:0] held = 0, ahead = 0;
  reg [BITS-1:0] counted = 0;  // held at the last count, or written since
  reg following = 1'b0;
  reg [WIDTH-1:0] word = 0;
  wire [BITS-1:0] next_held = wr_rst && rd_rst ? 0 : held + write - read;
  wire is_oldest = following && ahead == 0;

  wire overdue, count_is_old;
  wire recount = !released || free_recount || count_is_old && counted >= DEPTH;
  tecpatl_rounds #(8) word_age (.step, .rises, .running(released && following), .passed(overdue));
  tecpatl_rounds #(8) count_age (.step, .rises, .running(!recount), .passed(count_is_old));

  always @(posedge step) begin
    held    <= next_held;
    counted <= recount ? next_held : counted + (write && counted < DEPTH);
    if (wr_rst && rd_rst || is_oldest && read) begin
      following <= 1'b0;
    end else if (following) begin
      ahead <= ahead - read;
    end else if (write && !free_skip) begin
      following <= 1'b1;
      ahead     <= held - read;
      word      <= wr_data;
    end
  end

  tecpatl_hold #(WIDTH, "rd_valid") hold (
      .clk(rd_clk), .rst(rd_rst), .valid(rd_valid), .ready(rd_ready), .data(rd_data), .bad(bad[0])
  );
  tecpatl_rule #("order", "rd_valid is 1, but no word is held") order (
      .broken(offered && held == 0), .bad(bad[1])
  );
  tecpatl_rule #(
      .NAME("result"), .TEXT("words must be read unchanged, and in order"),
      .RESULT_BITS(WIDTH), .RESULT("rd_data")
  ) result (
      .broken(offered && is_oldest && rd_data != word), .bad(bad[2]),
      .expected(word), .actual(rd_data)
  );
  tecpatl_rule #("capacity", "at most {} words may be held", DEPTH + 2) capacity (
      .broken(held > DEPTH + 2 && released), .bad(bad[3])
  );
  tecpatl_rule #("latency", "the oldest word must be on offer 8 rounds after its write") latency (
      .broken(released && is_oldest && overdue && !rd_valid), .bad(bad[4])
  );
  tecpatl_rule #("room", "wr_ready must be 1 when there has been room for 8 rounds") room (
      .broken(released && count_is_old && counted < DEPTH && !wr_ready), .bad(bad[5])
  );
endmodule
