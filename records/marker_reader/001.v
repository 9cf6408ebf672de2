// No distance is measured. Each bit of the number is the majority of three small guesses, each a
// few terms over the cells. On each of the 780 legal grids at most one of the three is wrong,
// mostly because they read different cells. They were found together, by simulated annealing on
// the number of literals, so any change to the markers needs a new search.
module marker_reader (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [24:0] in_grid,
    output wire        out_valid,
    input  wire        out_ready,
    output wire [ 4:0] out_id
);
  assign out_valid = in_valid;
  assign in_ready  = out_ready;

  wire [24:0] g = in_grid;
  wire [4:0] first, second, third;

  assign out_id = first & second | third & (first | second);

  assign first[0] = ~(
      ~g[12] & ~g[1] & (g[18] | g[17])
    | g[3] & (g[14] | g[2]) & (g[8] | g[5]));
  assign second[0] = (
      g[4] & g[0]
    | g[6] & g[3] & g[0]
    | g[9] & ~g[0] & (g[16] | ~g[4]));
  assign third[0] = (
      ~g[22] & g[2]
    | g[17] & ~g[7] & g[5]
    | g[13] & (g[15] | g[10]));

  assign first[1] = (
      ~g[21] & g[15]
    | ~g[10] & g[4] & (g[24] | g[16])
    | g[12] & (~g[22] | g[16]) & (g[22] | g[5]));
  assign second[1] = ~(
      g[14] & g[8]
    | g[17] & g[7] & (g[19] | g[18])
    | g[9] & g[6] & (g[16] | ~g[12]));
  assign third[1] = (
      g[1] & (g[20] | g[0])
    | ~g[12] & (g[5] | ~g[0]));

  assign first[2] = ~(
      ~g[20] & (~g[17] | g[0]) & (g[14] | g[8])
    | ~g[8] & (g[23] | g[2]) & (~g[10] | ~g[0]));
  assign second[2] = ~(
      ~g[16] & g[15] & ~g[1]
    | g[19] & g[16] & ~g[15]
    | g[21] & g[1] & (g[20] | g[6]));
  assign third[2] = ~(
      ~g[18] & ~g[11]
    | g[18] & g[11] & g[4]
    | ~g[4] & g[3] & (~g[9] | g[5]));

  assign first[3] = ~(
      g[18] & ~g[16] & (g[22] | ~g[15])
    | ~g[8] & (~g[15] | ~g[0]) & (~g[2] | g[0]));
  assign second[3] = ~(
      g[5] & g[1]
    | (~g[20] | g[19]) & (g[12] | g[7]) & (g[4] | ~g[1]));
  assign third[3] = (
      ~g[11] & g[3]
    | g[23] & g[9] & (g[19] | ~g[17]));

  assign first[4] = (
      g[24] & g[15] & g[7]
    | ~g[19] & g[11] & (g[23] | g[22])
    | ~g[17] & (~g[11] | g[8]) & (g[4] | g[2]));
  assign second[4] = (
      g[16] & g[12] & ~g[7]
    | g[20] & ~g[16] & g[0]
    | g[7] & g[6] & (g[5] | g[4]));
  assign third[4] = ~(
      ~g[10] & g[5]
    | (~g[21] | g[13]) & (g[18] | g[3]));
endmodule
