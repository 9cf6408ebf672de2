import random
import shutil
from pathlib import Path

import pytest
from made_traces import HOSTILE, tecpatl, tecpatl_json, write_build, write_run
from markdown_it import MarkdownIt
from small_designs import COUNTER, write_inverter

from tecpatl.dataset.strength import record_strength, strength_path
from tecpatl.inert import inert
from tecpatl.reports.markdown import markdown
from tecpatl.reports.table import Name, Table, dollars, percent

README, RESULTS = Path("README.md"), Path("docs/results.md")
MARKED = "# Mine\n\nBefore.\n\n<!-- results:start -->\nOld.\n<!-- results:end -->\n\nAfter.\n"
GITHUB = MarkdownIt("commonmark").enable("table")


def section(title):
    tecpatl("report", "--no-site")
    return RESULTS.read_text().split(f"## {title}\n")[1].split("\n## ")[0]


def strength(task_hash):
    counts = {"killed": 18, "survived": 1, "undecided": 1, "equivalent": 4, "mutants": []}
    return record_strength({"task": COUNTER.name, "task_hash": task_hash, **counts})


def test_the_readme_changes_only_between_its_marks(traces):
    README.write_text(MARKED)
    write_run(traces, "sim pass")
    assert tecpatl_json("report", "--no-site")["rewritten"] == [str(RESULTS), str(README)]
    before, _, after = MARKED.partition("Old.\n")
    text = README.read_text()
    assert text.startswith(before) and text.endswith(after) and "Old." not in text
    assert "| 1 | `small` | 1 | 0% (0–79) | 100% (21–100) | $0.50 |" in text


def test_the_readme_has_the_results_and_leaves_the_caveats_to_the_full_page(traces):
    README.write_text(MARKED)
    write_run(traces, "pass", max_attempts=2)
    write_run(traces, "pass", max_attempts=3, sample=1)
    write_run(traces, "pass", scripted=True)
    tecpatl("report", "--no-site")
    assert "On 1 task." in README.read_text()
    for caveat in ("not on equal terms", "left out of every score"):
        assert caveat in RESULTS.read_text() and caveat not in README.read_text()


def test_check_fails_on_stale_tables_and_writes_nothing(traces):
    README.write_text(MARKED)
    assert tecpatl_json("report", "--check", status=1)["stale"] == [str(RESULTS), str(README)]
    assert [*Path().iterdir()] == [README]
    tecpatl("report", "--no-site")
    tecpatl("report", "--check")
    write_run(traces, "pass", scripted=True)
    assert "docs/results.md is stale" in tecpatl("report", "--check", status=1).stdout


def test_the_same_runs_give_the_same_bytes_wherever_they_lie(traces, tmp_path):
    draw = random.Random(1)
    for n in range(30):
        story, cost = draw.choice(["pass", "sim pass", "lint cut"]), {"cost_usd": draw.random()}
        write_run(
            traces, story, task=draw.choice("abc"), model=draw.choice("xyz"), each=cost, sample=n
        )
    (tmp_path / "moved").mkdir()
    for path in traces.rglob("*.jsonl"):
        shutil.copy(path, tmp_path / "moved" / f"{draw.random()}.jsonl")
    tecpatl("report")
    assert tecpatl_json("report", "--traces", "moved", "--site", "again")["rewritten"] == []
    pages = [[p.read_bytes() for p in sorted(Path(s).rglob("*.html"))] for s in ("_site", "again")]
    assert pages[0] == pages[1] and len(pages[0]) > 30


def test_a_readme_from_windows_keeps_its_line_endings(traces):
    README.write_text(MARKED, "utf-8-sig", newline="\r\n")
    tecpatl("report", "--no-site")
    assert README.read_bytes().count(b"\n") == README.read_bytes().count(b"\r\n")
    assert "No runs yet." in README.read_text()
    tecpatl("report", "--check")


@pytest.mark.parametrize("marks", [["start"], ["end", "start"], ["start", "end", "start", "end"]])
def test_marks_out_of_order_are_an_error_and_lose_nothing(traces, marks):
    README.write_text(text := "".join(f"<!-- results:{mark} -->\nMine.\n" for mark in marks))
    assert "README.md needs one line" in tecpatl("report", status=2).stderr
    assert README.read_text() == text


def test_a_readme_with_no_marks_is_left_alone(traces):
    README.write_text("Mine.")
    assert "README.md gets no table" in tecpatl("report", "--no-site").stderr
    assert README.read_text() == "Mine."


def test_where_attempts_died_keeps_truncated_replies_apart(traces):
    write_run(traces, "cut prose lint sim pass")
    write_run(traces, "sim same")
    lines = section("Where attempts died").strip().split("\n")
    assert (
        lines[0] == "| Model | Attempts | Truncated | No code | No progress | Lint | Sim | Passed |"
    )
    assert lines[2] == "| `small` | 7 | 1 | 1 | 1 | 1 | 2 | 1 |"


def test_a_task_that_changed_since_its_runs_is_named(traces):
    write_run(traces, "pass")
    assert "Changed since their latest run: `counter_4bit`." in section("Tasks")
    write_run(traces, "pass", task_hash=COUNTER.content_hash, time="2026-05-01T00:00:00Z")
    assert "Changed" not in section("Tasks")


def test_strength_is_shown_only_for_the_version_that_was_measured(traces):
    strength("older")
    assert "No testbench has been measured" in section("Testbench strength")
    strength(COUNTER.content_hash)
    assert "| `counter_4bit` | 18 | 1 | 1 | 4 | 90% |" in section("Testbench strength")


def test_strength_that_an_earlier_release_stored_is_found_until_it_is_measured_again(traces):
    old = Path("strength", COUNTER.name, f"{COUNTER.content_hash}.json")
    old.parent.mkdir(parents=True)
    old.write_text(strength(COUNTER.content_hash).replace(old).read_text().replace(": 18,", ": 8,"))
    assert "| `counter_4bit` | 8 | 1 | 1 | 4 | 80% |" in section("Testbench strength")
    strength(COUNTER.content_hash)
    assert "| `counter_4bit` | 18 | 1 | 1 | 4 | 90% |" in section("Testbench strength")


def test_a_broken_task_or_strength_file_is_a_warning(traces, tmp_path):
    write_inverter(tmp_path, files={"task.json": "{"})
    strength(COUNTER.content_hash).write_text("<<<<<<< HEAD")
    warnings = tecpatl("report").stderr
    assert "inverter/task.json" in warnings
    assert "tecpatl mutate counter_4bit --record" in warnings


def test_mutate_records_only_what_is_missing(traces, tmp_path, monkeypatch):
    write_inverter(tmp_path)
    monkeypatch.setattr("tecpatl.tasks.suite.bundled_tasks", lambda: tmp_path / "tasks")
    (result,) = tecpatl_json("mutate", "--record")
    assert result["killed"] > 0 and strength_path("inverter", result["task_hash"]).exists()
    assert f"| `inverter` | {result['killed']} | 0 | 0 |" in section("Testbench strength")
    assert tecpatl_json("mutate", "--record") == []


def test_builds_show_what_is_unknown_and_link_only_to_plain_addresses(traces):
    figures = {"cells": 1204, "area_um2": 512.4, "utilisation": 0.031, "setup_slack_ns": -0.5}
    figures |= {"clock_period_ns": 20.0}
    write_build(traces, url="https://github.com/a/b/actions/runs/1", tiles="1x1", **figures)
    write_build(
        traces, url="javascript:alert(1)", verdict="TT_FAIL", label="tt_build", reason="DRC"
    )
    table = section("Silicon builds")
    assert (
        "[`PASS`](https://github.com/a/b/actions/runs/1) | `1x1` | 1,204 | 512 | 3% | 20 | -0.50 |"
        in table
    )
    assert "| `TT_FAIL (tt_build)` | – | – | – | – | – | – |" in table and ": `DRC`" in table


def test_any_name_stays_one_cell_of_plain_text():
    draw = random.Random(0)
    names = [
        "".join(draw.choices("`|\\*<>[]()&_ \na\x1b", k=draw.randint(1, 9))) for _ in range(500)
    ]
    for name in filter(str.strip, [HOSTILE, *names]):
        tokens = GITHUB.parse(markdown(Table("", ["a", "b"], [[Name(name), 7]])))
        first, second = [t.children for t in tokens if t.type == "inline"][2:]
        shown = " ".join(inert(name).replace("\\|", r"\x5c|").split())
        assert [(child.type, child.content) for child in first] == [("code_inline", shown)]
        assert second[0].content == "7"


def test_a_name_cannot_close_the_readmes_table(traces):
    README.write_text(MARKED)
    write_run(traces, "pass", model=HOSTILE)
    tecpatl("report", "--no-site")
    tecpatl("report", "--check")
    assert "<script" not in GITHUB.render(README.read_text() + RESULTS.read_text())


def test_rounding_never_turns_some_into_none_or_all():
    assert [*map(percent, [0, 0.001, 0.5, 0.999, 1])] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert [*map(dollars, [None, 0, 1e-6, 0.0123, 1234.5])] == [
        "unknown",
        "$0.00",
        "<$0.0001",
        "$0.0123",
        "$1,234.50",
    ]
