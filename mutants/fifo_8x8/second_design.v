// Shift-register FIFO with no pointers: the oldest word sits in slot 0, and occupancy is a thermometer code.
module fifo_8x8 (
  input  logic       clk,
  input  logic       rst,
  input  logic       wr_en,
  input  logic [7:0] wr_data,
  input  logic       rd_en,
  output logic [7:0] rd_data,
  output logic       full,
  output logic       empty,
  output logic [3:0] count
);
  logic [63:0] slots;       // slot i is slots[8*i +: 8]
  logic [7:0]  valid;       // bit i is 1 when slot i holds a word
  logic [63:0] slots_kept;  // the contents once this edge's read is done
  logic [7:0]  valid_kept;
  logic [7:0]  load;        // one-hot on a write: the first free slot after the read
  logic        push, pop;

  assign rd_data = slots[7:0];
  assign full    = valid[7];
  assign empty   = ~valid[0];

  assign push = wr_en & ~full;
  assign pop  = rd_en & ~empty;

  assign slots_kept = pop ? {8'h00, slots[63:8]} : slots;
  assign valid_kept = pop ? {1'b0, valid[7:1]} : valid;
  assign load       = {8{push}} & ~valid_kept & {valid_kept[6:0], 1'b1};

  always_ff @(posedge clk) begin
    if (rst) begin
      valid <= 8'h00;
      slots <= 64'h0;
    end else begin
      valid <= valid_kept | load;
      for (int i = 0; i < 8; i++) begin
        slots[8*i +: 8] <= load[i] ? wr_data : slots_kept[8*i +: 8];
      end
    end
  end

  // Thermometer code to binary.
  assign count[3] = valid[7];
  assign count[2] = valid[3] & ~valid[7];
  assign count[1] = (valid[1] & ~valid[3]) | (valid[5] & ~valid[7]);
  assign count[0] = ^valid;
endmodule
