// Reorder buffer of eight entries. Tags wrap, so they are compared by age: distance from the oldest.
module reorder_buffer (
    input  wire       clk,
    input  wire       rst,
    input  wire       alloc_valid,
    output wire       alloc_ready,
    output wire [2:0] alloc_tag,
    input  wire       done_valid,
    input  wire [2:0] done_tag,
    input  wire [7:0] done_data,
    input  wire       flush,
    input  wire [2:0] flush_tag,
    input  wire       flush_self,
    output wire       retire_valid,
    output reg  [2:0] retire_tag,
    output wire [7:0] retire_data,
    input  wire       retire_ready,
    output reg  [3:0] count
);
  reg [7:0] results[0:7];
  reg [7:0] complete;

  wire [2:0] flush_age = flush_tag - retire_tag;
  wire       flushing = flush && flush_age < count;
  wire [3:0] survivors = flushing ? flush_age + !flush_self : count;

  assign alloc_ready = count < 4'd8 && !flush;
  assign alloc_tag = retire_tag + count[2:0];
  assign retire_valid = survivors != 4'd0 && complete[retire_tag];
  assign retire_data = results[retire_tag];

  wire allocate = alloc_valid && alloc_ready;
  wire retire = retire_valid && retire_ready;

  // A result for a free place does no harm: allocation clears the flag, and wins at the same edge.
  always @(posedge clk) begin
    if (done_valid && !complete[done_tag]) begin
      results[done_tag] <= done_data;
      complete[done_tag] <= 1'b1;
    end
    if (allocate) complete[alloc_tag] <= 1'b0;
  end

  always @(posedge clk) begin
    if (rst) begin
      retire_tag <= 3'd0;
      count <= 4'd0;
    end else begin
      retire_tag <= retire_tag + retire;
      count <= survivors + allocate - retire;
    end
  end
endmodule
