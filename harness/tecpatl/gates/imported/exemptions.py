"""No design is held to a check that its suite's own reference cannot pass."""

from collections.abc import Iterable
from dataclasses import replace

from tecpatl.gates.job import Job
from tecpatl.gates.result import Finding
from tecpatl.tasks.task import Task

WAIVABLE = ("delay", "sim_synth_difference")
"""Lint findings that give a design no way to print, or to reach outside itself."""


def waive(task: Task, findings: Iterable[Finding]) -> list[Finding]:
    kinds = task.imported.waived if task.imported else ()
    return [replace(f, severity="warning") if f.kind in kinds else f for f in findings]


def why_skipped(job: Job, gate: str) -> str | None:
    task = job.task
    if task.imported is None or gate not in task.imported.skipped:
        return None
    if gate == "synth" and task.reference:
        from tecpatl.gates.synth import check_structure  # which imports lint, and lint this

        # A latch in the reference excuses no design that drives its inputs, and so the stimulus.
        if check_structure(job) and not check_structure(replace(job, source=task.reference)):
            return None
    return task.imported.skipped[gate]
