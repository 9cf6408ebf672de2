// AXI4-Lite interrupt registers, in which an event beats a write that clears its bit.
module axil_registers (
    input  wire        aclk,
    input  wire        aresetn,
    input  wire        awvalid,
    input  wire [ 4:0] awaddr,
    output reg         awready,
    input  wire        wvalid,
    input  wire [31:0] wdata,
    input  wire [ 3:0] wstrb,
    output reg         wready,
    output reg         bvalid,
    output reg  [ 1:0] bresp,
    input  wire        bready,
    input  wire        arvalid,
    input  wire [ 4:0] araddr,
    output wire        arready,
    output reg         rvalid,
    output reg  [31:0] rdata,
    output reg  [ 1:0] rresp,
    input  wire        rready,
    input  wire [11:0] hw_set,
    output reg         irq
);
  localparam [2:0] ENABLE = 3'd0, STATUS = 3'd1, OVERRUN = 3'd2, PENDING = 3'd3;
  localparam [1:0] OKAY = 2'd0, SLVERR = 2'd2, DECERR = 2'd3;

  reg [11:0] enable, status, overrun;
  wire [11:0] pending = status & enable;

  // Each half of a write comes from its channel while that is ready, and otherwise is held.
  reg [2:0] held_target;
  reg [11:0] held_data, held_mask;
  wire [2:0] target = awready ? awaddr[4:2] : held_target;
  wire [11:0] data = wready ? wdata[11:0] : held_data;
  wire [11:0] mask = wready ? {{4{wstrb[1]}}, {8{wstrb[0]}}} : held_mask;
  wire has_address = awvalid || !awready;
  wire has_data = wvalid || !wready;

  wire b_stalled = bvalid && !bready;
  wire write = has_address && has_data && !b_stalled;
  wire [11:0] ones = write ? data & mask : 12'd0;
  wire [11:0] status_kept = target == STATUS ? status & ~ones : status;
  wire [11:0] overrun_kept = target == OVERRUN ? overrun & ~ones : overrun;

  assign arready = !rvalid;

  always @(posedge aclk) begin
    held_target <= target;
    held_data <= data;
    held_mask <= mask;
    if (write) bresp <= target > PENDING ? DECERR : target == PENDING ? SLVERR : OKAY;
    if (arready) begin
      rresp <= araddr[4:2] > PENDING ? DECERR : OKAY;
      case (araddr[4:2])
        ENABLE: rdata <= enable;
        STATUS: rdata <= status;
        OVERRUN: rdata <= overrun;
        PENDING: rdata <= pending;
        default: rdata <= 32'd0;
      endcase
    end
  end

  always @(posedge aclk) begin
    if (!aresetn) begin
      enable <= 12'h801;
      status <= 12'd0;
      overrun <= 12'd0;
      irq <= 1'b0;
      awready <= 1'b1;
      wready <= 1'b1;
      bvalid <= 1'b0;
      rvalid <= 1'b0;
    end else begin
      if (write && target == ENABLE) enable <= (enable & ~mask) | ones;
      status <= status_kept | hw_set;
      overrun <= overrun_kept | (status_kept & hw_set);
      irq <= |pending;
      awready <= write || !has_address;
      wready <= write || !has_data;
      bvalid <= write || b_stalled;
      rvalid <= rvalid ? !rready : arvalid;
    end
  end
endmodule
