// Answers a load whenever the data bus stalls. Stores go through it. Reset empties it, slowly.
module data_cache
  import core_pkg::*;
(
    input  logic       clock,
    input  logic       reset,
    input  word_t      address,
    input  logic       read,
    input  logic [3:0] write_lanes,
    input  word_t      write_data,
    input  word_t      bus_data,
    input  logic       bus_ready,
    output word_t      data,
    output logic       ready
);
  typedef struct packed {
    logic valid;
    logic [31:14] tag;
    word_t word;
  } line_t;

  line_t lines[4096];
  logic [12:0] sweep;

  wire swept = sweep[12];
  wire [31:14] tag = address[31:14];
  wire line_t line = lines[address[13:2]];
  wire hit = swept && line.valid && line.tag == tag;
  assign ready = bus_ready || (read && hit);
  assign data  = bus_ready ? bus_data : line.word;

  word_t merged;
  always_comb
    for (int n = 0; n < 4; n++)
      merged[8*n+:8] = write_lanes[n] ? write_data[8*n+:8] : line.word[8*n+:8];

  always_ff @(posedge clock) begin
    if (!swept) lines[sweep[11:0]] <= '0;
    else if (bus_ready && (read || hit)) lines[address[13:2]] <= '{1'b1, tag, read ? bus_data : merged};
    if (reset) sweep <= '0;
    else if (!swept) sweep <= sweep + 13'd1;
  end
endmodule
