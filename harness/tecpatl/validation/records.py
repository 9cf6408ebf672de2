"""Enter a record, publish an edition, and check that what is on file is true."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.cost.workload import run_workload
from tecpatl.gates.job import Job
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Cost, GateResult, Judgement
from tecpatl.tasks.challenge import UNSEEN_ALLOWANCE
from tecpatl.tasks.design import Design
from tecpatl.tasks.record import (
    Edition,
    Record,
    design_of,
    edition_numbers,
    first_tries,
    history,
    is_stale,
    read_edition,
    records_folder,
    standing_record,
    store_design,
    write_edition,
    write_history,
)
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.limits import Limits
from tecpatl.validation.admission import is_admitted
from tecpatl.validation.fault import TaskFault, require
from tecpatl.validation.noise import Noise, measure_noise

RENAMING_MAY_MOVE = {"area_um2": 0.02, "period_ns": 0.04}
STEADY_SEEDS = 8


@dataclass(frozen=True)
class Entry:
    judgement: Judgement
    standing: Record | None
    """The record that the design was up against."""
    noise: Noise | None = None
    entered: Record | None = None


def enter(task: Task, design: Design, origin: str) -> Entry:
    """Judge a design in full. It becomes the record if it gains more than the noise of either."""
    if not origin.strip():
        raise InputError("Say where the design came from, with --origin.")
    rescored = rescore(task)
    if rescored and rescored.judgement.verdict.exit_status == 3:
        raise HarnessError(f"The record cannot be rescored. {rescored.judgement.feedback}")
    standing = rescored.entered if rescored else standing_record(task)
    judgement = judge(task, design)
    if not judgement.cost or (standing and not standing.falls_to(judgement.cost.value)):
        return Entry(judgement, standing)
    noise = measure_noise(task, design.text, judgement.cost)
    if standing and not standing.falls_to(judgement.cost.value, noise.spread):
        return Entry(judgement, standing, noise)
    name = f"{len(history(task)) + 1:03}{'' if design.has_names else '.v'}"
    store_design(task, name, design)
    return Entry(judgement, standing, noise, _append(task, name, origin, judgement, noise))


def rescore(task: Task) -> Entry | None:
    """After a change to the task or the recipe, measure the standing record's design again."""
    if (standing := standing_record(task)) is None or not is_stale(task, standing):
        return None
    design = design_of(task, standing)
    judgement = judge(task, design)
    if not judgement.cost:
        return Entry(judgement, standing)
    noise = measure_noise(task, design.text, judgement.cost)
    entered = _append(task, standing.design, standing.origin, judgement, noise)
    return Entry(judgement, standing, noise, entered)


def publish(tasks: Sequence[Task]) -> Path:
    """Freeze the standing records as the next edition. One with no first tries is left out."""
    tasks = [task for task in tasks if first_tries(task)]
    records = {task.name: record for task in tasks if (record := standing_record(task))}
    folders = {records_folder(task) for task in tasks if task.name in records}
    if len(folders) != 1:
        raise InputError("An edition needs challenges with records and first tries, in one folder.")
    for task in tasks:
        if task.name in records and is_stale(task, records[task.name]):
            raise InputError(f"A record is of an older task or recipe. {_rescore_it(task)}")
        try:
            is_admitted(task)
        except TaskFault as fault:
            raise InputError(f"{task.name} is not admitted. {fault}") from fault
    folder = folders.pop()
    last = max(edition_numbers(folder), default=0)
    if last and read_edition(folder).records == records:
        raise InputError(f"No record has changed since edition {last}.")
    return write_edition(folder, Edition(last + 1, records))


def history_is_sound(task: Task) -> str:
    """All that can be checked without a tool."""
    try:
        records = history(task)
        for record in records:
            design_of(task, record)
        folder = records_folder(task)
        editions = [read_edition(folder, number) for number in edition_numbers(folder)]
    except InputError as error:
        raise TaskFault(str(error)) from error
    for edition in editions:
        require(
            edition.records.get(task.name) in (None, *records),
            f"The record in edition {edition.number} is not in the history. Neither may be edited.",
        )
    for old, new in pairwise(records):
        if (old.task_hash, old.recipe) == (new.task_hash, new.recipe):
            problem = f"{new.design} does not beat {old.design} by more than the noise."
            require(old.falls_to(new.cost, new.noise), problem)
    if not records:
        return "no record yet"
    require(
        not is_stale(task, records[-1]),
        f"The record is of an older task or recipe. {_rescore_it(task)}",
    )
    return f"cost {records[-1].cost:,.10g}, noise {records[-1].noise:.1%}"


def record_holds(task: Task) -> str:
    """The record passes every gate, costs what is written, and beats the one before it."""
    if not (records := history(task)):
        return "no record yet"
    design = design_of(task, record := records[-1])
    judgement = judge(task, design)
    noise = measure_noise(task, design.text, _confirm(record, judgement))
    require(noise.spread == record.noise, f"Its noise is {noise.spread}, not {record.noise}.")
    for before in [old for old in records if old.design != record.design][-1:]:
        old = design_of(task, before)
        cost = judge(task, old, gates=["score"]).gate("score").cost
        is_beaten = cost and record.cost * (1 + record.noise) < cost.value
        # After a change to the task or the recipe, the old design may no longer pass at all.
        require(
            is_beaten or is_stale(task, before) or judge(task, old).cost is None,
            f"{record.design} does not beat {before.design} by more than the noise.",
        )
        if cost and not is_stale(task, before):
            require(
                cost.value == before.cost, f"{before.design} costs {cost.value}, not {before.cost}."
            )
    for measure, most in RENAMING_MAY_MOVE.items():
        moved = noise.by_renaming(measure)
        require(moved <= most, f"Renaming moves {measure} by {moved:.1%}, over {most:.0%}.")
    return f"{judgement.assurance}; noise {noise.spread:.1%}"


def workload_is_steady(task: Task) -> str:
    """Or the second, unseen run of the workload would add luck to an honest design's cost."""
    record, counts = standing_record(task), []
    for source in [task.reference, *([design_of(task, record).text] if record else [])]:
        seeds = range(task.seed, task.seed + STEADY_SEEDS)
        runs = run_workload(Job(task, source, FULL, Limits()), seeds)
        if isinstance(runs, GateResult):
            raise TaskFault(f"The workload fails a right design: {runs.reason or runs.tests}")
        cycles = [run.cycles for run in runs]
        require(
            min(cycles) > 0 and max(cycles) <= cycles[0] * (1 + UNSEEN_ALLOWANCE),
            f"Under {STEADY_SEEDS} seeds the workload takes {', '.join(map(str, cycles))} cycles. "
            f"None may be {UNSEEN_ALLOWANCE:.0%} over the first: make it longer, or fix the "
            "number of stalls and leave only their places to chance.",
        )
        counts.append(f"{min(cycles):,} to {max(cycles):,} cycles")
    return "; ".join(counts)


def _confirm(record: Record, judgement: Judgement) -> Cost:
    if (cost := judgement.cost) is None:
        raise TaskFault(f"{record.design} gets {judgement.verdict}: {judgement.feedback}")
    measured = cost.value, cost.area_um2, cost.period_ns, cost.cycles
    written = record.cost, record.area_um2, record.period_ns, record.cycles
    require(
        measured == written,
        f"The cost, area, period and cycles of {record.design} are {measured}, not {written}.",
    )
    return cost


def _append(task: Task, design: str, origin: str, judgement: Judgement, noise: Noise) -> Record:
    cost = judgement.cost
    assert cost is not None
    record = Record(
        design=design,
        origin=origin.strip(),
        date=datetime.now(UTC).date().isoformat(),
        task_hash=task.content_hash,
        recipe=cost.recipe,
        cost=cost.value,
        area_um2=cost.area_um2,
        period_ns=cost.period_ns,
        cycles=cost.cycles,
        noise=noise.spread,
        assurance=str(judgement.assurance),
    )
    write_history(task, [*history(task), record])
    return record


def _rescore_it(task: Task) -> str:
    return f"Run: tecpatl record rescore {task.name}"
