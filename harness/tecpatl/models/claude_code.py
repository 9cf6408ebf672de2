"""A Claude model through the user's own Claude Code login. Its tools are off, unless it edits."""

import copy
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from tecpatl.errors import InputError
from tecpatl.models.claude_stream import Event, read_stream
from tecpatl.models.program import Program, as_one_prompt, bills_a_key
from tecpatl.models.progress import announce
from tecpatl.models.protocol import Message, ModelSettings, Reply
from tecpatl.models.retry import Backoff, Retrying

PREFIX = "claude-code/"

_BILLING_VARIABLES = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
]
# No servers, hooks or memory files: the model sees our prompt alone.
_PLAIN_CHAT = [
    # Only the partial messages always say why a message stopped.
    *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
    *("--setting-sources", ""),
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
]
# No shell, and in this mode no file outside its folder.
_EDITING = ["--tools", "Read,Edit,Write,Glob,Grep", "--permission-mode", "acceptEdits"]
_EFFORTS = ["low", "medium", "high", "xhigh", "max"]


class ClaudeCodeModel(Retrying):
    provider = "claude-code"
    scripted = False

    def __init__(self, name: str, settings: ModelSettings, most_usd: float | None = None) -> None:
        """The program stops a billed call once it has cost `most_usd`."""
        model = name.removeprefix(PREFIX)
        if not re.fullmatch(r"\w[\w.:@\[\]-]*", model):
            raise InputError(f"{name!r} names no model. Use, for example, {PREFIX}sonnet.")
        if settings.reasoning_effort not in (None, *_EFFORTS):
            raise InputError(f"{name} takes a --reasoning-effort of {', '.join(_EFFORTS)}.")
        self.billed = bills_a_key("Claude Code", _BILLING_VARIABLES)
        program = Program.find("claude", "Claude Code", name, settings.timeout_seconds)
        if settings.max_tokens:
            program = replace(
                program, env={"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(settings.max_tokens)}
            )
        for setting in settings.sampling:
            announce(f"{name} takes no {setting}, so it is not sent.")
        self.name = name
        self.backoff = Backoff()
        self._program = program
        self._model = model
        self._settings = settings
        self._most_usd = most_usd
        self._folder: Path | None = None

    @cached_property
    def identity(self) -> Mapping[str, str]:
        output, _ = self._program.run(["--version"], "")
        found = re.search(r"\d+(\.\d+)+", output)
        return {"claude_code": found[0]} if found else {}

    def editing(self, folder: Path) -> Self:
        """The same, with tools to read and write in `folder`."""
        other = copy.copy(self)
        other._folder = folder
        return other

    def worst_case_usd(self, messages: Sequence[Message]) -> float | None:
        return self._most_usd if self.billed else 0.0

    def try_once(self, messages: Sequence[Message], *, seed: int | None) -> Reply:
        system = "\n\n".join(message.content for message in messages if message.role == "system")
        arguments = [*_PLAIN_CHAT, "--model", self._model]
        if self._folder:
            arguments += [*_EDITING, "--append-system-prompt", system]
        else:
            arguments += ["--tools", "", "--system-prompt", system]
        if self.billed and self._most_usd:
            arguments += ["--max-budget-usd", f"{self._most_usd:.4f}"]
        parameters: dict[str, object] = {}
        if effort := self._settings.reasoning_effort:
            arguments += ["--effort", effort]
            parameters["effort"] = effort
        if self._settings.max_tokens:
            parameters["max_output_tokens"] = self._settings.max_tokens

        started = time.monotonic()
        prompt = as_one_prompt([message for message in messages if message.role != "system"])
        output, complaints = self._program.run(arguments, prompt, self._folder)
        stream = read_stream(output, is_editing=self._folder is not None)
        end = stream.end or Event()
        if stream.text is None:
            # A stream that breaks off holds the model's words, which name no cause.
            plain = " ".join(line for line in output.split("\n") if not line.startswith("{"))
            silence = "its output broke off" if output.strip() else "it printed nothing"
            stated = stream.notice.text or end.result or end.subtype
            is_free = end.total_cost_usd == 0 and not stream.has_begun
            raise self._program.failure(
                stated or complaints.strip() or plain.strip() or silence,
                kind=str(stream.notice.error or ""),
                has_begun=stream.has_begun,
                may_be_billed=self.billed and not is_free,
            )
        reply = Reply(
            stream.text,
            truncated=stream.truncated,
            prompt_tokens=end.prompt_tokens,
            completion_tokens=(end.usage or {}).get("output_tokens"),
            cost_usd=end.total_cost_usd,
            billed=self.billed,
            parameters=parameters,
            seconds=time.monotonic() - started,
        )
        return self._program.require_words(reply)
