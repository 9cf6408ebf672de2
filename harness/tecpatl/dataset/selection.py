"""Choose runs and failures. A name that matches nothing is an error, not an empty result."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from tecpatl.dataset.failures import Failure, failures
from tecpatl.dataset.reader import OnDamage, read_runs, trace_files
from tecpatl.dataset.records import Charge, Purpose, RunStart
from tecpatl.dataset.run import UNRECORDED, Run
from tecpatl.dataset.summary import qualified
from tecpatl.errors import InputError
from tecpatl.gates.result import Label, Verdict


@dataclass(frozen=True)
class Selection:
    """An empty field takes every value."""

    task: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    spec_level: tuple[str, ...] = ()
    task_hash: tuple[str, ...] = ()
    origin: tuple[str, ...] = ()
    mode: tuple[str, ...] = ()

    def of(self, runs: Iterable[Run]) -> Iterator[Run]:
        wanted = {field: values for field, values in vars(self).items() if values}
        seen: dict[str, set[str]] = {field: set() for field in wanted}
        for run in runs:
            chosen = True
            for field, values in wanted.items():
                names = _names(run.head, field)
                seen[field] |= names
                chosen &= not names.isdisjoint(values)
            if chosen:
                yield run
        for field, values in wanted.items():
            _require(field.replace("_", " "), values, seen[field])

    def takes(self, charge: Charge) -> bool:
        return all(
            not _names(charge.purpose, field).isdisjoint(values)
            for field, values in vars(self).items()
            if values
        )


def _names(head: RunStart | Purpose, field: str) -> set[str]:
    if field == "task":
        return {head.task, qualified(head.suite, head.task)}
    return {getattr(head, field, "")}


def judged_by(runs: Iterable[Run], digests: Collection[str]) -> Iterator[Run]:
    """Whole runs, since a repair rests on two verdicts. With no digest, every run."""
    seen: set[str] = set()
    for run in runs:
        judges = {run.judge_digest(a.attempt) or UNRECORDED for a in run.attempts}
        seen |= judges
        if not digests or (judges and judges.issubset(digests)):
            yield run
    _require("judge digest", digests, seen)


def chosen_failures(
    runs: Iterable[Run],
    *,
    labels: Sequence[str] = (),
    verdicts: Sequence[str] = (),
    repaired: bool = False,
) -> Iterator[tuple[Run, Failure]]:
    verdicts = [verdict.upper() for verdict in verdicts]
    known_labels, known_verdicts = set(map(str, Label)), set(map(str, Verdict))
    for run in runs:
        for failure in failures(run):
            label, verdict = failure.step.record.label or "", failure.step.record.verdict
            known_labels.add(label)
            known_verdicts.add(verdict)
            matches = label in (labels or [label]) and verdict in (verdicts or [verdict])
            if matches and (failure.repaired or not repaired):
                yield run, failure
    _require("label", labels, known_labels)
    _require("verdict", verdicts, known_verdicts)


def find_run(name: str, traces: Sequence[Path], on_damage: OnDamage) -> Run:
    """By its file, or by the start of its id, which ends the name of its file."""
    if Path(name).is_file():
        paths = [Path(name)]
    else:
        paths = [p for p in trace_files(traces) if p.stem.rpartition("-")[2].startswith(name)]
        if not paths:
            raise InputError(f"{name!r} is neither a trace file nor the id of a run in the traces.")
    runs = list(read_runs(paths, on_damage))
    if not runs:
        raise InputError(f"{paths[0]} holds no run that can be read.")
    if len(runs) > 1:
        raise InputError(f"The ids of {len(runs)} runs begin with {name!r}. Give more of the id.")
    return runs[0]


def _require(what: str, values: Iterable[str], known: Collection[str]) -> None:
    for value in values:
        if known and value not in known:
            nearest = ", ".join(map(repr, get_close_matches(value, sorted(known), n=3, cutoff=0)))
            raise InputError(f"No run has the {what} {value!r}. The nearest: {nearest}.")
