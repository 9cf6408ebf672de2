// One slot of the buffer. It obeys the flushes, and says whether it matches a request.
module tlb_slot
  import mmu_pkg::*;
(
    input  logic     clk,
    input  logic     rst,
    input  command_e command,
    input  entry_t   entry,
    input  logic     chosen,
    input  request_t request,
    output entry_t   held,
    output logic     full,
    output logic     hit
);
  `include "covers.svh"

  assign hit = full && covers(held, request.page) && (held.shared || held.space == request.space);

  always_ff @(posedge clk) begin
    case (command)
      FILL:
      if (chosen) begin
        held <= entry;
        full <= 1'b1;
      end
      FLUSH_SPACE: if (held.space == entry.space && !held.shared) full <= 1'b0;
      FLUSH_PAGE: if (covers(held, entry.page)) full <= 1'b0;
      default: ;
    endcase
    if (rst) {full, held} <= '0;
  end
endmodule
