"""Records: entering one, what a pull request cannot get away with, and editions."""

import json
from pathlib import Path

import pytest
from made_traces import tecpatl
from small_costs import sums_with

from tecpatl import Design, judge, reward
from tecpatl.gates.result import Verdict
from tecpatl.tasks.record import design_of, history, read_edition, standing_record
from tecpatl.tasks.suite import bundled_tasks, load_challenges
from tecpatl.validation import admission, noise, records
from tecpatl.validation.fault import TaskFault

SLOW, QUICK = sums_with(ready="!out_valid"), sums_with()
HISTORY = Path("records/sums/history.json")


@pytest.fixture
def task(sums, monkeypatch):
    """The challenge, with a slow design as its record."""
    monkeypatch.setattr(noise, "SHUFFLES", 1)
    monkeypatch.setattr("tecpatl.tasks.suite.bundled_tasks", lambda: Path("none"))
    task = sums()
    assert records.enter(task, Design.of(SLOW), "a first try").entered
    return task


def enter(source, status):
    Path("mine.v").write_text(source)
    return tecpatl("record", "enter", "sums", "mine.v", "--origin", "a test", status=status).stdout


def forge(index, **changes):
    data = json.loads(HISTORY.read_text())
    data["records"][index] |= changes
    HISTORY.write_text(json.dumps(data))


def test_every_bundled_challenge_has_a_record():
    bundled = [t for t in load_challenges() if t.folder.parent == bundled_tasks().resolve()]
    assert bundled and [task.name for task in bundled if not standing_record(task)] == []


def test_the_score_is_the_record_s_cost_over_the_design_s(task):
    judgement, record = judge(task, QUICK), standing_record(task)
    assert judgement.score == pytest.approx(record.cost / judgement.cost.value, rel=1e-5)
    assert judgement.to_json()["score"] == judgement.score > 1.2
    assert f"Score: {judgement.score:.3f}" in judgement.feedback

    Path("mine.v").write_text(SLOW)
    quick = json.loads(tecpatl("cost", "sums", "mine.v", "--json", "--keep", "kept").stdout)
    assert quick["cost"]["value"] == record.cost and "This is not a score" in quick["feedback"]
    assert judge(task, SLOW, gates=["score"]).score is None
    assert "sky130_fd_sc_hd__dfxtp" in Path("kept/score/netlist.v").read_text()


@pytest.mark.thorough
def test_only_a_right_design_that_gains_beyond_the_noise_takes_the_record(task):
    assert "stands" in enter("// the same\n" + SLOW, status=1)
    assert "SIM_FAIL" in enter(sums_with(total="0"), status=1)
    assert len(history(task)) == 1

    wrong = [Design.of(sums_with(total=total)) for total in "01"]
    admission.add_first_tries(task, wrong, "a test")
    tecpatl("record", "publish")
    assert "No record has changed" in tecpatl("record", "publish", status=2).stderr
    assert "The record is now" in enter(QUICK, status=0)
    old, new = history(task)
    assert (new.origin, new.task_hash) == ("a test", task.content_hash)
    assert design_of(task, new).text == QUICK and new.cost < old.cost
    assert records.history_is_sound(task) and records.record_holds(task)

    edition = read_edition(Path("records"), 1)
    assert edition.score("sums", task.content_hash, old.recipe, old.cost) == 1
    assert edition.score("sums", "another task", old.recipe, old.cost) is None
    assert json.loads(tecpatl("record", "list", "--json").stdout)["sums"]["cost"] == new.cost

    honest = HISTORY.read_text()
    for index, change, check, message in [
        (1, {"cost": new.cost * 0.9}, records.record_holds, "The cost, area"),
        (1, {"noise": 0.0}, records.record_holds, "Its noise is"),
        (1, {"cost": old.cost * 0.999}, records.history_is_sound, "more than the noise"),
        (0, {"cost": old.cost * 2}, records.history_is_sound, "not in the history"),
        (1, {"design": "../../reference.v"}, records.history_is_sound, "design"),
    ]:
        forge(index, **change)
        with pytest.raises(TaskFault, match=message):
            check(task)
        HISTORY.write_text(honest)


@pytest.mark.thorough
def test_a_record_is_measured_again_when_its_task_changes(task, sums):
    before, changed = standing_record(task), sums(cost=["area", "period"])
    with pytest.raises(TaskFault, match="tecpatl record rescore sums"):
        records.history_is_sound(changed)
    assert "The record is now" in tecpatl("record", "rescore").stdout
    after = standing_record(changed)
    assert after.design == before.design and after.cost < before.cost / 50
    assert records.history_is_sound(changed)


def test_a_damaged_record_gives_no_verdict(sums):
    task = sums()
    HISTORY.parent.mkdir(parents=True)
    HISTORY.write_text("{")
    assert judge(task, QUICK).verdict == Verdict.ERROR


@pytest.mark.thorough
def test_a_workload_whose_length_is_left_to_chance_is_refused(sums):
    assert "cycles" in records.workload_is_steady(sums())
    bench = Path("tasks/sums/test_sums.py")
    random_length = "[{}] * tb.random.randrange(9, 49)"
    bench.write_text(bench.read_text().replace("[{}] * 48", random_length))
    with pytest.raises(TaskFault, match="make it longer"):
        records.workload_is_steady(sums())


def test_a_task_that_is_no_challenge_has_no_cost(tmp_path):
    result = tecpatl("cost", "counter_4bit", tmp_path / "design.v", status=2)
    assert "is no challenge" in result.stderr


@pytest.mark.thorough
def test_the_reward_for_a_pass_rises_with_the_score(task):
    tied, better = (reward(task, design) for design in (SLOW, QUICK))
    assert tied.value == 2 < better.value == 1 + better.judgement.score
