// A translation buffer of four slots, which answers a request in the next cycle.
module page_tlb
  import mmu_pkg::*;
(
    input  logic      clk,
    input  logic      rst,
    input  command_e  command,
    input  entry_t    entry,
    input  request_t  request,
    output response_t response
);
  logic [3:0] full, hit;
  logic [1:0] turn;
  entry_t held0, held1, held2, held3, found;
  logic allowed;

  // Adding 1 carries into the lowest empty slot.
  wire [3:0] lowest_empty = ~full & (full + 4'd1);
  wire [3:0] chosen = &full ? 4'b0001 << turn : lowest_empty;

  tlb_slot slot0 (.*, .chosen(chosen[0]), .held(held0), .full(full[0]), .hit(hit[0]));
  tlb_slot slot1 (.*, .chosen(chosen[1]), .held(held1), .full(full[1]), .hit(hit[1]));
  tlb_slot slot2 (.*, .chosen(chosen[2]), .held(held2), .full(full[2]), .hit(hit[2]));
  tlb_slot slot3 (.*, .chosen(chosen[3]), .held(held3), .full(full[3]), .hit(hit[3]));

  assign found = hit[0] ? held0 : hit[1] ? held1 : hit[2] ? held2 : held3;

  access_check check (.*, .rights(found.rights), .access(request.access), .user(request.user));

  wire [7:0] frame = {found.frame[7:4], found.wide ? request.page[3:0] : found.frame[3:0]};

  always_ff @(posedge clk) begin
    if (rst) turn <= '0;
    else if (command == FILL && &full) turn <= turn + 2'd1;

    if (rst || !request.valid) response <= {NONE, 8'h00};
    else if (hit == '0) response <= {MISS, 8'h00};
    else if (!allowed) response <= {DENIED, 8'h00};
    else response <= {GRANTED, frame};
  end
endmodule
