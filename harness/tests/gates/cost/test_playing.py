"""A run of a challenge goes on after a pass, and keeps its best design."""

import json
from pathlib import Path

import pytest
from made_traces import tecpatl, tecpatl_json
from small_costs import sums_with

from tecpatl.agent import episode
from tecpatl.agent.plan import Named, RunPlan
from tecpatl.agent.tools import briefing
from tecpatl.dataset.failures import failures
from tecpatl.dataset.reader import read_run
from tecpatl.errors import HarnessError
from tecpatl.models.protocol import Reply
from tecpatl.tasks.challenge import RECIPE
from tecpatl.tasks.record import Record, write_history

SLOW, QUICK = sums_with("// slow", ready="!out_valid"), sums_with("// quick")
WRONG = sums_with("// wrong", total="4'd9")


@pytest.fixture
def task(sums):
    """With a made-up record."""
    task = sums()
    Path("records/sums").mkdir(parents=True)
    same = "001.v", "a test", "2026-01-01", task.content_hash, RECIPE
    write_history(task, [Record(*same, 10_000, 10, 1, 10, 0.01, "proven")])
    return task


def test_a_chat_builds_on_its_best_design_and_ends_by_repeating_it(task):
    Path("script").mkdir()
    for number, design in enumerate([SLOW, WRONG, QUICK, SLOW]):
        Path(f"script/{number}.md").write_text(f"```verilog\n{design}```")
    said = tecpatl_json("run", "sums", "--model", "scripted:script")
    assert (said["verdict"], said["attempts"], said["verilog"].strip()) == (
        "PASS",
        4,
        QUICK.strip(),
    )
    assert said["best"]["attempt"] == 3 and said["score"] == pytest.approx(1e4 / said["cost"], 1e-5)

    run = read_run(Path(said["trace"]), pytest.fail)
    assert run.head.max_attempts == 8 and run.attempts[3].verdict == "NO_PROGRESS"
    after_a_pass, after_a_failure, after_a_gain = (a.prompt[1]["content"] for a in run.attempts[1:])
    assert SLOW in after_a_pass and "Score: " in after_a_pass and "was rejected" not in after_a_pass
    assert SLOW in after_a_failure and WRONG in after_a_failure
    assert QUICK in after_a_gain and SLOW not in after_a_gain
    assert "less than attempt 1" in run.attempts[2].feedback
    assert [failure.step.number for failure in failures(run)] == [2]


def test_an_agent_is_told_its_best_and_a_repeat_costs_nothing(task):
    def agent(command, design=None):
        Path("work/design.v").write_text(design or "")
        return tecpatl_json("agent", command, "--workspace", "work")

    started = tecpatl_json("agent", "start", "sums", "-m", "someone", "--into", "work")
    assert (started["attempts_left"], started["score"], started["best"]) == (8, None, None)
    readme = Path("work/README.md").read_text()
    assert "area × period × cycles" in readme and "no falling edge" in readme
    for instructions in (readme, briefing(task, "full", 8)[0].content):
        assert "a pass does not end the run" in instructions
    first, dearer = agent("submit", QUICK), agent("submit", SLOW)
    assert not dearer["is_over"] and dearer["cost"] > first["cost"] == dearer["best"]["cost"]
    assert "still that of attempt 1" in dearer["feedback"]
    assert agent("submit", QUICK)["attempts_left"] == 6
    status = tecpatl("agent", "status", "--workspace", "work").stdout
    assert "The best design is that of attempt 1" in status
    ended = agent("finish")
    assert ended["is_over"] and ended["best"]["score"] == first["score"] == ended["score"]


@pytest.mark.thorough
def test_a_fault_after_a_pass_loses_nothing_and_a_wrong_cost_is_found(task, monkeypatch):
    def broken(*arguments, **options):
        raise HarnessError("A tool is gone.")

    run = episode.new_run(RunPlan(task), Named("someone"), Path("traces"))
    with episode.open_episode(run, task) as first:
        first.submit(Reply(f"```verilog\n{QUICK}```"))
    passed = run.path.read_text()
    with episode.open_episode(run, task) as resumed:
        assert not resumed.is_over and QUICK in resumed.prompt[1].content
        end = resumed.end("The provider is down.").end
    assert (end.verdict, end.label, end.reason) == ("PASS", None, "The provider is down.")

    run.path.write_text(passed)
    with episode.open_episode(run, task) as resumed, monkeypatch.context() as patch:
        patch.setattr("tecpatl.gates.cost.recipe.Recipe.build", broken)
        assert resumed.submit(Reply(f"```verilog\n{SLOW}```")).verdict == "ERROR"
        assert resumed.is_over and resumed.end().end.verdict == "PASS"

    head, attempt = map(json.loads, passed.splitlines())
    true_cost, attempt["gates"][-1]["cost"]["value"] = attempt["gates"][-1]["cost"]["value"], 5
    run.path.write_text(f"{json.dumps(head)}\n{json.dumps(attempt)}\n")
    (change,) = tecpatl_json("rejudge", "--jobs", 1, status=1)["changes"]
    assert (change["previous_cost"], change["cost"]) == (5, true_cost)
