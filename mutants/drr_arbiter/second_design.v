// A one-hot turn and one slice for each queue, which works out its own credit and
// whether its packet fits; a down-counter times the packet on the link.
module drr_arbiter (
    input  wire       clk,
    input  wire       rst,
    input  wire [2:0] req,
    input  wire [2:0] len0,
    input  wire [2:0] len1,
    input  wire [2:0] len2,
    input  wire       ready,
    output reg  [2:0] grant,
    output wire       last
);
    localparam [11:0] QUANTA = {4'd2, 4'd5, 4'd3};

    reg [2:0] turn;
    reg [2:0] left;  // beats left on the link, less one

    assign last = grant != 3'd0 && left == 3'd0;

    wire       decide = grant == 3'd0 || (last && ready);
    wire [8:0] lens   = {len2, len1, len0};
    wire [2:0] affords;  // the queue requests, and its deficit covers its packet
    wire [2:0] wins;     // the queue is granted if this edge decides

    wire [2:0] one_on    = {turn[1:0], turn[2]};
    wire [2:0] two_on    = {turn[0], turn[2:1]};
    wire       keeps     = |(turn & affords);
    wire [2:0] next_turn = keeps           ? turn   :
                           |(req & one_on) ? one_on :
                           |(req & two_on) ? two_on : turn;

    genvar q;
    generate
        for (q = 0; q < 3; q = q + 1) begin : queue
            reg  [3:0] deficit;  // a turn passes on with at most 7, so never above 12
            wire [3:0] beats  = {1'b0, lens[3*q +: 3]} + 4'd1;
            wire [3:0] credit = next_turn[q] && !keeps ? deficit + QUANTA[4*q +: 4] : deficit;

            assign affords[q] = req[q] && deficit >= beats;
            assign wins[q]    = req[q] && next_turn[q] && credit >= beats;

            always @(posedge clk) begin
                if (rst)         deficit <= 4'd0;
                else if (decide) deficit <= !req[q] ? 4'd0 : wins[q] ? credit - beats : credit;
            end
        end
    endgenerate

    always @(posedge clk) begin
        if (rst) begin
            grant <= 3'b000;
            turn  <= 3'b100;
            left  <= 3'd0;
        end else if (decide) begin
            grant <= wins;
            turn  <= next_turn;
            left  <= next_turn[0] ? len0 : next_turn[1] ? len1 : len2;
        end else if (ready) begin
            left  <= left - 3'd1;
        end
    end
endmodule
