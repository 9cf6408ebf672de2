"""First tries, and whether a record is far enough beyond them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from made_traces import tecpatl
from small_costs import sums_with

from tecpatl.reports import challenges
from tecpatl.tasks.challenge import RECIPE
from tecpatl.tasks.manifest import load_manifest
from tecpatl.tasks.record import (
    FirstTry,
    Record,
    design_of,
    first_tries,
    write_first_tries,
    write_history,
)
from tecpatl.validation import admission
from tecpatl.validation.fault import TaskFault
from tecpatl.validation.verdicts import manifest_is_complete


@pytest.fixture
def task(sums):
    """With a made-up record, which costs 100."""
    task = sums()
    Path("records/sums").mkdir(parents=True)
    Path("records/sums/first-try-1.v").touch()
    same = "001.v", "a test", "2026-01-01", task.content_hash, RECIPE
    write_history(task, [Record(*same, 100, 10, 1, 10, 0.01, "proven")])
    return task


def on_file(task, *costs, **changes):
    same = "first-try-1.v", "a test", "2026-01-01", task.content_hash, RECIPE
    tries = [FirstTry(*same, "PASS" if cost else "SIM_FAIL", None, cost) for cost in costs]
    write_first_tries(task, [replace(first_try, **changes) for first_try in tries])


def test_the_record_is_measured_against_the_best_right_first_try(task):
    assert "not measured" in admission.is_admitted(task)
    on_file(task, 500, None, 130)
    assert "1.300 times better than the best of 3" in admission.is_admitted(task)
    on_file(task, None, None)
    assert admission.is_admitted(task) == "none of 2 first tries is right"
    on_file(task, 500, 129)
    with pytest.raises(TaskFault, match=r"1\.290 times .* must be 1\.3"):
        admission.is_admitted(task)
    on_file(task, 500, 500, recipe="older")
    with pytest.raises(TaskFault, match="record rescore sums"):
        admission.is_admitted(task)


def test_an_edition_takes_only_admitted_challenges(task):
    assert "first tries" in tecpatl("record", "publish", status=2).stderr
    on_file(task, 500, 129)
    assert "sums is not admitted" in tecpatl("record", "publish", status=2).stderr
    on_file(task, 500, 250)
    tecpatl("record", "publish")
    (row,) = challenges.records([challenges.OnFile.read(task)]).rows
    assert [*map(str, row)] == ["sums", "100", "1.0%", "250", "2.50"]


def test_only_a_right_first_try_serves_as_the_second_design(task):
    wrong = [design for design in load_manifest(task) if not design.is_right]
    on_file(task, None, None)
    with pytest.raises(TaskFault, match="second right design"):
        manifest_is_complete(task, wrong)
    on_file(task, None, 500)
    manifest_is_complete(task, wrong)


def test_first_tries_are_judged_and_stored_wrong_ones_too(task):
    Path("a.v").write_text(sums_with())
    Path("b.v").write_text("module sums(; endmodule")
    refused = tecpatl("record", "first-tries", "sums", "a.v", "a.v", status=2)
    assert "2 different designs" in refused.stderr
    said = json.loads(tecpatl("record", "first-tries", "sums", "a.v", "b.v", "--json").stdout)
    right, wrong = first_tries(task)
    assert (right.verdict, wrong.verdict, wrong.cost) == ("PASS", "LINT_FAIL", None)
    assert design_of(task, right).text == sums_with()
    assert said["admitted"] and said["first_try_ratio"] == right.cost / 100
    assert "Admitted" in tecpatl("record", "first-tries", "sums", "b.v").stdout
    assert first_tries(task) == (right, wrong)
    assert f"{right.cost / 100:.2f}×" in tecpatl("record", "list").stdout

    write_first_tries(task, [replace(wrong, verdict="PASS", cost=900), right])
    with pytest.raises(TaskFault, match="gets LINT_FAIL"):
        admission.first_tries_hold(task)
