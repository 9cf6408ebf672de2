// The words lie in one flat vector. The read port selects from its next value,
// so no address comparison is needed for a read of the word being written.
module register_file (
    input  wire       clk,
    input  wire       rst,
    input  wire       wr_en,
    input  wire [1:0] wr_addr,
    input  wire [7:0] wr_data,
    input  wire       rd_en,
    input  wire [1:0] rd_addr,
    output reg  [7:0] rd_data
);
    reg  [31:0] words;
    wire [31:0] next_words;

    genvar i;
    generate
        for (i = 0; i < 4; i = i + 1) begin : word
            assign next_words[8*i +: 8] =
                (wr_en && wr_addr == i) ? wr_data : words[8*i +: 8];
        end
    endgenerate

    always @(posedge clk) begin
        if (rst) begin
            words   <= 32'd0;
            rd_data <= 8'd0;
        end else begin
            words <= next_words;
            if (rd_en) rd_data <= next_words[8*rd_addr +: 8];
        end
    end
endmodule
