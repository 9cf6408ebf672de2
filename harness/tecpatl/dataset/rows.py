"""The rows of an export. These classes are its format: see docs/dataset.md before changing one."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from tecpatl.dataset.failures import Step, diff_of, steps
from tecpatl.dataset.records import Attempt
from tecpatl.dataset.run import Run
from tecpatl.gates.result import Verdict


class Message(Struct, frozen=True):
    role: str
    content: str


class Row(Struct, frozen=True, kw_only=True):
    id: str
    """Rows with the same content have the same id, and only the first is kept."""
    run_id: str
    attempt: int
    suite: str
    task: str
    task_hash: str
    task_is_current: bool
    spec_level: str
    model: str
    origin: str
    scripted: bool


class AttemptRow(Row, frozen=True, kw_only=True):
    time: str
    prompt: list[Message]
    reply: str
    reasoning: str | None
    truncated: bool
    verilog: str | None
    verdict: str
    label: str | None
    feedback: str
    rejudged: bool
    gates_json: str
    parameters_json: str
    prompt_tokens: int | None
    completion_tokens: int | None
    cost_usd: float | None


class RepairRow(Row, frozen=True, kw_only=True):
    prompt: list[Message]
    failed_verilog: str
    verdict: str
    label: str | None
    feedback: str
    rejudged: bool
    repaired_verilog: str
    diff: str


class ChatRow(Row, frozen=True, kw_only=True):
    is_repair: bool
    messages: list[Message]


TABLES: dict[str, type[Row]] = {"attempts": AttemptRow, "repairs": RepairRow, "chat": ChatRow}


def rows(run: Run, *, task_is_current: bool) -> Iterator[Row]:
    head = run.head
    keys = ("run_id", "suite", "task", "task_hash", "spec_level", "model", "origin", "scripted")
    facts = {key: getattr(head, key) for key in keys} | {"task_is_current": task_is_current}
    for attempt in run.attempts:
        if attempt.verdict != Verdict.ERROR:
            yield _attempt(attempt, attempt.attempt in run.rejudgements, facts)
    for step in steps(run):
        if step.passed and isinstance(step.record, Attempt):
            yield from _lessons(step, step.record, run, facts | {"attempt": step.number})


def _attempt(attempt: Attempt, rejudged: bool, facts: dict[str, Any]) -> AttemptRow:
    copied = {key for key in AttemptRow.__struct_fields__ if hasattr(attempt, key)} - {"prompt"}
    return AttemptRow(
        id=f"{attempt.run_id}-{attempt.attempt}",
        prompt=_messages(attempt),
        rejudged=rejudged,
        gates_json=json.dumps(attempt.gates),
        parameters_json=json.dumps(attempt.parameters),
        **facts | {key: getattr(attempt, key) for key in copied},
    )


def _lessons(step: Step, passing: Attempt, run: Run, facts: dict[str, Any]) -> Iterator[Row]:
    design, prompt = passing.verilog or "", _messages(passing)
    # A model that learns from a reply that was cut off would learn to stop in mid-sentence.
    answer = f"```verilog\n{design.strip()}\n```" if passing.truncated else passing.reply
    yield ChatRow(
        id=_digest(*(message.content for message in prompt), design),
        is_repair=step.before is not None and not step.before.passed,
        messages=[*prompt, Message("assistant", answer)],
        **facts,
    )
    if step.before and step.before.failed:
        failed = step.before.record
        yield RepairRow(
            id=_digest(facts["task"], facts["spec_level"], failed.verilog or "", design),
            prompt=prompt,
            failed_verilog=failed.verilog or "",
            verdict=failed.verdict,
            label=failed.label,
            feedback=failed.feedback,
            rejudged=step.before.number in run.rejudgements,
            repaired_verilog=design,
            diff=diff_of(step) or "",
            **facts,
        )


def _messages(attempt: Attempt) -> list[Message]:
    return [Message(turn.get("role", ""), turn.get("content", "")) for turn in attempt.prompt]


def _digest(*texts: str) -> str:
    """Layout alone does not make a design another one."""
    return hashlib.sha256(json.dumps([text.split() for text in texts]).encode()).hexdigest()[:20]
