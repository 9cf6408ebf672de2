// Compares the grid with every marker, and takes the one that differs in at most one bit.
module marker_reader (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [24:0] in_grid,
    output reg         out_valid,
    input  wire        out_ready,
    output reg  [ 4:0] out_id
);
  // Seven digits for each marker. The last comes first.
  localparam [30*28-1:0] MARKERS = {
    280'h0D02FD9_1B55F09_1B4FAD3_06D110F_030C24D_1B68089_0833CE7_17D80D0_03C5395_1760A41,
    280'h0F7DE32_1B9DCEA_0097652_0760EFE_01FA05B_1CA2B1E_1F9EE49_077238D_1F3768E_1048729,
    280'h0AD3AC6_10D718A_1236A32_010DE7A_1863F88_066D0BA_126196B_09D0898_0EEB9B9_04B6281
  };

  function automatic [4:0] identify(input [24:0] grid);
    reg [24:0] wrong;
    identify = 5'd0;
    for (int id = 0; id < 30; id++) begin
      wrong = grid ^ MARKERS[28*id+:25];
      if ((wrong & (wrong - 25'd1)) == 25'd0) identify = 5'(id);
    end
  endfunction

  assign in_ready = !out_valid || out_ready;

  always @(posedge clk) begin
    if (in_ready) out_id <= identify(in_grid);
    if (rst) out_valid <= 1'b0;
    else if (in_ready) out_valid <= in_valid;
  end
endmodule
