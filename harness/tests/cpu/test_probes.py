"""Small circuits whose paths nextpnr's own Fmax drops, through the real tools."""

import pytest

from tecpatl.cpu.fpga.routing import route
from tecpatl.cpu.fpga.synthesis import area, cells_of, synthesise
from tecpatl.cpu.fpga.timing import MULTIPLIER_PS, critical_path

pytestmark = pytest.mark.cpu

BOARD = """
module board (input clock, input button, output reg led);
  reg [127:0] noise;
  always @(posedge clock) noise <= {noise[126:0], noise[127] ^ noise[98] ^ button};
  wire [31:0] a = noise[31:0], b = noise[63:32], c = noise[95:64], d = noise[127:96];
  wire [31:0] y;
  %s
  reg [31:0] held, folded;
  always @(posedge clock) {held, folded, led} <= {y, {folded[30:0], 1'b0} ^ held, folded[31]};
endmodule
"""
ADD = "assign y = a + b;"
CHAINED_ADDS = """
  wire [31:0] sum[0:8];
  assign sum[0] = a;
  for (genvar i = 0; i < 8; i++) assign sum[i+1] = {sum[i][0+:16], sum[i][16+:16]} + (i[0] ? b : c);
  assign y = sum[8];
"""
DIVIDE = "assign y = a[15:0] / b[15:0];"
CHAINED_READS = """
  wire [3:0] place[0:4];
  assign place[0] = a[3:0] ^ b[3:0];
  for (genvar i = 0; i < 4; i++) begin : memories
    reg [3:0] words[0:15];
    always @(posedge clock) if (c[i]) words[d[4*i+:4]] <= d[16+4*i+:4];
    assign place[i+1] = words[place[i]];
  end
  assign y = place[4];
"""
CHAINED_MULTIPLIES = """
  wire [31:0] first = a * b, second = {first[15:0], first[31:16]} * c;
  assign y = {second[15:0], second[31:16]} * d;
"""
BLOCK_RAM = """
  reg [15:0] words[0:1023];
  reg [15:0] word;
  always @(posedge clock) begin
    if (c[0]) words[a[9:0]] <= d[15:0];
    if (!c[0]) word <= words[b[9:0]];
  end
  assign y = word;
"""


def measure(logic):
    netlist = synthesise(BOARD % logic)
    return critical_path(route(netlist, 1)), area(cells_of(netlist))


def count(path, cell_type):
    return sum(step.cells for step in path.steps if step.cell_type == cell_type)


def test_an_add_is_near_the_vendors_303_mhz():
    path, _ = measure(ADD)
    assert 230 < path.fmax_mhz < 360 and count(path, "ALU") > 20


def test_eight_chained_adds():
    path, _ = measure(CHAINED_ADDS)
    assert 25 < path.fmax_mhz < 60 and count(path, "ALU") > 100


def test_a_combinational_divide():
    path, _ = measure(DIVIDE)
    assert 14 < path.fmax_mhz < 30


def test_four_chained_lut_ram_reads():
    path, used = measure(CHAINED_READS)
    assert 100 < path.fmax_mhz < 250 and count(path, "RAM16SDP4") == used["lut_ram"] == 4


def test_three_chained_multiplies():
    path, used = measure(CHAINED_MULTIPLIES)
    assert count(path, "MULT36X36") == 3 and used["dsp"] == 24
    assert path.period_ns > 3 * MULTIPLIER_PS["MULT36X36"] / 1000


def test_a_block_ram_is_timed_and_counted():
    path, used = measure(BLOCK_RAM)
    assert 150 < path.fmax_mhz < 400 and used["block_ram"] == 1
