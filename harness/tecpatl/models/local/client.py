"""The part of Ollama's API that keeps models. Chats go through litellm."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from tecpatl.errors import HarnessError
from tecpatl.models.local.names import full_name
from tecpatl.models.redaction import quote


class Ollama:
    def __init__(self, address: str, store: Path | None = None) -> None:
        self.address = address
        self.host = urlsplit(address).netloc.rpartition("@")[2]
        """Safe to print: an address may hold a password."""
        self.store = store
        """Where it keeps models, if we started it."""
        self.is_on_loopback = urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")
        # A proxy in the environment cannot reach this machine's loopback.
        self.http = httpx.Client(
            timeout=httpx.Timeout(3600, connect=10), trust_env=not self.is_on_loopback
        )

    def version(self) -> str:
        with self._speaking():
            return str(self._ask("GET", "version", timeout=60)["version"])

    def models(self) -> dict[str, str]:
        """The digest of each model, by its name in lower case."""
        with self._speaking():
            listed = self._ask("GET", "tags", timeout=60)["models"] or []
            return {model["name"].lower(): model["digest"] for model in listed}

    def digest(self, name: str) -> str | None:
        return self.models().get(full_name(name))

    def weights_file(self, name: str) -> str | None:
        """Its path as the server sees it. A model that runs in Ollama's cloud has none."""
        shown = self._ask("POST", "show", json={"model": name}, timeout=60)
        found = re.search(r"^FROM (.+[/\\]blobs[/\\]sha256.\w+)", shown.get("modelfile", ""), re.M)
        return found[1] if found else None

    def create(self, name: str, gguf: Path, template: str, options: Mapping[str, object]) -> None:
        with gguf.open("rb") as file:
            digest = "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
            file.seek(0)
            self._ask("POST", f"blobs/{digest}", content=file)
        recipe = {"files": {gguf.name: digest}, "template": template, "parameters": options}
        self._ask("POST", "create", json={"model": name, "stream": False, **recipe})

    def pull(self, name: str) -> Iterator[tuple[int, int]]:
        """Yields the bytes done and the bytes in all, as far as they are known yet."""
        layers: dict[str, tuple[int, int]] = {}
        with (
            self._speaking(),
            self.http.stream("POST", f"{self.address}/api/pull", json={"model": name}) as response,
        ):
            for line in response.iter_lines():
                event = json.loads(line)
                if "error" in event:
                    raise HarnessError(
                        f"Ollama cannot fetch {name}: {quote(event['error'])}\n"
                        "Check the model's name and the network."
                    )
                if event.get("total"):
                    layers[event["digest"]] = event.get("completed", 0), event["total"]
                    done, total = map(sum, zip(*layers.values(), strict=True))
                    yield done, total

    def _ask(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        with self._speaking():
            response = self.http.request(method, f"{self.address}/api/{path}", **request)
            if not response.is_success:
                raise ValueError(f"status {response.status_code}, {response.text}")
            return dict(response.json()) if response.content else {}

    @contextmanager
    def _speaking(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, ValueError, TypeError, KeyError) as error:
            cure = "Try again." if self.store else "Check the address, and that Ollama runs there."
            words = f"its answer has no {error}" if isinstance(error, KeyError) else quote(error)
            raise HarnessError(f"Ollama at {self.host} failed: {words}\n{cure}") from error
