"""Slots that are played through `tecpatl agent`, with a stand-in for the gates."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import quick_judge
from quick_judge import CORE, HYPOTHESIS, block, git, program

from tecpatl.dataset.reader import read_runs
from tecpatl.tournament import agent_slot, branch, open_round
from tecpatl.tournament.edits import apply_edits
from tecpatl.tournament.log import read_log

SCHEMA = json.loads((Path(__file__).parents[3] / "docs/trace.schema.json").read_bytes())
IDEA = HYPOTHESIS.format(title="Go faster").removeprefix("```yaml\n").removesuffix("```\n")
MODEL = "external/author-model"


class Agent:
    def __init__(self, project, name, *options):
        self.project, self.folder = project, project.outside / name
        start = ["start", "cores/mine", "--model", MODEL, "--into", self.folder, *options]
        result = project.run("agent", *start, "--json")
        assert result.exit_code == 0, result.output
        self.started = json.loads(result.stdout)

    def write(self, rtl):
        (self.folder / "hypothesis.yaml").write_text(IDEA)
        (self.folder / "rtl/core.sv").write_text(CORE.replace("mhz 50", rtl))
        return self

    def run(self, *command):
        """From its own folder, which is in no repository."""
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            return self.project.run("agent", *command)

    def do(self, command, status=0):
        result = self.run(command, "--json")
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    def submit(self, rtl, status=0):
        return self.write(rtl).do("submit", status)


@pytest.fixture
def core(project):
    assert project.run("core", "new", "mine", "--coremark", 150, "--dsp", 8).exit_code == 0
    return project


def log(project):
    entries = map(json.loads, project.file("experiments/log.jsonl").splitlines())
    return [(entry["slot"], entry["outcome"]) for entry in entries if entry["slot"]]


def test_a_round_is_recorded_when_its_last_slot_ends_losers_too(core):
    first, second, third, fourth = (Agent(core, name) for name in "abcd")
    assert first.submit("mhz 60\nfails cosim", 1)["verdict"] == "COSIM_FAIL"
    lost = first.submit("mhz 52")
    assert (lost["outcome"], lost["is_over"], lost["figures"]["fitness"]) == (
        "regression",
        False,
        104,
    )
    assert "near execute.sum" in lost["feedback"] and lost["assurance"]["level"] == "partial"
    assert not first.submit("mhz 52")["counted"]
    assert first.submit("mhz 70")["is_over"]
    assert second.submit("mhz 60")["outcome"] == "outdone"
    third.submit("mhz 40")
    assert not third.do("finish")["is_recorded"] and len(core.history()) == 1
    assert fourth.do("finish")["is_recorded"]

    assert log(core) == [(1, "improvement"), (2, "outdone"), (3, "regression"), (4, "broken")]
    assert quick_judge.proven == ["50", "70"] and "mhz 70" in core.file("rtl/core.sv")
    assert "recorded, with r1s1 as improvement" in first.run("status").stdout
    assert Agent(core, "e").started["slot"] == "r2s1"
    core.merge()
    runs = {run.head.run_id: run for run in read_runs([Path("traces")], pytest.fail)}
    assert runs.keys() == {entry.run_id for entry in read_log(Path("cores/mine"))[1:]}
    for run in runs.values():
        assert (run.head.model, run.head.mode, run.head.model_called) == (MODEL, "agent", False)
        for line in run.path.read_text().splitlines():
            jsonschema.validate(json.loads(line), SCHEMA)
    *_, won = runs[first.started["run_id"]].attempts
    assert "Go faster" in won.prompt[2]["content"] and "does not win" in won.prompt[3]["content"]
    assert apply_edits(won.reply, {}, "mine") == {"rtl/core.sv": CORE.replace("50", "70")}


def test_a_workspace_holds_only_the_core_and_what_any_model_is_told(core):
    core.loop(block("mhz 50", "mhz 40"))
    agent = Agent(core, "a")
    names = {path.name for path in agent.folder.iterdir()} - {".tecpatl-workspace.json"}
    assert names == {"README.md", "hypothesis.yaml", "rtl", "test", "bin"}
    told = (agent.folder / "README.md").read_text()
    for words in ("io_rvfi_FIELD_1", "near execute.sum", "r1s1 (scripted)", "more than 8 DSPs"):
        assert words in told
    assert os.access(agent.folder / "bin/check", os.X_OK) and str(core.outside) not in told


def test_the_quick_gates_are_free_and_say_what_would_win(core):
    agent = Agent(core, "a").write("mhz 1")
    assert "It would win at 53.8 MHz, and the champion has 50.0" in agent.run("check").stdout
    assert quick_judge.asked[-1] == ("lint", "synth", "cosim", "coremark")
    assert agent.write("mhz 1\nfails cosim").do("check", 1)["verdict"] == "COSIM_FAIL"
    assert agent.run("check", "--gates", "synth").exit_code == 0
    assert "no quick gate 'pnr'" in agent.run("check", "--gates", "pnr").stderr
    assert agent.do("status")["attempts"] == 0


@pytest.mark.parametrize(
    ("path", "content", "words"),
    [
        ("hypothesis.yaml", b'title: "..."', "hypothesis.yaml: The hypothesis does not meet"),
        ("hypothesis.yaml", IDEA.encode("utf-16"), "not UTF-8"),
        ("rtl/core.sv", CORE.encode(), "still the champion's"),
        ("rtl/notes.txt", b"", "'rtl/notes.txt' may not change"),
        ("test/helpers.py", b"x = 1", "'test/helpers.py' may not change"),
    ],
)
def test_a_slip_uses_no_attempt(core, path, content, words):
    agent = Agent(core, "a").write("mhz 60")
    (agent.folder / path).write_bytes(content)
    result = agent.run("submit")
    assert result.exit_code == 2 and words in result.stderr and "No attempt" in result.stderr
    assert agent.do("status")["attempts_left"] == 3


def test_files_as_people_save_them_give_the_same_core(core):
    agent = Agent(core, "a").write(f"// from {core.outside}/a/notes.md\nmhz 60")
    for path in (agent.folder / "hypothesis.yaml", agent.folder / "rtl/core.sv"):
        path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    for name in ("notes.md", "core.yaml", "rtl/.core.sv.swp", "rtl/core.sv~", "rtl/sizes.svh"):
        (agent.folder / name).write_text("// Mine.\n")
    assert agent.do("submit")["outcome"] == "improvement"
    assert core.file("rtl/core.sv").startswith("// from ./notes.md\nmhz 60\n")
    assert core.file("rtl").split()[2:] == ["core.sv", "sizes.svh"]


def test_a_fault_of_the_judge_is_free_and_the_solvers_limit_is_the_slots_own(core):
    agent = Agent(core, "a", "--solver-seconds", 100)
    assert not agent.submit("mhz 60\ncrashes pnr", 3)["counted"]
    assert agent.submit("mhz 60\nproof 101", 3)["verdict"] == "UNDECIDED"
    assert agent.submit("mhz 60\nproof 100")["attempts"] == 2


def test_after_the_tools_change_nothing_is_judged_and_the_round_can_still_end(core, monkeypatch):
    agent = Agent(core, "a")
    monkeypatch.setattr(agent_slot, "tool_versions", lambda: {"yosys": "next"})
    assert "The tools have changed" in agent.submit("mhz 60", 3)["feedback"]
    assert agent.do("finish")["outcome"] == "no_verdict"


def test_the_loop_waits_for_an_open_round_and_finish_ends_one_that_was_left(core):
    Agent(core, "a").submit("mhz 52")
    assert "core finish mine" in core.run("core", "loop", "mine").stderr
    assert core.run("core", "finish", "mine").stdout == "r1s1 regression\n"
    assert "no open round" in core.run("core", "finish", "mine").stderr
    assert core.loop(block("mhz 50", "mhz 60"))[0]["round"] == 2


def test_a_winner_does_not_undo_an_edit_that_the_user_made_meanwhile(core):
    agent = Agent(core, "a")
    git("switch", "--quiet", "core-mine")
    Path("cores/mine/rtl/core.sv").write_text(CORE.replace("50", "80"))
    git("commit", "--quiet", "-am", "Edit")
    result = agent.write("mhz 60").run("submit")
    assert result.exit_code == 0 and "core-mine is checked out" in result.stderr
    git("switch", "--quiet", "main")
    assert agent.do("finish")["outcome"] == "no_verdict" and "mhz 80" in core.file("rtl/core.sv")


def test_a_round_whose_commit_was_made_is_not_recorded_again(core, monkeypatch):
    agent = Agent(core, "a").write("mhz 60")
    with monkeypatch.context() as dying:
        dying.setattr(open_round, "keep", lambda *_: sys.exit(9))
        assert agent.run("submit").exit_code == 9
    assert Agent(core, "b").started["slot"] == "r2s1" and log(core) == [(1, "improvement")]
    assert agent.do("status")["is_recorded"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["cores/none"], "`tecpatl core new none`"),
        (["cores/../up"], "cannot name a core"),
        (["cores/mine", "--traces", "here"], "for tasks, not cores"),
    ],
)
def test_a_refused_start_leaves_no_round(core, arguments, words):
    result = core.run("agent", "start", *arguments, "--model", MODEL)
    assert result.exit_code == 2 and words in result.stderr
    assert "no open round" in core.run("core", "finish", "mine").stderr


@pytest.mark.thorough
def test_processes_play_at_once_and_one_that_is_killed_loses_nothing(core):
    home = f"branch.cache_dir = lambda: pathlib.Path({str(branch.cache_dir())!r})"
    imports = "import pathlib; from tecpatl.tournament import branch"
    tecpatl = [sys.executable, "-c", program(sys.executable, imports, home, "main()"), "agent"]
    folders = [core.outside / name for name in "ab"]

    def at_once(*command, env=None):
        started = [subprocess.Popen([*tecpatl, *command, each], env=env) for each in folders]
        return [process.wait() for process in started]

    assert at_once("start", "cores/mine", "--model", MODEL, "--into") == [0, 0]
    for folder, rtl in zip(folders, ("mhz 60", "mhz 70\nkills it"), strict=True):
        (folder / "hypothesis.yaml").write_text(IDEA)
        (folder / "rtl/core.sv").write_text(CORE.replace("mhz 50", rtl))
    assert at_once("submit", "--workspace", env=os.environ | {"KILL_WHEN_JUDGING": "1"}) == [0, -9]
    (folders[1] / "rtl/core.sv").unlink()
    assert at_once("finish", "--workspace") == [0, 0]
    assert sorted(outcome for _, outcome in log(core)) == ["improvement", "outdone"]
    assert "mhz 70" in core.file("rtl/core.sv") and len(core.history()) == 2
