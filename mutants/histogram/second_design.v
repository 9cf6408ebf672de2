// No history of writes is kept: each command watches the write port on its way
// down the pipeline, and carries along the latest count it saw for its bin.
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
    // The commands of one and two cycles ago.
    reg       valid1, valid2;
    reg [2:0] bin1, bin2;
    reg [3:0] weight1, weight2;
    reg       clear1, clear2;
    reg       seen1, seen2;    // its bin was written since it was read
    reg [7:0] count1, count2;  // with this count

    wire hit0 = ram_we && ram_waddr == in_bin;
    wire hit1 = ram_we && ram_waddr == bin1;
    wire hit2 = ram_we && ram_waddr == bin2;

    wire [7:0] latest = hit2 ? ram_wdata : seen2 ? count2 : ram_rdata;
    wire [8:0] sum    = (clear2 ? 9'd0 : {1'b0, latest}) + {5'd0, weight2};

    assign ram_raddr = in_bin;

    always @(posedge clk) begin
        valid1    <= !rst && in_valid;
        bin1      <= in_bin;
        weight1   <= in_weight;
        clear1    <= in_clear;
        seen1     <= hit0;
        count1    <= ram_wdata;

        valid2    <= !rst && valid1 && !revoke;
        bin2      <= bin1;
        weight2   <= weight1;
        clear2    <= clear1;
        seen2     <= hit1 || seen1;
        count2    <= hit1 ? ram_wdata : count1;

        ram_we    <= !rst && valid2;
        ram_waddr <= bin2;
        ram_wdata <= sum[8] ? 8'hFF : sum[7:0];
        old_count <= latest;
        clipped   <= sum[8];
    end
endmodule
