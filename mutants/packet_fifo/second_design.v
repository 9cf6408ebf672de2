// A six-word shift queue with the oldest word in slot 0, a mask that marks the last
// word of each committed packet, and counts of the words held and committed.
module packet_fifo (
    input  wire       clk,
    input  wire       rst,
    input  wire       wr_en,
    input  wire [7:0] wr_data,
    input  wire       commit,
    input  wire       rollback,
    input  wire       rd_en,
    output wire       rd_valid,
    output wire [7:0] rd_data,
    output wire       rd_last,
    output wire [2:0] free,
    output reg  [2:0] packets,
    output reg        dropped
);
    reg [47:0] words;
    reg [5:0]  ends;
    reg [2:0]  held;
    reg [2:0]  committed;
    reg        spoiled;

    assign rd_valid = committed != 3'd0;
    assign rd_data  = words[7:0];
    assign rd_last  = ends[0];
    assign free     = 3'd6 - held;

    // Step 1: read.
    wire        pop            = rd_en && rd_valid;
    wire [47:0] rest_words     = pop ? words >> 8 : words;
    wire [5:0]  rest_ends      = pop ? ends >> 1 : ends;
    wire [2:0]  rest_held      = held - {2'd0, pop};
    wire [2:0]  rest_committed = committed - {2'd0, pop};

    // Step 2: write.
    wire       now_spoiled = spoiled || (wr_en && free == 3'd0);
    wire       push        = wr_en && !now_spoiled;
    wire [2:0] now_held    = rest_held + {2'd0, push};

    // Step 3: commit or discard.
    wire drop    = commit && !rollback && now_spoiled;
    wire discard = rollback || drop;
    wire publish = commit && !discard && now_held != rest_committed;

    integer slot;
    always @(posedge clk) begin
        if (rst) begin
            words     <= 48'd0;
            ends      <= 6'd0;
            held      <= 3'd0;
            committed <= 3'd0;
            spoiled   <= 1'b0;
            packets   <= 3'd0;
            dropped   <= 1'b0;
        end else begin
            for (slot = 0; slot < 6; slot = slot + 1)
                words[8*slot +: 8] <= push && rest_held == slot[2:0]
                                      ? wr_data : rest_words[8*slot +: 8];
            ends      <= publish ? rest_ends | (6'd1 << (now_held - 3'd1)) : rest_ends;
            held      <= discard ? rest_committed : now_held;
            committed <= publish ? now_held : rest_committed;
            spoiled   <= now_spoiled && !commit && !rollback;
            packets   <= packets + {2'd0, publish} - {2'd0, pop && rd_last};
            dropped   <= drop;
        end
    end
endmodule
