import math
import random
from pathlib import Path

import pytest
from loopback import Provider, Refusal

from tecpatl.gates.judge import judge
from tecpatl.harvest.paired import compare
from tecpatl.harvest.styles import STYLES
from tecpatl.tasks.manifest import load_manifest
from tecpatl.tasks.suite import load_task


def record(project, *designs):
    models = [project.script(f"m{n}", design) for n, design in enumerate(designs)]
    project.sweep("-m", ",".join(models), "--max-attempts", 1)


def replaying(provider, *args):
    return "replay", "-m", "openai/stand-in", "--api-base", provider.url, *args


def asked(request):
    return request.body["messages"][-1]["content"]


def trials(both=0, only_a=0, only_b=0, neither=0):
    cells = [(True, True)] * both + [(True, False)] * only_a + [(False, True)] * only_b
    return [{"a": a, "b": b} for a, b in cells + [(False, False)] * neither]


def test_a_model_that_needs_our_feedback_is_found_out(project):
    record(project, *(project.BROKEN.replace("= ;", f"= {n} + ;") for n in range(7)))
    before = {path: path.read_bytes() for path in Path("traces").rglob("*.jsonl")}
    with Provider(lambda request: project.RIGHT if " ^" in asked(request) else "No.") as provider:
        result = project.json(*replaying(provider))
    assert [(r["style"], r["repaired"]) for r in result["rates"]] == [
        ("none", 0),
        ("raw", 0),
        ("ours", 7),
    ]
    assert [pair["better"] for pair in result["pairs"]] == [None, "ours", "ours"]
    assert (len(provider.requests), len({r.body["seed"] for r in provider.requests})) == (21, 7)
    assert {path: path.read_bytes() for path in Path("traces").rglob("*.jsonl")} == before


def test_only_the_feedback_differs_and_a_small_sample_decides_nothing(project):
    record(project, project.WRONG, project.WRONG)
    with Provider("No.", "No.", project.RIGHT) as provider:
        result = project.run(*replaying(provider))
    assert "This sample decides nothing" in result.stdout
    assert "1 left out: the same design as another" in result.stdout
    parts = [asked(request).split("tools report") for request in provider.requests]
    heads, feedback = zip(*parts, strict=True)
    assert len(set(heads)) == 1 and project.WRONG in heads[0]
    none, raw, ours = feedback
    assert "low_values" not in none
    assert "WARNING cocotb.regression test_inverter.low_values failed" in raw
    assert "y is 0, expected 3" in raw and "<-- expected" in ours
    assert not any(leak in raw for leak in ("await", "File ", "<--", str(Path.cwd()), "/lib"))


def test_a_failure_counts_under_every_style_or_none(project):
    record(project, project.BROKEN, project.BROKEN.replace("= ;", "= + ;"))
    turns = iter(["No.", "No.", "No.", Refusal(400)])
    with Provider(lambda request: next(turns)) as provider:
        result = project.json(*replaying(provider, "--style=none", "--style=verdict"))
    assert [[*trial["verdicts"]] for trial in result["trials"]] == [["none", "verdict"]]
    assert [*result["left_out"].values()] == [1]


def test_failures_on_another_version_of_the_task_are_not_replayed(project):
    record(project, project.BROKEN)
    Path("tasks/inverter/spec.md").write_text("Invert each bit of a.\n")
    result = project.run("replay", "-m", "scripted:m0")
    assert (result.exit_code, "1 left out: its task has changed" in result.stderr) == (2, True)


def test_tasks_can_come_from_another_folder(project):
    record(project, project.BROKEN)
    Path("tasks").rename("elsewhere")
    assert len(project.json("replay", "-m", "scripted:m0", "--tasks", "elsewhere")["trials"]) == 1


def test_one_style_is_no_comparison(project):
    assert "two styles or more" in project.run("replay", "--style=raw", "--style=raw").stderr


@pytest.mark.parametrize(
    ("mutant", "words"),
    [
        ("wide_output", "count"),
        ("two_drivers", "error:"),
        ("leans_on_initial_value", "count is x"),
    ],
)
def test_each_gate_has_a_raw_log(tmp_path, mutant, words):
    task = load_task("counter_4bit")
    (source,) = (design.source for design in load_manifest(task) if design.name == mutant)
    judgement = judge(task, source, keep=tmp_path)
    raw = STYLES["raw"](judgement, tmp_path)
    assert words in raw and raw != judgement.feedback


def test_a_pair_is_decided_by_the_failures_on_which_it_differs():
    (five,) = compare("ab", trials(both=40, only_b=5, neither=55))
    (six,) = compare("ab", trials(only_a=6))
    assert (five.p_value, five.better, five.difference.value) == (2 / 32, None, 0.05)
    assert (six.p_value, six.better, six.difference.value) == (2 / 64, "a", -1)
    (same,) = compare("ab", trials(neither=8))
    assert (same.p_value, same.difference.high) == (1, pytest.approx(1.96 * math.sqrt(0.02), 1e-4))


@pytest.mark.parametrize(("size", "gain"), [(10, 0.0), (50, 0.0), (10, 0.2), (50, 0.2)])
def test_intervals_cover_the_truth_and_chance_seldom_decides(size, gain):
    chance = random.Random(size)
    kinds, weights = trials(1, 1, 1, 1), [0.2, 0.1, 0.1 + gain, 0.6 - gain]
    pairs = [compare("ab", chance.choices(kinds, weights, k=size))[0] for _ in range(1000)]
    assert sum(pair.difference.low <= gain <= pair.difference.high for pair in pairs) >= 935
    assert sum(pair.better == "a" for pair in pairs) <= 25
