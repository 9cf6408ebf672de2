// Centre-aligned PWM for a half bridge: staged settings, an up-down counter and dead time.
module tt_um_pwm (
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena,
    input  wire       clk,
    input  wire       rst_n
);
  wire [1:0] address = uio_in[1:0];
  wire write = uio_in[2];
  wire fault = uio_in[3];

  reg [3:0] top, staged_top;
  reg [4:0] compare, staged_compare;
  reg [2:0] dead, staged_dead;
  reg pending, stopped;

  reg [3:0] count;
  reg past_top;
  wire falling = past_top || count == top;
  wire last = falling && count <= 4'd1;
  wire load = last && pending && !fault;

  always @(posedge clk) begin
    if (!rst_n) begin
      {dead, compare, top, staged_dead, staged_compare, staged_top} <= 0;
      pending <= 1'b0;
      stopped <= 1'b1;
    end else begin
      if (write && address == 2'd0) staged_top <= ui_in[3:0];
      if (write && address == 2'd1) staged_compare <= ui_in[4:0];
      if (write && address == 2'd2) staged_dead <= ui_in[2:0];
      if (load) {top, compare, dead} <= {staged_top, staged_compare, staged_dead};
      pending <= !fault && (write && address == 2'd3 || pending && !load);
      stopped <= fault || stopped && !load;
    end
  end

  always @(posedge clk) begin
    if (!rst_n || last) begin
      count <= 4'd0;
      past_top <= 1'b0;
    end else begin
      count <= falling ? count - 4'd1 : count + 4'd1;
      past_top <= falling;
    end
  end

  // Each pair is {low, high}.
  reg [1:0] gates, asked_before;
  reg [2:0] run;  // cycles in a row, up to the previous one, that asked for the same
  wire [1:0] asked = !rst_n || stopped || fault ? 2'b00 : count >= compare ? 2'b01 : 2'b10;
  wire [2:0] waited = |(asked & asked_before) ? run : 3'd0;

  always @(posedge clk) begin
    asked_before <= asked;
    run <= waited + 3'd1;  // it wraps only once the gate is on
    gates <= waited >= dead ? asked : gates & asked;
  end

  assign uo_out  = {3'd0, stopped, pending, last, gates};
  assign uio_out = {count, 4'd0};
  assign uio_oe  = 8'hF0;
endmodule
