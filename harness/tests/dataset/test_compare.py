import random
from fractions import Fraction
from itertools import product
from math import comb

import pytest
from made_traces import HOSTILE, tecpatl, tecpatl_json, write_run

from tecpatl.dataset.paired import sign_flip_test


def by_every_flip(differences, shift=0):
    """The textbook test, in exact fractions."""
    shifted = [d - shift for d in differences]
    flips = product(*((d, -d) for d in shifted))
    return sum(abs(sum(flip)) >= abs(sum(shifted)) for flip in flips) / 2 ** len(shifted)


def runs(traces, model, stories, **fields):
    """A task for each item of `stories`, with a run for each of its parts between commas."""
    for number, told in enumerate(stories):
        for story in told.split(","):
            write_run(traces, story, task=f"t{number}", model=model, **{"max_attempts": 2} | fields)


@pytest.mark.parametrize("seed", range(8))
def test_the_interval_holds_just_the_shifts_that_the_textbook_test_accepts(seed):
    draw = random.Random(seed)
    exact = [Fraction(draw.randint(-1, 3), 3) for _ in range(draw.randint(6, 9))]
    estimate, p = sign_flip_test([round(float(d), 6) for d in exact])
    assert p == by_every_flip(exact)
    step = Fraction(1, 10_000)
    for end, outwards in [(estimate.low, -step), (estimate.high, step)]:
        end = Fraction(end).limit_denominator(100)
        assert by_every_flip(exact, end) > 0.05 >= by_every_flip(exact, end + outwards)


@pytest.mark.parametrize(("wins", "losses", "error"), [(12, 4, 0), (40, 25, 0.005)])
def test_with_one_run_a_task_it_is_mcnemars_exact_test(wins, losses, error):
    differences = [0.0] * 30 + [1.0] * wins + [-1.0] * losses
    estimate, p = sign_flip_test(differences)
    exact = 2 * sum(comb(wins + losses, n) for n in range(losses + 1)) / 2 ** (wins + losses)
    assert p == pytest.approx(exact, abs=error)
    mirror, same = sign_flip_test([-d for d in differences])
    assert (mirror.low, mirror.high, same) == (-estimate.high, -estimate.low, p)


def test_few_tasks_or_only_ties_give_no_false_certainty():
    few, p = sign_flip_test([1.0] * 5)
    assert (few.low, few.high, p) == (-1, 1, 1 / 16)
    ties, p = sign_flip_test([0.0] * 40)
    assert (ties.low, ties.high, p) == pytest.approx((-0.088, 0.088, 1), abs=0.001)


def test_tasks_are_the_units_however_many_runs_and_spec_levels_they_have(traces):
    runs(traces, "a", ["pass,pass,pass,sim sim", "pass", "sim pass", "pass"])
    runs(traces, "b", ["sim sim", "pass,lint pass", "pass"])
    runs(traces, "a", ["sim sim"], spec_level="terse")
    runs(traces, "b", ["sim sim"], spec_level="terse")
    runs(traces, "b", ["sim sim"], spec_level="vague")
    write_run(traces, "pass", model="b", task="t0", origin="mutant")
    write_run(traces, "error", model="b", task="t3")
    found = tecpatl_json("compare", "a", "b")
    first = found["pass_at_k"]["1"]
    assert first["by_task"] == {"t0": [0.375, 0], "t1": [1, 0.5], "t2": [0, 1]}
    assert first["difference"]["value"] == pytest.approx(-0.125 / 3, abs=1e-6)
    assert (first["a_better"], first["b_better"], first["tied"]) == (2, 1, 0)
    assert found["pass_after_repair"]["by_task"] == {"t0": [0.375, 0], "t1": [1, 1], "t2": [1, 1]}
    assert (found["only_a"], found["only_b"], found["runs"]) == (["t3"], [], [7, 5])
    assert found["left_out"]["error"] == 1


def test_the_table_gives_the_difference_its_interval_and_p(traces):
    runs(traces, HOSTILE, ["pass"] * 7, max_attempts=1)
    runs(traces, "b", ["sim"] * 6 + ["pass"], max_attempts=1)
    shown = tecpatl("compare", HOSTILE, "b").stdout
    assert "pass@1 100.0% 14.3% +85.7 (+50.0 to +100.0) 0.031 6 0 1" in " ".join(shown.split())
    assert "After repair" not in shown and "\x07" not in shown


def test_repairs_count_only_within_the_attempts_that_both_were_allowed(traces):
    runs(traces, "a", ["sim sim pass"], max_attempts=5)
    runs(traces, "b", ["sim pass"])
    write_run(traces, "sim", model="b", task="t0", ending="outage", max_attempts=2)
    found = tecpatl_json("compare", "a", "b")
    assert (found["pass_after_repair"]["by_task"], found["cut_short"]) == ({"t0": [0, 1]}, [0, 1])


def test_pass_at_k_needs_k_runs_of_both(traces):
    runs(traces, "a", ["pass,sim sim,sim sim"])
    runs(traces, "b", ["sim sim,sim sim"])
    assert tecpatl_json("compare", "a", "b", "-k", "1,2")["pass_at_k"]["2"]["a"] == 0.666667
    assert "'b' has 2 of 't0'" in tecpatl("compare", "a", "b", "-k", "3", status=2).stderr


def test_modes_are_never_mixed(traces):
    runs(traces, "a", ["pass"], mode="agent")
    runs(traces, "b", ["pass"])
    refusal = tecpatl("compare", "a", "b", status=2).stderr
    assert "'a' has runs in the mode agent. 'b' has runs in the mode chat." in refusal
    runs(traces, "a", ["sim sim"])
    assert tecpatl_json("compare", "a", "b")["pass_at_k"]["1"]["by_task"] == {"t0": [0, 1]}
    runs(traces, "b", ["sim sim"], mode="agent")
    assert "Pick one with --mode" in tecpatl("compare", "a", "b", status=2).stderr
    found = tecpatl_json("compare", "a", "b", "--mode", "agent")
    assert (found["mode"], found["pass_at_k"]["1"]["by_task"]) == ("agent", {"t0": [1, 0]})


def test_what_cannot_be_compared_is_named(traces):
    runs(traces, "base", ["pass"])
    runs(traces, "later", ["pass"], task_hash="bbbb", time="2026-05-01T00:00:00Z")
    runs(traces, "played", ["pass"], scripted=True)
    for other, cause in [
        ("latr", "The nearest: 'later'"),
        ("base", "Name two that differ"),
        ("later", "older version"),
        ("played", "--include-scripted"),
    ]:
        assert cause in tecpatl("compare", "base", other, status=2).stderr
