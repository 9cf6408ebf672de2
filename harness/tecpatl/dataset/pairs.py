"""Pair a reply that passed with one that the tools rejected, for preference training."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from msgspec import Struct, msgpack

from tecpatl.dataset.failures import Step, is_reference_mismatch, steps
from tecpatl.dataset.records import Attempt
from tecpatl.dataset.rows import (
    Message,
    PairRow,
    answer_of,
    bare_design,
    digest,
    facts_of,
    prompt_of,
)
from tecpatl.dataset.run import Run
from tecpatl.gates.result import Status, Verdict


class _Reply(Struct, frozen=True):
    facts: dict[str, Any]
    prompt: list[Message]
    answer: Message
    substance: str
    """A digest of its design, or of its text if it has none."""
    is_repair: bool
    verdict: str
    label: str | None
    unpassed_gates: set[str]
    """Those that rejected it; or of a pass, those that it was spared."""


class Pairing:
    """Replies to one prompt can be in any run, so they wait on disk until all runs are read."""

    def __init__(self, reasoning: bool, reference_mismatches: bool) -> None:
        self._reasoning = reasoning
        self._reference_mismatches = reference_mismatches
        self._waiting = sqlite3.connect("")  # a temporary file
        self._waiting.execute("CREATE TABLE replies (question, reply)")

    def add(self, run: Run, *, task_is_current: bool, repairs: bool) -> None:
        head = run.head
        if head.kind != "task":
            return

        def keep(attempt: Attempt, asked: Attempt, answer: Message, is_repair: bool) -> None:
            prompt = prompt_of(asked)
            terms = [head.suite, head.task, head.task_hash, head.spec_level, head.mode]
            terms.append(str(head.scripted))
            # A repair is set only against the design that it mended.
            terms += [head.run_id] * is_repair
            reply = _Reply(
                facts_of(run, attempt, task_is_current),
                prompt,
                answer,
                digest(attempt.verilog or attempt.reply),
                is_repair,
                attempt.verdict,
                attempt.label,
                _unpassed_gates(attempt),
            )
            question = digest(*terms, *(message.content for message in prompt))
            self._waiting.execute(
                "INSERT INTO replies VALUES (?, ?)", (question, msgpack.encode(reply))
            )

        for step in steps(run):
            if not (attempt := self._evidence(run, step)):
                continue
            if step.passed and not repairs:
                continue
            keep(attempt, attempt, answer_of(attempt, self._reasoning), False)
            failed = step.passed and step.before and self._evidence(run, step.before)
            if failed and run.attempts[0].attempt == 1:
                # The repair's own words answer its feedback, and not the run's first prompt.
                for side in (attempt, failed):
                    keep(side, run.attempts[0], bare_design(side), True)

    def pairs(self) -> Iterator[PairRow]:
        """Each different failure once, against the passes in turn."""
        found = self._waiting.execute("SELECT * FROM replies ORDER BY question, rowid")
        for _, group in groupby(found, itemgetter(0)):
            passes: dict[str, _Reply] = {}
            failures: dict[str, _Reply] = {}
            for _, stored in group:
                reply = msgpack.decode(stored, type=_Reply)
                side = passes if reply.verdict == Verdict.PASS else failures
                side.setdefault(reply.substance, reply)
            # Two judges can disagree on a design. It is then evidence of nothing.
            for disputed in passes.keys() & failures.keys():
                del passes[disputed], failures[disputed]
            for turn, failure in enumerate(failures.values()):
                failed = failure.unpassed_gates
                if better := [p for p in passes.values() if p.unpassed_gates.isdisjoint(failed)]:
                    yield _pair(better[turn % len(better)], failure)

    def close(self) -> None:
        self._waiting.close()

    def _evidence(self, run: Run, step: Step) -> Attempt | None:
        """Its attempt, if that has a verdict which says how good the model's reply was."""
        attempt = step.record
        if not (isinstance(attempt, Attempt) and step.decided):
            return None
        if step.passed:
            return attempt
        # A repeat has only the verdict of the design that it repeats.
        if attempt.verdict == Verdict.NO_PROGRESS:
            return attempt if step.before and self._evidence(run, step.before) else None
        is_doubtful = is_reference_mismatch(run, step) and not self._reference_mismatches
        return None if attempt.truncated or is_doubtful else attempt


def _unpassed_gates(attempt: Attempt) -> set[str]:
    status = Status.SKIPPED if attempt.verdict == Verdict.PASS else Status.FAIL
    return {str(gate.get("name")) for gate in attempt.gates if gate.get("status") == status}


def _pair(chosen: _Reply, rejected: _Reply) -> PairRow:
    prompt = [message.content for message in chosen.prompt]
    return PairRow(
        id=digest(*prompt, chosen.substance, rejected.substance),
        prompt=chosen.prompt,
        chosen=[chosen.answer],
        rejected=[rejected.answer],
        is_repair=chosen.is_repair,
        rejected_run_id=rejected.facts["run_id"],
        rejected_attempt=rejected.facts["attempt"],
        rejected_model=rejected.facts["model"],
        rejected_verdict=rejected.verdict,
        rejected_label=rejected.label,
        **chosen.facts,
    )
