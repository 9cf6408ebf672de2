// No state machine: a mask of the write-backs due and a count of the fetches due drive the memory
// port, and the queue is three "ahead of" bits, one for each pair of lines.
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
  localparam [1:0] READ = 2'd0, WRITE = 2'd1, CLEAN = 2'd2, DISCARD = 2'd3;

  // Words are numbered as in the RAM: {line, address bit 0}.
  reg [2:0] filled;
  reg [2:0] tag0, tag1, tag2;
  reg [5:0] dirty;
  reg       ahead01, ahead02, ahead12;  // aheadXY: line X is nearer the front than line Y
  reg [5:0] backs_due;
  reg [1:0] fetches_due;
  reg [1:0] fill_line;
  reg [3:0] fetch_addr;
  reg [7:0] parked;  // the word of a write that missed, or the answer to a read that missed

  function automatic [2:0] lowest(input [5:0] mask);
    casez (mask)
      6'b????10: lowest = 3'd1;
      6'b???100: lowest = 3'd2;
      6'b??1000: lowest = 3'd3;
      6'b?10000: lowest = 3'd4;
      6'b100000: lowest = 3'd5;
      default:   lowest = 3'd0;
    endcase
  endfunction

  // The request, and the line that it hits or would fill.
  wire [2:0] req_tag = req_addr[3:1];
  wire [2:0] holds = filled & {tag2 == req_tag, tag1 == req_tag, tag0 == req_tag};
  wire       hit = holds != 3'd0;
  wire [1:0] victim = ahead01 && ahead02 ? 2'd0 : ahead12 ? 2'd1 : 2'd2;
  wire [1:0] line = hit ? holds[2:1] : victim;
  wire [2:0] word = {line, req_addr[0]};
  wire [5:0] line_mask = 6'b11 << {line, 1'b0};

  wire accept = req_valid && req_ready;
  wire reads = accept && req_op == READ;
  wire writes = accept && req_op == WRITE;
  wire cleans = accept && req_op == CLEAN;
  wire discards = accept && req_op == DISCARD && hit;
  wire misses = (reads || writes) && !hit;

  // The transfers.
  wire [2:0] back_word = lowest(backs_due);
  wire [2:0] back_tag = back_word[2] ? tag2 : back_word[1] ? tag1 : tag0;
  wire       back_done = mem_write && mem_ready;
  wire       fetch_done = mem_valid && !mem_write && mem_ready;
  wire [5:0] backs_added = cleans ? dirty : misses ? dirty & line_mask : 6'd0;
  wire [5:0] backs_next = back_done ? backs_due & (backs_due - 6'd1) : backs_due | backs_added;

  assign mem_write = backs_due != 6'd0;
  assign mem_valid = mem_write || fetches_due != 2'd0;
  assign mem_addr  = mem_write ? {back_tag, back_word[0]} : fetch_addr;
  assign req_ready = !mem_valid;

  // The RAM reads ahead for write-backs; a parked word goes in as the last of them is done.
  reg        ram_write;
  reg  [2:0] ram_addr;
  reg  [7:0] ram_wdata;
  wire [7:0] ram_rdata;

  always @* begin
    ram_write = writes;
    ram_addr  = word;
    ram_wdata = req_wdata;
    if (backs_next != 6'd0) begin
      ram_write = 1'b0;
      ram_addr  = lowest(backs_next);
    end else if (back_done) begin
      ram_write = fetches_due == 2'd1;
      ram_addr  = {fill_line, !fetch_addr[0]};
      ram_wdata = parked;
    end else if (fetch_done) begin
      ram_write = 1'b1;
      ram_addr  = {fill_line, fetch_addr[0]};
      ram_wdata = mem_rdata;
    end
  end

  cache_ram ram (
      .clk  (clk),
      .clear(rst),
      .write(ram_write),
      .addr (ram_addr),
      .wdata(ram_wdata),
      .rdata(ram_rdata)
  );

  assign mem_wdata = ram_rdata;
  // A miss is answered while its second fetch is still due.
  assign rsp_rdata = mem_valid ? parked : ram_rdata;

  always @(posedge clk) begin
    backs_due <= backs_next;
    rsp_valid <= (reads && hit) || (fetch_done && fetches_due == 2'd2);
    dirty <= (dirty & ~backs_added & ~(discards ? line_mask : 6'd0)) | ({5'd0, writes} << word);

    if (reads || writes || discards) begin
      case (line)
        2'd0: {ahead01, ahead02} <= {discards, discards};
        2'd1: {ahead01, ahead12} <= {!discards, discards};
        default: {ahead02, ahead12} <= {!discards, !discards};
      endcase
    end

    if (discards) filled <= filled & ~holds;

    if (misses) begin
      fetches_due <= writes ? 2'd1 : 2'd2;
      fill_line <= victim;
      fetch_addr <= {req_tag, req_addr[0] ^ writes};
      parked <= req_wdata;
    end

    // The victim keeps its old tag, for the write-backs, until a fetch is done.
    if (fetch_done) begin
      fetches_due <= fetches_due - 2'd1;
      fetch_addr[0] <= !fetch_addr[0];
      parked <= mem_rdata;
      filled <= filled | (3'b001 << fill_line);
      case (fill_line)
        2'd0: tag0 <= fetch_addr[3:1];
        2'd1: tag1 <= fetch_addr[3:1];
        default: tag2 <= fetch_addr[3:1];
      endcase
    end

    if (rst) begin
      filled <= 3'd0;
      {tag0, tag1, tag2} <= 9'd0;
      dirty <= 6'd0;
      {ahead01, ahead02, ahead12} <= 3'b111;
      backs_due <= 6'd0;
      fetches_due <= 2'd0;
      fill_line <= 2'd0;
      fetch_addr <= 4'd0;
      parked <= 8'd0;
      rsp_valid <= 1'b0;
    end
  end
endmodule
