"""Append records to trace files, a whole line at a time, so that a kill loses none."""

import fcntl
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from tecpatl.dataset.records import Record, RunStart, now
from tecpatl.errors import InputError


def new_id() -> str:
    """Random, so that traces from many machines merge without conflict."""
    return secrets.token_hex(6)


def trace_path(traces: Path, start: RunStart) -> Path:
    words = [_stamp(start.time), _slug(start.model), _slug(start.spec_level), start.run_id]
    return traces / start.task / f"{'-'.join(words)}.jsonl"


@contextmanager
def appending(path: Path, *, wait: bool = False) -> Iterator[Callable[[msgspec.Struct], None]]:
    """Gives a function that appends one record. Only one process may hold a file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a+b")
    except OSError as error:
        raise InputError(f"Cannot write in {path.parent}: {error.strerror}.") from error
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise InputError(f"Another process is writing {path}. Wait for it to end.") from None
        file.seek(0)
        # A kill in the middle of a write leaves the start of a line, which is no record.
        if tail := file.read().rpartition(b"\n")[2]:
            try:
                msgspec.json.decode(tail)
                file.write(b"\n")
            except (msgspec.DecodeError, UnicodeDecodeError):
                file.truncate(file.tell() - len(tail))

        def append(record: msgspec.Struct) -> None:
            file.write(msgspec.json.encode(record) + b"\n")
            file.flush()

        try:
            yield append
        finally:
            # Closing is not enough: a tool that another thread is starting shares the descriptor.
            fcntl.flock(file, fcntl.LOCK_UN)


def addendum_path(folder: Path, kind: str) -> Path:
    return folder / f"{_stamp(now())}-{new_id()}.{kind}.jsonl"


def write_addendum(folder: Path, kind: str, records: Iterable[Record]) -> Path:
    """What is learnt after a run, such as a `rejudgement`, goes in a new file beside its trace."""
    path = addendum_path(folder, kind)
    with appending(path) as append:
        for record in records:
            append(record)
    return path


def _stamp(time: str) -> str:
    return re.sub(r"[-:]|\.\d+", "", time)


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9_.]+", "_", name.lower())[:80]
