"""The rows of an export. These classes are its format: see docs/dataset.md before changing one."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from msgspec import Struct

from tecpatl.dataset.costs import cheapest, cost_of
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


class ImprovementRow(Row, frozen=True, kw_only=True):
    """The columns that it shares with the other tables describe the better design."""

    prompt: list[Message]
    earlier_attempt: int
    verilog: str
    report: str
    cost: float
    better_verilog: str
    better_cost: float
    noise: float
    recipe: str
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
    "improvements": ImprovementRow,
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
    passes: dict[int, Step] = {}
    for step in steps(run):
        if lessons and step.passed and isinstance(passing := step.record, Attempt):
            facts = facts_of(run, passing, task_is_current)
            best = cheapest(a for a in run.attempts if a.attempt in passes)
            gain = _improvement(run, passes[best.attempt], step, facts) if best else None
            # After a pass the prompt asks for a lower cost, so only a gain is worth imitating.
            # A core's pass has an assurance only where it did not win, and was left unproven.
            if gain or not passes or (run.is_core and not passing.assurance):
                yield _chat(step, passing, facts, reasoning)
            yield from filter(None, [_repair(step, passing, run, facts), gain])
            passes[step.number] = step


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


def _chat(step: Step, passing: Attempt, facts: dict[str, Any], reasoning: bool) -> ChatRow:
    prompt = prompt_of(passing)
    return ChatRow(
        id=digest(*(message.content for message in prompt), passing.verilog or ""),
        is_repair=step.before is not None and not step.before.passed,
        messages=[*prompt, answer_of(passing, reasoning)],
        **facts,
    )


def _repair(step: Step, passing: Attempt, run: Run, facts: dict[str, Any]) -> RepairRow | None:
    if not (step.before and step.before.failed):
        return None
    failed, design = step.before.record, passing.verilog or ""
    return RepairRow(
        id=digest(facts["task"], facts["spec_level"], failed.verilog or "", design),
        prompt=prompt_of(passing),
        failed_verilog=failed.verilog or "",
        verdict=failed.verdict,
        label=failed.label,
        feedback=failed.feedback,
        rejudged=step.before.number in run.rejudgements,
        repaired_verilog=design,
        diff=diff_of(step) or "",
        **facts,
    )


def _improvement(run: Run, best: Step, step: Step, facts: dict[str, Any]) -> ImprovementRow | None:
    """Over the run's best until then, and by more than the noise."""
    old, new = best.record, step.record
    cost, better = cost_of(old), cost_of(new)
    versions = {run.rejudgements.get(s.number, run.head).task_hash for s in (best, step)}
    if not (cost and better and better.beats(cost) and len(versions) == 1):
        return None
    assert isinstance(new, Attempt)
    return ImprovementRow(
        id=digest(facts["task"], facts["spec_level"], old.verilog or "", new.verilog or ""),
        prompt=prompt_of(new),
        earlier_attempt=best.number,
        verilog=old.verilog or "",
        report=old.feedback,
        cost=cost.value,
        better_verilog=new.verilog or "",
        better_cost=better.value,
        noise=max(cost.noise or 0, better.noise or 0),
        recipe=better.recipe,
        diff=diff_of(replace(step, before=best)) or "",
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
