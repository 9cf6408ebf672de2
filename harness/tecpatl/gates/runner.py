"""Run any list of gates, a task's or a core's, and derive the verdict."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.result import GateResult, Label, Status, Verdict
from tecpatl.tools.deadline import OutOfTime
from tecpatl.tools.machine import own_shortages

T = TypeVar("T")
NOT_ASKED_FOR = "not asked for"


def choose(what: str, asked: Iterable[str] | None, known: Collection[str]) -> tuple[str, ...]:
    chosen = set(known if asked is None else asked)
    if unknown := chosen - set(known):
        raise InputError(f"There is no {what} {min(unknown)!r}. The {what}s: {', '.join(known)}.")
    return tuple(name for name in known if name in chosen)


def run_gates(
    names: Collection[str],
    chosen: Collection[str],
    check: Callable[[str], GateResult],
    prepare: Callable[[str], None] = lambda name: None,
) -> Iterator[GateResult]:
    """One timed result for every gate, in order. A result with a label ends the judging.

    All are prepared before any runs. Otherwise, where a late gate lacks a tool, only the wrong
    designs would get a verdict.
    """
    faults = (guarded(prepare, name) for name in names if name in chosen)
    unready = next(filter(None, faults), None)
    stop = f"{unready.name} cannot run" if unready else None
    for name in names:
        if unready and unready.name == name:
            yield unready
        elif stop or name not in chosen:
            yield GateResult(name, Status.SKIPPED, reason=stop or NOT_ASKED_FOR)
        else:
            started = time.monotonic()
            result = guarded(check, name)
            stop = f"stopped at {name}" if result.label else None
            yield replace(result, seconds=round(time.monotonic() - started, 3))


def guarded(step: Callable[[str], T], name: str) -> T | GateResult:
    try:
        with own_shortages():
            return step(name)
    except OutOfTime:
        return GateResult(name, Status.UNDECIDED, Label.TIMEOUT, "The time allowed ran out.")
    except HarnessError as error:
        reason = str(error)
    except OSError as error:
        reason = f"The machine failed: {error.strerror}."
    return GateResult(name, Status.ERROR, Label.HARNESS_ERROR, reason)


def verdict_of(deciding: GateResult | None, rejections: Mapping[str, T]) -> Verdict | T:
    """`deciding` is the result that has a label. `rejections` has each gate's failing verdict."""
    if deciding is None:
        return Verdict.PASS
    if deciding.status == Status.FAIL:
        return rejections[deciding.name]
    return Verdict.ERROR if deciding.status == Status.ERROR else Verdict.UNDECIDED
