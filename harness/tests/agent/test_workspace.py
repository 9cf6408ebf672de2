import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from scripts_of_replies import IGNORES_ENABLE, NO_SEMICOLON, RIGHT
from small_designs import COUNTER

from tecpatl.agent import episode
from tecpatl.agent.episode import new_run
from tecpatl.agent.plan import Named, RunPlan
from tecpatl.agent.workspace import MARK, Workspace, furnish
from tecpatl.cli import cli
from tecpatl.dataset.reader import read_runs
from tecpatl.dataset.records import Mode
from tecpatl.dataset.summary import summary_of
from tecpatl.errors import HarnessError, InputError
from tecpatl.gates import judge as judging
from tecpatl.gates.kinds import gates_of
from tecpatl.tasks.design import Design
from tecpatl.tasks.suite import load_task
from tecpatl.tasks.task import read_task

OTHER_SLIP = NO_SEMICOLON.replace("+ 1", "+ 2")


@pytest.fixture(autouse=True)
def elsewhere(traces):
    pass


def agent(*arguments):
    return CliRunner().invoke(cli, ["agent", *map(str, arguments)])


def start(task=COUNTER, **plan):
    run = new_run(RunPlan(task, mode=Mode.AGENT, **plan), Named("someone"), Path("traces"))
    return furnish(Path("ws"), run, task)


def submit(design):
    Path("ws/design.v").write_text(design)
    result = agent("submit", "--workspace", "ws", "--json")
    return result.exit_code, json.loads(result.stdout) if result.stdout else result.stderr


def the_run():
    (run,) = read_runs([Path("traces")], pytest.fail)
    return run


def verdicts():
    return [attempt.verdict for attempt in the_run().attempts]


def broken_tools():
    raise HarnessError("There is no yosys.")


def killed(*_, **__):
    raise KeyboardInterrupt


def test_a_run_is_played_with_only_the_workspace_and_a_bare_shell(tmp_path):
    started = agent("start", "counter_4bit", "--model", "someone", "--into", "my $ws", "--json")
    folder = Path(json.loads(started.stdout)["workspace"])

    def shell(command):
        env = {"PATH": os.defpath, "HOME": str(tmp_path / "nowhere")}
        return subprocess.run(["sh", "-ec", command], cwd=folder, env=env, capture_output=True)

    (folder / "design.v").write_text(IGNORES_ENABLE)
    rejected = agent("submit", folder / "design.v")
    assert rejected.exit_code == 1
    assert rejected.output.endswith("Attempt 1: SIM_FAIL (logic_bug)\nAttempts left: 4 of 5.\n")

    design = f"\ufeff// {folder}/design.v\n{RIGHT}".replace("\n", "\r\n")
    (folder / "design.v").write_bytes(design.encode())
    (folder / "random.py").write_text("raise SystemExit(9)")
    passed = shell("cd bin; ./submit")
    assert passed.stdout.endswith(b"Attempt 2: PASS (proven)\nThe run is over: PASS.\n")
    run = the_run()
    assert (passed.returncode, run.end.verdict, run.end.ended_by) == (0, "PASS", None)
    assert (run.head.mode, run.head.model_called) == ("agent", False)
    assert run.first_pass.verilog == f"// ./design.v\n{RIGHT}"
    assert str(tmp_path) not in run.path.read_text()
    assert [*Path("traces").rglob("*.*")] == [run.path]

    (folder / "design.v").write_text(RIGHT)
    (folder / "tb.v").write_text('module tb; initial $display("it ran"); endmodule')
    examples = re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.S)
    tried = shell("".join(examples)).stdout
    assert "module counter_4bit" in (folder / "plain.v").read_text()
    assert b"it ran" in tried and b"Found and reported 0 problems" in tried


def test_a_workspace_has_the_spec_and_the_given_modules_and_no_answer():
    task = load_task("neuron_relu")
    folder = start(task).folder
    texts = {str(f.relative_to(folder)): f.read_text() for f in folder.rglob("*") if f.is_file()}
    given = {f"given/{name}.v": source for name, source in task.given.items()}
    assert {name for name in texts if not name.startswith("bin/")} == {
        *(MARK, "README.md", "spec.md", *given)
    }
    assert given.items() | {("spec.md", task.spec())} <= texts.items()
    assert not any(str(task.folder) in text for text in texts.values())


def test_a_design_may_be_several_files_within_the_workspace():
    start()
    Path("ws/design/parts").mkdir(parents=True)
    Path("ws/design/top.sv").write_text('`include "parts/step.svh"\n' + NO_SEMICOLON)
    Path("ws/design/parts/step.svh").write_text("`define STEP 1")
    Path("outside.v").write_text(RIGHT)
    assert "all be in the workspace" in agent("submit", "ws/design/top.sv", "outside.v").stderr
    assert "There are both" in submit(RIGHT)[1]
    Path("ws/design.v").unlink()
    assert agent("submit", "--workspace", "ws").stdout.startswith("top.sv:4:")
    (attempt,) = the_run().attempts
    assert [file.name for file in Design.of(attempt.verilog).files] == ["parts/step.svh", "top.sv"]


def test_attempts_are_limited_even_in_a_copy_of_the_workspace():
    start(max_attempts=2)
    shutil.copytree("ws", "copy")
    assert [submit(design)[0] for design in (NO_SEMICOLON, OTHER_SLIP)] == [1, 1]
    Path("copy/design.v").write_text(RIGHT)
    late = agent("submit", "--workspace", "copy")
    assert (late.exit_code, the_run().end.attempts) == (2, 2)
    assert late.stderr == "error: This design was not judged. The run is over: LINT_FAIL.\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "holds no Verilog module"),
        (b"// module to come\n", "holds no Verilog module"),
        (f"```verilog\n{RIGHT}```\n".encode(), "Markdown fence"),
        (RIGHT.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_slip_uses_no_attempt(content, cause):
    start()
    if content is not None:
        Path("ws/design.v").write_bytes(content)
    result = agent("submit", "--workspace", "ws")
    assert (result.exit_code, verdicts(), the_run().end) == (2, [], None)
    assert cause in result.stderr and "No attempt was used" in result.stderr


def test_a_design_that_was_judged_before_gets_its_verdict_again_for_nothing():
    start()
    _, first = submit(NO_SEMICOLON)
    submit(OTHER_SLIP)
    status, again = submit(NO_SEMICOLON.replace(" <= ", "  <=\t"))
    assert (status, again["attempt"], again["feedback"]) == (1, 1, first["feedback"])
    assert (again["counted"], again["attempts_left"], again["is_over"]) == (False, 3, False)


def test_only_a_path_in_a_comment_or_a_string_is_shortened(monkeypatch):
    monkeypatch.setenv("HOME", "/root")
    start()
    kept = f"{NO_SEMICOLON}//root/leaf\nassign x = (a) /root/b;\n"
    submit(kept + '`include "/root/mine.vh" /* /root/notes */')
    assert the_run().attempts[0].verilog == kept + '`include "./mine.vh" /* ./notes */'


def test_an_error_of_ours_uses_no_attempt(monkeypatch):
    start(max_attempts=1)
    with monkeypatch.context() as broken:
        broken.setattr(judging, "toolchain", broken_tools)
        status, report = submit(NO_SEMICOLON)
    assert (status, report["verdict"], report["attempts_left"]) == (3, "ERROR", 1)
    assert (submit(OTHER_SLIP)[0], verdicts()) == (1, ["LINT_FAIL"])


def test_giving_up_on_a_broken_judge_is_no_failure(monkeypatch):
    workspace = start()
    monkeypatch.setattr(judging, "toolchain", broken_tools)
    submit(RIGHT)
    assert workspace.run.finish().run_verdict == "ERROR"
    assert summary_of(the_run()).left_out == "error"


@pytest.mark.parametrize(("then", "attempts"), [(NO_SEMICOLON, 1), (OTHER_SLIP, 2)])
def test_a_submission_that_is_killed_while_it_is_judged_still_counts(monkeypatch, then, attempts):
    workspace = start()
    with monkeypatch.context() as dying, pytest.raises(KeyboardInterrupt):
        dying.setattr(episode, "judge", killed)
        workspace.run.submit(NO_SEMICOLON)
    with the_run().path.open("a") as trace:
        trace.write('{"type":"attempt","sche')
    waiting = json.loads(agent("status", "--workspace", "ws", "--json").stdout)
    assert (waiting["pending"], waiting["attempts_left"], waiting["verdict"]) == (True, 4, None)
    _, report = submit(then)
    assert (report["attempt"], report["counted"], report["pending"]) == (attempts, True, False)
    assert the_run().attempts[0].verilog == NO_SEMICOLON


def test_submissions_at_once_take_turns_and_keep_to_the_limit():
    start(max_attempts=3)

    def one(number):
        try:
            return Workspace.find(Path("ws")).run.submit(f"{NO_SEMICOLON}// {number}\n").counted
        except InputError:
            return False

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(one, range(6))) == 3
    assert ([a.attempt for a in the_run().attempts], the_run().end.attempts) == ([1, 2, 3], 3)


@pytest.mark.parametrize(("designs", "verdict"), [([], "NO_CODE"), ([NO_SEMICOLON], "LINT_FAIL")])
def test_giving_up_closes_the_trace_and_counts_as_a_failure(designs, verdict):
    start()
    for design in designs:
        submit(design)
    for _ in range(2):
        assert agent("finish", "--workspace", "ws").exit_code == 0
    run, summary = the_run(), summary_of(the_run())
    assert (run.end.verdict, run.end.ended_by) == (verdict, "agent")
    assert (summary.left_out, summary.cut_short, summary.verified) == (None, None, False)


def test_a_task_that_has_changed_is_not_judged_under_its_old_hash():
    folder = Path(shutil.copytree(COUNTER.folder, "elsewhere/counter_4bit"))
    start(read_task(folder))
    (folder / "spec.md").write_text("Count down.")
    status, complaint = submit(RIGHT)
    assert (status, verdicts(), "has changed since" in complaint) == (2, [], True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["start", "counter_4bit", "-m", "someone", "--into", "."], "is not empty"),
        (["start", "counter_4bit", "-m", "/home/me/weights"], "is a path"),
        (["start", "counter_4bit", "-m", "someone", "--spec-level", "no"], "no spec level"),
        (["start", "counter_4bit", "-m", "vllm:/home/me/weights"], "is a path"),
        (["status"], "is in no workspace"),
    ],
)
def test_bad_usage_leaves_nothing_behind(arguments, cause):
    Path("notes.txt").write_text("mine")
    result = agent(*arguments)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert [*Path().iterdir()] == [Path("notes.txt")]


def test_submit_shows_each_gate_as_it_ends_and_a_late_finish_says_that_it_did_nothing():
    start()
    Path("ws/design.v").write_text(RIGHT)
    shown = [line.split()[:2] for line in agent("submit", "--workspace", "ws").stderr.splitlines()]
    assert shown == [[gate, "pass"] for gate in ("lint", "sim", "synth", "netlist", "formal")]
    assert agent("finish", "--workspace", "ws").stdout.endswith("so nothing was changed.\n")


@pytest.mark.parametrize("name", ["counter_4bit", "async_fifo", "tt_pwm", "stream_sqrt"])
def test_the_instructions_explain_each_gate_that_judges_the_task(name):
    task = load_task(name)
    start(task)
    explained = re.findall(r"^\| `(\w+)` \|", Path("ws/README.md").read_text(), re.M)
    assert explained == [gate for gate in gates_of(task) if gate != "tapeout" or task.tapeout]
