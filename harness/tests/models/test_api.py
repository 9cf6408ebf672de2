"""What goes to each provider, and what is made of its reply."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from api_calls import (
    ANTHROPIC,
    CHAT,
    GEMINI,
    KEY,
    OLLAMA,
    OPENAI,
    ask,
    every_shape,
    failure,
    hosted,
)
from loopback import Answer, Provider, Raw, Refusal

from tecpatl.models.protocol import Message, ModelSettings, ProviderError
from tecpatl.models.registry import open_model

pytestmark = pytest.mark.usefixtures("made_up_keys")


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


@pytest.mark.parametrize(
    ("effort", "max_tokens", "budget"),
    [("high", None, 4096), ("high", 4096, 2048), ("max", 8192, 4096), ("medium", 1025, 1024)],
)
def test_claude_thinks_with_no_temperature_and_within_its_limit(effort, max_tokens, budget, capsys):
    settings = {"temperature": 0.3, "reasoning_effort": effort, "max_tokens": max_tokens}
    sent = ask(ANTHROPIC, Provider("x"), **settings).parameters
    assert sent["thinking"]["budget_tokens"] == budget < sent["max_tokens"]
    assert "temperature" not in sent
    assert "does not take this temperature" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "thinks"),
    [
        ("anthropic/claude-sonnet-4-6", True),
        ("openrouter/anthropic/claude-sonnet-4.5", True),
        ("anthropic/claude-unlisted", False),
    ],
)
def test_claude_loses_its_temperature_only_to_thinking(name, thinks):
    sent = ask(name, Provider("x"), temperature=0.3, reasoning_effort="high").parameters
    assert ("effort" in json.dumps(sent), "temperature" in sent) == (thinks, not thinks)


def test_a_limit_with_no_room_for_thinking_turns_it_off_and_says_so(capsys):
    sent = ask(ANTHROPIC, Provider("x"), reasoning_effort="low", max_tokens=1024).parameters
    assert sent == {"max_tokens": 1024}
    assert "does not take this reasoning_effort" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "effort", "limit"),
    [
        (ANTHROPIC, None, 16384),
        ("anthropic/claude-opus-5", None, 32768),
        ("anthropic/claude-opus-5", "none", 16384),
        ("anthropic/claude-fable-5", None, 32768),
        ("openai/gpt-5", None, 32768),
        ("openai/gpt-5.4-mini", None, 16384),
        ("gemini/gemini-2.5-pro", "none", 32768),
        ("deepseek/deepseek-reasoner", None, 32768),
    ],
)
def test_a_model_that_thinks_unasked_gets_the_larger_limit(name, effort, limit):
    reply = ask(name, Provider("x"), reasoning_effort=effort)
    assert f'tokens": {limit}' in json.dumps(reply.parameters)


SAMPLING = {"top_p": 0.9, "top_k": 20, "min_p": 0.05}
SAMPLING |= {"presence_penalty": 0.5, "frequency_penalty": 0.4, "repetition_penalty": 1.1}


@pytest.mark.parametrize(
    ("name", "dropped"),
    [
        (OPENAI, []),
        (ANTHROPIC, ["min_p", "presence_penalty", "frequency_penalty", "repetition_penalty"]),
        (GEMINI, ["min_p", "repetition_penalty"]),
        (OLLAMA, ["presence_penalty", "frequency_penalty"]),
    ],
)
def test_each_sampling_setting_is_sent_or_said_not_to_be(name, dropped, capsys):
    sent = ask(name, Provider("x"), **SAMPLING).parameters
    sent = sent.get("options") or sent.get("generationConfig") or sent
    names = {key.replace("repeat_", "repetition_"): value for key, value in sent.items()}
    kept = {key: value for key, value in SAMPLING.items() if key not in dropped}
    assert {key: names[key] for key in SAMPLING if key in names} == kept
    assert capsys.readouterr().err.splitlines() == [
        f"{name} does not take this {key}, so it was not sent." for key in dropped
    ]
