// What a core is timed in. Synthesis can predict none of its inputs, and every bus output reaches
// the LED, so none of the core can be optimised away but what serves RVFI alone.
module board (
    input      clock,
    input      button,
    output reg led
);
  reg reset;
  always @(posedge clock) reset <= button;

  reg [65:0] noise;
  always @(posedge clock) noise <= {noise[64:0], noise[65] ^ noise[56] ^ reset};

  wire [31:0] imem_address, dmem_address, write_data;
  wire [3:0] write_lanes;
  wire read;

  // Each memory answers in the same cycle, through one gate.
  core core (
      .clock(clock),
      .reset(reset),
      .io_imemAddr(imem_address),
      .io_imemData(noise[31:0] ^ imem_address),
      .io_imemReady(noise[64]),
      .io_dmemAddr(dmem_address),
      .io_dmemWData(write_data),
      .io_dmemWEn(write_lanes),
      .io_dmemREn(read),
      .io_dmemRData(noise[63:32] ^ dmem_address),
      .io_dmemReady(noise[65])
  );

  reg [36:0] signature;
  always @(posedge clock) begin
    signature <= {signature[35:0], 1'b0} ^ {read, write_lanes, write_data}
        ^ {5'b0, imem_address} ^ {dmem_address, 5'b0};
    led <= signature[36];
  end
endmodule
