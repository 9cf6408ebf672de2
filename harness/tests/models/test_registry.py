"""Names, keys and options: all that is checked before a call."""

import json

import pytest
from click.testing import CliRunner
from loopback import Provider, Refusal

from tecpatl.cli import cli
from tecpatl.errors import InputError
from tecpatl.models.protocol import MissingKeyError, ModelSettings
from tecpatl.models.providers import find_route, users_ollama
from tecpatl.models.registry import check_model, open_model


@pytest.mark.parametrize("value", [None, "", " \n"])
@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("anthropic/claude-sonnet-4-5", "ANTHROPIC_API_KEY"),
        ("gemini/gemini-2.5-flash", "GEMINI_API_KEY or GOOGLE_API_KEY"),
        ("gpt-4o-mini", "OPENAI_API_KEY"),
        ("groq/any", "GROQ_API_KEY"),
    ],
)
def test_a_missing_key_is_named_before_any_call(name, variables, value, monkeypatch):
    if value is not None:
        monkeypatch.setenv(variables.split()[0], value)
    with pytest.raises(MissingKeyError) as caught:
        check_model(name)
    assert str(caught.value) == f"{name} needs a key. Set {variables}."


def test_a_pasted_key_loses_its_line_ending(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key\r\n")
    route = find_route("openai/gpt-4o-mini", ModelSettings())
    assert route.key == "made-up-key"
    assert "made-up-key" not in repr(route)


def test_a_key_that_no_header_can_carry_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "“made-up-key”")
    with pytest.raises(InputError, match=r"^OPENAI_API_KEY holds characters that no key has\. Set"):
        check_model("openai/gpt-4o-mini")


def test_a_named_variable_stands_in_for_the_usual_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-usual-one")
    settings = ModelSettings(api_key_env="OPENAI_OTHER")
    with pytest.raises(MissingKeyError, match="Set OPENAI_OTHER"):
        check_model("openai/any", settings)
    monkeypatch.setenv("OPENAI_OTHER", "the-other-one")
    assert find_route("openai/any", settings).key == "the-other-one"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "Unknown model") for name in ["", "gpt-nonsense", "antropic/x", "ollama/"]),
        *((name, "names no Ollama model") for name in ["local/", "local/a b", "local/../x"]),
        *((name, "names no model") for name in ["claude-code/", "claude-code/--help"]),
        ("scripted:", "names no folder"),
        ("scripted:~no-such-user", "is not a folder"),
    ],
)
def test_a_name_that_leads_nowhere(name, cause):
    with pytest.raises(InputError, match=cause):
        check_model(name)


@pytest.mark.parametrize(
    "address", ["host:8000", "ftp://host", "http://", "http://h:x", "http://["]
)
def test_an_api_base_that_is_no_address(address):
    with pytest.raises(InputError, match="--api-base is not an address"):
        check_model("openai/any", ModelSettings(api_base=address))


@pytest.mark.parametrize("name", ["local", "claude-code/sonnet"])
def test_an_api_base_is_not_silently_ignored(name):
    with pytest.raises(InputError, match="does not apply"):
        check_model(name, ModelSettings(api_base="http://server.invalid"))


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("", None),
        ("box.invalid", "http://box.invalid:11434"),
        ("box.invalid:99/", "http://box.invalid:99"),
        (" https://box.invalid/ollama\n", "https://box.invalid/ollama"),
    ],
)
def test_the_users_ollama_is_written_as_ollama_host_is(host, address, monkeypatch):
    monkeypatch.setenv("TECPATL_OLLAMA_HOST", host)
    assert users_ollama() == address
    route = find_route("ollama/any", ModelSettings())
    assert route.api_base == (address or "http://localhost:11434")


def test_a_model_named_by_a_path_is_recorded_without_it():
    settings = ModelSettings(api_base="http://me:secret@server.invalid")
    with open_model("openai//home/me/models/coder.gguf", settings) as model:
        assert model.name == "openai/coder.gguf"
        assert "server" not in model.provider


@pytest.mark.parametrize(
    "option", ["--temperature=nan", "--temperature=3", "--timeout=nan", "--timeout=0"]
)
def test_a_setting_out_of_range_is_bad_usage(option):
    result = CliRunner().invoke(cli, ["run", "counter_4bit", "-m", "scripted:", option])
    assert result.exit_code == 2
    assert f"Invalid value for '{option.partition('=')[0]}'" in result.stderr


def test_a_run_records_its_settings_and_never_its_key(tmp_path, monkeypatch):
    key = "made-up-0123456789-abcdefghij"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    monkeypatch.setenv("TECPATL_MODEL", "openai/gpt-4o-mini")
    monkeypatch.setattr("tecpatl.gates.sim.simulate_reference", lambda *_: None)
    with Provider("No design.", Refusal(401, f"{key} has expired")) as provider:
        options = [f"--api-base={provider.url}", "--temperature=0", "--max-tokens=50", "--top-p=.9"]
        result = CliRunner().invoke(cli, ["run", "counter_4bit", f"--traces={tmp_path}", *options])
    [trace] = [file.read_text() for file in tmp_path.rglob("*.jsonl")]
    _, attempt, end = map(json.loads, trace.splitlines())
    assert (result.exit_code, end["label"]) == (3, "provider_error")
    assert (
        attempt["parameters"].items() >= {"temperature": 0, "max_tokens": 50, "top_p": 0.9}.items()
    )
    assert attempt["billed"] and attempt["cost_usd"] > 0
    assert key not in trace + result.output
    assert provider.url not in trace
