// Write-back cache: a controller, a directory of tags, and an order of replacement.
module writeback_cache (
    input  wire       clk,
    input  wire       rst,
    input  wire       req_valid,
    input  wire [1:0] req_op,
    input  wire [3:0] req_addr,
    input  wire [7:0] req_wdata,
    output wire       req_ready,
    output reg        rsp_valid,
    output wire [7:0] rsp_rdata,
    output wire       mem_valid,
    output wire       mem_write,
    output wire [3:0] mem_addr,
    output wire [7:0] mem_wdata,
    input  wire       mem_ready,
    input  wire [7:0] mem_rdata
);
  localparam READ = 0, WRITE = 1, CLEAN = 2, DISCARD = 3;

  // A slot is a word of the RAM: {line, bit 0 of the address}.
  reg [5:0] dirty, write_backs;  // by slot
  reg [1:0] fetches;  // two for a read and one for a write; the last is of the other word
  reg store_due;
  reg [3:0] held_addr;
  reg [7:0] held_wdata, fetched;

  function automatic [2:0] first_slot(input [5:0] slots);
    if (slots[0]) first_slot = 3'd0;
    else if (slots[1]) first_slot = 3'd1;
    else if (slots[2]) first_slot = 3'd2;
    else if (slots[3]) first_slot = 3'd3;
    else if (slots[4]) first_slot = 3'd4;
    else first_slot = 3'd5;
  endfunction

  assign mem_write = |write_backs;
  assign mem_valid = mem_write || |fetches;
  assign req_ready = !mem_valid;

  wire [3:0] addr = req_ready ? req_addr : held_addr;
  wire [7:0] wdata = req_ready ? req_wdata : held_wdata;
  wire [3:0] accepted = (req_valid && req_ready && !rst) << req_op;
  wire hit;
  wire [1:0] line;
  wire [2:0] out_slot = first_slot(write_backs);
  wire [2:0] out_tag;
  wire [5:0] line_slots = 6'b000011 << {line, 1'b0};

  wire access = accepted[READ] || accepted[WRITE];
  wire miss = access && !hit;
  wire discard = accepted[DISCARD] && hit;
  wire fetch = |fetches && !mem_write && mem_ready;
  wire filled = fetch && fetches[0];

  // The directory learns of a miss only once it is filled, so `line` is steady until then.
  cache_directory directory (
      .clk, .rst, .tag(addr[3:1]), .hit, .line, .use_line((access && hit) || filled), .discard,
      .peek_line(out_slot[2:1]), .peek_tag(out_tag)
  );

  reg [5:0] next_write_backs;
  always @* begin
    if (accepted[CLEAN]) next_write_backs = dirty;
    else if (miss) next_write_backs = dirty & line_slots;
    else if (mem_ready) next_write_backs = write_backs & (write_backs - 6'd1);
    else next_write_backs = write_backs;
  end

  // The RAM is read an edge ahead of each write-back, so a write waits until none is left.
  wire wants_store = accepted[WRITE] || store_due;
  wire store = wants_store && ~|next_write_backs;
  wire [2:0] slot = |next_write_backs ? first_slot(next_write_backs) : {line, addr[0] ^ filled};

  cache_ram ram (
      .clk, .clear(rst), .write(store || fetch), .addr(slot), .wdata(store ? wdata : mem_rdata),
      .rdata(mem_wdata)
  );

  assign mem_addr = mem_write ? {out_tag, out_slot[0]} : held_addr ^ {3'd0, fetches[0]};
  assign rsp_rdata = mem_valid ? fetched : mem_wdata;  // a miss is answered between its fetches

  always @(posedge clk) begin
    fetched <= mem_rdata;
    write_backs <= next_write_backs;
    store_due <= wants_store && !store;
    rsp_valid <= (accepted[READ] && hit) || (fetch && !filled);

    if (req_ready || rst) begin
      held_addr <= req_addr;
      held_wdata <= req_wdata;
      fetches <= miss ? {accepted[READ], accepted[WRITE]} : 2'd0;
    end else if (fetch) fetches <= fetches - 2'd1;

    dirty <= dirty & ~(discard ? line_slots : write_backs);
    if (store) dirty[slot] <= 1'b1;

    if (rst) begin
      dirty <= 6'd0;
      write_backs <= 6'd0;
      store_due <= 1'b0;
      rsp_valid <= 1'b0;
    end
  end
endmodule

// Finds the line that holds a tag, or else the victim. Using that line gives it the tag.
module cache_directory (
    input  wire       clk,
    input  wire       rst,
    input  wire [2:0] tag,
    output wire       hit,
    output wire [1:0] line,
    input  wire       use_line,
    input  wire       discard,
    input  wire [1:0] peek_line,
    output wire [2:0] peek_tag
);
  localparam [3:0] EMPTY = 4'd0;

  reg  [3:0] entries[0:2];
  wire [3:0] entry = {tag, 1'b1};
  wire [2:0] holds = {entries[2] == entry, entries[1] == entry, entries[0] == entry};
  wire [1:0] front;

  cache_order order (.clk, .rst, .move(use_line || discard), .to_back(use_line), .line, .front);

  assign hit = |holds;
  assign line = holds[0] ? 2'd0 : holds[1] ? 2'd1 : holds[2] ? 2'd2 : front;
  assign peek_tag = entries[peek_line][3:1];

  always @(posedge clk) begin
    if (use_line) entries[line] <= entry;
    if (discard) entries[line] <= EMPTY;
    if (rst) {entries[0], entries[1], entries[2]} <= {3{EMPTY}};
  end
endmodule

// The queue of lines for replacement, as one bit for each pair.
module cache_order (
    input  wire       clk,
    input  wire       rst,
    input  wire       move,
    input  wire       to_back,
    input  wire [1:0] line,
    output wire [1:0] front
);
  reg ahead_0_1, ahead_0_2, ahead_1_2;

  assign front = {!ahead_0_2 && !ahead_1_2, !ahead_0_1 && ahead_1_2};

  always @(posedge clk) begin
    if (rst) {ahead_0_1, ahead_0_2, ahead_1_2} <= 3'b111;
    else if (move) begin
      case (line)
        2'd0: {ahead_0_1, ahead_0_2} <= {!to_back, !to_back};
        2'd1: {ahead_0_1, ahead_1_2} <= {to_back, !to_back};
        default: {ahead_0_2, ahead_1_2} <= {to_back, to_back};
      endcase
    end
  end
endmodule
