"""Take the shards' traces into the dataset. They ran model output, so each file is checked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tecpatl.dataset.reader import SPENDING, Damage, read_records, read_run
from tecpatl.dataset.records import Attempt, Charge, Record, RunEnd, RunStart
from tecpatl.dataset.run import Run
from tecpatl.dataset.writer import trace_path
from tecpatl.errors import InputError
from tecpatl.generator.generate import Name
from tecpatl.tasks.suite import task_folders
from tecpatl.tools.process import scratch_folder

LARGEST_BYTES = 20 * 2**20
_SPENDING_NAME = re.compile(rf"\d{{8}}T\d{{6}}Z-[0-9a-f]{{12}}{re.escape(SPENDING)}", re.ASCII)


@dataclass
class Collected:
    written: list[Path] = field(default_factory=list)
    refused: dict[Path, str] = field(default_factory=dict)


class _Refused(Exception):
    pass


def collect(folders: Iterable[Path], traces: Path, sweep_id: str) -> Collected:
    """Nothing in `traces` is lost: a file is only ever added, or replaced by its continuation."""
    collected, tasks = Collected(), task_folders().keys()
    traces.mkdir(parents=True, exist_ok=True)
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}.")
        for path in sorted(p for p in folder.rglob("*") if p.is_symlink() or not p.is_dir()):
            try:
                if not (content := _whole_lines(path)):
                    continue  # killed before its first line
                if _SPENDING_NAME.fullmatch(path.name):
                    task, its_sweep = _check_charges(content)
                    target = traces / task / path.name
                else:
                    head = _check(content)
                    task, its_sweep, target = head.task, head.sweep_id, trace_path(traces, head)
                if its_sweep != sweep_id:
                    raise _Refused(f"it is not a run of the sweep {sweep_id}")
                if not (task in tasks or Name.parse(task)) or target.name != path.name:
                    raise _Refused("its name or its task is not the one that a sweep would write")
                if _place(content, target):
                    collected.written.append(target)
            except _Refused as refusal:
                collected.refused[path] = str(refusal)
    return collected


def _whole_lines(path: Path) -> bytes:
    """A shard that was killed can leave a torn last line, which is no record."""
    if path.is_symlink() or not path.is_file() or path.suffix != ".jsonl":
        raise _Refused("it is not a trace file")
    if path.stat().st_size > LARGEST_BYTES:
        raise _Refused(f"it is larger than {LARGEST_BYTES >> 20} MiB")
    lines, newline, _ = path.read_bytes().rpartition(b"\n")
    return lines + newline


def _refuse(damage: Damage) -> None:
    raise _Refused(f"line {damage.line}: {damage.problem}")


def _read(content: bytes) -> tuple[Run | None, list[Record]]:
    with scratch_folder() as folder:
        (copy := folder / "run.jsonl").write_bytes(content)
        return read_run(copy, _refuse), [record for _, record in read_records(copy, _refuse)]


def _check_charges(content: bytes) -> tuple[str, str | None]:
    """Their task and their sweep's id."""
    _, records = _read(content)
    purposes = {r.purpose if isinstance(r, Charge) else None for r in records}
    if len(purposes) != 1 or (purpose := purposes.pop()) is None:
        raise _Refused("it holds something other than one run's charges")
    return purpose.task, purpose.budget_id


def _check(content: bytes) -> RunStart:
    run, records = _read(content)
    if run is None or not all(isinstance(r, RunStart | Attempt | RunEnd) for r in records):
        raise _Refused("it holds something other than one run")
    return run.head


def _place(content: bytes, target: Path) -> bool:
    there = _whole_lines(target) if target.exists() else b""
    if there.startswith(content):
        return False
    if not content.startswith(there):
        raise _Refused(f"it would change what {target} already holds")
    target.parent.mkdir(exist_ok=True)
    partial = target.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(target)
    return True
