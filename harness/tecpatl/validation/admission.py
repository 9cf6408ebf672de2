"""A challenge is admitted only if its record is well beyond what a model writes at first try."""

from collections.abc import Sequence
from datetime import UTC, datetime

from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.judge import judge
from tecpatl.tasks.challenge import RECIPE
from tecpatl.tasks.design import Design
from tecpatl.tasks.record import (
    FirstTry,
    best_first_try,
    design_of,
    first_tries,
    headroom,
    is_stale,
    standing_record,
    store_design,
    write_first_tries,
)
from tecpatl.tasks.task import Task
from tecpatl.validation.fault import TaskFault, require

LEAST_HEADROOM = 1.3
LEAST_TRIES = 2


def add_first_tries(task: Task, designs: Sequence[Design], origin: str) -> None:
    """Judge each new design in full. A try on file is never dropped, or one could pick the weak."""
    if not origin.strip():
        raise InputError("Say where the designs came from, with --origin.")
    tries = list(first_tries(task))
    known = [design_of(task, old) for old in tries]
    new = [design for design in dict.fromkeys(designs) if design not in known]
    if len(tries) + len(new) < LEAST_TRIES:
        raise InputError(f"Give at least {LEAST_TRIES} different designs, each a file or a folder.")
    for design in new:
        name = f"first-try-{len(tries) + 1}{'' if design.has_names else '.v'}"
        tries.append(_judged(task, design, name, origin.strip()))
    for design, added in zip(new, tries[len(known) :], strict=True):
        store_design(task, added.design, design)
    write_first_tries(task, tries)


def rescore_first_tries(task: Task, *, only_stale: bool = True) -> int:
    """Judge those on file again, and say how many."""
    tries = first_tries(task)
    fresh = {
        old: _judged(task, design_of(task, old), old.design, old.origin)
        for old in tries
        if is_stale(task, old) or not only_stale
    }
    if fresh:
        write_first_tries(task, [fresh.get(old, old) for old in tries])
    return len(fresh)


def is_admitted(task: Task) -> str:
    """From the figures on file, with no tool."""
    try:
        record, tries = standing_record(task), first_tries(task)
        for first_try in tries:
            design_of(task, first_try)
    except InputError as error:
        raise TaskFault(str(error)) from error
    if not (record and tries):
        return f"not measured: no {'first tries' if record else 'record'} yet"
    require(
        not is_stale(task, record) and not any(is_stale(task, entry) for entry in tries),
        f"A cost on file is of an older task or recipe. Run: tecpatl record rescore {task.name}",
    )
    if (ratio := headroom(task, record)) is None:
        return f"none of {len(tries)} first tries is right"
    words = f"{ratio:.3f} times better than the best of {len(tries)} first tries"
    require(ratio >= LEAST_HEADROOM, f"The record is {words}. It must be {LEAST_HEADROOM} times.")
    return f"the record is {words}"


def first_tries_hold(task: Task) -> str:
    """Each gets the verdict and the cost that are on file."""
    for old in first_tries(task):
        new = _judged(task, design_of(task, old), old.design, old.origin)
        require(
            (new.verdict, new.cost) == (old.verdict, old.cost),
            f"{old.design} gets {new.verdict} and a cost of {new.cost}, "
            f"not {old.verdict} and {old.cost}.",
        )
    best = best_first_try(task)
    return f"the best costs {best.cost:,.10g}" if best else "no right first try"


def _judged(task: Task, design: Design, name: str, origin: str) -> FirstTry:
    judgement = judge(task, design)
    if judgement.verdict.exit_status == 3:
        raise HarnessError(f"{name} gets no verdict, so nothing is stored. {judgement.feedback}")
    return FirstTry(
        design=name,
        origin=origin,
        date=datetime.now(UTC).date().isoformat(),
        task_hash=task.content_hash,
        recipe=RECIPE,
        verdict=judgement.verdict.value,
        label=judgement.label.value if judgement.label else None,
        cost=judgement.cost.value if judgement.cost else None,
    )
