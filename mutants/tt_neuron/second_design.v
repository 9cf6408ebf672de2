// The data and the command are registered on every edge; a shifter picks the output byte.
module tt_um_neuron (
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena,
    input  wire       clk,
    input  wire       rst_n
);
  localparam [1:0] NOTHING = 2'b00, LOAD = 2'b01, MAC = 2'b10, CLEAR = 2'b11;

  wire [1:0] command = uio_in[1:0];

  reg  [7:0] a;
  reg  [7:0] last_data;  // serves as b, which matters only in the cycle after a MAC
  reg  [1:0] last_command;

  always @(posedge clk) begin
    last_data <= ui_in;
    if (!rst_n) begin
      a            <= 8'd0;
      last_command <= NOTHING;
    end else begin
      if (command == LOAD) a <= ui_in;
      last_command <= command;
    end
  end

  wire [23:0] activation;

  neuron_relu neuron (
      .clk       (clk),
      .rst       (!rst_n),
      .clear     (command == CLEAR),
      .en        (last_command == MAC),
      .a         (a),
      .b         (last_data),
      .activation(activation)
  );

  wire [23:0] shifted = activation >> {uio_in[3:2], 3'b000};

  assign uo_out  = shifted[7:0];
  assign uio_out = 8'd0;
  assign uio_oe  = 8'd0;

  wire _unused = &{ena, uio_in[7:4], shifted[23:8], 1'b0};
endmodule
