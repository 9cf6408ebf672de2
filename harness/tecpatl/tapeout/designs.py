"""Choose the design to build. Whatever its history, today's gates judge it first."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tecpatl.dataset.costs import cost_of
from tecpatl.dataset.reader import OnDamage, read_runs
from tecpatl.dataset.records import Attempt, Design
from tecpatl.dataset.run import Run
from tecpatl.errors import HarnessError, InputError, TecpatlError
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Verdict
from tecpatl.gates.tapeout.build import sources_sha256
from tecpatl.tasks import design as files
from tecpatl.tasks.record import design_of, history, standing_record
from tecpatl.tasks.task import Task


class Rejected(TecpatlError):
    """The design is not fit to build."""

    exit_status = 1


def the_reference(task: Task) -> Design:
    return _judged(task, _design(task, task.reference, "reference"))


def the_record(task: Task) -> Design:
    if (record := standing_record(task)) is None:
        raise InputError(
            f"{task.name} has no record. A challenge gets one from `tecpatl record enter`."
        )
    return _judged(task, _design(task, design_of(task, record).text, "record"))


def from_file(task: Task, path: Path) -> Design:
    source = files.Design.read(path).text
    return from_text(task, source, origin_of(task, source))


def from_text(task: Task, source: str, origin: str = "file") -> Design:
    return _judged(task, _design(task, source, origin))


def origin_of(task: Task, source: str) -> str:
    """What a design is by its text alone. `record` includes those that have been beaten."""
    if source == task.reference:
        return "reference"
    is_record = any(source == design_of(task, record).text for record in history(task))
    return "record" if is_record else "file"


def best_pass(task: Task, place: Path, on_damage: OnDamage) -> Design:
    """Of the passes in a trace, or in a folder of them, the best that still passes."""
    passes = _ranked(task, read_runs([place] if place.exists() else [], on_damage))
    if not passes:
        raise InputError(
            f"No run of {task.name} has passed in {place}.\nMake one with `tecpatl run "
            f"{task.name}`, or emit with --design FILE or --reference."
        )
    rejections: dict[str, Rejected] = {}
    for design in passes:
        if design.sources_sha256 not in rejections:
            try:
                return _judged(task, design)
            except Rejected as rejection:
                rejections[design.sources_sha256] = rejection
    raise rejections[passes[0].sources_sha256]


def _ranked(task: Task, runs: Iterable[Run]) -> list[Design]:
    passes = [(run, run.best_pass) for run in runs if run.head.task == task.name]
    ranked = sorted(
        ((run, attempt) for run, attempt in passes if attempt), key=lambda p: _rank(task, *p)
    )
    return [
        _design(
            task,
            attempt.verilog or "",
            "trace",
            run_id=run.head.run_id,
            attempt=attempt.attempt,
            model=run.head.model,
            scripted=run.head.scripted,
            mutant=_mutant(run),
        )
        for run, attempt in ranked
    ]


def _mutant(run: Run) -> str | None:
    return run.head.start.source if run.head.start and run.head.origin == "mutant" else None


def _rank(
    task: Task, run: Run, attempt: Attempt
) -> tuple[bool, bool, bool, float, bool, float, str]:
    """A model's own before the rest; then on today's task, cheapest, proven, smallest and first."""
    gates = {gate["name"]: gate for gate in attempt.gates}
    cells = gates.get("synth", {}).get("cells")
    return (
        run.head.scripted,
        _mutant(run) is not None,
        run.head.task_hash != task.content_hash,
        cost.value if (cost := cost_of(attempt)) else float("inf"),
        gates.get("formal", {}).get("status") != "pass",
        sum(cells.values()) if cells else float("inf"),
        attempt.time,
    )


def _design(task: Task, source: str, origin: str, **run: Any) -> Design:
    source = files.Design.of(source).text  # as the judge reads it
    return Design(
        task=task.name,
        task_hash=task.content_hash,
        origin=origin,
        sources_sha256=sources_sha256([task.link(source).text, *task.given.values()]),
        verilog=source,
        **run,
    )


def _judged(task: Task, design: Design) -> Design:
    judgement = judge(task, design.verilog)
    name = f"The design of run {design.run_id}" if design.run_id else "The design"
    if judgement.verdict in (Verdict.ERROR, Verdict.UNDECIDED):
        raise HarnessError(f"{name} could not be judged. {judgement.feedback}")
    if judgement.verdict != Verdict.PASS:
        raise Rejected(f"{name} is rejected: {judgement.verdict}.\n{judgement.feedback}")
    return design
