"""OpenSTA times the same netlists under the same constraints. `.ci/run timing` installs it."""

import re
import subprocess

import pytest
from small_costs import built
from tt_designs import SHARED, needs_shared

from tecpatl.gates.cells.liberty import cached_path
from tecpatl.gates.cost.library import families
from tecpatl.gates.cost.timer import WIRE_LOAD

pytestmark = pytest.mark.timing

DESIGNS = {
    "accumulator": """module top(input clk, input [31:0] a, output reg [31:0] y);
      always @(posedge clk) y <= y + a; endmodule""",
    "multiplier": """module top(input clk, input [11:0] a, b, output reg [23:0] y);
      reg [11:0] x, w; always @(posedge clk) begin {x, w} <= {a, b}; y <= x * w; end endmodule""",
    "port to port": """module top(input [15:0] a, input [7:0] b, output [15:0] y);
      assign y = a / b; endmodule""",
    "wide enable": """module top(input clk, en, input [7:0] a, output [7:0] y);
      reg [255:0] line; always @(posedge clk) if (en) line <= {line, a};
      assign y = line[255:248]; endmodule""",
    "register file": """module top(input clk, input [3:0] w, r, input [7:0] a, output [8:0] y);
      reg [7:0] words [0:15]; always @(posedge clk) words[w] <= a;
      assign y = {1'b1, words[r]}; endmodule""",
}


@pytest.mark.parametrize("name", DESIGNS)
def test_the_period_agrees_with_opensta(tmp_path, one_attempt, name):
    result = built(DESIGNS[name])
    clock = "clk" if "clk" in DESIGNS[name] else None
    (tmp_path / "netlist.v").write_text(result.netlist.to_verilog("top", clock))
    (tmp_path / "constraints.sdc").write_text(result.netlist.to_sdc(clock, 100))
    (tmp_path / "check.tcl").write_text(
        f"read_liberty {{{cached_path()}}}\nread_verilog netlist.v\nlink_design top\n"
        "read_sdc constraints.sdc\nreport_checks -digits 4\nexit\n"
    )
    command = ["sta", "-no_splash", "-exit", "check.tcl"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "Error" not in report, report
    period = 100 - float(re.search(r"(\S+)\s+slack", report)[1])
    print(f"{name}: {result.period} ns, and {period:.4f} by OpenSTA")
    assert result.period == pytest.approx(period, rel=0.01), report


@needs_shared
def test_the_wire_load_is_close_to_that_of_a_routed_build():
    """Each cell on the build's reported paths, under its extracted load and under ours."""
    run = SHARED / "tapeout/alu-1x1-full-run/runs/wokwi/55-openroad-stapostpnr"
    report = (run / "nom_tt_025C_1v80/max.rpt").read_text()
    pin = r"([v^]) (\w+)/(\w+) \(sky130_fd_sc_hd__(\w+)\)"
    stage = rf"(\S+) +\S+ +\S+ {pin}\n +(\d+) +\S+ +\S+ +(\S+) +\S+ {pin}\n +_\d+_ \(net\)\n"
    cells = {cell.name: cell for sizes in families().values() for cell in sizes}
    routed, ours = {}, {}
    for found in re.finditer(rf"(?= {stage}.* {pin})", report):
        slew, edge, name, entry, kind, fanout, delay, to_edge, *_, reader_pin, reader = (
            found.groups()
        )
        if kind in cells and reader in cells:
            key = (cells[kind].pins.index(entry), "^v".index(edge), "^v".index(to_edge))
            arc = next(a for a in cells[kind].arcs if (a.pin, a.edge, a.to_edge) == key)
            # The report names only one pin on a net, so the others are taken to be like it.
            load = cells[reader].capacitances[cells[reader].pins.index(reader_pin)][key[2]]
            routed[name, key] = float(delay)
            ours[name, key] = arc.delay.at(float(slew), int(fanout) * (load + WIRE_LOAD))
    print(f"{len(routed)} arcs: {sum(ours.values()):.3f} ns, and {sum(routed.values()):.3f} routed")
    assert len(routed) > 10
    assert sum(ours.values()) == pytest.approx(sum(routed.values()), rel=0.05)
