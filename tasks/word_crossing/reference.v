// A four-phase handshake. The word stays in one register while the request is up.
module word_crossing (
    input  wire        src_clk,
    input  wire        src_rst,
    input  wire        src_valid,
    input  wire [15:0] src_data,
    output wire        src_ready,
    input  wire        dst_clk,
    input  wire        dst_rst,
    output wire        dst_valid,
    output wire [15:0] dst_data,
    input  wire        dst_ready
);
  reg [15:0] held;
  reg request, done_meta, done_seen;  // on src_clk
  reg done, request_meta, request_seen;  // on dst_clk

  assign src_ready = !request && !done_seen;
  assign dst_valid = request_seen && !done;
  assign dst_data  = held;

  // Reset lasts long enough to flush the synchronisers.
  always @(posedge src_clk) begin
    done_meta <= done;
    done_seen <= done_meta;
    if (src_ready) held <= src_data;
    if (src_rst || done_seen) request <= 1'b0;
    else if (src_valid) request <= 1'b1;
  end

  always @(posedge dst_clk) begin
    request_meta <= request;
    request_seen <= request_meta;
    if (dst_rst || !request_seen) done <= 1'b0;
    else if (dst_ready) done <= 1'b1;
  end
endmodule
