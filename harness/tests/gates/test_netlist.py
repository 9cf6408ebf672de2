"""The netlist gate: the same tests on what was built, with no initial values."""

from dataclasses import replace

import pytest
from small_designs import (
    COUNTER,
    INVERTER,
    NEEDS_SLANG,
    NET_PORTS,
    beside,
    counter,
    judged,
    through,
    write_inverter,
)

from tecpatl.gates import yosys
from tecpatl.gates.judge import judge
from tecpatl.tasks.task import read_task
from tecpatl.tools.limits import Limits

# Each is reset as the testbench expects, but only from a known state.
LEANS_ON_INITIAL = {
    "initial_block": beside("reg on; initial on = 1; always @(posedge clk) on <= on | en;").replace(
        "if (rst)", "if (rst && on)"
    ),
    "declaration": counter(
        "reg [3:0] total = 0, base = 0;\nassign count = total - base;\n"
        "always @(posedge clk) if (rst) base <= total; else total <= total + en;",
        ports=NET_PORTS,
    ),
    "two_state_type": counter(
        "bit [3:0] total, base;\nassign count = total - base;\n"
        "always @(posedge clk) if (rst) base <= total; else total <= total + en;",
        ports=NET_PORTS,
    ),
    "ram_cleared_only_by_initial": through(
        """
        reg [3:0] ram [0:15];
        integer i;
        initial for (i = 0; i < 16; i++) ram[i] = 0;
        always @(posedge clk) if (en && !rst) ram[count] <= ram[count] ^ 4'd8;
        wire [3:0] next = count + 1 + ram[count][2:0];
        """
    ),
    "register_that_only_holds": through(
        "reg [3:0] one = 1;\nalways @(posedge clk) one <= one;\nwire [3:0] next = count + one;"
    ),
}


@pytest.mark.parametrize("lowering", ["", NEEDS_SLANG], ids=["direct", "lowered"])
@pytest.mark.parametrize("name", LEANS_ON_INITIAL)
def test_the_netlist_has_no_initial_values(name, lowering):
    judgement = judged(LEANS_ON_INITIAL[name].replace("endmodule", lowering + "endmodule"))
    assert (judgement.verdict, judgement.label) == ("NETLIST_FAIL", "sim_synth_mismatch"), (
        judgement.feedback
    )
    assert "no initial values" in judgement.feedback


def test_a_rom_keeps_its_contents_when_lowered():
    rom = "reg [3:0] rom [0:15];\ninitial foreach (rom[i]) rom[i] = i + 1;\n"
    judgement = judged(through(NEEDS_SLANG + rom + "wire [3:0] next = rom[count];"))
    assert judgement.verdict == "PASS", judgement.feedback
    assert judgement.gate("synth").lowered


def test_every_test_runs_on_the_netlist():
    tests = judged(counter(), "netlist").gate("netlist").tests
    assert tuple(test.name for test in tests if test.passed) == COUNTER.tests


def test_an_if_that_hides_an_unknown_in_simulation_does_not_in_the_netlist():
    logic = """
        reg never_set;
        reg [3:0] next;
        always @(posedge clk) never_set <= never_set ^ en;
        always @* if (never_set) next = 0; else next = count + 1;
    """
    judgement = judged(through(logic))
    assert (judgement.gate("sim").status, judgement.verdict) == ("pass", "NETLIST_FAIL")


def test_a_broken_promise_of_unique_is_explained():
    logic = "always_comb begin next = count + 1; unique case (count) 15: next = 0; endcase end"
    judgement = judged(through(f"logic [3:0] next;\n{logic}"))
    assert judgement.verdict == "NETLIST_FAIL"
    assert "add a default branch" in judgement.feedback


def test_a_testbench_that_no_netlist_can_pass_is_our_error(tmp_path):
    peeks = "import cocotb\n@cocotb.test\nasync def peeks(dut):\n    dut.inner.value\n"
    source = INVERTER.replace("assign y = ~a", "wire [1:0] inner = ~a;\nassign y = inner")
    task = read_task(write_inverter(tmp_path, peeks, files={"reference.v": source}))
    judgement = judge(task, source)
    assert (judgement.gate("sim").status, judgement.verdict) == ("pass", "ERROR")
    assert "fails the netlist of its own reference: peeks: " in judgement.feedback


def test_a_netlist_that_only_runs_too_long_is_not_rejected(tmp_path):
    slow = "import cocotb\n@cocotb.test\nasync def slow(dut):\n"
    slow += "    while not hasattr(dut, 'inner'): pass\n"
    source = INVERTER.replace("assign y = ~a", "wire [1:0] inner = ~a;\nassign y = inner")
    task = read_task(write_inverter(tmp_path, slow, files={"reference.v": source}))
    judgement = judge(task, source, limits=Limits(cpu_seconds=1))
    assert (judgement.verdict, judgement.gate("netlist").status) == ("UNDECIDED", "undecided")


def test_a_misreading_that_is_on_no_list_is_not_blamed_on_the_design(monkeypatch):
    parse = yosys.parse
    monkeypatch.setattr(yosys, "parse", lambda *given: replace(parse(*given), misread=False))
    source = through("wire [3:0] next = $countones(count) - 6 < 0 ? count + 1 : 0;")
    judgement = judged(source)
    assert (judgement.verdict, judgement.label) == ("UNDECIDED", "unsupported_construct")
    assert "two readers" in judgement.feedback
