"""The rows of an export. These classes are its format: see docs/dataset.md before changing one."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from tecpatl.dataset.failures import Step, diff_of, is_reference_mismatch, steps
from tecpatl.dataset.records import Attempt
from tecpatl.dataset.run import Run
from tecpatl.gates.result import Verdict
from tecpatl.tasks.design import Design
from tecpatl.tasks.task import Task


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
    mode: str
    model_called: bool
    assurance: str | None
    """The level of the attempt's pass. In a repair, that is the repaired design's."""
    searched_cycles: int | None
    judge_digest: str | None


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


class PairRow(Row, frozen=True, kw_only=True):
    """The columns that it shares with the other tables describe the chosen reply."""

    prompt: list[Message]
    chosen: list[Message]
    rejected: list[Message]
    is_repair: bool
    rejected_run_id: str
    rejected_attempt: int
    rejected_model: str
    rejected_verdict: str
    rejected_label: str | None


class PromptRow(Struct, frozen=True, kw_only=True):
    """It comes from a task, and from no run."""

    id: str
    suite: str
    task: str
    task_hash: str
    spec_level: str
    prompt: list[Message]


TABLES: dict[str, type[Row | PromptRow]] = {
    "attempts": AttemptRow,
    "repairs": RepairRow,
    "chat": ChatRow,
    "pairs": PairRow,
    "prompts": PromptRow,
}


def rows(
    run: Run, *, task_is_current: bool, lessons: bool = True, reasoning: bool = False
) -> Iterator[Row]:
    """Without `lessons`, a pass gives no row of `repairs` or `chat`."""
    for attempt in run.attempts:
        if attempt.verdict != Verdict.ERROR:
            rejudged = attempt.attempt in run.rejudgements
            yield _attempt(attempt, rejudged, facts_of(run, attempt, task_is_current))
    for step in steps(run):
        if lessons and step.passed and isinstance(step.record, Attempt):
            facts = facts_of(run, step.record, task_is_current)
            yield from _lessons(step, step.record, run, facts, reasoning)


def prompt_row(task: Task, spec_level: str, prompt: list[Message]) -> PromptRow:
    return PromptRow(
        id=digest(task.suite, task.name, *(message.content for message in prompt)),
        suite=task.suite,
        task=task.name,
        task_hash=task.content_hash,
        spec_level=spec_level,
        prompt=prompt,
    )


def repairs_a_reference_mismatch(run: Run) -> bool:
    return any(s.passed and s.before and is_reference_mismatch(run, s.before) for s in steps(run))


def facts_of(run: Run, attempt: Attempt, task_is_current: bool) -> dict[str, Any]:
    """The columns of every `Row`, but for its id."""
    head = {key: getattr(run.head, key) for key in Row.__struct_fields__ if hasattr(run.head, key)}
    return head | {
        "task_is_current": task_is_current,
        "attempt": attempt.attempt,
        "assurance": attempt.assurance and attempt.assurance.level,
        "searched_cycles": attempt.assurance and attempt.assurance.searched_cycles,
        "judge_digest": run.judge_digest(attempt.attempt),
    }


def _attempt(attempt: Attempt, rejudged: bool, facts: dict[str, Any]) -> AttemptRow:
    copied = {key for key in AttemptRow.__struct_fields__ if hasattr(attempt, key)} - {"prompt"}
    return AttemptRow(
        id=f"{attempt.run_id}-{attempt.attempt}",
        prompt=prompt_of(attempt),
        rejudged=rejudged,
        gates_json=json.dumps(attempt.gates),
        parameters_json=json.dumps(attempt.parameters),
        **{key: getattr(attempt, key) for key in copied} | facts,
    )


def _lessons(
    step: Step, passing: Attempt, run: Run, facts: dict[str, Any], reasoning: bool
) -> Iterator[Row]:
    design, prompt = passing.verilog or "", prompt_of(passing)
    yield ChatRow(
        id=digest(*(message.content for message in prompt), design),
        is_repair=step.before is not None and not step.before.passed,
        messages=[*prompt, answer_of(passing, reasoning)],
        **facts,
    )
    if step.before and step.before.failed:
        failed = step.before.record
        yield RepairRow(
            id=digest(facts["task"], facts["spec_level"], failed.verilog or "", design),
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


def answer_of(attempt: Attempt, reasoning: bool) -> Message:
    """Reasoning that came apart from the reply goes where chat templates look for it."""
    # A model that learns from a reply that was cut off would learn to stop in mid-sentence.
    text = bare_design(attempt).content if attempt.truncated else attempt.reply
    thought = (attempt.reasoning or "").strip()
    if reasoning and thought and not text.lstrip().startswith("<think>"):
        text = f"<think>\n{thought}\n</think>\n\n{text.lstrip()}"
    return Message("assistant", text)


def bare_design(attempt: Attempt) -> Message:
    return Message("assistant", Design.of(attempt.verilog or "").markdown)


def prompt_of(attempt: Attempt) -> list[Message]:
    return [Message(turn.get("role", ""), turn.get("content", "")) for turn in attempt.prompt]


def digest(*texts: str) -> str:
    """Layout alone does not make a design another one."""
    return hashlib.sha256(json.dumps([text.split() for text in texts]).encode()).hexdigest()[:20]
