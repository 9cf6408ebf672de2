// A two-word shift queue with a count; the spec's steps are applied in order to
// the next state, which is then registered.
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
    reg [1:0] count;
    reg [7:0] second;

    wire pop     = out_valid && out_ready;
    wire push    = in_valid && in_ready;
    wire stalled = out_valid && !out_ready;

    wire [1:0] after_pop   = count - {1'b0, pop};
    wire [1:0] after_push  = after_pop + {1'b0, push};
    wire [1:0] after_flush = flush ? {1'b0, stalled} : after_push;

    always @(posedge clk) begin
        if (rst) begin
            count     <= 2'd0;
            in_ready  <= 1'b0;
            out_valid <= 1'b0;
            out_data  <= 8'd0;
            second    <= 8'd0;
            dropped   <= 1'b0;
        end else begin
            if (pop) out_data <= second;
            if (push) begin
                if (after_pop == 2'd0) out_data <= in_data;
                else                   second   <= in_data;
            end
            count     <= after_flush;
            out_valid <= after_flush != 2'd0;
            in_ready  <= !flush && after_flush < 2'd2;
            dropped   <= after_flush != after_push;
        end
    end
endmodule
