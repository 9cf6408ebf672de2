"""A challenge's records, and the numbered editions that freeze them. docs/challenges.md has both.

They lie in `records/`, beside `tasks/`, so a new record changes no task's hash.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from tecpatl.errors import InputError
from tecpatl.tasks.challenge import RECIPE, score_of
from tecpatl.tasks.design import Design
from tecpatl.tasks.files import read_document
from tecpatl.tasks.suite import bundled_tasks
from tecpatl.tasks.task import Task

LEAST_NOISE = 0.01
"""A few samples can agree by chance, so no smaller noise is believed."""


@dataclass(frozen=True)
class Record:
    design: str
    """A file beside history.json, or a folder of files."""
    origin: str
    date: str
    task_hash: str
    recipe: str
    cost: float
    area_um2: float
    period_ns: float
    cycles: int
    noise: float
    """How far apart the costs of harmless rewrites of it lie, as a share of the lowest."""
    assurance: str

    def falls_to(self, cost: float, noise: float = 0.0) -> bool:
        return cost * (1 + max(self.noise, noise)) < self.cost


@dataclass(frozen=True)
class FirstTry:
    """What a model wrote from the prompt alone, with no tool."""

    design: str
    origin: str
    date: str
    task_hash: str
    recipe: str
    verdict: str
    label: str | None
    cost: float | None
    """Only of a right design."""


@dataclass(frozen=True)
class Edition:
    number: int
    records: Mapping[str, Record]
    """By challenge."""

    def score(self, task: str, task_hash: str, recipe: str, cost: float) -> float | None:
        """None where the edition has no record that this cost can be compared with."""
        record = self.records.get(task)
        if record is None or (record.task_hash, record.recipe) != (task_hash, recipe):
            return None
        return score_of(record.cost, cost)


def records_folder(task: Task) -> Path:
    return task.folder.parent.parent / "records"


def history(task: Task) -> tuple[Record, ...]:
    """Oldest first."""
    path = records_folder(task) / task.name / "history.json"
    return tuple(map(_record, read_document(path, "history")["records"])) if path.exists() else ()


def standing_record(task: Task) -> Record | None:
    return next(reversed(history(task)), None)


def first_tries(task: Task) -> tuple[FirstTry, ...]:
    path = records_folder(task) / task.name / "first-tries.json"
    entries = read_document(path, "first-tries")["records"] if path.exists() else ()
    return tuple(FirstTry(**_with_floats(entry)) for entry in entries)


def best_first_try(task: Task) -> FirstTry | None:
    """None where none is right."""
    return min((t for t in first_tries(task) if t.cost), key=lambda t: t.cost or 0, default=None)


def headroom(task: Task, record: Record) -> float | None:
    """The best first try's cost over the record's, if they were measured alike."""
    best = best_first_try(task)
    if best and best.cost and (best.task_hash, best.recipe) == (record.task_hash, record.recipe):
        return best.cost / record.cost
    return None


def is_stale(task: Task, entry: Record | FirstTry) -> bool:
    return (entry.task_hash, entry.recipe) != (task.content_hash, RECIPE)


def design_of(task: Task, entry: Record | FirstTry) -> Design:
    return Design.read(records_folder(task) / task.name / entry.design)


def store_design(task: Task, name: str, design: Design) -> None:
    for file, text in design.files:
        path = records_folder(task) / task.name / name / (file or "")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")


def write_first_tries(task: Task, tries: Sequence[FirstTry]) -> Path:
    return _write(records_folder(task) / task.name / "first-tries.json", [*map(asdict, tries)])


def write_history(task: Task, records: Sequence[Record]) -> Path:
    return _write(records_folder(task) / task.name / "history.json", [*map(asdict, records)])


def edition_numbers(folder: Path) -> list[int]:
    names = (re.fullmatch(r"edition-([1-9]\d*)\.json", path.name) for path in folder.glob("*.json"))
    return sorted(int(name[1]) for name in names if name)


def read_edition(folder: Path, number: int | None = None) -> Edition:
    """By default, the latest."""
    if not (numbers := edition_numbers(folder)):
        raise InputError(f"{folder} holds no edition. `tecpatl record publish` makes one.")
    if (number := numbers[-1] if number is None else number) not in numbers:
        raise InputError(f"There is no edition {number}. They are: {', '.join(map(str, numbers))}.")
    entries = read_document(folder / f"edition-{number}.json", "edition")["records"]
    return Edition(number, {name: _record(entry) for name, entry in entries.items()})


def editions_folder() -> Path:
    """./records if it has an edition, or else the bundled ones."""
    return (
        Path("records") if edition_numbers(Path("records")) else bundled_tasks().parent / "records"
    )


def find_edition(number: int | None = None, only: Collection[str] = ()) -> Edition | None:
    """By default the latest, if there is one. `only` narrows it to those challenges."""
    if number is None and not edition_numbers(editions_folder()):
        return None
    edition = read_edition(editions_folder(), number)
    kept = {name: record for name, record in edition.records.items() if not only or name in only}
    return Edition(edition.number, kept)


def write_edition(folder: Path, edition: Edition) -> Path:
    records = {name: asdict(record) for name, record in sorted(edition.records.items())}
    return _write(folder / f"edition-{edition.number}.json", records)


def _record(entry: Mapping[str, Any]) -> Record:
    return Record(**_with_floats(entry))


def _with_floats(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {k: float(v) if isinstance(v, Decimal) else v for k, v in entry.items()}


def _write(path: Path, records: object) -> Path:
    text = json.dumps({"schema_version": 1, "records": records}, indent=2, ensure_ascii=False)
    partial = path.with_suffix(".partial")
    partial.write_text(text + "\n", "utf-8")
    return partial.replace(path)
