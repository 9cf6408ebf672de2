import re
from random import Random

import pytest

from tecpatl.cpu.elaborate import Design
from tecpatl.cpu.fpga import gates
from tecpatl.cpu.fpga.ancestry import Ancestry
from tecpatl.cpu.fpga.report import worst_paths
from tecpatl.cpu.fpga.routing import RoutingError
from tecpatl.cpu.fpga.sdf import Cell, Delays, read_sdf
from tecpatl.cpu.fpga.synthesis import SynthesisError, area
from tecpatl.cpu.fpga.timing import LoopError, critical_path, slowest_paths
from tecpatl.cpu.origins import Origin
from tecpatl.errors import HarnessError
from tecpatl.gates.result import Label


def through(cell, source, sink, wire=100):
    """From a flip-flop, through one cell, and back. The rest takes 250 ps and two wires."""
    flop = Cell("DFF", {("CLK", "Q"): 200}, {"D": 50})
    wires = {(("f", "Q"), ("c", source)): wire, (("c", sink), ("f", "D")): wire}
    return Delays({"f": flop, "c": cell}, wires)


@pytest.mark.parametrize(
    ("cell", "source", "sink", "picoseconds"),
    [
        (Cell("LUT4", {("I0", "F"): 500}), "I0", "F", 500),
        (Cell("LUT4"), "I3", "F", 370),
        (Cell("RAM16SDP4", {("RAD0", "DO0"): 549, ("CLK", "DO0"): 313}), "RAD0", "DO0", 549),
        (Cell("MULT18X18"), "A3", "DOUT9", 4000),
    ],
)
def test_a_path_counts_what_nextpnr_drops(cell, source, sink, picoseconds):
    assert critical_path(through(cell, source, sink)).period_ns == (450 + picoseconds) / 1000


def test_the_second_port_of_a_block_ram_is_timed_as_the_first():
    ram = Cell("DP", {("CLKA", "DOA0"): 2000}, {"ADA0": 30, "RESETA": 400})
    assert critical_path(through(ram, "ADB0", "DOB0")).period_ns == 2.15


@pytest.mark.parametrize("cell", [Cell("MUX2_LUT5"), Cell("ALU", {("CIN", "F"): 300}), Cell("DP")])
def test_a_port_with_no_delay_is_an_error_and_never_free(cell):
    with pytest.raises(HarnessError, match=f"no delay for the port .* of a {cell.type}"):
        critical_path(through(cell, "I0", "F"))


def test_a_loop_has_no_longest_path():
    delays = through(Cell("LUT4"), "I0", "F")
    delays.wires[("c", "F"), ("c", "I1")] = 10
    with pytest.raises(LoopError):
        critical_path(delays)


def test_area_counts_every_resource_and_refuses_an_unknown_cell():
    cells = {"LUT4": 10, "ALU": 3, "DFFRE": 5, "RAM16SDP4": 2, "DPX9B": 1, "MULT36X36": 1}
    assert area(cells) == {"lut4": 25, "ff": 5, "lut_ram": 2, "block_ram": 1, "dsp": 8}
    with pytest.raises(SynthesisError, match="MULTALU18X18"):
        area({"MULTALU18X18": 1})


def routed(monkeypatch, wires):
    def route(netlist, seed):
        if wires[seed - 1] is None:
            raise RoutingError("no room")
        return through(Cell("LUT4", {("I0", "F"): 750}), "I0", "F", wires[seed - 1])

    monkeypatch.setattr(gates, "route", route)
    monkeypatch.setattr(gates, "synthesise", lambda *_: None)
    monkeypatch.setattr(gates, "sources_of", lambda _: Ancestry({}, {}))
    return gates.check_routing(Design("", ""))


def test_fmax_is_the_median_of_three_seeds(monkeypatch):
    figures = routed(monkeypatch, [500, 4500, 2000]).figures
    assert (figures["seed_fmax_mhz"], figures["fmax_mhz"]) == ([500, 100, 200], 200)
    assert figures["critical_path"][-1]["arrival_ns"] == 4.95


def test_fmax_is_also_given_for_other_delays_of_a_multiplier(monkeypatch):
    routed(monkeypatch, [0, 0, 0])
    monkeypatch.setattr(gates, "route", lambda *_: through(Cell("MULT18X18"), "A3", "DOUT9", 875))
    figures = gates.check_routing(Design("", "")).figures
    assert figures["fmax_by_multiplier_delay"] == {"0.5x": 250, "1.5x": 125}


def test_the_worst_paths_end_in_different_registers_and_name_their_lines():
    flop, lut = Cell("DFF", {("CLK", "Q"): 200}, {"D": 50}), Cell("LUT4", {("I0", "F"): 500})
    wires = {(("a0", "Q"), ("lut", "I0")): 100}
    wires |= {
        (("lut", "F"), (name, "D")): ps for name, ps in {"b0": 300, "b1": 250, "a0": 50}.items()
    }
    delays = Delays({"a0": flop, "b0": flop, "b1": flop, "lut": lut}, wires)
    origins = {
        "a": Origin("m", 1, "a", False, ("x",), "rtl/m.sv"),
        "x": Origin("m", 2, "x", True, ("a",), "rtl/m.sv"),
        "y": Origin("m", 3, "y", True, ("x",), "rtl/m.sv"),
        "b": Origin("m", 4, "b", False, ("x", "y"), "rtl/m.sv"),
    }
    ancestry = Ancestry({"a0": "a", "b0": "b", "b1": "b"}, {})
    first, second = worst_paths(slowest_paths(delays), ancestry, origins)
    assert (first["period_ns"], first["wires_ns"], second["period_ns"]) == (1.15, 0.4, 0.9)
    assert [(step["near"], step["lines"]) for step in first["steps"]] == [
        ("a", ["rtl/m.sv:1"]),
        ("y", ["rtl/m.sv:2", "rtl/m.sv:3"]),
        ("b", ["rtl/m.sv:4"]),
    ]


def test_a_seed_that_does_not_route_is_not_left_out(monkeypatch):
    result = routed(monkeypatch, [500, None, 2000])
    assert (result.label, result.figures) == (Label.PLACEMENT_FAILED, None)


def as_sdf(delays):
    def name(text):
        return re.sub(r"([^\w])", r"\\\1", text)

    def times(slowest):
        return f"(0:1:{slowest}) ({slowest - 1}:{slowest - 1}:{slowest - 1})"

    lines = ['(DELAYFILE (TIMESCALE 1ps) (CELL (CELLTYPE "board") (INSTANCE )']
    for ends, delay in delays.wires.items():
        source, sink = (f"{name(cell)}/{name(port)}" for cell, port in ends)
        lines.append(f"(INTERCONNECT {source} {sink} {times(delay)})")
    for instance, cell in delays.cells.items():
        lines.append(f'(CELL (CELLTYPE "{cell.type}")\n (INSTANCE {name(instance)})')
        lines += [f"(IOPATH {name(a)} {name(b)} {times(t)})" for (a, b), t in cell.arcs.items()]
        for port, setup in cell.setups.items():
            lines.append(f"(SETUPHOLD (posedge {name(port)}) (posedge CLK) {times(setup)})")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(20))
def test_any_names_and_delays_survive_the_sdf(seed):
    chance = Random(seed)
    names = ["".join(chance.choices("ab_$.[]()/\\:0", k=chance.randint(1, 9))) for _ in range(8)]
    ports = ["I0", "F", "DI[3]", "ADA10"]

    def pin():
        return chance.choice(names), chance.choice(ports)

    def delay():
        return chance.randint(2, 9999)

    cells = {n: Cell("LUT4", {(pin()[1], "F"): delay()}, {pin()[1]: delay()}) for n in names}
    delays = Delays(cells, {(pin(), pin()): delay() for _ in range(12)})
    assert read_sdf(as_sdf(delays)) == delays


def test_another_unit_of_time_is_refused():
    with pytest.raises(HarnessError, match="picoseconds"):
        read_sdf("(DELAYFILE (TIMESCALE 1ns))")
