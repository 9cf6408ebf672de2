"""Open a model under `local/`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tecpatl.errors import InputError
from tecpatl.models.api import ApiModel
from tecpatl.models.local.names import MAX_TOKENS, TEMPERATURE, LocalName
from tecpatl.models.local.server import ollama_server
from tecpatl.models.local.weights import provide
from tecpatl.models.progress import announce
from tecpatl.models.protocol import Model, ModelSettings, Price
from tecpatl.models.providers import OLLAMA, Route, load_litellm


@contextmanager
def open_local(model: LocalName, settings: ModelSettings) -> Iterator[Model]:
    threads = _threads()
    with ollama_server() as server:
        identity = {"ollama": server.version(), "digest": provide(server, model)}
        if weights := model.built_in:
            if settings.reasoning_effort not in (None, "none"):
                announce(f"{model.name} runs with thinking off, so no reasoning_effort is sent.")
            identity |= {"weights": f"{weights.repository}@{weights.revision}", "format": "Q8_0"}
            settings = replace(
                settings,
                temperature=TEMPERATURE if settings.temperature is None else settings.temperature,
                max_tokens=settings.max_tokens or MAX_TOKENS,
                # Their templates have thinking off, and Ollama would refuse the call.
                reasoning_effort=None,
            )
        route = Route(OLLAMA, model.ollama_name, server.address, price=Price(0, 0))
        client = load_litellm().HTTPHandler(client=server.http)
        extra = {"client": client, **threads}
        yield ApiModel(
            model.name,
            route,
            settings,
            identity=identity,
            extra_options=extra,
            # They go on to explain and redraft until the token limit, for minutes on a CPU.
            stop_after_design=model.built_in is not None,
        )


def _threads() -> dict[str, int]:
    """Ollama takes every core, and on a busy machine its threads spin, waiting for each other."""
    text = os.environ.get("TECPATL_OLLAMA_THREADS", "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(f"TECPATL_OLLAMA_THREADS is {text!r}. Set it to 1 or more, or unset it.")
    return {"num_thread": int(text)} if text else {}
