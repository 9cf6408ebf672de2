"""What the readers make of runs of challenges. The traces are made up, and no tool runs."""

import json
from pathlib import Path

import pytest
from made_traces import TIME, id_of, made_attempt, tecpatl, tecpatl_json, write_run
from msgspec.structs import replace

from tecpatl.dataset.records import Rejudgement
from tecpatl.dataset.writer import appending, write_addendum
from tecpatl.tasks.record import Edition, Record, write_edition

NAMES = "abcdef"


@pytest.fixture(autouse=True)
def _in_an_empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in ("suite", "record"):
        monkeypatch.setattr(f"tecpatl.tasks.{module}.bundled_tasks", lambda: Path("none"))
    Path("records").mkdir()


def publish(number=1, names="ab", cost=100, recipe="r1"):
    record = Record("001.v", "a test", "2026-01-01", "aaaa", recipe, cost, 1, 1, 1, 0.05, "proven")
    write_edition(Path("records"), Edition(number, dict.fromkeys(names, record)))


def gates(cost, recipe="r1"):
    measured = {"value": cost, "recipe": recipe, "record": 100, "noise": 0.05}
    return {"name": "formal", "status": "pass"}, {
        "name": "score",
        "status": "pass",
        "cost": measured,
    }


def play(*story, task="a", designs=None, **head):
    """Each of `story` is the cost of a right design, or a word of `made_traces.VERDICTS`."""
    path = write_run(Path("traces"), "", ending=None, task=task, recipe="r1", **head)
    with appending(path) as append:
        for number, step in enumerate(story, 1):
            is_right = not isinstance(step, str)
            attempt = made_attempt(id_of(path), number, "pass" if is_right else step)
            changes = {"gates": gates(step), "feedback": f"It costs {step}."} if is_right else {}
            changes |= {"verilog": designs[number - 1].replace(" ", "\n")} if designs else {}
            append(replace(attempt, **changes))
    return path


def rejudge(path, number, verdict, new_gates=()):
    same = {"schema_version": 1, "time": TIME, "task": "a", "task_hash": "aaaa", "tools": {}}
    same |= {"tecpatl_version": "0", "previous_verdict": "PASS", "previous_label": None}
    line = Rejudgement(
        run_id=id_of(path),
        attempt=number,
        verdict=verdict,
        label=None,
        feedback="",
        gates=new_gates,
        **same,
    )
    write_addendum(path.parent, "rejudgement", [line])


def scores(*flags, mode="chat"):
    entrants = tecpatl_json("stats", *flags)["challenges"]["modes"][mode]["entrants"]
    return {e["model"]: (e["first_try"]["value"], e["best"]["value"]) for e in entrants}


def exported(table):
    tecpatl("export")
    files = Path("export", table).glob("*.jsonl")
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def test_each_challenge_weighs_the_same_in_a_geometric_mean():
    publish()
    play(200, "sim", 100, 400)
    play(800, 400)
    play(100, 25, task="b")
    # On a, the first tries give (1/2 * 1/8) ** 0.5 and the bests (1 * 1/4) ** 0.5.
    assert scores()["small"] == pytest.approx(((0.25 * 1) ** 0.5, (0.5 * 4) ** 0.5))
    assert scores("--task", "b") == {"small": (1, 4)}


def test_to_skip_a_challenge_is_no_better_than_to_fail_it():
    publish()
    for model in ("skips", "fails", "is_dear", "repairs"):
        play(100, model=model)
    play("sim", task="b", model="fails")
    play(10**6, task="b", model="is_dear")
    play("sim", 100, task="b", model="repairs")
    floor = pytest.approx(0.1**0.5, abs=1e-6)
    expected = dict.fromkeys(["skips", "fails", "is_dear"], (floor, floor))
    assert scores() == expected | {"repairs": (floor, 1)}


def test_a_mean_that_unplayed_challenges_pull_down_comes_with_that_of_the_played():
    publish()
    play(125, 100)
    play(task="b")
    text = tecpatl("stats").stdout
    assert "On the 1 challenge that it played, small scores 0.80 at the first try and 1.00" in text
    assert "no ranking counts: 1 with no verdict yet." in text
    play(100, task="b")
    assert "that it played" not in tecpatl("stats").stdout


def test_modes_are_ranked_apart_and_other_runs_are_counted_out():
    publish(names="a")
    play(200)
    play(100, mode="agent")
    play(1, task_hash="bbbb")
    play(1, task="z")
    play(1, origin="mutant")
    play(1, scripted=True)
    play("error")
    play(200, sweep_id="s")
    play(1, sweep_id="s")
    assert (scores(), scores(mode="agent")) == ({"small": (0.5, 0.5)}, {"small": (1, 1)})
    left_out = tecpatl_json("stats")["challenges"]["left_out"]
    assert left_out == {"not_in_edition": 2, "other_start": 1, "unfinished": 1, "duplicate": 1}


def test_a_new_record_or_recipe_moves_no_score_of_an_older_edition():
    publish(names="a")
    path = play(200, 125)
    publish(2, "a", cost=50)
    assert scores() == {"small": (0.25, 0.4)}
    publish(3, "a", recipe="r2")
    assert tecpatl_json("stats")["challenges"]["left_out"] == {"other_recipe": 1}
    rejudge(path, 1, "PASS", gates(400, "r2"))
    rejudge(path, 2, "PASS", gates(250, "r2"))
    assert scores() == {"small": (0.25, 0.4)}
    assert scores("--edition", 1) == {"small": (0.5, 0.8)}
    assert "no edition 4" in tecpatl("stats", "--edition", 4, status=2).stderr


def test_a_design_that_is_later_found_wrong_loses_its_score():
    publish(names="a")
    rejudge(path := play(200, 100), 2, "FORMAL_FAIL")
    assert scores() == {"small": (0.5, 0.5)}
    assert tecpatl_json("show", path)["best"]["attempt"] == 1 and exported("improvements") == []


def test_intervals_and_comparisons_take_challenges_as_the_units():
    publish(names=NAMES)
    for place, name in enumerate(NAMES):
        play(100 + 20 * place, task=name, model="good")
        play(400, task=name, model="poor")
    good, poor = tecpatl_json("stats")["challenges"]["modes"]["chat"]["entrants"]
    assert (good["ranks"], poor["ranks"]["best"]) == ({"first_try": 1, "best": 1}, 2)
    # Six units allow no narrower interval than their range.
    assert (good["best"]["low"], good["best"]["high"]) == pytest.approx((0.5, 1), abs=1e-5)
    paired = tecpatl_json("compare", "good", "poor")["challenges"]["best"]
    assert paired["ratio"]["value"] == pytest.approx(good["best"]["value"] / 0.25, abs=1e-5)
    assert paired["p_value"] == 2 / 2**6
    assert "on 6 challenges of edition 1" in tecpatl("compare", "good", "poor").stdout
    assert "An interval needs at least 6" in tecpatl("stats", "--task", "a,b").stdout


def test_reports_build_with_and_without_an_edition():
    Path("README.md").write_text("<!-- results:start -->\n<!-- results:end -->\n")
    tecpatl("report")
    assert "hallenge" not in Path("README.md").read_text()
    path = play(200, "sim", 125, mode="agent")
    tecpatl("report")
    assert "1 with no edition to score them against" in Path("README.md").read_text()
    publish(names="a")
    tecpatl("report")
    for page in ("README.md", "docs/results.md", "_site/index.html"):
        text = Path(page).read_text()
        assert "Challenges, edition 1: agent mode" in text and "0.50" in text and "0.80" in text
        assert "left out of every score" not in text
    page = Path(f"_site/runs/{id_of(path)}.html").read_text()
    assert 'id="attempt-3"' in page and "Not scored" not in page
    assert "Best at attempt 3 of 3 so far" in tecpatl("show", path).stdout
    assert tecpatl_json("show", path)["best"] == {"attempt": 3, "cost": 125, "score": 0.8}


def test_an_improvement_is_over_the_best_so_far_and_beyond_the_noise():
    play(400, 800, 500, "sim", 200, 195)
    (row,) = exported("improvements")
    assert (row["earlier_attempt"], row["cost"], row["report"]) == (1, 400, "It costs 400.")
    assert (row["attempt"], row["better_cost"], row["noise"]) == (5, 200, 0.05)
    assert " 1\n" in row["verilog"] and " 5\n" in row["better_verilog"]
    assert [row["attempt"] for row in exported("chat")] == [1, 5]
    assert list(Path("export/improvements").glob("*.parquet"))
    assert "| `improvements` |" in Path("export/README.md").read_text()


def test_going_back_to_a_right_design_repairs_nothing():
    play(400, "sim", 300, designs=["a b c d", "w x y bug", "a b c e"])
    assert exported("repairs") == [] and not any(row["is_repair"] for row in exported("pairs"))
    assert "went back to the design of attempt 1" in tecpatl("failures").stdout
    play(400, "sim", 300, designs=["a b c d", "w x y bug", "w x y z"])
    (repair,) = exported("repairs")
    assert (repair["failed_verilog"], repair["repaired_verilog"]) == ("w\nx\ny\nbug", "w\nx\ny\nz")
