// A ring of results indexed by tag, with a head tag and a count; a tag is live if
// its distance from the head is below the count.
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
    reg [7:0] complete;
    reg [7:0] result [0:7];

    wire [2:0] done_place  = done_tag - retire_tag;
    wire [2:0] flush_place = flush_tag - retire_tag;
    wire       done_live   = {1'b0, done_place} < count;
    wire       flush_live  = {1'b0, flush_place} < count;

    // How many entries this cycle's flush leaves.
    wire [3:0] survivors = flush && flush_live ? {1'b0, flush_place} + {3'd0, !flush_self} : count;

    assign alloc_ready  = count < 4'd8 && !flush;
    assign alloc_tag    = retire_tag + count[2:0];
    assign retire_valid = survivors != 4'd0 && complete[retire_tag];
    assign retire_data  = result[retire_tag];

    wire alloc  = alloc_valid && alloc_ready;
    wire finish = done_valid && done_live && !complete[done_tag];
    wire retire = retire_valid && retire_ready;

    always @(posedge clk) begin
        if (rst) begin
            count      <= 4'd0;
            retire_tag <= 3'd0;
            complete   <= 8'd0;
        end else begin
            count      <= survivors + {3'd0, alloc} - {3'd0, retire};
            retire_tag <= retire_tag + {2'd0, retire};
            if (alloc) complete[alloc_tag] <= 1'b0;
            if (finish) begin
                complete[done_tag] <= 1'b1;
                result[done_tag]   <= done_data;
            end
        end
    end
endmodule
