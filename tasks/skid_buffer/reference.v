// Skid buffer with registered outputs. A flush spares only a word that is already on offer.
module skid_buffer (
    input  wire       clk,
    input  wire       rst,
    input  wire       flush,
    input  wire       in_valid,
    input  wire [7:0] in_data,
    output reg        in_ready,
    output reg        out_valid,
    output reg  [7:0] out_data,
    input  wire       out_ready,
    output reg        dropped
);
  reg       skid_valid;
  reg [7:0] skid_data;

  wire stalled = out_valid && !out_ready;
  wire has_next = skid_valid || (in_valid && in_ready);  // a word that is not on offer yet
  wire keeps_next = has_next && !flush;

  always @(posedge clk) begin
    if (in_ready) skid_data <= in_data;
    if (!stalled) out_data <= skid_valid ? skid_data : in_data;
  end

  always @(posedge clk) begin
    if (rst) begin
      in_ready <= 1'b0;
      out_valid <= 1'b0;
      skid_valid <= 1'b0;
      dropped <= 1'b0;
    end else begin
      in_ready <= !flush && !(stalled && has_next);
      out_valid <= stalled || keeps_next;
      skid_valid <= stalled && keeps_next;
      dropped <= has_next && flush;
    end
  end
endmodule
