// A three-state machine (idle, frame, break) votes on a sliding window of rx whenever a countdown
// in eighths of a cycle runs out; the character is decoded from a shift register of bits 1 to 7.
module uart_receiver (
    input  wire       clk,
    input  wire       rst,
    input  wire [4:0] period,
    input  wire       rx,
    output wire       busy,
    output reg        valid,
    output wire [4:0] data,
    output wire       parity_error,
    output wire       framing_error,
    output reg        noise,
    output wire       line_break
);
    localparam [1:0] IDLE = 2'd0, FRAME = 2'd1, BREAK = 2'd2;
    localparam [4:0] MIN_PERIOD = 5'd12;

    reg [1:0] state;
    reg [1:0] past;       // rx at the last two edges, the latest in bit 0
    reg [4:0] bit_time;   // P
    reg [5:0] to_centre;  // eighths of a cycle from the last edge to the bit's exact centre
    reg [3:0] index;      // the bit being received
    reg [7:1] bits;       // bits 1 to 7, once bit 7 is decided
    reg [2:0] high_run;   // edges in a row, within this break, at which rx was 1

    assign busy          = state == FRAME;
    assign line_break    = state == BREAK;
    assign data          = bits[5:1];
    assign parity_error  = ~^bits[6:1];
    assign framing_error = !bits[7];

    wire vote   = (past[1] && past[0]) || (past[1] && rx) || (past[0] && rx);
    wire differ = past != {2{rx}};
    wire decide = busy && to_centre < 6'd8;

    // Until bit 7 is shifted in, bits 1 to 6 are in bits[7:2].
    wire any_one      = vote || bits[7:2] != 6'd0;
    wire false_start  = decide && index == 4'd0 && vote;
    wire deliver      = decide && ((index == 4'd7 && any_one) || (index == 4'd8 && vote));
    wire break_begins = decide && index == 4'd8 && !vote;
    wire break_ends   = line_break && rx && {1'b0, high_run, 2'b00} + 6'd4 >= {1'b0, bit_time};

    wire       free       = state == IDLE || false_start || deliver;
    wire       start      = free && past[0] && !rx;
    wire [4:0] start_time = period < MIN_PERIOD ? MIN_PERIOD : period;

    always @(posedge clk) begin
        if (rst) begin
            state <= IDLE;
            past  <= 2'b00;
            valid <= 1'b0;
        end else begin
            past  <= {past[0], rx};
            valid <= deliver;
            if (start) state <= FRAME;
            else if (break_begins) state <= BREAK;
            else if (free || break_ends) state <= IDLE;
        end
    end

    // Timing: a cycle is 8 eighths, and a bit is 2P.
    always @(posedge clk) begin
        if (start) begin
            bit_time  <= start_time;
            to_centre <= {1'b0, start_time};
            index     <= 4'd0;
        end else if (decide) begin
            to_centre <= to_centre + {bit_time, 1'b0} - 6'd8;
            index     <= index + 4'd1;
        end else if (busy) begin
            to_centre <= to_centre - 6'd8;
        end
        high_run <= line_break && rx ? high_run + 3'd1 : 3'd0;
    end

    // A start leaves these alone, so a character survives a start at the edge that delivers it.
    always @(posedge clk) begin
        if (decide) begin
            noise <= differ || (noise && index != 4'd0);
            if (index != 4'd8) bits <= {vote, bits[7:2]};
        end
    end
endmodule
