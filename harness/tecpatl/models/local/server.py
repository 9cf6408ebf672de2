"""Find the user's Ollama server, or run one of our own for as long as it is needed."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.models.local.client import Ollama
from tecpatl.models.providers import users_ollama
from tecpatl.models.redaction import quote
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.conda import install, load_pin
from tecpatl.tools.process import bare_environment, scratch_folder, tethered

_START_SECONDS = 120
# What the server needs to reach its library, and to use the right graphics card.
_PASSED_ON = re.compile(r"(https?|no)_proxy|SSL_CERT_(FILE|DIR)|\w+_VISIBLE_DEVICES", re.I)


def own_store() -> Path:
    return cache_dir() / "models" / "ollama"


@contextmanager
def ollama_server() -> Iterator[Ollama]:
    if address := users_ollama():
        server = Ollama(address)
        with closing(server.http):
            yield server
    else:
        with own_server() as server, closing(server.http):
            yield server


@contextmanager
def own_server() -> Iterator[Ollama]:
    program, store = _program(), own_store()
    store.mkdir(parents=True, exist_ok=True)
    with scratch_folder() as home:
        environment = {
            **bare_environment(home),
            **{name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)},
            "OLLAMA_HOST": "127.0.0.1:0",
            "OLLAMA_MODELS": str(store),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_KEEP_ALIVE": "-1",
            # Pruning at start would delete what another server on this store is still writing.
            "OLLAMA_NOPRUNE": "1",
        }
        log = home / "server.log"
        with (
            log.open("wb") as sink,
            tethered([program, "serve"], home, env=environment, stdout=sink) as process,
        ):
            yield Ollama(_await_address(process, log), store)


def _program() -> Path:
    if pin := load_pin("ollama"):
        return install(pin) / "bin" / "ollama"
    if found := shutil.which("ollama"):
        return Path(found).absolute()
    raise HarnessError(
        "Tecpatl has no build of Ollama for this platform, and there is none on PATH.\n"
        "Install it (on a Mac: brew install ollama), or set TECPATL_OLLAMA_HOST to a server."
    )


def _await_address(process: subprocess.Popen[bytes], log: Path) -> str:
    """The server picks its own port: one that we picked could be taken before it starts."""
    deadline = time.monotonic() + _START_SECONDS
    while True:
        has_ended = process.poll() is not None
        words = log.read_text("utf-8", "replace").strip()
        if has_ended or time.monotonic() > deadline:
            last = words.rpartition("\n")[2] or "it printed nothing"
            raise HarnessError(
                f"Ollama did not start: {quote(last)}\n"
                "Try again, or set TECPATL_OLLAMA_HOST to a server of your own."
            )
        if found := re.search(r"Listening on (127\.0\.0\.1:\d+) ", words):
            return f"http://{found[1]}"
        time.sleep(0.05)
