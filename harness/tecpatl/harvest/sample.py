"""Choose the recorded failures that a replay asks a model to repair."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tecpatl.agent.plan import seed_of
from tecpatl.dataset.run import Run
from tecpatl.errors import InputError
from tecpatl.harvest.starts import is_rejection
from tecpatl.tasks.suite import load_task, task_folders
from tecpatl.tasks.task import Task


@dataclass(frozen=True)
class Failure:
    task: Task
    spec_level: str
    verilog: str
    run_id: str
    attempt: int
    label: str | None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.task.content_hash, self.spec_level, self.verilog


def choose_failures(
    runs: Iterable[Run], labels: Collection[str], limit: int, seed: int, tasks: Path | None = None
) -> tuple[list[Failure], Counter[str]]:
    """A seeded sample, and the counts of what was left out.

    A run gives one failure at most, and a design counts once, to keep the trials independent.
    """
    known, load = task_folders(tasks), cache(lambda name: load_task(name, tasks))
    found: dict[tuple[str, str, str], Failure] = {}
    left_out: Counter[str] = Counter()
    for run in runs:
        head = run.head
        rejected = [
            (number, design)
            for number, design in run.designs.items()
            if is_rejection(design.verdict) and (not labels or design.label in labels)
        ]
        if not rejected:
            continue
        if head.task not in known or load(head.task).content_hash != head.task_hash:
            left_out["its task has changed, or is not here"] += 1
            continue
        number, design = rejected[0]
        source = design.verilog or ""
        failure = Failure(
            load(head.task), head.spec_level, source, head.run_id, number, design.label
        )
        if found.setdefault(failure.key, failure) is not failure:
            left_out["the same design as another"] += 1
    if not found:
        why = "".join(f" {count} left out: {reason}." for reason, count in left_out.items())
        raise InputError(f"There is no rejected design to replay.{why}\nA sweep records some.")
    return sorted(found.values(), key=lambda f: seed_of(seed, *f.key))[:limit], left_out
