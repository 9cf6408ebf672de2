// The delay is a token that walks down a shift register, and the width is a
// thermometer code, so stretching a pulse is a bitwise OR.
module pulse_generator (
    input  wire       clk,
    input  wire       rst,
    input  wire       trigger,
    input  wire [2:0] delay,
    input  wire [3:0] width,
    input  wire       cancel,
    output wire       pulse,
    output wire       busy,
    output reg        done
);
    localparam [4:0] LONGEST = 5'd21;

    reg        trigger_before;
    reg [1:0]  pulse_before;  // pulse in the two previous cycles
    reg [7:0]  token;         // bit i: the pulse may begin i + 1 cycles from now
    reg [14:0] owed;          // one 1 for each cycle of the pulse after this one
    reg        active;
    reg [4:0]  age;           // earlier cycles of this pulse

    assign pulse = active && !cancel;
    assign busy  = active || token != 8'd0;

    wire request = trigger && !trigger_before && width != 4'd0;
    wire plan    = request && !active;

    wire [14:0] asked     = request ? ~(15'h7FFF << width) : 15'd0;
    wire [14:0] owed_now  = plan ? asked : owed | asked;
    wire [7:0]  token_now = plan ? 8'd1 << delay : token;

    // The token stays in bit 0 until the gap is long enough.
    wire held      = token_now[0] && pulse_before != 2'b00;
    wire begins    = token_now[0] && !held;
    wire continues = active && owed_now[0] && age != LONGEST - 5'd1;
    wire on_next   = begins || continues;

    always @(posedge clk) begin
        trigger_before <= trigger || rst;
        pulse_before   <= rst ? 2'b00 : {pulse_before[0], pulse};
        if (rst || cancel) begin
            token  <= 8'd0;
            owed   <= 15'd0;
            active <= 1'b0;
            age    <= 5'd0;
            done   <= 1'b0;
        end else begin
            token  <= (token_now >> 1) | {7'd0, held};
            owed   <= on_next ? owed_now >> 1 : owed_now;
            active <= on_next;
            age    <= continues ? age + 5'd1 : 5'd0;
            done   <= active && !continues;
        end
    end
endmodule
