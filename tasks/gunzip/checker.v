// Holds no decoder: it checks the bytes that were sent against the file's own trailer.
module gunzip_checker (
    input  wire       clk,
    input  wire       rst,
    input  wire       free_in_valid,
    input  wire [7:0] free_in_data,
    input  wire       free_in_last,
    output wire       in_valid,
    input  wire       in_ready,
    output wire [7:0] in_data,
    output wire       in_last,
    input  wire       out_valid,
    input  wire       out_ready,
    input  wire [7:0] out_data,
    input  wire       done,
    input  wire       error,
    output wire [8:0] bad
);
  localparam [23:0] MAGIC = 24'h088B1F;
  localparam HEADER = 10, SHORTEST = 20;

  reg ended = 0, was_done = 0, was_error = 0;
  reg spoilt = 0;  // one of the first four bytes is wrong
  reg several = 0;  // the magic bytes have come again, so there may be a second member
  reg [ 4:0] count = 0;  // of the bytes accepted, up to SHORTEST
  reg [63:0] tail = 0;  // the last eight of them
  reg [31:0] crc = ~0, size = 0;
  reg [39:0] cycles_left = 4000, bytes_left = 0;

  tecpatl_source #(9) source (
      .clk, .rst, .free_valid(free_in_valid && (rst || !ended)),
      .free_data({free_in_last, free_in_data}),
      .valid(in_valid), .ready(in_ready), .data({in_last, in_data})
  );

  wire accepted = in_valid && in_ready, taken = out_valid && out_ready;
  wire wrong_byte = count < 3 ? in_data != MAGIC[8*count[1:0]+:8] : count == 3 && |in_data[7:5];
  wire may_be_bad = spoilt || ended || count >= HEADER || in_valid && (wrong_byte || in_last);

  // A block is longer than a byte, so at most one begins in each byte after the header.
  wire [12:0] earned = (!accepted ? 0 : count < HEADER ? 64 : 4064) + (taken ? 8 : 0);
  wire charged = !done && !error && !(out_valid && !out_ready) && (in_valid || ended);

  function [31:0] crc_after(input [31:0] so_far, input [7:0] data);
    integer n;
    begin
      crc_after = so_far ^ data;
      for (n = 0; n < 8; n = n + 1) crc_after = crc_after >> 1 ^ {32{crc_after[0]}} & 32'hEDB88320;
    end
  endfunction

  always @(posedge clk)
    if (rst) begin
      {ended, was_done, was_error, spoilt, several, count, tail, size, bytes_left} <= 0;
      crc <= ~0;
      cycles_left <= 4000;
    end else begin
      {was_done, was_error} <= {done, error};
      cycles_left <= cycles_left + earned - charged;
      bytes_left <= bytes_left + (accepted ? 1032 : 0) - taken;
      if (accepted) begin
        ended <= in_last;
        tail <= {in_data, tail[63:8]};
        if (count < SHORTEST) count <= count + 1;
        if (wrong_byte) spoilt <= 1;
        if (count == SHORTEST && {in_data, tail[63:48]} == MAGIC) several <= 1;
      end
      if (taken) begin
        crc <= crc_after(crc, out_data);
        size <= size + 1;
      end
    end

  tecpatl_hold #(8, "out_valid") hold (
      .clk, .rst, .valid(out_valid), .ready(out_ready), .data(out_data), .bad(bad[0])
  );
  tecpatl_rule #("verdict", "at most one of done, error and out_valid may be 1") alone (
      .broken(!rst && (done && error || (done || error) && out_valid)), .bad(bad[1])
  );
  tecpatl_rule #("verdict", "a verdict must stay until a reset") stays (
      .broken(!rst && (was_done && !done || was_error && !error)), .bad(bad[2])
  );
  tecpatl_rule #("verdict", "done must wait until the last byte has been accepted") waits (
      .broken(!rst && done && !ended), .bad(bad[3])
  );
  tecpatl_rule #("verdict", "done must stay 0 if the file is too short, or begins wrongly") begins (
      .broken(!rst && done && ended && (spoilt || count < SHORTEST)), .bad(bad[4])
  );
  tecpatl_rule #("verdict", "error must stay 0 while the file may still be good") patient (
      .broken(!rst && error && !may_be_bad), .bad(bad[5])
  );
  tecpatl_rule #(
      "data", "at done, the file must end with the CRC32 and the size of the bytes that were sent"
  ) trailer (.broken(!rst && done && ended && !several && tail != {size, ~crc}), .bad(bad[6]));
  tecpatl_rule #("data", "at most 1,032 bytes may be sent for each that is accepted") ratio (
      .broken(!rst && taken && !accepted && bytes_left == 0), .bad(bad[7])
  );
  tecpatl_rule #("progress", "more cycles are charged than the bytes so far allow") progress (
      .broken(!rst && charged && earned == 0 && cycles_left == 0), .bad(bad[8])
  );
endmodule
