"""Sweeps whose agent is a stand-in: a few lines of shell."""

import shlex
from pathlib import Path

import psutil
import pytest

from tecpatl.harvest import agent_command
from tecpatl.harvest.meter import Meter

AGENT = ("--model", "scripted:shell", "--workspaces", "kept", "--agent")


def writes(design):
    return f"printf %s {shlex.quote(design)} > design.v"


def workspace():
    (folder,) = Path("kept").iterdir()
    return folder


@pytest.mark.thorough
def test_a_command_plays_in_its_workspace_and_is_not_run_again(project, tmp_path):
    command = f"cat; {writes(project.BROKEN)}; bin/submit; {writes(project.RIGHT)}; bin/submit"
    for new_runs in (1, 0):
        assert project.sweep(*AGENT, command)["new_runs"] == new_runs
    (run,) = project.runs()
    assert [attempt.verdict for attempt in run.attempts] == ["LINT_FAIL", "PASS"]
    assert (run.head.mode, run.head.model_called, run.head.scripted) == ("agent", False, True)
    log = (workspace() / "agent.log").read_text()
    assert log.startswith("# Design the module `inverter`") and log.endswith("over: PASS.\n")
    assert str(tmp_path) not in run.path.read_text() and "printf" not in run.path.read_text()


@pytest.mark.parametrize(("rest", "ended_by"), [("exit 0", "agent"), ("exit 1", "failed_command")])
def test_a_design_that_is_left_is_submitted(project, tmp_path, monkeypatch, rest, ended_by):
    monkeypatch.setattr(agent_command, "cache_dir", lambda: tmp_path / "cache")
    project.sweep("--model", "shell", "--agent", f"{writes(project.BROKEN)}; {rest}")
    (run,) = project.runs()
    assert (run.end.verdict, run.end.attempts, run.end.ended_by) == ("LINT_FAIL", 1, ended_by)
    assert [*Path("cache/workspaces").iterdir()] == []


def test_the_time_limit_ends_the_command_with_its_children_and_is_a_failure(project):
    project.sweep(*AGENT, "sleep 600 & echo $! > pid; wait", "--timeout", 1)
    (run,) = project.runs()
    assert (run.end.verdict, run.end.ended_by) == ("NO_CODE", "time_limit")
    pid = int((workspace() / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_command_that_is_stopped_resumes_with_its_workspace(project, monkeypatch):
    command = f"test -e began || {{ {writes(project.BROKEN)}; touch began; sleep 600; }}"
    check = Meter.check

    def deadline_once_begun(meter, model):
        if [*Path().glob("kept/*/began")]:
            meter.deadline = 0
        check(meter, model)

    with monkeypatch.context() as hurried:
        hurried.setattr(Meter, "check", deadline_once_begun)
        assert project.sweep(*AGENT, command)["tallies"][0]["left"] == 1
    project.sweep(*AGENT, command)
    (run,) = project.runs()
    assert (run.end.verdict, run.end.ended_by) == ("LINT_FAIL", "agent")


def test_a_command_that_cannot_start_is_an_error_and_soon_stops_the_sweep(project, tmp_path):
    missing = tmp_path / "missing.sh"
    result = project.sweep(*AGENT, missing, "--samples", 9, "--concurrency", 1, status=3)
    assert "exited with 127" in result["stopped"]["scripted:shell"]
    assert [run.verdict for run in project.runs()] == ["ERROR"] * 5
    assert not any(str(tmp_path) in run.path.read_text() for run in project.runs())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--agent", "true"], "--agent needs one --model"),
        ([*AGENT, "true", "--budget-usd", "1"], "no budget can hold it"),
        ([*AGENT, "true", "--tools"], "goes without `tools`"),
        ([*AGENT, " "], "is a shell command"),
        (["--model", "local", "--tools"], "cannot be given tools"),
    ],
)
def test_what_cannot_work_is_refused(project, arguments, cause):
    result = project.run("sweep", "--task", "inverter", *arguments)
    assert (result.exit_code, cause in result.stderr, project.runs()) == (2, True, [])


def test_a_sweep_is_not_resumed_in_another_mode(project):
    name = project.script("shell", project.BROKEN)
    project.sweep(project.plan({"name": name, "agent": "true"}), "--workspaces", "kept")
    result = project.run("sweep", "--task", "inverter", "--id", "one", "--model", name)
    assert (result.exit_code, "in agent mode" in result.stderr) == (2, True)
