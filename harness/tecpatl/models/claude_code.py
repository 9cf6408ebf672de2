"""A Claude model through the user's own Claude Code login, with that program's tools off."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tecpatl.errors import HarnessError, InputError
from tecpatl.models.progress import announce
from tecpatl.models.protocol import Message, ModelSettings, ProviderError, Reply
from tecpatl.models.redaction import quote
from tecpatl.tools.process import scratch_folder, tethered

PREFIX = "claude-code/"

# With any of these, the program bills an account in place of the login, and does not say so.
_BILLING_VARIABLES = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
]
# No tools, servers, hooks or memory files: the model sees our prompt and can only answer it.
_PLAIN_CHAT = [
    *("-p", "--output-format", "json"),
    *("--tools", ""),
    *("--setting-sources", ""),
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
]
_EFFORTS = ["low", "medium", "high", "xhigh", "max"]
_FATAL = re.compile(r"/login|logged in|authenticat|limit|unknown option|selected model", re.I)


class ClaudeCodeModel:
    provider = "claude-code"
    scripted = False

    def __init__(self, name: str, settings: ModelSettings) -> None:
        model = name.removeprefix(PREFIX)
        if not re.fullmatch(r"\w[\w.:@\[\]-]*", model):
            raise InputError(f"{name!r} names no model. Use, for example, {PREFIX}sonnet.")
        if settings.reasoning_effort not in (None, *_EFFORTS):
            raise InputError(f"{name} takes a --reasoning-effort of {', '.join(_EFFORTS)}.")
        billing = [variable for variable in _BILLING_VARIABLES if os.environ.get(variable)]
        if billing and os.environ.get("TECPATL_ALLOW_API_KEY") != "1":
            raise InputError(
                f"{billing[0]} is set, so Claude Code would bill it and not use your login.\n"
                "Unset it, or set TECPATL_ALLOW_API_KEY=1 to accept the bill."
            )
        program = shutil.which("claude")
        if program is None:
            raise HarnessError(f"{name} needs `claude` on PATH. Install Claude Code and log in.")
        if settings.temperature is not None:
            announce(f"{name} takes no temperature, so it is not sent.")
        self.name = name
        self.billed = bool(billing)
        self._program = Path(program).absolute()
        self._model = model
        self._settings = settings

    @cached_property
    def identity(self) -> Mapping[str, str]:
        output, _ = self._run(["--version"], "")
        found = re.search(r"\d+(\.\d+)+", output)
        return {"claude_code": found[0]} if found else {}

    def worst_case_usd(self, messages: Sequence[Message]) -> float | None:
        return None if self.billed else 0.0

    def complete(self, messages: Sequence[Message], *, seed: int | None) -> Reply:
        system = "\n\n".join(message.content for message in messages if message.role == "system")
        arguments = [*_PLAIN_CHAT, "--model", self._model, "--system-prompt", system]
        parameters: dict[str, object] = {}
        if effort := self._settings.reasoning_effort:
            arguments += ["--effort", effort]
            parameters["effort"] = effort
        if self._settings.max_tokens:
            parameters["max_output_tokens"] = self._settings.max_tokens

        started = time.monotonic()
        result = self._result(*self._run(arguments, _as_one_prompt(messages)))
        usage = result.get("usage") or {}
        inputs = [n for name, n in usage.items() if name.endswith("input_tokens") and n]
        return Reply(
            result["result"],
            truncated=result.get("stop_reason") == "max_tokens",
            prompt_tokens=sum(inputs) if inputs else None,
            completion_tokens=usage.get("output_tokens"),
            cost_usd=result.get("total_cost_usd"),
            billed=self.billed,
            parameters=parameters,
            seconds=time.monotonic() - started,
        )

    def _run(self, arguments: Sequence[str], prompt: str) -> tuple[str, str]:
        """Run it in an empty folder, with the user's environment: the login is found by that."""
        environment = dict(os.environ)
        if self._settings.max_tokens:
            environment["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(self._settings.max_tokens)
        seconds = self._settings.timeout_seconds or 600
        with scratch_folder() as files, scratch_folder() as empty:
            stdin, stdout, stderr = files / "stdin", files / "stdout", files / "stderr"
            stdin.write_text(prompt, encoding="utf-8", errors="replace")
            argv: list[str | Path] = [self._program, *arguments]
            with (
                stdout.open("wb") as out,
                stderr.open("wb") as err,
                tethered(argv, empty, env=environment, stdin=stdin, stdout=out, stderr=err) as run,
            ):
                try:
                    run.wait(seconds)
                except subprocess.TimeoutExpired:
                    raise ProviderError(
                        f"{self.name} gave no reply in {seconds:g} s. Raise --timeout."
                    ) from None
            return stdout.read_text("utf-8", "replace"), stderr.read_text("utf-8", "replace")

    def _result(self, output: str, complaints: str) -> dict[str, Any]:
        try:
            result = json.loads(output)
        except ValueError:
            result = None
        if isinstance(result, list) and result:
            result = result[-1]  # In verbose mode it lists every message, and the result last.
        if not isinstance(result, dict):
            words = complaints.strip() or output.strip() or "it printed nothing"
        elif result.get("is_error") or not isinstance(result.get("result"), str):
            words = str(result.get("result") or result.get("subtype") or output)
        else:
            return result
        raise ProviderError(
            f"{self.name} failed: {quote(words)}\nRun `claude` to check its login and version.",
            fatal=bool(_FATAL.search(words)),
        )


def _as_one_prompt(messages: Sequence[Message]) -> str:
    """The program takes one turn, so a longer chat goes in as a transcript."""
    turns = [message for message in messages if message.role != "system"]
    if len(turns) == 1:
        return turns[0].content
    return "\n\n".join(f"<{turn.role}>\n{turn.content}\n</{turn.role}>" for turn in turns)
