// Drives the data bus, waits for it, and aligns what a load brings.
module memory_stage
  import core_pkg::*;
(
    input  logic            clock,
    input  logic            reset,
    input  executed_t       executed,
    output word_t           dmem_address,
    output word_t           dmem_write_data,
    output logic      [3:0] dmem_write_lanes,
    output logic            dmem_read,
    input  word_t           dmem_read_data,
    input  logic            dmem_ready,
    output logic            waiting,
    output retired_t        retired
);
  assign dmem_address = executed.address;
  assign dmem_write_data = executed.store_data;
  assign dmem_write_lanes = executed.store_lanes;
  assign dmem_read = executed.load;
  assign waiting = (executed.load || executed.store_lanes != 4'b0000) && !dmem_ready;

  wire [1:0] size = executed.funct3[1:0];
  wire [1:0] offset = executed.address[1:0];
  wire is_signed = !executed.funct3[2];
  wire [15:0] half = offset[1] ? dmem_read_data[31:16] : dmem_read_data[15:0];
  wire [7:0] octet = offset[0] ? half[15:8] : half[7:0];

  word_t loaded;
  always_comb
    case (size)
      2'd0: loaded = {{24{is_signed && octet[7]}}, octet};
      2'd1: loaded = {{16{is_signed && half[15]}}, half};
      default: loaded = dmem_read_data;
    endcase

  always_ff @(posedge clock) begin
    retired <= '{
        valid: executed.valid,
        write: executed.write,
        record: executed.record,
        address: {executed.address[31:2], 2'b00},
        load_lanes: executed.load ? lanes(size, offset) : 4'b0000,
        store_lanes: executed.store_lanes,
        load_data: dmem_read_data,
        store_data: executed.store_data
    };
    if (executed.load) retired.write.value <= loaded;
    if (reset || waiting) begin
      retired.valid <= 1'b0;
      retired.write.enable <= 1'b0;
    end
  end
endmodule
