"""Real litellm, against a loopback server in each provider's shape."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from loopback import Answer, Provider, Raw, Refusal

from tecpatl.models.protocol import Message, ModelSettings, Price, ProviderError
from tecpatl.models.providers import load_litellm
from tecpatl.models.registry import open_model

OPENAI, ANTHROPIC = "openai/gpt-4o-mini", "anthropic/claude-sonnet-4-5"
GEMINI, OLLAMA = "gemini/gemini-2.5-flash", "ollama/stand-in:7b"
every_shape = pytest.mark.parametrize("name", [OPENAI, ANTHROPIC, GEMINI, OLLAMA])
hosted = pytest.mark.parametrize("name", [OPENAI, ANTHROPIC, GEMINI])

# litellm hides these when it is imported, and pytest brings them back.
pytestmark = pytest.mark.filterwarnings("ignore:.*`ReadOnly` qualifier")

KEY = "made-up-0123456789-abcdefghij"
CHAT = [Message("system", "You design hardware."), Message("user", "A counter, please.")]


@pytest.fixture(autouse=True)
def keys(isolated, monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)


def ask(name, provider, chat=CHAT, seed=7, **settings):
    with provider, open_model(name, ModelSettings(api_base=provider.url, **settings)) as model:
        return model.complete(chat, seed=seed)


def failure(name, provider, **settings):
    with pytest.raises(ProviderError) as caught:
        ask(name, provider, **settings)
    return caught.value


@every_shape
def test_a_reply_has_its_text_reasoning_and_tokens(name):
    provider = Provider(Answer("module é;", "hmm", prompt_tokens=123, completion_tokens=45))
    reply = ask(name, provider)
    assert (reply.text, reply.reasoning, reply.truncated) == ("module é;", "hmm", False)
    assert (reply.prompt_tokens, reply.completion_tokens) == (123, 45)
    [request] = provider.requests
    assert all(message.content in json.dumps(request.body) for message in CHAT)


@every_shape
@pytest.mark.parametrize("text", ["module cou", ""])
def test_a_reply_that_was_cut_off_says_so(name, text):
    reply = ask(name, Provider(Answer(text, "hmm", truncated=True)))
    assert (reply.text, reply.truncated) == (text, True)


def test_a_reply_that_ollama_broke_off_is_cut_off_and_uncounted():
    body = {"message": {"role": "assistant", "content": "a = 1'b00000"}, "done": False}
    reply = ask(OLLAMA, Provider(Raw(json.dumps(body))))
    assert (reply.truncated, reply.completion_tokens, reply.cost_usd) == (True, None, 0)


@hosted
def test_cost_follows_the_price_list_and_stays_under_the_worst_case(name):
    listed = load_litellm().get_model_info(name)
    provider = Provider(Answer("x", prompt_tokens=60, completion_tokens=500))
    settings = ModelSettings(api_base=provider.url, max_tokens=500)
    with provider, open_model(name, settings) as model:
        reply, worst = model.complete(CHAT, seed=1), model.worst_case_usd(CHAT)
    expected = 60 * listed["input_cost_per_token"] + 500 * listed["output_cost_per_token"]
    assert reply.billed
    assert reply.cost_usd == pytest.approx(expected)
    assert 0 < reply.cost_usd < worst < 1.1 * reply.cost_usd


@pytest.mark.parametrize(
    ("name", "price", "cost", "billed"),
    [
        (OLLAMA, None, 0.0, False),
        ("openai/unlisted", None, None, True),
        ("openai/unlisted", Price(1000, 5000), 0.2, True),
        (OPENAI, Price(1000, 5000), 0.2, True),
        (OPENAI, Price(0, 0), 0.0, False),
    ],
)
def test_free_unknown_and_stated_prices(name, price, cost, billed):
    reply = ask(name, Provider("x"), price=price)
    assert (reply.cost_usd, reply.billed) == (cost, billed)


def test_a_server_that_counts_nothing_has_unknown_tokens_and_cost():
    reply = ask(OPENAI, Provider(Answer("x", prompt_tokens=0, completion_tokens=0)))
    assert (reply.prompt_tokens, reply.completion_tokens, reply.cost_usd) == (None, None, None)


def test_an_open_server_needs_no_key_and_bills_no_one(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    reply = ask("openai/my-own", Provider("x"))
    assert (reply.text, reply.billed, reply.cost_usd) == ("x", False, None)


@pytest.mark.parametrize(
    ("name", "recorded"),
    [
        (OPENAI, {"temperature": 0.3, "max_tokens": 99, "seed": 7}),
        (ANTHROPIC, {"temperature": 0.3, "max_tokens": 99}),
        (GEMINI, {"generationConfig": {"temperature": 0.3, "max_output_tokens": 99, "seed": 7}}),
        (
            OLLAMA,
            {
                "options": {"temperature": 0.3, "num_predict": 99, "seed": 7, "num_ctx": 8291},
                "truncate": False,
                "shift": False,
            },
        ),
    ],
)
def test_the_recorded_parameters_are_those_on_the_wire(name, recorded, capsys):
    provider = Provider("x")
    assert ask(name, provider, temperature=0.3, max_tokens=99).parameters == recorded
    assert recorded.items() <= provider.requests[0].body.items()
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("openai/gpt-5", '"reasoning_effort": "high"'),
        (ANTHROPIC, '"budget_tokens"'),
        (GEMINI, '"thinkingBudget"'),
        (OLLAMA, '"think": true'),
    ],
)
def test_reasoning_effort_goes_out_in_the_providers_words(name, sign, capsys):
    provider = Provider("x")
    assert sign in json.dumps(ask(name, provider, reasoning_effort="high").parameters)
    assert sign in json.dumps(provider.requests[0].body)
    assert capsys.readouterr().err == ""


def test_a_setting_that_the_model_refuses_is_not_recorded_and_the_user_hears_once(capsys):
    provider = Provider("x")
    settings = ModelSettings(api_base=provider.url, temperature=0.3)
    with provider, open_model("openai/gpt-5", settings) as model:
        replies = [model.complete(CHAT, seed=seed) for seed in (1, 2)]
    assert "temperature" not in {**replies[1].parameters, **provider.requests[1].body}
    assert capsys.readouterr().err == (
        "openai/gpt-5 does not take this temperature, so it was not sent.\n"
    )


def test_a_seed_fits_31_bits():
    assert ask(OPENAI, Provider("x"), seed=2**63 + 5).parameters["seed"] == 5


def test_ollamas_context_grows_with_the_prompt():
    reply = ask(OLLAMA, Provider("x"), [Message("user", "wire w;\n" * 5000)], max_tokens=100)
    assert reply.parameters["options"]["num_ctx"] == 3 * 8192 + 100


@pytest.mark.parametrize("prompt_tokens", [8292, 8272])
def test_a_prompt_or_reply_that_our_context_cut_is_not_judged(prompt_tokens):
    provider = Provider(Answer("mod", truncated=True, prompt_tokens=prompt_tokens))
    assert "ran out of context" in str(failure(OLLAMA, provider, max_tokens=100))


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ([], "no reply in it"),
        ([{"message": {"content": "module a"}, "finish_reason": "content_filter"}], "withheld"),
    ],
)
def test_what_the_provider_held_back_is_not_judged(choices, cause):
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


@pytest.mark.parametrize("retry_after", [None, "soon", "-3", "nan", "1e99"])
def test_without_a_usable_retry_after_the_waits_outlast_a_minute(retry_after, waits):
    provider = Provider(Refusal(429, "slow down", retry_after))
    assert str(failure(OPENAI, provider)) == f"{OPENAI} failed 5 times: slow down\nTry later."
    assert (len(provider.requests), waits) == (5, sorted(waits))
    assert 60 < sum(waits) < 100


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


@hosted
def test_the_key_goes_to_the_provider_and_nowhere_else(name, capfd, caplog):
    provider = Provider(Refusal(401, f"{KEY} is wrong"), Answer(f"Bad key {KEY}", KEY))
    with provider, open_model(name, ModelSettings(api_base=provider.url)) as model:
        with pytest.raises(ProviderError, match=r"\[key\] is wrong") as caught:
            model.complete(CHAT, seed=1)
        reply = model.complete(CHAT, seed=1)
    assert KEY in json.dumps(provider.requests[0].headers)
    seen = [caught.value, reply, model.name, model.provider, model.identity, capfd.readouterr()]
    assert KEY not in repr(seen) + caplog.text


def test_a_placeholder_key_does_not_alter_a_design(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "password")
    assert ask(OPENAI, Provider("input password")).text == "input password"


def test_threads_share_a_model_and_keep_their_own_parameters():
    provider = Provider(lambda request: str(request.body["seed"]), delay=0.05)
    settings = ModelSettings(api_base=provider.url)
    with provider, open_model(OPENAI, settings) as model, ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda seed: model.complete(CHAT, seed=seed), range(8)))
    assert [(r.text, r.parameters["seed"]) for r in replies] == [(str(n), n) for n in range(8)]
