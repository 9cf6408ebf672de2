// Answers for the instruction bus whenever that stalls. Reset empties it, a line a cycle.
module fetch_cache
  import core_pkg::*;
(
    input  logic  clock,
    input  logic  reset,
    input  word_t address,
    input  word_t bus_data,
    input  logic  bus_ready,
    output word_t data,
    output logic  ready
);
  typedef struct packed {
    logic valid;
    logic [31:13] tag;
    word_t word;
  } line_t;

  line_t lines[2048];
  logic [11:0] sweep;

  wire swept = sweep[11];
  wire [31:13] tag = address[31:13];
  wire line_t line = lines[address[12:2]];
  assign ready = bus_ready || (swept && line.valid && line.tag == tag);
  assign data  = bus_ready ? bus_data : line.word;

  always_ff @(posedge clock) begin
    if (!swept) lines[sweep[10:0]] <= '0;
    else if (bus_ready) lines[address[12:2]] <= '{1'b1, tag, bus_data};
    if (reset) sweep <= '0;
    else if (!swept) sweep <= sweep + 12'd1;
  end
endmodule
