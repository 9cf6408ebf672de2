"""The whole local path for real: Ollama from conda-forge, and SmolLM2-135M from Hugging Face."""

import json
import signal
import subprocess
import sys

import pytest
from small_models import assert_server_dies_with_its_owner

from tecpatl.models.local.server import own_server, own_store
from tecpatl.models.preflight import preflight
from tecpatl.models.protocol import Message, ModelSettings, ProviderError
from tecpatl.models.registry import open_model

pytestmark = [pytest.mark.local_model, pytest.mark.linux]

NAME = "local/smollm2-135m"
QUESTION = [Message("system", "Be brief."), Message("user", "What is the capital of France?")]


@pytest.fixture(autouse=True)
def one_thread(isolated, monkeypatch):
    """Other tests may be running beside these."""
    monkeypatch.setenv("TECPATL_OLLAMA_THREADS", "1")


def test_the_converted_model_makes_sense_and_a_seed_repeats():
    with open_model(NAME, ModelSettings(temperature=0, max_tokens=24)) as model:
        reply = model.complete(QUESTION, seed=1)
    assert "Paris" in reply.text
    assert (reply.truncated, reply.billed, reply.cost_usd) == (False, False, 0)
    assert reply.prompt_tokens == 24  # as the publisher's tokenizer and template count it

    story = [Message("user", "Tell a long story.")]
    with open_model(NAME, ModelSettings(temperature=1.5, max_tokens=12)) as model:
        # The first call fills the prompt cache, whose use changes the arithmetic slightly.
        _, first, other, again = (model.complete(story, seed=seed) for seed in (0, 1, 2, 1))
    assert first.text == again.text != other.text
    assert (first.truncated, first.completion_tokens) == (True, 12)


def test_a_prompt_that_does_not_fit_is_refused_and_not_cut():
    with open_model(NAME) as model, pytest.raises(ProviderError, match="no room for the prompt"):
        model.complete([Message("user", "0123456789" * 1000)], seed=1)


def test_a_run_leaves_a_trace(tmp_path):
    options = ["--max-attempts=1", "--max-tokens=32", f"--traces={tmp_path}", "--json"]
    command = [sys.executable, "-m", "tecpatl", "run", "counter_4bit", "-m", NAME, *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    [trace] = tmp_path.rglob("*.jsonl")
    assert json.loads(done.stdout)["trace"] == str(trace)
    start, attempt, _ = map(json.loads, trace.read_text().splitlines())
    assert "HuggingFaceTB/SmolLM2-135M-Instruct@" in json.dumps(start)
    assert 0 < attempt["completion_tokens"] <= 32


def test_preflight_finds_the_store_of_a_real_server(tmp_path, monkeypatch):
    with open_model(NAME):
        assert preflight(NAME, ModelSettings()).storage.has_model
    with own_server() as server:
        monkeypatch.setenv("TECPATL_OLLAMA_HOST", server.address)
        storage = preflight(NAME, ModelSettings()).storage
    assert (storage.folder, storage.has_model) == (str(own_store()), True)
    assert storage.free_bytes > 0


def test_a_kill_ends_the_server_and_the_process_that_holds_the_model():
    owner = f"""\
from tecpatl.models.protocol import Message, ModelSettings
from tecpatl.models.registry import open_model
with open_model({NAME!r}, ModelSettings(max_tokens=1)) as model:
    model.complete([Message("user", "Hi")], seed=1)
    print("ready", flush=True)
    input()
"""
    assert_server_dies_with_its_owner(owner, signal.SIGKILL)
