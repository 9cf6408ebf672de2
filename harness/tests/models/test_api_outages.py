"""A provider's refusals and outages: what is tried again, and what may be billed."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest
from api_calls import (
    ANTHROPIC,
    CHAT,
    DEEPSEEK,
    GEMINI,
    OLLAMA,
    OPENAI,
    ROUTER,
    ask,
    chunk,
    events,
    every_shape,
    failure,
    hosted,
    whole,
)
from loopback import Answer, Provider, Raw, Refusal

from tecpatl.models.protocol import ModelSettings, ProviderError
from tecpatl.models.registry import open_model

pytestmark = pytest.mark.usefixtures("made_up_keys")


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ([], "no reply in it"),
        ([{"message": {"content": "module a"}, "finish_reason": "content_filter"}], "withheld"),
    ],
)
def test_what_the_provider_held_back_is_not_judged(choices, cause, waits):
    assert cause in str(failure(OPENAI, Provider(Raw(json.dumps({"choices": choices})))))


@every_shape
def test_a_page_in_place_of_a_reply_is_a_provider_error(name, waits):
    assert str(failure(name, Provider(Raw("<html>\nSign in\n</html>")))).count("\n") == 1


@every_shape
@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(name, status, waits):
    provider = Provider(Refusal(status, retry_after="17"), "x")
    assert ask(name, provider).text == "x"
    assert (waits, len(provider.requests)) == ([17], 2)


def test_retry_after_may_be_a_date(waits):
    def refuse(_):
        then = datetime.now(UTC) + timedelta(seconds=200)
        return Refusal(429, retry_after=format_datetime(then, usegmt=True))

    ask(OPENAI, Provider(refuse, "x"))
    assert waits == [pytest.approx(180, abs=20)]


def test_gemini_asks_for_its_wait_in_the_body(waits):
    body = {"error": {"code": 429, "message": "slow down", "details": [{"retryDelay": "23s"}]}}
    ask(GEMINI, Provider(Raw(json.dumps(body), 429), "x"))
    assert waits == [23]


@pytest.mark.parametrize("retry_after", [None, "0", "soon", "-3", "nan", "1e99"])
def test_without_a_usable_retry_after_the_waits_grow_for_minutes(retry_after, waits):
    error = failure(OPENAI, Provider(Refusal(429, "slow down", retry_after)))
    assert str(error) == (
        f"{OPENAI} is not available (429): slow down\nTry later. It has failed for 15 minutes."
    )
    assert (error.fatal, error.may_be_billed) == (True, False)
    assert 1 <= min(waits) < max(waits) <= 75 and 13 * 60 < sum(waits) < 15 * 60


def test_a_wait_of_hours_is_not_sat_out(waits):
    assert "a wait of 7200 s" in str(failure(OPENAI, Provider(Refusal(429, retry_after="7200"))))
    assert waits == []


@every_shape
@pytest.mark.parametrize(
    ("status", "cure"),
    [
        (401, "Check the key."),
        (403, "Check that the key may use this model."),
        (404, "Check the model's name and the server's address."),
    ],
)
def test_a_refusal_is_never_repeated(name, status, cure, waits):
    provider = Provider(Refusal(status, "no", retry_after="1"), "x")
    error = failure(name, provider)
    assert str(error) == f"{name} refused the call ({status}): no\n{cure}"
    assert (error.fatal, len(provider.requests)) == (True, 1)


@pytest.mark.parametrize(
    ("name", "refusal", "cure", "fatal"),
    [
        (OPENAI, Refusal(429, "insufficient_quota"), "credit", True),
        (ANTHROPIC, Refusal(400, "Your credit balance is too low"), "account's credit", True),
        (GEMINI, Refusal(400, "API key not valid."), "Check the key", True),
        (ANTHROPIC, Refusal(400, "prompt is too long: 9 tokens"), "longer context", False),
        (OPENAI, Refusal(400, "unknown field"), "settings", False),
    ],
)
def test_other_errors_that_waiting_cannot_cure(name, refusal, cure, fatal, waits):
    error = failure(name, Provider(refusal, "x"))
    assert cure in str(error).splitlines()[1]
    assert (error.fatal, waits) == (fatal, [])


@every_shape
def test_a_time_out_is_not_repeated(name, waits):
    error = failure(name, Provider("x", delay=600), timeout_seconds=0.1)
    assert str(error).endswith("\nRaise --timeout.")
    assert waits == []


@every_shape
def test_a_server_that_is_down_is_named_as_the_cause(name, waits):
    with Provider() as gone:
        pass
    with (
        open_model(name, ModelSettings(api_base=gone.url)) as model,
        pytest.raises(ProviderError, match="cannot be reached"),
    ):
        model.complete(CHAT, seed=1)
    assert len(waits) == 4


@every_shape
@pytest.mark.parametrize("cut", ["torn", "clean"])
def test_a_stream_that_stops_in_the_middle_is_never_judged_and_may_be_billed(name, cut, waits):
    provider = Provider(Answer("module a; endmodule", cut=cut))
    error = failure(name, provider)
    assert "broke off its reply" in str(error)
    assert (error.may_be_billed, error.fatal, len(provider.requests)) == (True, False, 3)


@every_shape
def test_a_whole_body_that_is_torn_may_be_billed(name, waits):
    provider = Provider(Raw('{"choices": [', headers={"Content-Length": 999}))
    assert (failure(name, provider).may_be_billed, len(provider.requests)) == (True, 3)


@every_shape
def test_a_connection_that_drops_before_any_answer_may_be_billed(name, waits):
    provider = Provider(Raw(None))
    assert (failure(name, provider).may_be_billed, len(provider.requests)) == (True, 3)


@hosted
@pytest.mark.parametrize(("status", "billed"), [(400, 0), (503, 0), (529, 0), (502, 1), (504, 1)])
def test_only_the_providers_own_refusal_is_free(name, status, billed, waits):
    provider = Provider(Refusal(status, retry_after="7200"))
    assert failure(name, provider).may_be_billed == billed


@pytest.mark.parametrize("name", [OPENAI, ROUTER, DEEPSEEK])
@pytest.mark.parametrize(
    "step",
    [
        Answer("module a", finish="error"),
        Answer("", finish="abort"),
        Answer("module a", finish="insufficient_system_resource"),
        Answer(None, completion_tokens=0),
        events(chunk("module a"), chunk("", "stop", native_finish_reason="network_error")),
        events(chunk("module a"), {"error": {"code": 502, "message": "The host went away."}}),
        events(chunk("module a")),
        events(chunk("module a"), chunk("", "stop", error={"message": "The host went away."})),
        events(chunk("module a"), chunk("", "stop") | {"x_groq": {"error": "over_capacity"}}),
        whole("module a", None),
        whole("module a", error={"code": 502, "message": "The host went away."}),
        whole("module a", "error"),
        whole(None, "insufficient_system_resource"),
        whole(None, usage=(0, 0)),
        Raw('{"error": {"code": 502, "message": "The host went away."}}'),
    ],
)
def test_a_reply_that_the_provider_ended_is_an_outage(name, step, waits):
    provider = Provider(step, "module b")
    assert (ask(name, provider).text, len(provider.requests)) == ("module b", 2)


@pytest.mark.parametrize(
    ("name", "step"),
    [
        (GEMINI, Answer("module a", finish="MALFORMED_RESPONSE")),
        (GEMINI, Answer("", completion_tokens=0)),
        (ANTHROPIC, Answer("", completion_tokens=0)),
        (ANTHROPIC, events({"type": "error", "error": {"type": "overloaded_error"}})),
        (OLLAMA, Answer("", completion_tokens=0)),
        (OLLAMA, Answer("module", cut="clean")),
        (OLLAMA, Raw('{"error": "runner died"}\n', headers={"Content-Type": "text/plain"})),
    ],
)
def test_so_it_is_in_other_providers_words(name, step, waits):
    assert ask(name, Provider(step, "module b")).text == "module b"


@every_shape
@pytest.mark.parametrize("text", ["", " wire" * 120, '{"finish_reason": "error", "count": -1}'])
def test_what_the_model_wrote_is_no_outage(name, text):
    reply = ask(name, Provider(text))
    assert (reply.text, reply.completion_tokens) == (text, 20)


def test_a_filter_that_did_not_run_is_no_outage():
    step = whole("x", error=None, content_filter_results={"error": {"code": "not_filtered"}})
    assert ask(OPENAI, Provider(step)).text == "x"


@every_shape
def test_an_empty_reply_at_the_limit_is_cut_off_though_it_is_uncounted(name):
    provider = Provider(Answer("", truncated=True, completion_tokens=0))
    reply = ask(name, provider)
    assert (reply.truncated, reply.completion_tokens, len(provider.requests)) == (True, None, 1)


@hosted
@pytest.mark.parametrize("refusal", [Refusal(529), Refusal(503, retry_after="0"), Refusal(502)])
def test_an_outage_of_minutes_is_sat_out(name, refusal, waits):
    provider = Provider(lambda _: refusal if sum(waits) < 300 else "x")
    assert ask(name, provider).text == "x"
    assert min(waits) >= 1 and len(provider.requests) < 15


def test_an_ollama_that_stays_down_is_given_up_sooner(waits):
    assert str(failure(OLLAMA, Provider(Refusal(503)))).endswith("It has failed for 2 minutes.")


def test_an_internal_error_is_sat_out_only_once_the_server_has_shown_that_it_works(waits):
    provider = Provider(*[Refusal(500)] * 5, "x", *[Refusal(500)] * 8, "y")
    with provider, open_model(OPENAI, ModelSettings(api_base=provider.url)) as model:
        with pytest.raises(ProviderError, match=r"not available \(500\)"):
            model.complete(CHAT, seed=1)
        assert [model.complete(CHAT, seed=1).text for _ in range(2)] == ["x", "y"]


def test_a_stream_that_is_left_unread_is_closed_with_its_call(waits, monkeypatch):
    """The garbage collector would close it under the lock of a later request, and hang."""
    responses, send = [], httpx.HTTPTransport.handle_request

    def kept(transport, request):
        responses.append(send(transport, request))
        return responses[-1]

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", kept)
    broken = events(chunk("module a"), {"error": {"code": 502, "message": "The host went away."}})
    ask(ROUTER, Provider(broken, "module b"))
    assert [response.is_closed for response in responses] == [True, True]
