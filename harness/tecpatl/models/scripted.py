"""A model that plays a folder's files in name order, for tests and demos."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from tecpatl.errors import InputError
from tecpatl.models.protocol import Message, Reply
from tecpatl.tasks.files import read_text


class ScriptedModel:
    """Plays the next file at each call, and the last one again when they run out.

    It keeps its place, so open it anew for each run that should get the whole script.
    A file with `.truncated` in its name plays as a reply that was cut off.
    """

    provider = "scripted"
    scripted = True
    billed = False

    def __init__(self, folder: Path, name: str | None = None) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. scripted:DIR plays the files in DIR.")
        files = sorted(f for f in folder.iterdir() if f.is_file() and not f.name.startswith("."))
        if not files:
            raise InputError(f"{folder} has no files. Put one reply in each, such as 1.md, 2.md.")
        self.name = name or f"scripted:{folder.resolve().name}"
        self.identity: Mapping[str, str] = {}
        self._replies = [
            Reply(
                read_text(file),
                truncated=".truncated" in file.suffixes,
                cost_usd=0.0,
            )
            for file in files
        ]
        self._played = 0
        self._lock = threading.Lock()

    @property
    def has_run_out(self) -> bool:
        return self._played >= len(self._replies)

    def worst_case_usd(self, messages: Sequence[Message]) -> float:
        return 0.0

    def complete(self, messages: Sequence[Message], *, seed: int | None) -> Reply:
        with self._lock:
            turn = self._played
            self._played += 1
        return self._replies[min(turn, len(self._replies) - 1)]
