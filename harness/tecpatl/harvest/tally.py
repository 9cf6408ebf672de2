"""How a sweep stands. Runs that began from a mutant or an escalation have rows of their own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tecpatl.dataset.records import Attempt, Charge
from tecpatl.dataset.run import Run
from tecpatl.gates.result import Verdict
from tecpatl.harvest.slots import Slot, is_finished, runs_by_slot


@dataclass(frozen=True)
class Tally:
    model: str
    origin: str
    finished: int
    passed: int
    repaired: int
    """The passes that came after a rejected design."""
    errors: int
    left: int
    """Not begun, or not at their end."""
    cost_usd: float
    """What was billed, for the runs that were retried too."""
    unpriced_calls: int
    last_error: str | None
    worst_case_usd: float = 0.0
    """The part of `cost_usd` that is the worst case of calls that gave no reply, or no count."""


def _was_repaired(run: Run) -> bool:
    return any(run.first_pass and number < run.first_pass.attempt for number in run.designs)


def tally(
    runs: Sequence[Run], owed: Iterable[Slot] = (), charges: Sequence[Charge] = ()
) -> list[Tally]:
    slots: dict[Slot, Run | None] = {**dict.fromkeys(owed), **runs_by_slot(runs)}
    groups = defaultdict(list)
    for slot, run in slots.items():
        groups[slot.model, slot.origin].append(run)
    rows = []
    for group, members in sorted(groups.items()):
        finished = [run for run in members if run and is_finished(run)]
        passed = [run for run in finished if run.verdict == Verdict.PASS]
        errors = [run.end for run in members if run and run.end and not is_finished(run)]
        paid_for = [run for run in runs if (run.head.model, run.head.origin) == group]
        ids = {run.head.run_id for run in paid_for}
        bills: list[Attempt | Charge] = [a for run in paid_for for a in run.attempts if a.billed]
        bills += [charge for charge in charges if charge.purpose.run_id in ids]
        costs = [bill.usd for bill in bills]
        worst_cases = [bill.usd for bill in bills if bill.cost_usd is None]
        rows.append(
            Tally(
                *group,
                finished=len(finished),
                passed=len(passed),
                repaired=sum(map(_was_repaired, passed)),
                errors=len(errors),
                left=len(members) - len(finished) - len(errors),
                cost_usd=round(sum(filter(None, costs), 0.0), 6),
                unpriced_calls=costs.count(None),
                last_error=max(errors, key=lambda end: end.time).reason if errors else None,
                worst_case_usd=round(sum(filter(None, worst_cases), 0.0), 6),
            )
        )
    return rows
