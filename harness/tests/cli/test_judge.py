import codecs
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from small_designs import COUNTS, INVERTER, beside, counter, write_inverter

from tecpatl.cli import cli

COUNTS_DOWN = counter(COUNTS.replace("+", "-"))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def judge(design, *options, task="counter_4bit"):
    Path("my design.v").write_bytes(design if isinstance(design, bytes) else design.encode())
    return CliRunner().invoke(cli, ["judge", task, "my design.v", *options])


def test_a_right_design_shows_each_gate_and_leaves_no_file(tmp_path):
    Path("design.v").write_text(counter())
    command = [sys.executable, "-m", "tecpatl", "judge", "counter_4bit", "design.v"]
    result = subprocess.run(command, capture_output=True, text=True)
    lines = result.stdout.splitlines()
    assert (result.returncode, result.stderr, lines[-1]) == (0, "", "PASS (proven)")
    assert lines[1] == "  sim      pass       6 of 6 tests pass"
    assert lines[4] == "  formal   pass       proven"
    assert [file.name for file in tmp_path.iterdir()] == ["design.v"]


@pytest.mark.parametrize(
    ("design", "status", "last_line"),
    [
        (COUNTS_DOWN, 1, "SIM_FAIL (logic_bug)"),
        ("", 1, "LINT_FAIL (interface_mismatch)"),
        (beside("tri1 pulled;"), 3, "UNDECIDED (unsupported_construct)"),
    ],
)
def test_the_exit_status_follows_the_verdict(design, status, last_line):
    result = judge(design)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (status, last_line)


def test_json_is_one_value_even_where_the_tools_are_missing(tmp_path, monkeypatch):
    report = json.loads(judge(COUNTS_DOWN, "--json").stdout)
    assert (report["verdict"], report["label"]) == ("SIM_FAIL", "logic_bug")
    assert report["feedback"].startswith("Test counts_up failed: count is 4'hF, expected 1")
    assert [(g["name"], g["status"]) for g in report["gates"][:3]] == [
        ("lint", "pass"),
        ("sim", "fail"),
        ("synth", "skipped"),
    ]
    monkeypatch.setenv("TECPATL_OSS_CAD_ROOT", str(tmp_path))
    result = judge(counter(), "--json")
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (3, "ERROR")


def test_gates_can_be_chosen():
    result = judge(COUNTS_DOWN, "--gates", "synth, lint")
    assert result.exit_code == 0
    assert "The design passed lint, synth." in result.stdout
    assert result.stdout.endswith("\nPASS (only some gates run; skipped sim, netlist, formal)\n")


def test_a_task_can_be_a_folder_with_a_spec_level(tmp_path):
    files = {"spec_terse.md": "Invert."}
    folder = write_inverter(
        tmp_path / "my t\u00e2sks", files=files, ambiguity={"terse": ["high_values"]}
    )
    wrong = INVERTER.replace("~a", "a == 3 ? 1 : ~a")
    result = judge(wrong, "--spec-level", "terse", task=str(folder))
    assert result.stdout.endswith("SIM_FAIL (assumption_mismatch)\n")


def test_a_reply_is_judged_by_the_design_in_it():
    reply = f"Here it is:\n```verilog\n{counter()}```\nDone."
    assert judge(reply, "--reply", "--gates", "sim").exit_code == 0
    assert judge(reply).stdout.endswith("LINT_FAIL (syntax_error)\n")
    assert judge("I cannot.", "--reply").stdout.endswith("NO_CODE (no_code)\n")


def test_a_file_saved_on_windows_passes():
    saved = codecs.BOM_UTF8 + counter().replace("\n", "\r\n").encode()
    assert judge(saved, "--gates", "sim").exit_code == 0


def test_keep_names_the_waveform_of_this_design_only():
    said = "Waveform: out/sim/waves.vcd; repeat it with out/sim/rerun.sh"
    assert said in judge(COUNTS_DOWN, "--keep", "out").stdout
    assert "Waveform" not in judge("", "--keep", "out").stdout


def test_a_designs_text_cannot_drive_the_terminal():
    stdout = judge(beside("wire a = nothing; // \x1b]0;title\x07")).stdout
    assert r"// \x1b]0;title\x07" in stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("counter_4bit gone.v", "Cannot read gone.v: No such file or directory."),
        ("counter_4bit . --reply", "Cannot read .: Is a directory."),
        ("counter_4bit wide.v", "wide.v: line 1 is not UTF-8. Save the file as UTF-8."),
        ("counter_4bits a.v", "There is no task or task folder 'counter_4bits'. Did you mean"),
        ("counter_4bit a.v --gates simulate", "There is no gate 'simulate'. The gates: lint, "),
        ("counter_4bit a.v --spec-level terse", "counter_4bit has no spec level 'terse'."),
        ("counter_4bit a.v --keep a.v/out", "Cannot keep files in a.v/out: Not a directory."),
    ],
)
def test_bad_input_gets_one_line(arguments, message):
    Path("a.v").write_text(counter())
    Path("wide.v").write_text(counter(), "utf-16")
    result = CliRunner().invoke(cli, ["judge", *arguments.split(), "--json"])
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert result.stderr.startswith(f"error: {message}")
