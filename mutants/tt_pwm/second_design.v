// An up-only phase counter is folded about TOP to give the count. Dead time comes
// from a shift register per gate that holds what the last seven cycles asked for.
module tt_um_pwm (
    input  wire [7:0] ui_in,
    input  wire [7:0] uio_in,
    output wire [7:0] uo_out,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena,
    input  wire       clk,
    input  wire       rst_n
);
    wire [1:0] address = uio_in[1:0];
    wire       write   = uio_in[2];
    wire       fault   = uio_in[3];
    wire       unused  = &{ena, ui_in[7:5], uio_in[7:4]};

    reg [3:0] staged_top, top;
    reg [4:0] staged_compare, compare;
    reg [2:0] staged_dead, dead;
    reg       pending, stopped, high, low;
    reg [4:0] phase;                  // cycles since the period began
    reg [6:0] asked_high, asked_low;  // bit i: asked for i + 1 cycles ago

    wire [4:0] period = {top, 1'b0};
    wire [3:0] count  = phase <= {1'b0, top} ? phase[3:0] : period[3:0] - phase[3:0];
    wire       last   = phase + 5'd1 >= period;

    wire commit = write && address == 2'd3;
    wire load   = last && pending && !fault;

    wire       running  = !stopped && !fault;
    wire       ask_high = running && {1'b0, count} >= compare;
    wire       ask_low  = running && !ask_high;
    wire [6:0] too_old  = 7'h7F << dead;  // history beyond the dead time

    assign uo_out  = {3'b000, stopped, pending, last, low, high};
    assign uio_out = {count, 4'h0};
    assign uio_oe  = 8'hF0;

    always @(posedge clk) begin
        if (!rst_n) begin
            {staged_top, staged_compare, staged_dead} <= 12'd0;
            {top, compare, dead} <= 12'd0;
            pending    <= 1'b0;
            stopped    <= 1'b1;
            phase      <= 5'd0;
            asked_high <= 7'd0;
            asked_low  <= 7'd0;
            high       <= 1'b0;
            low        <= 1'b0;
        end else begin
            if (write && address == 2'd0) staged_top     <= ui_in[3:0];
            if (write && address == 2'd1) staged_compare <= ui_in[4:0];
            if (write && address == 2'd2) staged_dead    <= ui_in[2:0];
            if (load) {top, compare, dead} <= {staged_top, staged_compare, staged_dead};

            pending    <= !fault && (commit || (pending && !load));
            stopped    <= fault || (stopped && !load);
            phase      <= last ? 5'd0 : phase + 5'd1;
            asked_high <= {asked_high[5:0], ask_high};
            asked_low  <= {asked_low[5:0], ask_low};
            high       <= ask_high && (high || &(asked_high | too_old));
            low        <= ask_low && (low || &(asked_low | too_old));
        end
    end
endmodule
