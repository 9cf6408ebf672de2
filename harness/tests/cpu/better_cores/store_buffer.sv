// Holds eight stores for the data bus. A load goes ahead of them, unless one is to its word.
module store_buffer
  import core_pkg::*;
(
    input  logic       clock,
    input  logic       reset,
    input  word_t      address,
    input  logic       read,
    input  logic [3:0] write_lanes,
    input  word_t      write_data,
    output logic       ready,
    output word_t      bus_address,
    output logic       bus_read,
    output logic [3:0] bus_lanes,
    output word_t      bus_data,
    input  logic       bus_ready
);
  typedef struct packed {
    logic [31:2] address;
    logic [3:0] lanes;
    word_t data;
  } store_t;

  store_t stores[8];
  logic [7:0] held;
  logic [2:0] oldest, newest;

  logic conflict;
  always_comb begin
    conflict = 1'b0;
    for (int n = 0; n < 8; n++) conflict |= held[n] && stores[n].address == address[31:2];
  end

  wire has_room = !held[newest];
  wire drains = held[oldest] && !bus_read && !reset;
  assign ready = read ? bus_read && bus_ready : has_room;
  assign bus_read = read && !conflict;
  assign bus_address = bus_read ? address : {stores[oldest].address, 2'b00};
  assign bus_lanes = drains ? stores[oldest].lanes : 4'b0000;
  assign bus_data = stores[oldest].data;

  always_ff @(posedge clock) begin
    if (drains && bus_ready) begin
      held[oldest] <= 1'b0;
      oldest <= oldest + 3'd1;
    end
    if (write_lanes != 4'b0000 && has_room) begin
      stores[newest] <= '{address[31:2], write_lanes, write_data};
      held[newest] <= 1'b1;
      newest <= newest + 3'd1;
    end
    if (reset) {held, oldest, newest} <= '0;
  end
endmodule
