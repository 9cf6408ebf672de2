"""The sim gate: each test's result, the evidence, limits, and whose fault a failure is."""

import re
from dataclasses import replace

import pytest
from small_designs import (
    COUNTER,
    COUNTS,
    INVERTER,
    INVERTER_TESTS,
    beside,
    counter,
    judged,
    through,
    write_inverter,
)

from tecpatl.gates.judge import judge
from tecpatl.tasks.task import read_task
from tecpatl.tools.forkserver import stop_servers
from tecpatl.tools.limits import Limits

SATURATES = counter(COUNTS.replace("if (en)", "if (en && count != 15)"))
WRONG_AT_3 = INVERTER.replace("~a", "a == 3 ? 2'd1 : ~a")
WRONG_AT_0 = INVERTER.replace("~a", "a == 0 ? 2'd1 : ~a")
ONE_SECOND = Limits(cpu_seconds=1)


def outcomes(judgement, gate="sim"):
    return {test.name: test.passed for test in judgement.gate(gate).tests}


def with_test(root, body):
    test = f"\n\n@bench.test\nasync def extra(tb):\n    {body}\n"
    return read_task(write_inverter(root, INVERTER_TESTS + test))


def test_every_test_runs_and_has_its_own_result():
    assert outcomes(judged(SATURATES)) == {
        "counts_up": True,
        "holds_when_disabled": False,
        "wraps_to_zero": False,
        "reset_is_synchronous": True,
        "reset_beats_enable": True,
        "random_stimulus": False,
    }


def test_a_failure_gives_both_values_and_the_cycles_before_it():
    source = counter(COUNTS.replace("if (rst)", "if (rst && !en)"))
    assert judged(source).feedback.startswith(
        "Test reset_beats_enable failed: count is 4, expected 0, after the rising clock edge of "
        "cycle 4.\n\n"
        "cycle | rst en | count\n"
        "    0 |   1  0 |     0\n"
        "    1 |   0  1 |  0->1\n"
        "    2 |   0  1 |  1->2\n"
        "    3 |   0  1 |  2->3\n"
        "    4 |   1  1 |  3->4  <-- expected count = 0\n"
        "(a->b: the output was a before that cycle's rising edge, and b after it)\n\n"
        "Test random_stimulus failed: "
    )


def test_a_long_test_shows_only_its_last_cycles():
    table = judged(SATURATES).gate("sim").tests[2].table
    assert [row.cycle for row in table.rows] == list(range(10, 18))


@pytest.mark.parametrize(
    ("source", "value"),
    [
        (counter("always @(posedge clk) count <= count + en;"), "x"),
        (counter("").replace("reg", ""), "z"),
    ],
    ids=["no_reset", "undriven"],
)
def test_an_unknown_output_is_wrong(source, value):
    judgement = judged(source)
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "logic_bug")
    assert f"count is {value}, expected 0" in judgement.feedback


def test_an_initialiser_that_was_meant_as_a_wire_is_pointed_out():
    judgement = judged(through("logic [3:0] next = count + 1;"))
    assert judgement.verdict == "SIM_FAIL"
    assert "an initial value is worked out only once" in judgement.feedback


def test_the_seed_alone_decides_the_random_stimulus():
    def random_failure(task):
        return judge(task, SATURATES, gates=["sim"]).gate("sim").tests[-1]

    assert random_failure(COUNTER) == random_failure(COUNTER)
    assert random_failure(COUNTER) != random_failure(replace(COUNTER, seed=2))


@pytest.mark.parametrize(
    ("source", "level", "label"),
    [
        (WRONG_AT_3, "terse", "assumption_mismatch"),
        (WRONG_AT_3, "full", "logic_bug"),
        (WRONG_AT_0, "terse", "logic_bug"),
        (INVERTER.replace("~a", "a"), "terse", "logic_bug"),
    ],
    ids=["open_point", "full_spec", "closed_point", "both"],
)
def test_an_assumption_is_only_where_every_failing_test_is_left_open(
    tmp_path, source, level, label
):
    files = {"spec_terse.md": "Invert small values."}
    task = read_task(write_inverter(tmp_path, files=files, ambiguity={"terse": ["high_values"]}))
    judgement = judge(task, source, gates=["sim"], spec_level=level)
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", label)
    assert ("The spec leaves this point open" in judgement.feedback) == (label != "logic_bug")


def test_a_real_bug_is_shown_before_an_open_point(tmp_path):
    files = {"spec_terse.md": "Invert large values."}
    task = read_task(write_inverter(tmp_path, files=files, ambiguity={"terse": ["low_values"]}))
    judgement = judge(task, INVERTER.replace("~a", "a"), gates=["sim"], spec_level="terse")
    assert re.findall(r"Test (\w+) failed", judgement.feedback) == ["high_values", "low_values"]


def test_a_loop_that_never_ends_is_a_timeout_that_keeps_earlier_results():
    spins = "reg [1:0] i;\nalways @(posedge clk) if (count == 9) for (i = 0; i < 4; i = i + 1);"
    judgement = judged(beside(spins), limits=ONE_SECOND)
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "timeout")
    assert list(outcomes(judgement).values()) == [True] + [False] * 5
    assert judgement.feedback.startswith(
        "The simulation was stopped at its limit of 1 s of CPU time. Look for a loop that never "
        "ends, or logic that never settles.\n"
        "Test holds_when_disabled failed: the test did not finish."
    )


@pytest.mark.linux
def test_a_design_that_exhausts_memory_is_stopped():
    judgement = judged(beside("int heap[];\ninitial heap = new[1 << 30];"))
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "timeout")
    assert "2048 MiB of memory" in judgement.feedback


def test_right_blocks_that_wake_each_other_for_ever_in_icarus_are_lowered():
    logic = """
        reg [3:0] ask, answer, next;
        always @* begin ask = 0; next = 0; ask = count; next = answer; end
        always @* begin answer = 0; answer = ask + 1; end
    """
    judgement = judged(through(logic), "sim", limits=ONE_SECOND)
    assert (judgement.verdict, judgement.gate("sim").lowered) == ("PASS", True)


BROKEN_TESTS = {
    "wrong_expectation": ("await tb.cycle(a=0); tb.expect(y=0)", "extra: y is 3, expected 0"),
    "exception": ("1 / 0", "extra: ZeroDivisionError: division by zero"),
    "missing_file": ("open('/nowhere/at/all.hex')", "directory: 'all.hex'"),
    "exit": ("import os; os._exit(0)", "status 0"),
    "abort": ("import os; os.abort()", "status -6"),
    "endless": ("while True: pass", "it needs more than 1 s of CPU time"),
    "floods_its_log": ("while True: print('x' * 9999)", "it needs more than 1 MiB of output"),
}


@pytest.mark.parametrize("name", BROKEN_TESTS)
def test_a_broken_testbench_is_our_error(tmp_path, name):
    body, words = BROKEN_TESTS[name]
    limits = Limits(cpu_seconds=1, output_mib=1)
    judgement = judge(with_test(tmp_path, body), WRONG_AT_3, gates=["sim"], limits=limits)
    assert (judgement.verdict, judgement.label) == ("ERROR", "harness_error")
    assert "The testbench of inverter fails its own reference: " in judgement.feedback
    assert words in judgement.feedback


@pytest.mark.parametrize(
    ("addition", "words"),
    [
        ("import no_such_package", "No module named 'no_such_package'"),
        ("import cocotb\n@cocotb.test(skip=True)\nasync def later(dut): pass", "later: "),
        ("del high_values", "high_values: the test did not run"),
    ],
    ids=["import_error", "skipped", "never_ran"],
)
def test_a_test_that_does_not_run_is_never_a_pass(tmp_path, addition, words):
    task = read_task(write_inverter(tmp_path, f"{INVERTER_TESTS}\n{addition}\n"))
    judgement = judge(task, INVERTER, gates=["sim"])
    assert judgement.verdict == "ERROR"
    assert words in judgement.feedback


def test_a_reference_that_does_not_compile_is_our_error(tmp_path):
    task = read_task(write_inverter(tmp_path, files={"reference.v": "module inverter("}))
    assert judge(task, WRONG_AT_3, gates=["sim"]).verdict == "ERROR"


PLAIN_COCOTB = """
import cocotb
from cocotb.triggers import Timer

@cocotb.test()
async def plain(dut):
    dut.a.value = 1
    await Timer(1, "ns")
    secret_of_the_testbench = int(dut.y.value)
    assert secret_of_the_testbench == 2, "y must be 2"
"""


@pytest.mark.parametrize(
    ("value", "words"), [("2'bx", "ValueError: "), ("a", "AssertionError: y must be 2")]
)
def test_an_exception_that_the_reference_avoids_is_the_designs_failure(tmp_path, value, words):
    task = read_task(write_inverter(tmp_path, PLAIN_COCOTB))
    judgement = judge(task, INVERTER.replace("~a", value), gates=["sim"])
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "logic_bug")
    assert judgement.feedback.startswith(f"Test plain failed: {words}")
    assert not re.search(r"secret|Traceback|test_inverter|/\w+/", str(judgement.to_json()))


def test_an_edit_of_the_testbench_counts_at_once(tmp_path):
    for expected, verdict in [(3, "PASS"), (2, "ERROR")]:
        task = with_test(tmp_path, f"await tb.cycle(a=0); tb.expect(y={expected})")
        assert judge(task, INVERTER, gates=["sim"]).verdict == verdict
    assert not list(tmp_path.rglob("__pycache__"))


def test_a_testbench_sees_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    stop_servers()  # those that are running have never seen it
    task = with_test(tmp_path, "import os; assert 'made-up-key' not in os.environ.values()")
    assert judge(task, INVERTER, gates=["sim"]).verdict == "PASS"


@pytest.mark.parametrize("played_back", [True, False])
def test_a_task_with_long_tests_multiplies_the_limit(tmp_path, played_back):
    tests = INVERTER_TESTS if played_back else INVERTER_TESTS + "    tb.read('y')\n"
    task = read_task(write_inverter(tmp_path, tests, sim_time_factor=2))
    spins = "reg [1:0] i;\nalways @* if (a == 3) for (i = 0; i < 4; i = i + 1);\nendmodule"
    judgement = judge(task, INVERTER.replace("endmodule", spins), gates=["sim"], limits=ONE_SECOND)
    assert "stopped at its limit of 2 s of CPU time" in judgement.feedback
