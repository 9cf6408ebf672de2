"""Only ever stand-in programs: PATH holds nothing else but git."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from quick_judge import HYPOTHESIS

from tecpatl.dataset.reader import read_runs
from tecpatl.tournament import sandbox

STAND_IN = """\
import json, os, pathlib, sys
here, argv = pathlib.Path(__file__).parent, sys.argv[1:]
if argv == ["--version"]:
    sys.exit(print("9.8.7"))
if argv == ["login", "status"]:
    sys.exit(print("Logged in using ChatGPT"))
call = {"argv": argv, "stdin": sys.stdin.read(), "files": sorted(os.listdir())}
with open(here / "calls.jsonl", "a") as file:
    print(json.dumps(call | {"token": os.environ.get("GITHUB_TOKEN")}), file=file)
text = (here / "hypothesis").read_text()
if "acceptEdits" in argv or "workspace-write" in argv:
    rtl, text = pathlib.Path("rtl/core.sv"), "Done."
    rtl.write_text(rtl.read_text().replace("mhz 50", "mhz 60"), newline="\\r\\n")
    exec((here / "deed").read_text())
if argv[0] == "exec":
    print(json.dumps({"type": "item.completed", "item": {"type": "agent_message", "text": text}}))
    print(json.dumps({"type": "turn.completed", "usage": {"input_tokens": 9, "output_tokens": 2}}))
else:
    print(json.dumps({"result": text, "total_cost_usd": 0.25}))
"""


@pytest.fixture
def programs(project, monkeypatch):
    (folder := project.outside / "programs").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    (folder / "hypothesis").write_text(HYPOTHESIS.format(title="Go faster"))
    (folder / "deed").write_text("")
    for name in ("claude", "codex"):
        (folder / name).write_text(f"#!{sys.executable} -IS\n{STAND_IN}")
        (folder / name).chmod(0o755)
    for name in [n for n in os.environ if n.startswith(("ANTHROPIC", "CLAUDE", "OPENAI", "CODEX"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("CODEX_HOME", str(folder))
    monkeypatch.setenv("GITHUB_TOKEN", "stand-in-token")
    return folder


def calls(programs):
    return [json.loads(line) for line in (programs / "calls.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("agent", "model", "asking"),
    [("claude", "claude-code/default", ""), ("codex/big", "codex/big", "read-only")],
)
def test_an_agent_edits_a_folder_that_holds_only_the_core(project, programs, agent, model, asking):
    (entry,) = project.play("--agent", agent, "--slots", 1)["entries"]
    assert (entry["outcome"], entry["model"]) == ("improvement", model)
    hypothesis, edit = calls(programs)
    assert asking in hypothesis["argv"] and hypothesis["files"] == []
    assert edit["files"] == ["rtl", "test"] and edit["token"] is None
    assert "Go faster" in edit["stdin"] and "Bash" not in str(edit["argv"])
    project.merge()
    (run,) = read_runs([Path("traces")], pytest.fail)
    assert (run.head.mode, run.head.model_called) == ("agent", True)


@pytest.mark.parametrize(
    ("deed", "words"),
    [
        ("open('core.yaml', 'w')", "'core.yaml' may not change"),
        ("open('rtl/.gitignore', 'w').write('*')", "'rtl/.gitignore' may not change"),
        ("os.mkdir('test/__pycache__'); open('test/__pycache__/a.pyc', 'w')", "a.pyc' may not"),
        ("open('test/helpers.py', 'a').write('x = 1')", "'test/helpers.py' may not change"),
        ("os.rename('test/helpers.py', 'test/test_new.py')", "'test/helpers.py' may not change"),
        ("os.symlink(here / 'deed', 'rtl/more.sv')", "is a link"),
        ("os.rename('rtl', here / 'rtl'); os.symlink(here / 'rtl', 'rtl')", "is a link"),
        ("os.link(rtl, 'rtl/twin.sv')", "is a link"),
        ("os.mkfifo('rtl/pipe.sv')", "is a link or a device"),
        ("rtl.write_bytes(b'\\xff')", "UTF-8"),
    ],
)
def test_the_sandbox_sees_what_git_status_would_not(project, programs, deed, words):
    (programs / "deed").write_text(deed)
    (entry,) = project.play("--agent", "claude", "--slots", 1)["entries"]
    assert (entry["outcome"], entry["step"], entry["attempts"]) == ("broken", "sandbox", 1)
    assert words in entry["reason"] and entry["content_hash"] is None


@pytest.mark.parametrize(
    ("deed", "outcome"),
    [
        ("pathlib.Path('.codex').touch(0o444)", "improvement"),
        ("pathlib.Path('.codex').write_text('x')", "broken"),
        ("os.symlink(os.devnull, '.codex')", "broken"),
        ("os.mkdir('.codex'); open('.codex/config.toml', 'w')", "broken"),
    ],
)
def test_only_the_empty_file_that_codex_leaves_is_no_violation(project, programs, deed, outcome):
    (programs / "deed").write_text(deed)
    (entry,) = project.play("--agent", "codex", "--slots", 1)["entries"]
    assert (entry["outcome"], entry["step"] == "sandbox") == (outcome, outcome == "broken")


def test_an_agent_that_gives_up_before_any_edit_was_cut_off(project, programs):
    words = "API Error: Claude's response exceeded the 9 output token maximum."
    (programs / "deed").write_text(
        "rtl.write_text(rtl.read_text().replace('mhz 60', 'mhz 50'))\n"
        f"sys.exit(print({json.dumps({'is_error': True, 'result': words})!r}))"
    )
    (entry,) = project.play("--agent", "claude", "--slots", 1, "--repairs", 0)["entries"]
    assert (entry["outcome"], entry["step"]) == ("broken", "edit")
    assert "cut off at its limit" in entry["reason"]


def test_nothing_is_judged_once_the_judge_has_changed(project, programs, monkeypatch):
    (judge := programs / "judge").mkdir()
    monkeypatch.setattr(sandbox.package_digest, "__defaults__", (judge,))
    (programs / "deed").write_text("(here / 'judge/bench.cpp').write_text('')")
    result = project.run("core", "loop", "mine", "--agent", "codex", "--slots", 1)
    assert result.exit_code == 3 and "Tecpatl's own files changed" in result.stderr
    assert len(project.history()) == 1


def test_a_billed_agent_is_held_to_the_budget_or_refused(project, programs, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "TECPATL_ALLOW_API_KEY", "CODEX_API_KEY"):
        monkeypatch.setenv(name, "1")
    assert project.play("--agent", "claude", "--slots", 1, "--budget-usd", 2)["spent_usd"] == 0.5
    assert calls(programs)[1]["argv"][-2:] == ["--max-budget-usd", "1.0000"]
    result = project.run("core", "loop", "mine", "--agent", "codex", "--budget-usd", 2)
    assert result.exit_code == 2 and "no budget can hold it" in result.stderr


def test_an_agent_that_is_not_logged_in_stops_the_loop(project, programs):
    (programs / "deed").write_text("sys.exit('Not logged in. Run codex login.')")
    played = project.play("--agent", "codex", "--slots", 1, "--rounds", 2, status=3)
    assert "Not logged in" in played["stopped"] and len(calls(programs)) == 2
