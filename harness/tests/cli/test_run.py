import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from scripts_of_replies import IGNORES_ENABLE, NO_SEMICOLON, RIGHT, script

from tecpatl.cli import cli
from tecpatl.dataset.reader import read_runs


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arguments(*replies):
    return ["run", "counter_4bit", "--model", f"scripted:{script(Path(), *replies)}"]


def runs():
    return list(read_runs([Path("traces")], pytest.fail))


def test_it_shows_each_attempt_and_gate():
    result = CliRunner().invoke(cli, arguments(IGNORES_ENABLE, RIGHT))
    (run,) = runs()
    assert result.exit_code == 0
    shown = [line.split()[:2] for line in result.output.splitlines()]
    assert shown.index(["sim", "fail"]) < shown.index(["formal", "pass"])
    assert result.output.endswith(f"PASS after 2 attempts\nTrace: {run.path}\n")


def test_json_is_alone_on_standard_output_and_a_rejection_is_status_1():
    result = CliRunner().invoke(cli, [*arguments(NO_SEMICOLON), "--json"])
    summary = json.loads(result.stdout)
    assert (result.exit_code, summary["verdict"], summary["verilog"]) == (1, "NO_PROGRESS", None)
    assert summary["trace"] == str(runs()[0].path)


def test_running_again_takes_a_new_sample():
    for _ in range(2):
        CliRunner().invoke(cli, [*arguments("No."), "--max-attempts", "1"])
    assert sorted(run.head.sample for run in runs()) == [0, 1]


def test_a_reply_cannot_command_the_terminal():
    design = NO_SEMICOLON.replace("count + 1", "\x1b]0;title\x07 \x1b[2J")
    result = CliRunner().invoke(cli, [*arguments(design), "--max-attempts", "1"], color=True)
    assert "title" in result.output
    assert "\x1b]" not in result.output and "\x1b[2J" not in result.output


@pytest.mark.parametrize(
    ("more", "cause"),
    [(["--spec-level", "terse"], "It has: full"), (["--model", "scripted:nowhere"], "nowhere")],
)
def test_bad_input_is_status_2_and_leaves_no_trace(more, cause):
    result = CliRunner().invoke(cli, [*arguments(RIGHT), *more])
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not Path("traces").exists()


def test_a_kill_loses_no_finished_attempt():
    command = [sys.executable, "-m", "tecpatl", *arguments(NO_SEMICOLON, IGNORES_ENABLE, RIGHT)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("Attempt 2"))
        process.send_signal(signal.SIGKILL)
    (run,) = runs()
    assert run.attempts[0].verdict == "LINT_FAIL"
