"""A design of several files, from the command line to the dataset."""

import json
from pathlib import Path

import pytest
from made_traces import tecpatl
from scripts_of_replies import play
from small_designs import COUNTS, counter

from tecpatl import Design
from tecpatl.harvest.starts import without_comments

RIGHT = {"top.v": counter('`include "body.vh"'), "inc/body.vh": f"// Counts.\n{COUNTS}"}
WRONG = RIGHT | {"inc/body.vh": RIGHT["inc/body.vh"].replace("rst", "reset")}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("paths", [["rtl"], ["rtl/inc/body.vh", "rtl/top.v"]])
def test_judge_takes_files_or_their_folder(paths):
    Path("rtl/inc").mkdir(parents=True)
    for name, text in WRONG.items():
        Path("rtl", name).write_text(text)
    report = json.loads(tecpatl("judge", "counter_4bit", *paths, "--json", status=1).stdout)
    assert report["gates"][0]["findings"][0]["file"] == "inc/body.vh"


def test_a_run_is_stored_rejudged_and_exported_with_its_files(tmp_path):
    run = play(tmp_path, *(Design.of(files).markdown for files in (WRONG, RIGHT)))
    first, second = run.attempts
    assert (first.verdict, second.verdict) == ("LINT_FAIL", "PASS")
    assert "File `inc/body.vh`:" in second.prompt[1]["content"]
    stored = run.path.read_bytes()
    tecpatl("rejudge")
    assert run.path.read_bytes() == stored
    tecpatl("export", "out", "--include-scripted")
    (row,) = (json.loads(line) for f in Path("out").rglob("*repairs*/*.jsonl") for line in f.open())
    assert [file.name for file in Design.of(row["repaired_verilog"]).files] == sorted(RIGHT)


def test_a_start_without_comments_keeps_its_files():
    design = Design.of(without_comments(Design.of(RIGHT).text))
    assert [file.name for file in design.files] == sorted(RIGHT)
    assert "Counts." not in design.text
