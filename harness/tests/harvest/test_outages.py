"""A sweep on a provider that is down, or that breaks off its replies."""

import json
import threading

import pytest
from loopback import Answer, Provider, Raw, Refusal
from small_plans import ONCE, priced, row, served

from tecpatl.harvest.meter import BUDGET, DEADLINE


def in_stream(error, *before):
    events = [*before, {"type": "error", "error": {"message": "Busy"} | error}]
    body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
    return Raw(body, headers={"Content-Type": "text/event-stream"})


OVERLOADED = {"type": "overloaded_error"}
STARTED = {"type": "message_start", "message": {"id": "a", "usage": {"input_tokens": 9}}}


@pytest.fixture(autouse=True)
def key(project, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        *(("openai/stand-in", Refusal(status)) for status in (529, 503, 429)),
        ("openai/stand-in", in_stream({"code": 429})),
        ("anthropic/stand-in", in_stream(OVERLOADED, {"type": "ping"})),
    ],
)
def test_an_outage_of_minutes_costs_no_run_and_no_money(project, name, refusal, clock):
    with Provider(lambda _: refusal if clock.now < 300 else "No code.") as provider:
        plan = project.plan(priced(provider, name=name), samples=8, budget_usd=9)
        outcome = project.sweep(plan, *ONCE)
    assert (row(outcome)["finished"], outcome["stopped"], len(project.runs())) == (8, {}, 8)
    assert outcome["spent_usd"] == pytest.approx(8 * 0.2)


@pytest.mark.parametrize("failure", [Refusal(502), in_stream(OVERLOADED, STARTED)])
def test_one_call_probes_an_outage_whose_tries_may_be_billed(project, failure, clock):
    with Provider(lambda _: failure if clock.now < 40 else "No code.", delay=0.05) as provider:
        plan = project.plan(priced(provider, name="anthropic/stand-in"), samples=12, budget_usd=11)
        outcome = project.sweep(plan, *ONCE)
    assert (row(outcome)["finished"], outcome["stopped"]) == (12, {})
    # Four calls on their way, and a probe after 4, 12 and 28 s.
    assert row(outcome)["worst_case_usd"] <= 4 + 3


def test_a_costly_outage_that_does_not_end_is_probed_for_the_whole_time(project, clock):
    with Provider(Refusal(502)) as provider:
        outcome = project.sweep(project.plan(priced(provider), samples=30), status=3)
    assert "It has failed for 15 minutes." in outcome["stopped"]["openai/stand-in"]
    assert len(provider.requests) <= 4 + 10 and 13 * 60 < clock.now < 15 * 60


@pytest.mark.parametrize(("failures", "status"), [(1, 0), (2, 3)])
def test_an_outage_that_is_over_still_answers_for_the_budget(project, failures, status, waits):
    with Provider(*[Refusal(502)] * failures, Answer("No.", completion_tokens=100)) as provider:
        plan = project.plan(priced(provider, concurrency=1), samples=12, budget_usd=10.5)
        outcome = project.sweep(plan, *ONCE, status=status)
    assert outcome["stopped"] == {"openai/stand-in": BUDGET}
    assert ("(502)" in str(outcome["outages"])) == bool(status)


def test_replies_that_break_off_for_a_while_do_not_stop_the_model(project, waits, monkeypatch):
    # Eighteen pauses take 13 minutes. Jitter could stretch them past the 15 of our patience.
    monkeypatch.setattr("tecpatl.models.retry.random.uniform", min)
    with Provider(*[Answer("mod", cut="torn")] * 18, "No code.") as provider:
        plan = project.plan(served(provider, concurrency=1), samples=12)
        outcome = project.sweep(plan, *ONCE, "--jobs", 1, status=3)
    assert (outcome["stopped"], row(outcome)["left"]) == ({}, 0)
    assert row(outcome)["finished"] >= 6
    assert {a.reply for run in project.runs() for a in run.attempts} == {"No code."}


def test_an_outage_that_does_not_end_stops_its_model(project, waits):
    with Provider(Refusal(503)) as provider:
        outcome = project.sweep(project.plan(served(provider), samples=30), status=3)
    assert "It has failed for 15 minutes." in outcome["stopped"]["openai/stand-in"]
    assert row(outcome)["finished"] == 0 and row(outcome)["left"] > 20


def test_a_paused_model_holds_up_no_other_on_its_provider(project, clock):
    done, answered = threading.Event(), []

    def answer(request):
        if request.body["model"] == "down" and not done.is_set():
            return Refusal(529)
        answered.append(request.body["model"])
        if len(answered) == 6:
            done.set()
        return "No code."

    clock.sleep = lambda seconds, sleep=clock.sleep: done.wait(60) and sleep(seconds)
    with Provider(answer) as provider:
        models = served(provider, "openai/down"), served(provider, "openai/up")
        project.sweep(project.plan(*models, samples=6, concurrency=1), *ONCE, "--jobs", 1)
    assert answered == ["up"] * 6 + ["down"] * 6


def test_no_retry_begins_after_the_deadline(project, clock, monkeypatch):
    monkeypatch.setattr("tecpatl.harvest.meter.time", clock)
    monkeypatch.setattr("tecpatl.cli.commands.sweep.time", clock)
    with Provider(Refusal(503, retry_after="200"), project.RIGHT) as provider:
        plan = project.plan(served(provider))
        outcome = project.sweep(plan, "--deadline", "1m")
        assert (len(provider.requests), outcome["stopped"]) == (1, {"openai/stand-in": DEADLINE})
        assert "(503)" in outcome["outages"]["openai/stand-in"] and clock.monotonic() < 62
        assert row(project.sweep(plan))["passed"] == len(project.runs()) == 1


@pytest.mark.parametrize(
    "step",
    [
        Answer("mod", cut="torn"),
        Answer("mod", cut="clean"),
        Answer("", finish="error"),
        Refusal(504),
    ],
)
def test_each_try_that_may_be_billed_needs_room_in_the_budget(project, step, waits):
    with Provider(step) as provider:
        outcome = project.sweep(project.plan(priced(provider), samples=8, budget_usd=3.5), status=3)
    assert (len(provider.requests), outcome["spent_usd"]) == (3, 3)
    assert outcome["stopped"] == {"openai/stand-in": BUDGET}
