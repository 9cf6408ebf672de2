"""A model through the user's own Codex login, as the tournament's coding agent."""

import copy
import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tecpatl.errors import InputError
from tecpatl.models.program import Program, as_one_prompt
from tecpatl.models.protocol import Message, ModelSettings, ProviderError, Reply
from tecpatl.models.redaction import quote

_FATAL = re.compile(r"log ?in|unauthori|authenticat|limit|unexpected argument", re.I)


class CodexModel:
    provider = "codex"
    scripted = False

    def __init__(self, model: str, settings: ModelSettings) -> None:
        if model and not re.fullmatch(r"\w[\w.:-]*", model):
            raise InputError(f"{model!r} names no model of Codex.")
        self.name = f"codex/{model or 'default'}"
        self.billed = any(os.environ.get(name) for name in ("CODEX_API_KEY", "OPENAI_API_KEY"))
        self._program = Program.find("codex", "Codex", self.name, settings.timeout_seconds)
        self._options = ["--model", model] if model else []
        if effort := settings.reasoning_effort:
            self._options += ["--config", f'model_reasoning_effort="{effort}"']
        self._folder: Path | None = None

    @cached_property
    def identity(self) -> Mapping[str, str]:
        found = re.search(r"\d+(\.\d+)+", self._program.run(["--version"], "")[0])
        return {"codex": found[0]} if found else {}

    def editing(self, folder: Path) -> Self:
        """The same, with leave to write in `folder`."""
        other = copy.copy(self)
        other._folder = folder
        return other

    def worst_case_usd(self, messages: Sequence[Message]) -> float | None:
        return None if self.billed else 0.0

    def complete(self, messages: Sequence[Message], *, seed: int | None) -> Reply:
        arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", *self._options]
        arguments += ["--sandbox", "workspace-write" if self._folder else "read-only"]
        # Otherwise it could write in the other slots' folders, which are temporary ones too.
        for option in ("exclude_slash_tmp", "exclude_tmpdir_env_var"):
            arguments += ["--config", f"sandbox_workspace_write.{option}=true"]
        started = time.monotonic()
        output, complaints = self._program.run(
            [*arguments, "-"], as_one_prompt(messages), self._folder
        )
        events = _last_events(output)
        if "turn.completed" not in events:
            failure = events.get("turn.failed", {}).get("error") or events.get("error", {})
            words = failure.get("message") or complaints.strip()[-300:] or "it printed nothing"
            raise ProviderError(
                f"{self.name} failed: {quote(words)}\nRun `codex` to check its login and version.",
                fatal=bool(_FATAL.search(words)),
            )
        usage = events["turn.completed"].get("usage", {})
        return Reply(
            events.get("agent_message", {}).get("text", ""),
            prompt_tokens=usage.get("input_tokens"),
            completion_tokens=usage.get("output_tokens"),
            billed=self.billed,
            seconds=time.monotonic() - started,
        )


def _last_events(output: str) -> dict[str, Any]:
    """The last event or item of each type."""
    events = {}
    for line in output.split("\n"):
        with suppress(ValueError, KeyError, AttributeError):
            event = json.loads(line)
            event = event.get("item", event)
            events[event["type"]] = event
    return events
