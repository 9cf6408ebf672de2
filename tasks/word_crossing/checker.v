// Keeps the one word that is on its way, and times each side's wait.
module word_crossing_checker (
    input  wire        step,
    input  wire        src_clk_rises,
    input  wire        src_rst,
    input  wire        src_valid,
    input  wire [15:0] src_data,
    input  wire        src_ready,
    input  wire        dst_clk,
    input  wire        dst_clk_rises,
    input  wire        dst_rst,
    input  wire        dst_valid,
    input  wire [15:0] dst_data,
    input  wire        dst_ready,
    output wire [ 5:0] bad
);
  wire [1:0] rises = {src_clk_rises, dst_clk_rises};
  wire released = !src_rst && !dst_rst;
  wire ready = !src_rst && src_ready;
  wire offered = !dst_rst && dst_valid;

  reg busy = 1'b0, was_ready = 1'b0;
  reg [15:0] word = 0;

  always @(posedge step) begin
    if (src_clk_rises) was_ready <= ready && !src_valid;
    if (src_clk_rises && ready && src_valid) {busy, word} <= {1'b1, src_data};
    else if (src_rst || dst_clk_rises && offered && dst_ready) {busy, word} <= 0;
  end

  wire overdue, rested;
  tecpatl_rounds #(8) journey (.step, .rises, .running(released && busy), .passed(overdue));
  tecpatl_rounds #(20) rest (.step, .rises, .running(released && !busy), .passed(rested));

  tecpatl_hold #(16, "dst_valid") hold (
      .clk(dst_clk), .rst(dst_rst), .valid(dst_valid), .ready(dst_ready), .data(dst_data),
      .bad(bad[0])
  );
  tecpatl_rule #("order", "dst_valid is 1, but no word is on its way") order (
      .broken(offered && !busy), .bad(bad[1])
  );
  tecpatl_rule #(
      .NAME("result"), .TEXT("a word must arrive unchanged"), .RESULT_BITS(16), .RESULT("dst_data")
  ) result (
      .broken(offered && busy && dst_data != word), .bad(bad[2]), .expected(word), .actual(dst_data)
  );
  tecpatl_rule #("latency", "a word must be on offer within 8 rounds") latency (
      .broken(released && busy && overdue && !dst_valid), .bad(bad[3])
  );
  tecpatl_rule #("busy", "src_ready must be 0 until the word has been taken") early (
      .broken(ready && busy), .bad(bad[4])
  );
  tecpatl_rule #("ready", "src_ready must be 1 within 20 rounds, and stay 1 until a word comes") late (
      .broken(!src_rst && !src_ready && (was_ready || released && !busy && rested)), .bad(bad[5])
  );
endmodule
