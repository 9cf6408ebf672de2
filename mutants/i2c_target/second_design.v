// A one-hot token marks the last rise and picks the bit to send from a byte that never shifts.
// The kind of byte changes at fall 8, so the acknowledge slot belongs to the byte after it.
module i2c_target (
    input  wire       clk,
    input  wire       rst,
    input  wire       scl,
    input  wire       sda,
    output reg        scl_low,
    output reg        sda_low,
    output reg        selected,
    output reg        rx_valid,
    output reg  [7:0] rx_data,
    output reg        rx_first,
    input  wire       rx_ready,
    input  wire       tx_valid,
    input  wire [7:0] tx_data,
    output wire       tx_ready
);
  localparam [2:0] IDLE = 3'd0, HEADER = 3'd1, ADDRESS = 3'd2;
  localparam [2:0] FIRST_WRITTEN = 3'd3, WRITTEN = 3'd4, READ = 3'd5;

  reg       scl_before, sda_before;
  reg [2:0] kind;
  reg [9:1] token;     // bit n: the last rise was rise n; all 0 just after a START
  reg [7:0] heard;     // the bits of the last eight rises
  reg [7:1] outgoing;  // bit n: what fall n sends
  reg       store_waits, fetch_waits;

  wire start = scl_before && scl && sda_before && !sda;
  wire stop = scl_before && scl && !sda_before && sda;
  wire rise = !scl_before && scl;
  wire fall = scl_before && !scl;

  wire writing = kind == FIRST_WRITTEN || kind == WRITTEN;
  wire store_due = store_waits || (writing && fall && token[8]);
  wire store = store_due && (!rx_valid || rx_ready);

  assign tx_ready = fetch_waits || (kind == READ && fall && token[9]);
  wire fetch = tx_ready && tx_valid;

  integer n;

  always @(posedge clk) begin
    scl_before <= scl;
    sda_before <= sda;
    store_waits <= store_due && !store;
    fetch_waits <= tx_ready && !fetch;
    // Held through the edge that ends a wait.
    scl_low <= store_waits || fetch_waits || (store_due && !store) || (tx_ready && !fetch);

    if (start) begin
      kind  <= HEADER;
      token <= 9'd0;
    end

    if (stop) begin
      kind <= IDLE;
      selected <= 1'b0;
    end

    if (rise) begin
      token <= {token[8:1], token[8:1] == 8'd0};
      heard <= {heard[6:0], sda};
      // After header F5 this bit is the target's own acknowledge, so it is 0.
      if (kind == READ && token[8] && sda) kind <= IDLE;
    end

    if (fall) begin
      sda_low <= kind == READ && |(token[7:1] & ~outgoing);
      if (token[8] && kind == HEADER) begin
        if (heard == 8'hF5 && selected) begin
          kind <= READ;
          sda_low <= 1'b1;
        end else begin
          kind <= heard == 8'hF4 ? ADDRESS : IDLE;
          sda_low <= heard == 8'hF4;
          selected <= 1'b0;
        end
      end
      if (token[8] && kind == ADDRESS) begin
        kind <= heard == 8'hB5 ? FIRST_WRITTEN : IDLE;
        sda_low <= heard == 8'hB5;
        selected <= heard == 8'hB5;
      end
    end

    if (store) begin
      rx_valid <= 1'b1;
      rx_data <= heard;
      rx_first <= kind == FIRST_WRITTEN;
      kind <= WRITTEN;
      sda_low <= 1'b1;
    end else if (rx_ready) begin
      rx_valid <= 1'b0;
    end

    if (fetch) begin
      sda_low <= !tx_data[7];
      for (n = 1; n <= 7; n = n + 1) outgoing[n] <= tx_data[7-n];
    end

    if (rst) begin
      scl_before <= 1'b0;
      sda_before <= 1'b0;
      kind <= IDLE;
      token <= 9'd0;
      heard <= 8'd0;
      outgoing <= 7'd0;
      store_waits <= 1'b0;
      fetch_waits <= 1'b0;
      scl_low <= 1'b0;
      sda_low <= 1'b0;
      selected <= 1'b0;
      rx_valid <= 1'b0;
      rx_data <= 8'd0;
      rx_first <= 1'b0;
    end
  end
endmodule
