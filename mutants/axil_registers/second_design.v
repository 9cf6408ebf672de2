// A holding register with a bypass for each half of a write, then separate blocks
// for the write response, the interrupt registers and the read channel.
module axil_registers (
    input  wire        aclk,
    input  wire        aresetn,
    input  wire        awvalid,
    input  wire [4:0]  awaddr,
    output wire        awready,
    input  wire        wvalid,
    input  wire [31:0] wdata,
    input  wire [3:0]  wstrb,
    output wire        wready,
    output reg         bvalid,
    output reg  [1:0]  bresp,
    input  wire        bready,
    input  wire        arvalid,
    input  wire [4:0]  araddr,
    output wire        arready,
    output reg         rvalid,
    output reg  [31:0] rdata,
    output reg  [1:0]  rresp,
    input  wire        rready,
    input  wire [11:0] hw_set,
    output reg         irq
);
    localparam [2:0] ENABLE = 3'd0, STATUS = 3'd1, OVERRUN = 3'd2, PENDING = 3'd3;
    localparam [1:0] OKAY = 2'd0, SLVERR = 2'd2, DECERR = 2'd3;

    // Write channels.
    reg        aw_held, w_held;
    reg [2:0]  held_index;
    reg [11:0] held_data;
    reg [1:0]  held_strb;

    assign awready = !aw_held;
    assign wready  = !w_held;

    wire        have_aw = aw_held || awvalid;
    wire        have_w  = w_held || wvalid;
    wire        write   = have_aw && have_w && (!bvalid || bready);
    wire [2:0]  index   = aw_held ? held_index : awaddr[4:2];
    wire [11:0] data    = w_held ? held_data : wdata[11:0];
    wire [1:0]  strb    = w_held ? held_strb : wstrb[1:0];

    always @(posedge aclk) begin
        if (!aresetn) begin
            aw_held    <= 1'b0;
            w_held     <= 1'b0;
            held_index <= 3'd0;
            held_data  <= 12'd0;
            held_strb  <= 2'd0;
            bvalid     <= 1'b0;
            bresp      <= OKAY;
        end else begin
            aw_held    <= have_aw && !write;
            w_held     <= have_w && !write;
            held_index <= index;
            held_data  <= data;
            held_strb  <= strb;
            bvalid     <= write || (bvalid && !bready);
            if (write) bresp <= index > PENDING ? DECERR : index == PENDING ? SLVERR : OKAY;
        end
    end

    // Interrupt registers.
    reg  [11:0] enable, status, overrun;
    wire [11:0] pending = status & enable;

    wire [11:0] mask         = {{4{strb[1]}}, {8{strb[0]}}};
    wire [11:0] ones         = data & mask;
    wire [11:0] status_kept  = write && index == STATUS ? status & ~ones : status;
    wire [11:0] overrun_kept = write && index == OVERRUN ? overrun & ~ones : overrun;

    always @(posedge aclk) begin
        if (!aresetn) begin
            enable  <= 12'h801;
            status  <= 12'd0;
            overrun <= 12'd0;
            irq     <= 1'b0;
        end else begin
            if (write && index == ENABLE) enable <= (enable & ~mask) | ones;
            status  <= status_kept | hw_set;
            overrun <= overrun_kept | (hw_set & status_kept);
            irq     <= pending != 12'd0;
        end
    end

    // Read channels.
    assign arready = !rvalid;

    always @(posedge aclk) begin
        if (!aresetn) begin
            rvalid <= 1'b0;
            rdata  <= 32'd0;
            rresp  <= OKAY;
        end else if (arvalid && arready) begin
            rvalid <= 1'b1;
            rresp  <= araddr[4:2] > PENDING ? DECERR : OKAY;
            case (araddr[4:2])
                ENABLE:  rdata <= {20'd0, enable};
                STATUS:  rdata <= {20'd0, status};
                OVERRUN: rdata <= {20'd0, overrun};
                PENDING: rdata <= {20'd0, pending};
                default: rdata <= 32'd0;
            endcase
        end else if (rready) begin
            rvalid <= 1'b0;
        end
    end
endmodule
