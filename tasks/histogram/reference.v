// Histogram in an outside RAM. A read misses the writes of three cycles, so those are forwarded.
module histogram (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    input  wire [2:0] in_bin,
    input  wire [3:0] in_weight,
    input  wire       in_clear,
    input  wire       revoke,
    output wire [2:0] ram_raddr,
    input  wire [7:0] ram_rdata,
    output reg        ram_we,
    output reg  [2:0] ram_waddr,
    output reg  [7:0] ram_wdata,
    output reg  [7:0] old_count,
    output reg        clipped
);
  // The commands of one and two cycles ago. The second meets its answer from the RAM.
  reg valid_1, valid_2;
  reg clear_1, clear_2;
  reg [2:0] bin_1, bin_2;
  reg [3:0] weight_1, weight_2;

  // The writes of one and two cycles ago.
  reg we_1, we_2;
  reg [2:0] waddr_1, waddr_2;
  reg [7:0] wdata_1, wdata_2;

  reg [7:0] count;
  always @* begin
    count = ram_rdata;
    if (we_2 && waddr_2 == bin_2) count = wdata_2;
    if (we_1 && waddr_1 == bin_2) count = wdata_1;
    if (ram_we && ram_waddr == bin_2) count = ram_wdata;
  end

  wire [8:0] sum = (clear_2 ? 8'd0 : count) + weight_2;

  assign ram_raddr = in_bin;

  always @(posedge clk) begin
    if (rst) begin
      {bin_1, weight_1, clear_1, bin_2, weight_2, clear_2, valid_2, valid_1} <= 0;
      {waddr_1, wdata_1, we_1, waddr_2, wdata_2, we_2,
       ram_waddr, ram_wdata, old_count, clipped, ram_we} <= 0;
    end else begin
      valid_1 <= in_valid;
      valid_2 <= valid_1 && !revoke;
      {bin_1, weight_1, clear_1} <= {in_bin, in_weight, in_clear};
      {bin_2, weight_2, clear_2} <= {bin_1, weight_1, clear_1};

      ram_we <= valid_2;
      ram_waddr <= bin_2;
      ram_wdata <= sum[8] ? 8'd255 : sum[7:0];
      old_count <= count;
      clipped <= sum[8];

      {we_1, waddr_1, wdata_1} <= {ram_we, ram_waddr, ram_wdata};
      {we_2, waddr_2, wdata_2} <= {we_1, waddr_1, wdata_1};
    end
  end
endmodule
