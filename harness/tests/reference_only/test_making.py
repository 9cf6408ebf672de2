import json
import random
import shutil
from pathlib import Path

import click
import pytest
from made_traces import tecpatl as run
from scripts_of_replies import script
from small_references import CHOICE, COUNTER, LOCK, SPEC

import tecpatl
from tecpatl.errors import InputError
from tecpatl.reference_only.make import make_task
from tecpatl.reference_only.validation import conclude
from tecpatl.tasks.interface import Reset
from tecpatl.tasks.stimulus import as_text, read_recording
from tecpatl.tasks.task import read_task

DOWN = COUNTER.replace("+", "-")
STEPS = {"two_steps": [{"en": 1, "count": 0}, {"en": None, "count": 1}, {"count": 2}]}


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    into = tmp_path_factory.mktemp("made")
    validation = make_task(into, "tally", SPEC, COUNTER, directed=STEPS, suite="generated")
    return read_task(into / "tally"), validation


@pytest.fixture
def task(made):
    return made[0]


def test_ports_clock_and_reset_are_read_from_the_reference(task):
    assert (task.module, task.clock, task.reset) == ("tally", "clk", Reset("rst", 1, 1))
    assert (task.inputs, task.outputs) == ({"clk": 1, "rst": 1, "en": 1}, {"count": 3})
    assert (task.spec(), task.tests[:2]) == (SPEC + "\n", ("two_steps", "random"))
    assert task.kind.stimulus.splitlines()[:5] == [
        "rst en | count | count",
        "test two_steps",
        "1 0 | - | 0",
        "0 1 | 0 | 1",
        "0 1 | 1 | 2",
    ]


def test_every_mutant_is_killed_or_proven_harmless(made):
    validation = made[1]
    assert validation.status == "usable" and validation.mutants["killed"] > 10
    assert (validation.mutants["survived"], validation.mutants["undecided"]) == (0, 0)


def test_another_right_design_is_proven_and_a_wrong_one_gets_a_table(task):
    right = tecpatl.reward(task, COUNTER.replace("else if (en)", "else").replace("3'd1", "en"))
    assert (float(right), str(right.judgement.assurance)) == (1, "proven")
    wrong = tecpatl.reward(task, DOWN)
    assert (wrong.judgement.verdict, wrong.judgement.label) == ("SIM_FAIL", "logic_bug")
    assert "count is 7, expected 1, after the rising clock edge of cycle 1" in (
        wrong.judgement.feedback
    )
    assert 0.1 <= float(wrong) < 0.4


def test_a_kept_simulation_has_its_waveform(task, tmp_path):
    tecpatl.judge(task, DOWN, keep=tmp_path)
    assert " count " in (tmp_path / "sim" / "waves.vcd").read_text()


@pytest.mark.parametrize(
    ("reference", "reason"),
    [
        (CHOICE.replace("s ? a : b", "2'd1"), "its reference is idle: no output changes in"),
        (COUNTER.replace("count <= 3'd0", "count <= count"), "count is unknown (x)"),
        (CHOICE.replace(": b", ": 2'bz"), "its reference leaves y undriven (z)"),
        (CHOICE.replace("assign", "assign y = a; assign"), "y has more than one driver"),
        (CHOICE.replace(";\nendmodule", "\nendmodule"), "its reference fails lint at line 2"),
        (COUNTER.replace("endmodule", "reg r; always @(posedge en) r <= !r; endmodule"), "clocks"),
        ("module m(input e, d, output reg q); always @* if (e) q = d; endmodule", "q is a latch"),
    ],
    ids=["idle", "unknown", "undriven", "two drivers", "syntax", "two clocks", "latch"],
)
def test_a_reference_on_which_no_verdict_could_stand_is_refused(tmp_path, reference, reason):
    validation = make_task(tmp_path, "bad", SPEC, reference)
    assert (validation.status, [*tmp_path.iterdir()]) == ("broken", [])
    assert reason in validation.reason


def test_what_is_given_must_be_true_of_the_reference(tmp_path):
    given = {"clock": "clk", "reset": Reset("rst", 1, 1)}
    assert make_task(tmp_path, "t", SPEC, DOWN, directed=STEPS, **given).reason == (
        "in cycle 2 of the test two_steps, its reference's count is 7, and not 1"
    )
    assert make_task(tmp_path, "t", SPEC, COUNTER, outputs={"count": 4}).reason == (
        "its reference's outputs are {'count': 3}, and not {'count': 4}"
    )


def test_a_port_may_be_named_by_a_keyword_of_systemverilog(tmp_path):
    reference = "module m(input [9:0] bit, output priority); assign priority = ^bit; endmodule"
    task = make_task(tmp_path, "m", SPEC, reference).task
    assert (
        tecpatl.judge(task, reference.replace("^bit", "~^bit"), gates=["formal"]).label
        == "logic_bug"
    )


def test_a_folder_that_is_no_such_task_is_never_replaced(tmp_path):
    (tmp_path / "mine").mkdir()
    with pytest.raises(InputError, match="is in the way"):
        make_task(tmp_path, "mine", SPEC, CHOICE)


def test_stimulus_that_leaves_many_mutants_alive_is_weak(task):
    recording = read_recording(task.testbench, task.kind.stimulus, task.interface)
    assert as_text(recording, task.interface) == task.kind.stimulus
    counts = {"killed": 7, "equivalent": 30, "survived": 1, "undecided": 2}
    assert conclude(recording, counts).reason == (
        "its stimulus kills only 7 of the 10 mutants that may be wrong"
    )
    assert conclude(recording, counts | {"killed": 12}).status == "usable"


@pytest.mark.parametrize("line", ["0 1 | 0", "0 2 | 0 | 1", "- 1 | 0 | 1", "0 1 | 0 | -1", "0 g"])
def test_damaged_stimulus_is_named_by_its_line(task, line):
    text = task.kind.stimulus.replace("0 1 | 0 | 1", line, 1)
    with pytest.raises(InputError, match=r"stimulus\.txt: line 4: "):
        read_recording(task.testbench, text, task.interface)


def test_any_edit_of_the_stimulus_is_refused_or_reads_back_alike(task):
    rng, text, refused = random.Random(1), task.kind.stimulus[:190].rpartition("\n")[0], 0
    for _ in range(500):
        place = rng.randrange(len(text))
        edited = text[:place] + rng.choice(["", *"0f-x| \n_é"]) + text[place + 1 :]
        try:
            recording = read_recording(task.testbench, edited, task.interface)
        except InputError:
            refused += 1
            continue
        again = as_text(recording, task.interface)
        assert read_recording(task.testbench, again, task.interface) == recording
    assert 0 < refused < 500


def test_a_reference_that_was_edited_gives_no_verdict(task, tmp_path):
    folder = shutil.copytree(task.folder, tmp_path / "tally")
    (folder / "reference.v").write_text(DOWN)
    assert tecpatl.judge(read_task(folder), DOWN).verdict == "ERROR"


@pytest.mark.thorough
def test_the_prover_finds_what_random_inputs_miss_and_the_bytes_repeat(tmp_path):
    one, other = (make_task(tmp_path / place, "lock", SPEC, LOCK) for place in "ab")
    assert files_of(tmp_path / "a" / "lock") == files_of(tmp_path / "b" / "lock")
    assert (one, one.status, one.mutants["survived"]) == (other, "usable", 0)
    task = read_task(tmp_path / "a" / "lock")
    sim = tecpatl.judge(task, LOCK.replace("BEEF", "BEEE")).gate("sim")
    failed = [test.name for test in sim.tests if not test.passed]
    assert failed and all(name.startswith("rare_") for name in failed)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("reference", "wrong", "note"),
    [
        ("output reg q); always @(posedge c) q <= d;", "q <= !d", "initial values of registers"),
        ("output reg q = 1); always @(posedge c) q <= q ^ d;", "q <= q | d", "`q` = 1"),
        ("output reg q); always @(negedge c) q <= #1 d;", "q <= !d", "The module is named `m`"),
        ("output reg q); always @* if (c) q <= d; else q <= 1'bx;", "q <= !d", "named `m`"),
    ],
    ids=["no reset", "initial value", "falling edge and delay", "don't care"],
)
def test_an_inexact_spec_gains_what_the_tests_rely_on(tmp_path, reference, wrong, note):
    reference = f"module m(input c, d, {reference} endmodule"
    assert make_task(tmp_path, "m", SPEC, reference, exact_spec=False).status == "usable"
    task = read_task(tmp_path / "m")
    assert note in task.spec()
    assert str(tecpatl.judge(task, reference.replace("1'bx", "d")).assurance) == "proven"
    statement = reference[reference.index("q <=") :].partition(";")[0]
    judgement = tecpatl.judge(task, reference.replace(statement, wrong))
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "reference_mismatch")


@pytest.mark.thorough
def test_the_commands_take_it_like_any_task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("spec.md").write_bytes(b"\xef\xbb\xbf" + SPEC.encode() + b"\r\n")
    Path("tally.v").write_text(COUNTER.replace("\n", "\r\n"))
    made = run("new", "tally", "--spec", "spec.md", "--reference", "tally.v")
    summary = click.unstyle(made.output).splitlines()[-1].removeprefix("tally: ")
    assert " cycles kill " in summary
    validated = run("validate", "--tasks", "tasks", "--jobs", 1)
    assert validated.exit_code == 0 and f"tally::stimulus  ({summary})" in validated.output
    strength = json.loads(run("mutate", "tally", "--jobs", 1, "--json").stdout)
    assert '"survived": 0' in json.dumps(strength)
    model = f"scripted:{script(Path(), DOWN, COUNTER)}"
    assert run("sweep", "--tasks", "tasks", "--model", model, "--jobs", 1).exit_code == 0
    (trace,) = Path("tasks", "traces", "tally").iterdir()
    verdicts = [json.loads(line).get("verdict") for line in trace.read_text().splitlines()]
    assert [*filter(None, verdicts)][:2] == ["SIM_FAIL", "PASS"]
