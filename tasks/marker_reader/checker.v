module marker_reader_checker (
    input  wire        clk,
    input  wire        rst,
    input  wire        free_in_valid,
    input  wire [24:0] free_in_grid,
    output wire        in_valid,
    input  wire        in_ready,
    output wire [24:0] in_grid,
    input  wire        out_valid,
    input  wire        out_ready,
    input  wire [ 4:0] out_id,
    output wire [ 8:0] bad,
    output wire        done
);
  // The last marker comes first.
  localparam [30*25-1:0] MARKERS = {
    25'h0D02FD9, 25'h1B55F09, 25'h1B4FAD3, 25'h06D110F, 25'h030C24D,
    25'h1B68089, 25'h0833CE7, 25'h17D80D0, 25'h03C5395, 25'h1760A41,
    25'h0F7DE32, 25'h1B9DCEA, 25'h0097652, 25'h0760EFE, 25'h01FA05B,
    25'h1CA2B1E, 25'h1F9EE49, 25'h077238D, 25'h1F3768E, 25'h1048729,
    25'h0AD3AC6, 25'h10D718A, 25'h1236A32, 25'h010DE7A, 25'h1863F88,
    25'h066D0BA, 25'h126196B, 25'h09D0898, 25'h0EEB9B9, 25'h04B6281
  };

  // Whether the grid is within one bit of a marker, and that marker's number.
  function automatic [5:0] look_up(input [24:0] grid);
    reg [24:0] wrong;
    integer id;
    begin
      look_up = 0;
      for (id = 0; id < 30; id = id + 1) begin
        wrong = grid ^ MARKERS[25*id+:25];
        look_up = look_up | {6{(wrong & wrong - 25'd1) == 0}} & 32 + id;
      end
    end
  endfunction

  // An offer of any other value becomes a legal one. A place above 24 flips nothing.
  function automatic [24:0] some_grid(input [4:0] choice, input [4:0] place);
    integer id;
    begin
      some_grid = 25'd1 << place;
      for (id = 0; id < 32; id = id + 1)
        some_grid = some_grid ^ {25{choice == id}} & MARKERS[25*(id%30)+:25];
    end
  endfunction

  wire [5:0] free_entry = look_up(free_in_grid), entry = look_up(in_grid);
  wire [24:0] legal = free_entry[5] ? free_in_grid : some_grid(free_in_grid[4:0], free_in_grid[9:5]);

  tecpatl_scoreboard #(
      .REQUEST_BITS(25), .REQUEST("in_grid"),
      .RESULT_BITS(5), .RESULT("out_id"),
      .LATENCY(12), .WAIT(12), .CAPACITY(8)
  ) board (
      .free_request(free_in_valid ? legal : free_in_grid),
      .request(in_grid),
      .answer(entry[4:0]),
      .result(out_id),
      .*
  );
endmodule
