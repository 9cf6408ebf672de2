// Registered flags, asynchronous resets, three-stage synchronisers, and a registered read.
module async_fifo #(parameter WIDTH = 8, DEPTH = 4) (
    input wire wr_clk, wr_rst, wr_valid,
    input wire [WIDTH-1:0] wr_data,
    output reg wr_ready,
    input wire rd_clk, rd_rst, rd_ready,
    output reg rd_valid,
    output reg [WIDTH-1:0] rd_data
);
  localparam A = $clog2(DEPTH);
  reg [WIDTH-1:0] ram[DEPTH];
  reg [A:0] wbin, wgray, rbin, rgray;
  wire [A:0] wq, rq;
  wire [A:0] wnext = wbin + (wr_valid && wr_ready);
  wire [A:0] rnext = rbin + (rd_valid && rd_ready);

  function automatic [A:0] binary(input [A:0] gray);
    for (int i = 0; i <= A; i++) binary[i] = ^(gray >> i);
  endfunction

  for (genvar i = 0; i <= A; i++) begin : bits
    sync3 to_reader (.clk(rd_clk), .rst_n(!rd_rst), .d(wgray[i]), .q(wq[i]));
    sync3 to_writer (.clk(wr_clk), .rst_n(!wr_rst), .d(rgray[i]), .q(rq[i]));
  end

  wire [A:0] used = wnext - binary(rq);
  always @(posedge wr_clk) if (wr_valid && wr_ready) ram[wbin[A-1:0]] <= wr_data;
  always @(posedge wr_clk or posedge wr_rst)
    if (wr_rst) {wbin, wgray, wr_ready} <= 0;
    else {wbin, wgray, wr_ready} <= {wnext, wnext ^ (wnext >> 1), used != DEPTH};

  always @(posedge rd_clk) rd_data <= ram[rnext[A-1:0]];
  always @(posedge rd_clk or posedge rd_rst)
    if (rd_rst) {rbin, rgray, rd_valid} <= 0;
    else {rbin, rgray, rd_valid} <= {rnext, rnext ^ (rnext >> 1), rnext != binary(wq)};
endmodule

module sync3 (input logic clk, rst_n, d, output logic q);
  logic [2:0] chain;
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) chain <= '0;
    else chain <= {chain[1:0], d};
  assign q = chain[2];
endmodule
