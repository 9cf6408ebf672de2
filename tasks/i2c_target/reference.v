// I2C target at the 10-bit address 0x2B5. It stretches the clock while its own side is not ready.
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
  localparam [7:0] WRITE_HEADER = 8'hF4, READ_HEADER = 8'hF5, LOW_ADDRESS = 8'hB5;
  localparam [9:0] NO_BITS = 10'd1;

  typedef enum logic [2:0] {HEADER, ADDRESS, WRITE, READ, IDLE} state_t;

  state_t state;  // from fall 8 on, the kind of the next byte
  reg scl_was, sda_was;
  reg [9:0] heard;  // the bits of this byte's rises, behind a 1 that counts them
  reg [6:0] pulls;  // sda_low for the next falls, the first on top
  reg first;  // no byte has been stored since the START
  reg waiting;  // a store or a fetch is overdue

  wire start = scl_was && scl && sda_was && !sda;
  wire stop = scl_was && scl && !sda_was && sda;
  wire rise = !scl_was && scl;
  wire fall = scl_was && !scl;
  wire fall_8 = fall && heard[9:8] == 2'b01;
  wire fall_9 = fall && heard[9];
  wire [7:0] received = heard[7:0];

  wire store_due = state == WRITE && (fall_8 || waiting);
  wire store = store_due && (!rx_valid || rx_ready);
  assign tx_ready = state == READ && (fall_9 || waiting);
  wire fetch = tx_ready && tx_valid;
  wire must_wait = (store_due && !store) || (tx_ready && !fetch);

  always @(posedge clk) begin
    scl_was <= scl;
    sda_was <= sda;
    waiting <= must_wait;
    scl_low <= must_wait || waiting;
    if (rx_ready) rx_valid <= 1'b0;

    if (rise) heard <= {heard[8:0], sda};
    if (fall) {sda_low, pulls} <= {pulls, 1'b0};
    if (fall_9) heard <= NO_BITS;

    case (state)
      HEADER:
      if (fall_8) begin
        if (received == READ_HEADER && selected) begin
          state <= READ;
          sda_low <= 1'b1;
        end else if (received == WRITE_HEADER) begin
          state <= ADDRESS;
          sda_low <= 1'b1;
          selected <= 1'b0;
        end else begin
          state <= IDLE;
          selected <= 1'b0;
        end
      end
      ADDRESS:
      if (fall_8) begin
        if (received == LOW_ADDRESS) begin
          state <= WRITE;
          sda_low <= 1'b1;
          selected <= 1'b1;
        end else state <= IDLE;
      end
      READ: if (rise && heard[8] && sda) state <= IDLE;
      default: ;
    endcase

    if (store) begin
      rx_valid <= 1'b1;
      rx_data <= received;
      rx_first <= first;
      first <= 1'b0;
      sda_low <= 1'b1;
    end
    if (fetch) {sda_low, pulls} <= ~tx_data;

    // No START or STOP can happen while the target pulls a line low, so they release nothing.
    if (start || stop || rst) begin
      state <= HEADER;
      heard <= NO_BITS;
      pulls <= 7'd0;
      first <= 1'b1;
    end
    if (stop || rst) begin
      state <= IDLE;
      selected <= 1'b0;
    end

    if (rst) begin
      scl_was <= 1'b0;
      waiting <= 1'b0;
      scl_low <= 1'b0;
      sda_low <= 1'b0;
      rx_valid <= 1'b0;
    end
  end
endmodule
