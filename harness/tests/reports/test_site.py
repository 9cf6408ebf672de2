import gzip
import random
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from made_traces import CYCLES, HOSTILE, id_of, tecpatl, write_hostile_traces, write_run
from small_designs import COUNTER
from small_parameters import plus_one, write_plus_one

from tecpatl.reports.listing import changes, listing
from tecpatl.reports.plots import ticks
from tecpatl.reports.waveform import waveform
from tecpatl.tasks.design import Design
from tecpatl.testbench.table import CycleTable, Mismatch, Row

SITE = Path("_site")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def text_of(lines):
    return [("".join(text for _, text in line.pieces), line.mark) for line in lines]


def test_a_real_run_shows_its_designs_diff_verdict_and_waveform(traces, tmp_path):
    (script := tmp_path / "script").mkdir()
    (script / "1.md").write_text(COUNTER.reference.replace("else if (en)", "else"))
    (script / "2.md").write_text(COUNTER.reference)
    tecpatl("run", COUNTER.name, "--model", f"scripted:{script}")
    tecpatl("report")
    (path,) = SITE.glob("runs/*.html")
    page = Page(path)
    assert "SIM_FAIL (logic_bug)" in page.text and "Not scored: scripted" in page.text
    assert "Test holds_when_disabled: count is 1, expected 0" in page.text
    assert COUNTER.reference in page.text
    assert {"line added", "line removed", "fault", "expected"} <= set(page.values("class"))


def test_a_run_s_page_has_its_trace_and_the_command_that_repeats_each_verdict(traces, tmp_path):
    (script := tmp_path / "script").mkdir()
    (script / "1.md").write_text(COUNTER.reference.replace("else if (en)", "else"))
    arguments = ("--model", f"scripted:{script}", "--max-attempts", 1)
    tecpatl("run", COUNTER.name, *arguments, status=1)
    tecpatl("report", "--repository", "club/fork")
    (page,), (packed,) = SITE.glob("runs/*.html"), SITE.glob("runs/*.gz")
    assert gzip.decompress(packed.read_bytes()) == next(traces.rglob("*.jsonl")).read_bytes()
    command, task, file = re.search(r"tecpatl (judge) (\S+) (\S+\.v)", Page(page).text).groups()
    assert "SIM_FAIL" in tecpatl(command, task, SITE / "runs" / file, status=1).stdout
    assert "https://github.com/club/fork/blob/HEAD/LICENSE" in Page(page).values("href")
    assert "OWNER/NAME" in tecpatl("report", "--repository", 'x" y', status=2).stderr


def test_a_repository_that_is_not_on_github_gets_a_site_without_links(traces, monkeypatch):
    write_run(traces, "sim pass")
    monkeypatch.setenv("GITHUB_REPOSITORY", "group/team/fork")
    assert "GITHUB_REPOSITORY is not OWNER/NAME" in tecpatl("report").stderr
    assert "group/team" not in (SITE / "index.html").read_text()


def test_failures_are_listed_by_class_and_runs_by_model(traces):
    write_run(traces, "lint sim pass", model="a")
    write_run(traces, "sim sim", model="b")
    tecpatl("report")
    assert "3 failures, 1 repaired" in Page(SITE / "browse.html").text
    assert {"labels/logic_bug.html", "models/a.html"} <= {*Page(SITE / "index.html").values("href")}
    links = Page(SITE / "labels/logic_bug.html").values("href")
    assert sorted(link[-1] for link in links if "#attempt" in link) == ["1", "2", "2"]
    assert "1 run, 0 with a pass" in Page(SITE / "models/b.html").text


def test_a_spec_is_rendered_with_no_markup_of_its_own(traces, tmp_path):
    write_plus_one(tmp_path)
    with (tmp_path / "tasks/plus_one/spec.md").open("a") as spec:
        spec.write("\n\n| a |\n|---|\n| `b` |\n\n<img src=x> ![i](x) [l](https://x) <https://y>\n")
    tecpatl("report")
    page = Page(SITE / "tasks/plus_one.html")
    assert "td" in page.tags and "img" not in page.tags and page.tags.count("h1") == 1
    assert "<img src=x> ![i](x) [l](https://x) <https://y>" in page.text


def test_the_ticks_of_an_axis_are_few_and_take_in_every_value():
    draw = random.Random(0)
    for _ in range(500):
        values = [draw.choice([0, 1, draw.uniform(0, 10 ** draw.randint(-2, 7))]) for _ in "ab"]
        marks = ticks(values)
        assert 2 <= len(marks) <= 7 and marks[0] <= min(values) <= max(values) <= marks[-1]
    assert ticks([1, 2], least_step=1) == [1, 2]


def test_each_part_of_a_diff_of_several_files_names_its_file():
    old, new = (Design.of({"a.v": "a\n" * 9, "b.v": "b\n" * 9 + end}).text for end in ("c", "d"))
    assert text_of(changes(old, new))[0] == ("b.v", "gap")


def test_a_run_with_parameters_shows_the_settings(traces, tmp_path):
    write_plus_one(tmp_path, settings=[{"W": 5}])
    (script := tmp_path / "script").mkdir()
    (script / "1.md").write_text(plus_one("assign y = (a + 1) % 4;"))
    (script / "2.md").write_text(plus_one())
    tecpatl("run", "plus_one", "--model", f"scripted:{script}")
    tecpatl("report")
    (path,) = SITE.glob("runs/*.html")
    assert "Test both_ends, with W=5" in Page(path).text
    assert "PASS (proven, at W=2; W=5)" in Page(path).text
    (path,) = SITE.glob("tasks/plus?one*.html")
    assert "W (1 to 5). A design is judged at W=2; W=5." in Page(path).text


def test_every_page_is_reached_and_every_link_lands_inside_the_site(traces):
    write_hostile_traces(traces)
    tecpatl("report")
    pages = {path.resolve(): Page(path) for path in SITE.rglob("*.html")}
    reached = set()
    for path, page in pages.items():
        for link in page.values("href") + page.values("src"):
            if not link.startswith("data:image/"):
                file, _, anchor = link.partition("#")
                reached.add(target := (path.parent / file).resolve() if file else path)
                assert not anchor or anchor in pages[target].values("id")
    assert reached == {path.resolve() for path in SITE.rglob("[!.]*.*")}
    assert len([*SITE.glob("runs/*.html")]) == len([*traces.rglob("*-full-*.jsonl")])


def test_text_from_traces_stays_text_and_names_no_file(traces, tmp_path):
    write_hostile_traces(traces)
    tecpatl("report")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["_site", "docs", "traces"]
    for page in map(Page, SITE.rglob("*.html")):
        assert "img" not in page.tags and not page.values("onerror")
        scripts = [Path(source).name for source in page.values("src")]
        assert scripts == ["search.js"] * page.tags.count("script")
        assert "\u202e" not in page.text
    assert HOSTILE.split("\x1b")[0] in Page(SITE / "index.html").text


@pytest.mark.parametrize(
    "gate",
    [
        {"name": "future", "status": "pass", "label": "new_label", "more": 1},
        {"name": "sim", "status": "fail", "tests": 7, "label": []},
        {
            "name": "sim",
            "status": "fail",
            "tests": [{"name": "t", "passed": False, "table": {"rows": []}}],
        },
        {},
    ],
)
def test_a_gate_of_an_unknown_shape_does_not_stop_the_page(traces, gate):
    path = write_run(traces, "sim", each={"gates": (gate,), "verdict": "NEW_FAIL"})
    tecpatl("report")
    assert "NEW_FAIL" in Page(SITE / "runs" / f"{id_of(path)}.html").text


def test_a_rebuild_drops_the_pages_of_removed_runs_and_keeps_the_users_files(traces):
    removed = write_run(traces, "pass")
    tecpatl("report")
    (SITE / "CNAME").write_text("mine")
    removed.unlink()
    tecpatl("report")
    assert (SITE / "CNAME").exists() and not [*SITE.glob("runs/*")]
    assert "docs holds other files" in tecpatl("report", "--site", "docs", status=2).stderr


def test_outputs_change_at_the_rising_edge_and_inputs_half_a_cycle_before():
    wave = waveform(CycleTable.from_json(CYCLES))
    clock, enable, count, expected = wave.lanes
    assert (wave.cycles, wave.cycle_width, wave.fault) == ([4, 5], 88, (132, 44))
    assert [s.path for s in clock.stretches] == [
        "M0 24H44",
        "M44 24V6H88",
        "M88 6V24H132",
        "M132 24V6H176",
    ]
    assert [s.path for s in enable.stretches] == ["M0 6H88", "M88 6V24H176"]
    assert [(s.text, s.label_at) for s in count.stretches] == [("2", 22), ("3", 88), ("4", 154)]
    assert [(s.text, s.label_at) for s in expected.stretches] == [("3", 154)]


@pytest.mark.parametrize(("moment", "lanes"), [("before", ["clock", "a"]), ("settled", ["a", "y"])])
def test_a_failure_with_no_edge_is_marked_in_the_first_slot(moment, lanes):
    table = CycleTable((Row(1, {"a": "0"}, {"y": "x"}, {}),), (Mismatch("y", "1", "x", 1, moment),))
    wave = waveform(table)
    assert ([lane.name for lane in wave.lanes[:2]], wave.fault) == (lanes, (0, 44))
    assert [(s.text, s.unknown) for s in wave.lanes[-2].stretches] == [("x", True)]


@pytest.mark.parametrize(("stored", "shown"), [({}, 3), ({"reset_cycles": 2}, 1)])
def test_a_waveform_numbers_cycles_as_the_feedback_beside_it_did(stored, shown):
    """A table that 0.1.0 stored has no `reset_cycles`, and its feedback counted from power-up."""
    row = {"cycle": 3, "inputs": {"a": "0"}, "before": {"y": "0"}, "after": {}}
    wrong = {"signal": "y", "expected": "1", "actual": "0", "cycle": 3, "moment": "before"}
    wave = waveform(CycleTable.from_json({"rows": [row], "mismatches": [wrong], **stored}))
    assert wave.cycles == [shown]
    assert wave.mismatches == [f"y is 0, expected 1, before the rising clock edge of cycle {shown}"]


def test_a_long_held_value_is_written_where_a_phone_shows_it():
    rows = tuple(Row(n, {"bus": "01"}, {}, {}) for n in range(8))
    (stretch,) = waveform(CycleTable(rows)).lanes[0].stretches
    assert (stretch.text, stretch.label_at) == ("1", 7 * 44)


def test_colouring_loses_no_character():
    draw = random.Random(0)
    pieces = ["/*", "*/", "//", "\n", "module", " ", "4'hF", "'", "<", "\f", "x"]
    for _ in range(300):
        source = "".join(draw.choices(pieces, k=12))
        assert "\n".join(text for text, _ in text_of(listing(source + "\n"))) == source


def test_a_diff_marks_what_went_and_what_came():
    assert text_of(changes("a\r\nb\r\n", "a\nc")) == [("a", ""), ("b", "removed"), ("c", "added")]
