"""A core's work in the reports and the dataset."""

import json
from pathlib import Path

import jsonschema
import pytest
from quick_judge import HYPOTHESIS, block, write_proposals

SCHEMA = json.loads((Path(__file__).parents[3] / "docs/trace.schema.json").read_bytes())
HOSTILE = "<script>alert(1)</script> `x` [a](b) $x^$"


@pytest.fixture
def evolved(project):
    repaired = [block("mhz 50", "mhz 60\nfails cosim"), block("fails cosim", "")]
    model = write_proposals(
        scripts := project.outside / "s", repaired, block("mhz 50", "mhz 40"), "No."
    )
    (scripts / "00/0.md").write_text(HYPOTHESIS.format(title=json.dumps(HOSTILE)))
    project.play("--model", model)
    return project


def test_report_reads_the_branch(evolved):
    result = evolved.run("core", "report", "mine")
    assert (
        "+20.0%" in result.stdout
        and "3 proposals: 1 improvement, 1 regression, 1 broken." in result.stdout
    )
    assert Path("progress.png").read_bytes().startswith(b"\x89PNG")
    assert "no tournament" in evolved.run("core", "report", "baseline").stderr


def test_a_damaged_log_is_named(evolved):
    evolved.merge()
    log = Path("cores/mine/experiments/log.jsonl")
    log.write_text(log.read_text(), "utf-8-sig", newline="\r\n")
    assert evolved.run("core", "report", "mine").exit_code == 0
    log.write_bytes(log.read_bytes()[:-30])
    result = evolved.run("core", "report", "mine")
    assert result.exit_code == 2 and "experiments/log.jsonl:4:" in result.stderr


def test_stats_failures_and_export_cover_it(evolved):
    evolved.merge()
    for path in Path("traces/cores/mine").iterdir():
        for line in path.read_text().splitlines():
            jsonschema.validate(json.loads(line), SCHEMA)
    stats = json.loads(evolved.run("stats", "--include-scripted", "--json").stdout)
    (work,) = stats["cores"]
    assert (work["runs"], work["attempts"], work["verified"], work["repaired"]) == (3, 6, 2, 1)
    assert work["failures"] == {"COSIM_FAIL": 1, "EDIT_FAIL": 3} and stats["rows"] == []
    (failure,) = json.loads(evolved.run("failures", "--repaired", "--json").stdout)
    assert (failure["task"], failure["verdict"]) == ("cores/mine", "COSIM_FAIL")
    assert "-fails cosim" in failure["diff"]
    manifest = json.loads(evolved.run("export", "--include-scripted", "--json").stdout)
    del manifest["rows"]["prompts"]
    assert manifest["rows"] == {
        "attempts": {"train": 6},
        "repairs": {"train": 1},
        "chat": {"train": 2},
    }
    chats = [json.loads(line) for line in Path("export/chat/train.jsonl").read_text().splitlines()]
    assert sorted(chat["is_repair"] for chat in chats) == [False, True]


def test_the_site_has_its_page_and_a_models_words_stay_text(evolved):
    evolved.merge()
    assert evolved.run("report").exit_code == 0
    assert 'href="cores/mine.html"' in Path("_site/index.html").read_text()
    page = Path("_site/cores/mine.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page and "<polyline" in page
    assert page.count("its trace") == 3
    assert (
        "| `mine` | `scripted:s` | 3 | 1 | 120.0 | +20.0% |" in Path("docs/results.md").read_text()
    )
    assert "`<script>alert(1)</script> 'x' [a](b) $x^$`" in evolved.file("LESSONS.md")
