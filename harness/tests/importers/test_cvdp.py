import pytest
from small_suites import COCOTB_TEST, DOUBLER, RUNNER, cvdp_row, imported, write_cvdp

from tecpatl.errors import InputError
from tecpatl.gates.imported.blame import Blame, blame
from tecpatl.gates.imported.runner import run_pytest
from tecpatl.gates.judge import judge
from tecpatl.importers import cvdp
from tecpatl.importers.draft import LeftOut
from tecpatl.importers.suite import import_suite
from tecpatl.mutation.strength import measure
from tecpatl.tools.limits import Limits

NAME = "doubler_1"


def made(root, **row):
    return imported("cvdp", write_cvdp(root, cvdp_row(**row)), root / "tasks", NAME)


@pytest.mark.thorough
def test_with_a_solution_the_proof_finds_what_the_harness_never_tries(tmp_path):
    report, task = made(tmp_path)
    assert (report.status, report.skipped, task.difficulty) == ("usable", {}, "easy")
    judgement = judge(task, DOUBLER.replace("2 * a", "2 * a[2:0]"), gates=["sim", "formal"])
    assert (judgement.suite_verdict, judgement.verdict) == ("pass", "FORMAL_FAIL")
    assert "even where the spec is silent" in judgement.feedback
    assert [test.name for test in judgement.gate("sim").tests] == ["test_all/doubles"]


@pytest.mark.thorough
def test_without_one_the_harness_alone_judges_and_is_seeded(tmp_path):
    report, task = made(tmp_path, solution="")
    assert (report.status, [*report.skipped]) == ("weak", ["synth", "netlist", "formal"])
    assert judge(task, DOUBLER).verdict == "PASS"
    first, second = (judge(task, DOUBLER.replace("2 *", "3 *")) for _ in range(2))
    assert (first.verdict, first.feedback) == ("SIM_FAIL", second.feedback)
    assert "wrong for" in first.feedback
    assert "a + a" not in first.feedback
    with pytest.raises(InputError, match="no reference to mutate"):
        measure(task)


def test_a_harness_that_cannot_load_is_broken_and_no_fault_of_a_model(tmp_path):
    test = {"src/test_doubler.py": f"import absent_library\n{COCOTB_TEST}"}
    report, _ = made(tmp_path, solution="", **test)
    assert report.status == "broken"
    assert report.reason.endswith("No module named 'absent_library'")


def test_a_runner_that_passes_without_running_a_test_is_no_evidence(tmp_path):
    report, _ = made(tmp_path, **{"src/test_runner.py": RUNNER.replace("runner.test", "dict")})
    assert (report.status, report.reason.endswith("no test ran")) == ("broken", True)


def test_rows_that_are_no_task_say_why_and_write_nothing(tmp_path):
    rows = [
        cvdp_row("question", category="cid010"),
        {"id": "agent", "categories": ["cid003"], "prompt": "", "harness": {"Dockerfile": ""}},
        cvdp_row("licensed", **{"src/.env": "SIM = xcelium"}),
        cvdp_row("stray", **{"src/../../stray.py": ""}),
    ]
    reports = import_suite("cvdp", write_cvdp(tmp_path, *rows), tmp_path / "tasks")
    assert [report.status for report in reports] == [*["left_out"] * 3, "broken"]
    assert reports[3].reason == "'src/../../stray.py' is not a plain relative path"
    assert [path.name for path in (tmp_path / "tasks").iterdir()] == [".gitignore"]


def test_a_row_is_left_out_if_the_simulation_is_only_half_of_its_verdict(tmp_path):
    def read(second):
        services = f"services:\n  a:\n    command: pytest /src/test_runner.py -s\n{second}"
        row = cvdp_row(category="cid007", **{"docker-compose.yml": services})
        return cvdp.problems(write_cvdp(tmp_path, row))[NAME]()

    assert read("    # command: pytest /src/area.py\n").reference == DOUBLER
    with pytest.raises(LeftOut, match=r"also needs src/area\.py"):
        read("  b:\n    command: pytest /src/area.py\n")


def test_the_files_of_the_context_are_in_the_spec(tmp_path):
    old = DOUBLER.replace("2 *", "")
    row = cvdp_row(category="cid016", given={"rtl/doubler.sv": old, "docs/notes.md": "A hint."})
    draft = cvdp.problems(write_cvdp(tmp_path, row))[NAME]()
    assert (draft.start, draft.reference) == (old, DOUBLER)
    assert old in draft.spec
    assert "A hint." in draft.spec


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ([cvdp_row(), {"id": 7}], "line 2 is no CVDP row"),
        ([cvdp_row(), cvdp_row()], "line 2 repeats the id"),
        ([cvdp_row("../up")], "has a name that no task's folder can have"),
        ([], "lists no problem"),
    ],
)
def test_a_wrong_file_is_refused_before_anything_is_written(tmp_path, rows, problem):
    with pytest.raises(InputError, match=problem):
        import_suite("cvdp", write_cvdp(tmp_path, *rows), tmp_path / "tasks")
    assert not (tmp_path / "tasks").exists()


def test_settings_may_have_comments_quotes_and_carriage_returns(tmp_path):
    settings = (
        "# SIM = xcelium\r\nSIM = icarus  # open\r\nexport TOPLEVEL='doubler'\r\nEMPTY = # none\r\n"
        'VERILOG_SOURCES = "/code/rtl/doubler.sv" # one\r\nA = "b # c"\r\nD=e#f\r\n'
    )
    rows = write_cvdp(tmp_path, cvdp_row(**{"src/.env": settings}))
    assert cvdp.problems(rows)["doubler_1"]().bench.environment == {
        "SIM": "icarus",
        "TOPLEVEL": "doubler",
        "EMPTY": "",
        "VERILOG_SOURCES": "/code/rtl/doubler.sv",
        "A": "b # c",
        "D": "e#f",
    }


HEAD = """\
import os
import cocotb
from cocotb.triggers import Timer

@cocotb.test()
async def doubles(dut):
    dut.a.value = 3
    await Timer(1, "ns")
"""
OWN = [
    "assert dut.y.value == wanted(3)",
    "open('/src/absent.txt')",
    "import absent_library",
]
UNCLEAR = [
    "assert dut.y.value == os.environ['ABSENT']",
    "assert int(dut.y.value) == [6][1]",
    "await Timer(1, absent='ns')",
    "assert dut.y.value.absent() == 6",
    "raise RuntimeError('no vectors')",
]
THE_DESIGNS = [
    "assert dut.y.value == 7",
    "dut.absent.value = 1",
    "dut.a.value = 99",
    "int(dut.floating.value)",
    "int(dut.floating.value[0])",
    "int(str(dut.floating.value), 2)",
    "got = int(dut.y.value); {7: 'right'}[got]",
    "1 / (int(dut.y.value) - 6)",
    "if dut.y.value != 7: raise ValueError('wrong')",
    "if dut.y.value != 7: raise Undefined('wrong')",
    "assert dut.y.value == 7, f'not {undefined}'",
    "for _ in range(3):\n        if dut.y.value == 7: return\n    raise Exception('no answer')",
]


@pytest.mark.thorough
def test_each_exception_is_laid_at_the_right_door(tmp_path):
    lines = [*OWN, *UNCLEAR, *THE_DESIGNS]
    tests = "".join(f"{HEAD.replace('doubles', f't{n}')}    {x}\n" for n, x in enumerate(lines))
    _, task = made(tmp_path, solution="", **{"src/test_doubler.py": tests})
    design = DOUBLER.replace("y)", "y, output [1:0] floating)")
    (case,) = run_pytest(task, f"`timescale 1ns/1ps\n{design}", Limits()).cases.values()
    found = [blame(*exception, task.imported.files) for exception in case["exceptions"]]
    assert dict(zip(lines, found, strict=True)) == {
        **dict.fromkeys(OWN, Blame.TESTBENCH),
        **dict.fromkeys(UNCLEAR, Blame.UNCLEAR),
        **dict.fromkeys(THE_DESIGNS, Blame.DESIGN),
    }
    judgement = judge(task, design)
    assert judgement.verdict == "ERROR"
    assert judgement.gate("sim").reason == (
        "The testbench of doubler_1 is broken: NameError: name 'wanted' is not defined"
    )


@pytest.mark.parametrize(("solution", "verdict"), [("", "ERROR"), (DOUBLER, "SIM_FAIL")])
@pytest.mark.thorough
def test_only_a_reference_makes_an_unclear_exception_the_designs(tmp_path, solution, verdict):
    test = f"{HEAD}    seen = [6] if str(dut.y.value) == '00110' else []\n    seen.pop()\n"
    _, task = made(tmp_path, solution=solution, **{"src/test_doubler.py": test})
    assert judge(task, DOUBLER.replace("2 *", "3 *")).verdict == verdict


@pytest.mark.thorough
def test_a_runner_that_breaks_after_its_tests_blames_no_design(tmp_path):
    runner = {"src/test_runner.py": f"{RUNNER}    open('/rundir/absent.log')\n"}
    _, task = made(tmp_path, solution="", **runner)
    assert judge(task, DOUBLER).verdict == "ERROR"


def test_a_fault_that_an_empty_design_meets_is_reported_by_the_import(tmp_path):
    test = HEAD.replace("dut.a.value = 3", "wanted()")
    report, _ = made(tmp_path, solution="", **{"src/test_doubler.py": test})
    assert report.reason.endswith("testbench is broken: NameError: name 'wanted' is not defined")


@pytest.mark.thorough
def test_a_slip_that_the_reference_never_reaches_excuses_no_design(tmp_path):
    test = f"{HEAD}    if dut.y.value != 6:\n        report(dut)\n"
    _, task = made(tmp_path, **{"src/test_doubler.py": test})
    assert judge(task, DOUBLER.replace("2 *", "3 *")).verdict == "SIM_FAIL"
