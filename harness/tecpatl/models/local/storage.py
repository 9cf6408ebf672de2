"""Where an Ollama server really keeps models, and whether one more would fit there.

A server reads `OLLAMA_MODELS` when it starts, so the shell's value says nothing. We ask the server.
"""

import os
import re
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from tecpatl.models.local.client import Ollama
from tecpatl.models.local.names import LocalName, full_name
from tecpatl.models.local.server import own_store
from tecpatl.models.local.weights import free_bytes, nearest_folder, room_to_build
from tecpatl.models.progress import size_text
from tecpatl.tools.cache import cache_dir

# Ollama's library is at about five bits a weight unless the tag says otherwise.
_USUAL_BITS = 5.4


@dataclass(frozen=True)
class Storage:
    """None is unknown, and a note says why."""

    server: str | None
    """The host of the user's server; None for the one that Tecpatl starts."""
    folder: str | None
    has_model: bool
    free_bytes: int | None
    needed_bytes: int | None
    estimated: bool
    """Whether `needed_bytes` is a guess from the model's tag."""
    notes: tuple[str, ...]

    @property
    def has_room(self) -> bool | None:
        if self.has_model:
            return True
        if self.free_bytes is None or self.needed_bytes is None:
            return None
        return self.free_bytes >= self.needed_bytes


def own_storage(model: LocalName) -> Storage:
    """Read from the disk, so that nothing is installed or started."""
    store = own_store()
    manifests = store / "manifests"
    kept = {
        f"{file.parent.relative_to(manifests)}:{file.name}".lower()
        .removeprefix("registry.ollama.ai/")
        .removeprefix("library/")
        for file in manifests.glob("*/*/*/*")
    }
    has_model = full_name(model.ollama_name) in kept
    notes = []
    if os.environ.get("OLLAMA_MODELS"):
        notes.append("OLLAMA_MODELS does not apply to this server. TECPATL_CACHE_DIR moves it.")
    needed = room_to_build(model.built_in) if model.built_in else None
    return _storage(model, None, str(store), has_model, free_bytes(store), needed, notes)


def users_storage(model: LocalName, address: str) -> Storage:
    server = Ollama(address)
    with closing(server.http):
        names = server.models()
        file = next(filter(None, map(server.weights_file, names)), None)
    folder = re.split(r"[/\\]blobs[/\\](?=sha256)", file)[0] if file else None
    if folder is None and server.is_on_loopback:
        folder = _folder_of_listener(urlsplit(address).port)

    free, notes = None, []
    if folder is None:
        notes.append(
            "The server has no model whose path would tell, and its process cannot be read from "
            "here. Its log names OLLAMA_MODELS when it starts."
        )
    elif not server.is_on_loopback or (file and _is_absent(Path(file))):
        notes.append("That folder is on another machine or in a container. Run `df -h` there.")
    else:
        free = free_bytes(Path(folder))
        if str(measured := nearest_folder(Path(folder))) != folder:
            notes.append(f"The free space is that of {measured}, the nearest folder in reach.")
    shells = os.environ.get("OLLAMA_MODELS")
    if folder and shells and Path(shells).resolve() != Path(folder).resolve():
        notes.append(
            f"OLLAMA_MODELS is {shells} in this shell, but the server did not start with that. "
            "Set it for the server and restart the server."
        )
    # Ollama keeps the file that we hand it, and writes a copy while it checks it.
    needed = 2 * model.built_in.converted_bytes if model.built_in else None
    has_model = full_name(model.ollama_name) in names
    if model.built_in and not has_model:
        room = size_text(room_to_build(model.built_in))
        notes.append(f"Converting the model also takes up to {room} in {cache_dir()}, for a while.")
    return _storage(model, server.host, folder, has_model, free, needed, notes)


def estimate_bytes(name: str) -> int | None:
    """From a tag such as 7b, 8x7b, 135m or 7b-instruct-q8_0."""
    tag = name.lower().partition(":")[2]
    count = re.search(r"(?:^|-)(?:(\d+)x)?(\d+(?:\.\d+)?)([mb])(?:-|$)", tag)
    if count is None:
        return None
    weights = int(count[1] or 1) * float(count[2]) * (1e9 if count[3] == "b" else 1e6)
    stated = re.search(r"(?:^|-)(?:q|b?fp?)(\d+)", tag)
    # A quantised format stores scales beside its weights, and keeps some tensors wider.
    return round(weights * (int(stated[1]) + 1.4 if stated else _USUAL_BITS) / 8)


def _storage(
    model: LocalName,
    server: str | None,
    folder: str | None,
    has_model: bool,
    free: int | None,
    needed: int | None,
    notes: list[str],
) -> Storage:
    if has_model:
        needed = 0
    estimate = estimate_bytes(model.ollama_name) if needed is None else None
    if needed is None and estimate is None:
        notes.append("The name gives no size. Use a tag that does, such as qwen2.5-coder:7b.")
    return Storage(server, folder, has_model, free, estimate or needed, bool(estimate), (*notes,))


def _is_absent(file: Path) -> bool:
    """A service's folder is often closed to us, which does not make it another machine's."""
    try:
        file.stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False


def _folder_of_listener(port: int | None) -> str | None:
    """What the Ollama process on this port was started with, if the process is the user's own."""
    for process in psutil.process_iter(["name"]):
        if "ollama" not in (process.info["name"] or "").lower():
            continue
        with suppress(psutil.Error, KeyError):
            listening = [c for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
            if any(connection.laddr.port == port for connection in listening):
                started = process.environ()
                folder = started.get("OLLAMA_MODELS") or f"{started['HOME']}/.ollama/models"
                return str(Path(process.cwd(), folder))
    return None
