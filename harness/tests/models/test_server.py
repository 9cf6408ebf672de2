"""The server that Tecpatl starts, with a stand-in program. test_real_model.py has the real one."""

import signal

import psutil
import pytest
from small_models import assert_server_dies_with_its_owner, still_running, write_ollama_program

from tecpatl.errors import HarnessError
from tecpatl.models.local import server

OWNER = """\
from tecpatl.models.local import server
server.load_pin = lambda name: None
with server.own_server():
    print("ready", flush=True)
    input()
"""


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "load_pin", lambda name: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TECPATL_CACHE_DIR", str(tmp_path / "cache"))
    return write_ollama_program(tmp_path)


def test_it_runs_on_loopback_with_its_own_store_and_no_keys_and_then_stops(program, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    monkeypatch.setenv("OLLAMA_HOST", "0.0.0.0")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    before = psutil.Process().children()
    with server.own_server() as ollama:
        [process] = [child for child in psutil.Process().children() if child not in before]
        family, started = [process, *process.children()], process.environ()
    assert ollama.address.startswith("http://127.0.0.1:")
    assert started["OLLAMA_HOST"] == "127.0.0.1:0"
    assert started["OLLAMA_MODELS"] == str(program.parent / "cache" / "models" / "ollama")
    assert ("OPENAI_API_KEY" in started, started["CUDA_VISIBLE_DEVICES"]) == (False, "1")
    assert not still_running(family)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_it_does_not_outlive_its_owner(ending):
    assert_server_dies_with_its_owner(OWNER, ending)


def test_a_server_that_fails_to_start_is_quoted(tmp_path):
    write_ollama_program(tmp_path, "raise SystemExit('Error: bad\\nError: no such device')")
    with (
        pytest.raises(HarnessError, match=r"^Ollama did not start: Error: no such device\nTry"),
        server.own_server(),
    ):
        pass


def test_with_no_build_and_none_on_path_the_cure_is_named(program):
    program.unlink()
    with pytest.raises(HarnessError, match="brew install ollama"), server.own_server():
        pass
