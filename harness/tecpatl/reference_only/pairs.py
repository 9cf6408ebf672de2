"""Import a file of specs and Verilog as reference-only tasks.

The folder's report.jsonl has a line for each row, in order, which is written after the row's task.
It is all the state there is: an import goes on from its end.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from uuid import uuid4

import msgspec
from filelock import FileLock, Timeout

from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Verdict
from tecpatl.importers.draft import Broken
from tecpatl.importers.suite import KEPT_BESIDE, prepare_destination
from tecpatl.reference_only.make import STAGING, make_task
from tecpatl.reference_only.overlap import Overlap, TestSets
from tecpatl.reference_only.pair_file import Columns, Pair, read_pairs, reference_in
from tecpatl.tasks.reference_only import STIMULUS
from tecpatl.tasks.suite import bundled_tasks, folders_in, load_task, load_tasks
from tecpatl.tasks.task import Task, read_task
from tecpatl.tools.limits import portable
from tecpatl.tools.processes import in_processes

SUITE = "pairs"
REPORT = "report.jsonl"
_FIRST_ROWS = 50
"""If none of so many can be read, the fault is the file's or the columns'."""
_LONGEST_NAME = 80


@dataclass(frozen=True)
class RowReport:
    row: int
    name: str
    digest: str
    """Of the row, and of the test sets that it was compared with."""
    status: str
    reason: str | None = None
    cycles: int = 0
    mutants: dict[str, int] = field(default_factory=dict)
    overlaps: tuple[Overlap, ...] = ()


@dataclass(frozen=True)
class _Destination:
    """All that a process needs, beside a row."""

    into: Path
    against: tuple[Path, ...]
    against_digest: str

    def report(self, pair: Pair, status: str, reason: str | None) -> RowReport:
        content = json.dumps([*asdict(pair).values(), self.against_digest])
        digest = hashlib.sha256(content.encode()).hexdigest()[:16]
        return RowReport(pair.row, pair.name, digest, status, reason)


def count_rows(path: Path, columns: Columns) -> int:
    """Also refuses a file that holds no pairs."""
    pairs = read_pairs(path, columns)
    if not (first := [*islice(pairs, _FIRST_ROWS)]):
        raise InputError(f"{path} has no row.")
    if all(pair.problem for pair in first):
        raise InputError(f"{path}: row {first[0].row}: {first[0].problem}.")
    return len(first) + sum(1 for _ in pairs)


def import_pairs(
    path: Path,
    into: Path,
    *,
    columns: Columns,
    against: Sequence[Path] = (),
    restart: bool = False,
    jobs: int | None = None,
) -> Iterator[RowReport]:
    """A report for each row, in order; first those that an earlier import has made.

    Rows are compared with our tasks, and with those in the folders `against`.
    """
    folders = tuple(folder.resolve() for folder in against)
    if into.resolve() in folders:
        raise InputError("--against names a test set, which cannot be the folder of --into.")
    hashes = sorted(task.content_hash for task in _tasks_in(folders))
    destination = _Destination(into, folders, hashlib.sha256("".join(hashes).encode()).hexdigest())
    _require_working_tools()
    with _opened(into):
        if restart:
            _clear(into)
        pairs = _named(read_pairs(path, columns))
        for earlier in read_report(into):
            pair = next(pairs, None)
            if pair is None or destination.report(pair, "", None).digest != earlier.digest:
                raise InputError(
                    f"{into} was made from another row {earlier.row}, or with another --against. "
                    "--replace imports it all again, and keeps the traces."
                )
            yield earlier
        crashed = partial(destination.report, status="broken", reason="it crashes the importer")
        with (into / REPORT).open("ab", buffering=0) as file:
            for report in in_processes(partial(_import, destination), pairs, jobs, crashed):
                file.write(msgspec.json.encode(report) + b"\n")
                yield report


def read_report(into: Path) -> Iterator[RowReport]:
    with (into / REPORT).open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                yield msgspec.json.decode(line, type=RowReport)
            except msgspec.DecodeError as error:
                cure = "Cut the file off before that line, and the import goes on from there."
                raise InputError(f"{into / REPORT}: line {number} is damaged. {cure}") from error


@contextmanager
def _opened(into: Path) -> Iterator[None]:
    """For this import alone, and without what a killed one left unfinished."""
    if into.is_dir() and not (into / REPORT).exists() and folders_in(into):
        raise InputError(f"{into} holds other tasks. Give --into a folder of its own.")
    prepare_destination(into)
    try:
        lock = FileLock(into / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another import is writing to {into}.") from None
    with lock:
        for staging in into.glob(f"{STAGING}*"):
            shutil.rmtree(staging)
        with (into / REPORT).open("a+b") as file:
            file.seek(0)
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
        yield


def _clear(into: Path) -> None:
    for folder in folders_in(into):
        if (folder / STIMULUS).exists() and read_task(folder).suite == SUITE:
            shutil.rmtree(folder)
    (into / REPORT).write_bytes(b"")


def _named(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """With names that folders can have, and that differ even where case does not count."""
    taken = {*KEPT_BESIDE}
    for pair in pairs:
        if name := re.sub(r"[^\w-]+", "_", pair.name, flags=re.A).strip("_-")[:_LONGEST_NAME]:
            while name.lower() in taken or re.fullmatch(r"row_\d+", name, re.I):
                name += f"_{pair.row}"
            taken.add(name.lower())
        yield replace(pair, name=name or f"row_{pair.row:06}")


def _import(destination: _Destination, pair: Pair) -> RowReport:
    try:
        return _make(destination, pair)
    except Broken as refusal:
        return destination.report(pair, "broken", str(refusal))
    except (InputError, OSError):
        raise
    except Exception as error:  # or one odd row would stop every try to resume
        _require_working_tools()
        if (destination.into / pair.name / STIMULUS).exists():
            shutil.rmtree(destination.into / pair.name)
        words = f"the importer fails on it: {type(error).__name__}: {error}"
        return destination.report(pair, "broken", portable(words))


def _make(destination: _Destination, pair: Pair) -> RowReport:
    if pair.problem:
        raise Broken(pair.problem)
    made = make_task(
        destination.into,
        pair.name,
        pair.spec,
        reference_in(pair),
        exact_spec=False,
        suite=SUITE,
        origin={"row": pair.row},
    )
    overlaps = _test_sets(destination.against).overlaps(made.task) if made.task else ()
    report = destination.report(pair, made.status, made.reason)
    return replace(report, cycles=made.cycles, mutants={**made.mutants}, overlaps=(*overlaps,))


def _require_working_tools() -> None:
    """A broken tool or a full disk must not be reported as a broken row."""
    task = load_task(bundled_tasks() / "counter_4bit")
    # The comment keeps a cache from answering.
    judgement = judge(task, f"{task.reference}// {uuid4()}\n")
    if judgement.verdict != Verdict.PASS:
        raise HarnessError(judgement.feedback)


def _tasks_in(folders: Iterable[Path]) -> list[Task]:
    return [task for folder in folders for task in load_tasks(folder)]


@cache
def _test_sets(against: tuple[Path, ...]) -> TestSets:
    return TestSets(_tasks_in([bundled_tasks(), *against]))
