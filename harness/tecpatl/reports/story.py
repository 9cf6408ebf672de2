"""The words and evidence of one run, for the terminal and the site alike."""

import re
from collections.abc import Sequence

import msgspec

from tecpatl.dataset.costs import cost_of
from tecpatl.dataset.failures import Step
from tecpatl.dataset.records import Attempt, Start
from tecpatl.dataset.run import Run
from tecpatl.gates.result import GateResult, Label, Status, Verdict
from tecpatl.reports.table import count, dollars
from tecpatl.reports.waveform import Waveform, waveform
from tecpatl.tasks.design import Place
from tecpatl.tasks.parameters import spelled


def verdict_words(record: Attempt | Start) -> str:
    detail = record.label or record.assurance
    words = f"{record.verdict} ({detail})" if detail else record.verdict
    return f"{words}, {cost}" if (cost := cost_of(record)) else words


def ending(run: Run) -> str:
    if (best := run.best_pass) and cost_of(best):
        attempts = f"{len(run.attempts)}{'' if run.end else ' so far'}"
        return f"Best at attempt {best.attempt} of {attempts}: {verdict_words(best)}"
    if passing := run.best_pass:
        return f"PASS at attempt {passing.attempt}" + f" ({run.assurance})" * bool(run.assurance)
    return f"{run.verdict or 'Unfinished'} after {count(len(run.attempts), 'attempt')}"


def outage(run: Run) -> str | None:
    """What cut the run short, unless its last attempt says so already."""
    if run.end is None or not (run.verdict == Verdict.ERROR or run.is_challenge):
        return None
    return None if run.attempts and run.attempts[-1].feedback == run.end.reason else run.end.reason


def title(run: Run, step: Step) -> str:
    if isinstance(step.record, Start):
        return f"Starting point, from {run.head.origin} {step.record.source}"
    return f"Attempt {step.number}"


def effort(step: Step) -> str:
    if isinstance(attempt := step.record, Start):
        return ""
    parts = [
        attempt.completion_tokens and count(attempt.completion_tokens, "token"),
        f"{attempt.model_seconds:.1f} s to reply",
        f"{attempt.judge_seconds:.1f} s to judge",
        attempt.cost_usd and dollars(attempt.cost_usd),
        attempt.truncated and "the reply was cut off",
    ]
    return ", ".join(str(part) for part in parts if part)


def has_words(attempt: Attempt) -> bool:
    """Whether its reply is more than its design in a fence."""
    return bool(
        re.sub(r"```\w*", "", attempt.reply.replace((attempt.verilog or "").strip(), "")).strip()
    )


def overturned(run: Run, step: Step) -> str | None:
    if (original := run.originals.get(step.number)) is None:
        return None
    day = run.rejudgements[step.number].time[:10]
    return f"Rejudged on {day}. At the time, the verdict was {verdict_words(original)}."


def gate_results(record: Attempt | Start) -> list[GateResult]:
    """Labels are an open set. A gate of a shape that this version does not know is passed over."""
    results = []
    for gate in record.gates:
        label = gate.get("label") if gate.get("label") in [*Label] else None
        try:
            results.append(msgspec.convert({**gate, "label": label}, GateResult))
        except msgspec.ValidationError:
            continue
    return results


def was_reached(gate: GateResult) -> bool:
    return not (gate.status == Status.SKIPPED and (gate.reason or "").startswith("stopped"))


def faulty_lines(gates: Sequence[GateResult]) -> frozenset[Place]:
    errors = (f for gate in gates for f in gate.findings if f.severity == "error")
    return frozenset(Place(f.file, f.line) for f in errors if f.line)


def first_waveform(gates: Sequence[GateResult]) -> tuple[str, Waveform] | None:
    """Of the first failure that has cycles to show, with what found it."""
    found = []
    for gate in gates:
        where = f", with {spelled(gate.setting)}" if gate.setting else ""
        if gate.proof and gate.proof.counterexample:
            found.append((f"The prover's counterexample{where}", gate.proof.counterexample))
        failed = [test for test in gate.tests if not test.passed]
        found += [(f"Test {test.name}{where}", test.table) for test in failed if test.table]
    return next(((source, wave) for source, table in found if (wave := waveform(table))), None)
