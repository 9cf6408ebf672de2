"""Sweeps whose model submits through tool calls: the real litellm, and a provider on loopback."""

import json

import pytest
from loopback import Provider, Raw, Refusal
from small_plans import served

PRICE = {"prompt": 1, "completion": 1000}
CALL_USD = (100 * 1 + 20 * 1000) / 1e6


def calls(name, text=None, *, counted=True, **arguments):
    function = {"name": name, "arguments": text or json.dumps(arguments)}
    delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": "c1", "function": function}]}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    event = {"id": "a", "choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls"}]}
    return stream(event, *[{"id": "a", "choices": [], "usage": usage}] * counted)


def stream(*events):
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Raw(body, headers={"Content-Type": "text/event-stream"})


def sweep(project, provider, name="openai/stand-in", status=0, **fields):
    model = served(provider, name, tools=True, price=PRICE, max_tokens=20)
    return project.sweep(project.plan(model, **fields), status=status)


def billed(project):
    return project.json("stats")["spend"]["total"]["usd"]


def test_a_model_submits_reads_the_report_and_repairs(project):
    script = [
        calls("submit", '{"design": "module'),
        calls("submit", design=project.BROKEN),
        project.RIGHT,
        calls("simulate"),
        calls("submit", files={"top.v": project.RIGHT}),
    ]
    with Provider(*script) as provider:
        result = sweep(project, provider)
    (run,) = project.runs()
    assert (run.head.mode, run.head.model_called, run.end.verdict) == ("tools", True, "PASS")
    assert [(a.verdict, a.completion_tokens) for a in run.attempts] == [
        ("LINT_FAIL", 40),
        ("PASS", 60),
    ]
    spent = [result["spent_usd"], run.end.cost_usd, billed(project)]
    assert spent == pytest.approx([5 * CALL_USD] * 3)
    last = provider.requests[-1].body
    assert [tool["function"]["name"] for tool in last["tools"]] == ["submit", "status", "finish"]
    cut, report, unknown = (m["content"] for m in last["messages"] if m["role"] == "tool")
    assert "No attempt was used" in cut and "no such tool" in unknown
    assert report.startswith(run.attempts[0].feedback)
    assert last["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    ("reply", "made", "ended_by"),
    [(calls("status"), 6, "call_limit"), (calls("finish"), 1, "agent"), ("I stop.", 2, "agent")],
)
def test_a_model_that_submits_nothing_fails_and_pays(project, reply, made, ended_by):
    with Provider(reply) as provider:
        sweep(project, provider, max_attempts=2)
    (run,) = project.runs()
    assert (len(provider.requests), run.end.verdict, run.end.ended_by) == (
        made,
        "NO_CODE",
        ended_by,
    )
    assert [run.end.cost_usd, billed(project)] == pytest.approx([made * CALL_USD] * 2)


@pytest.mark.parametrize("counted", [True, False])
def test_calls_that_use_no_attempt_cannot_escape_the_budget_by_resuming(project, counted):
    again = calls("submit", design=project.BROKEN, counted=counted)
    with Provider(calls("status", counted=counted), again) as provider:
        for _ in range(2):
            assert (
                "budget" in sweep(project, provider, budget_usd=0.11)["stopped"]["openai/stand-in"]
            )
        made = len(provider.requests)
        assert 4 <= made <= 5 and made * CALL_USD <= billed(project) + 1e-9 <= 0.11
        sweep(project, provider, budget_usd=10)
    (run,) = project.runs()
    resumed = provider.requests[made].body["messages"]
    assert "You have 4 attempts" in resumed[0]["content"]
    assert project.BROKEN.strip() in resumed[1]["content"]
    assert (run.end.attempts, run.end.ended_by) == (1, "call_limit")


def test_the_worst_case_covers_the_tools_and_the_whole_conversation(project):
    long = calls("submit", counted=False, design="// no design\n" * 2000)
    with Provider(long) as provider:
        sweep(project, provider, max_attempts=1)
    by_the_byte = sum(len(request.data) / 1e6 + 0.02 for request in provider.requests)
    assert billed(project) >= by_the_byte > 0.06 + 3 * 26_000 / 1e6


def test_an_outage_ends_the_run_in_error_and_keeps_what_was_spent(project):
    with Provider(calls("status"), Refusal(401)) as provider:
        sweep(project, provider, status=3)
    (run,) = project.runs()
    assert (run.end.label, billed(project)) == ("provider_error", pytest.approx(CALL_USD))


def test_anthropic_gets_its_signed_thinking_and_its_call_back(project, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    use = {"type": "tool_use", "id": "c1", "name": "submit", "input": {"design": project.BROKEN}}
    usage = {"input_tokens": 100, "output_tokens": 20}
    whole = {"role": "assistant", "model": "m", "stop_reason": "tool_use", "usage": usage}
    with Provider(Raw(json.dumps(whole | {"content": [thinking, use]})), "I stop.") as provider:
        sweep(project, provider, "anthropic/claude-haiku-4-5")
    _, turn, answer = provider.requests[1].body["messages"]
    assert (turn["content"], answer["content"][0]["tool_use_id"]) == ([thinking, use], "c1")
    assert [attempt.verdict for attempt in project.runs()[0].attempts] == ["LINT_FAIL"]
