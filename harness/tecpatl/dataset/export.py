"""Write the traces out as a dataset: JSONL and Parquet, a data card, a manifest and checksums."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import inspect

from tecpatl import __version__
from tecpatl.dataset.folder import regenerating
from tecpatl.dataset.rows import TABLES, Row, repairs_a_reference_mismatch, rows
from tecpatl.dataset.run import Run
from tecpatl.dataset.splits import SPLITS, TRAIN, split_by_name, splits
from tecpatl.dataset.summary import LeftOut, task_name
from tecpatl.errors import InputError
from tecpatl.tasks.native import OWN_SUITE
from tecpatl.tasks.task import Task
from tecpatl.templating import render

FORMAT_VERSION = 1

_BATCH_BYTES = 8 << 20
_NAMES = {row: name for name, row in TABLES.items()}
_OURS = [
    f"{table}/{split}.{end}" for table in TABLES for split in SPLITS for end in ("jsonl", "parquet")
]


class _Shard:
    """One split of one table, in both formats. It holds one batch in memory."""

    def __init__(self, stem: Path, row: type[Row]) -> None:
        stem.parent.mkdir(exist_ok=True)
        self._schema = pa.schema(_arrow_type(inspect.type_info(row)))
        self._jsonl = stem.with_suffix(".jsonl").open("wb")
        self._parquet = pq.ParquetWriter(
            stem.with_suffix(".parquet"), self._schema, compression="zstd"
        )
        self._batch: list[object] = []
        self._held = 0

    def add(self, row: Row) -> None:
        self._held += self._jsonl.write(msgspec.json.encode(row) + b"\n")
        self._batch.append(msgspec.to_builtins(row))
        if self._held > _BATCH_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._jsonl.close()
        self._parquet.close()

    def _flush(self) -> None:
        if self._batch:
            self._parquet.write_table(pa.Table.from_pylist(self._batch, self._schema))
        self._batch, self._held = [], 0


def export(
    runs: Iterable[Run],
    tasks: Sequence[Task],
    folder: Path,
    *,
    version: str | None = None,
    include_scripted: bool = False,
    include_reference_mismatches: bool = False,
) -> dict[str, Any]:
    """Returns the manifest. The same traces and tasks give the same bytes."""
    with regenerating(folder, "export", _OURS) as draft:
        facts = _write_rows(runs, tasks, draft, include_scripted, include_reference_mismatches)
        if not facts["rows"]:
            scripted = facts["left_out"][LeftOut.SCRIPTED]
            hint = (
                "--include-scripted takes the scripted ones."
                if scripted
                else "Make some with `tecpatl run`."
            )
            raise InputError(f"There are no runs to export. {hint}")
        texts = "".join(_checksums(draft, "*/*.jsonl"))
        digest = hashlib.sha256(texts.encode()).hexdigest()[:12]
        manifest = {
            "format_version": FORMAT_VERSION,
            "version": version or digest,
            "digest": digest,
            "tecpatl_version": __version__,
            **facts,
        }
        card = render(
            "tecpatl.dataset", "card.md.j2", own=facts["suites"] == [OWN_SUITE], **manifest
        )
        (draft / "README.md").write_text(card, "utf-8")
        (draft / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
        (draft / "SHA256SUMS").write_text("".join(_checksums(draft, "**/*.*")), "utf-8")
    return manifest


def _write_rows(
    runs: Iterable[Run],
    tasks: Sequence[Task],
    folder: Path,
    include_scripted: bool,
    include_reference_mismatches: bool,
) -> dict[str, Any]:
    split_of, current = splits(tasks), {task.content_hash for task in tasks}
    unknown, suites = set(), set()
    models: Counter[str] = Counter()
    modes: Counter[str] = Counter()
    levels: Counter[str] = Counter()
    judges: Counter[str] = Counter()
    mismatches = 0
    counts: Counter[tuple[str, str]] = Counter()
    left_out = Counter[str]({LeftOut.SCRIPTED: 0})
    seen: dict[str, set[str]] = {table: set() for table in TABLES}
    duplicates = dict.fromkeys(TABLES, 0)
    shards: dict[tuple[str, str], _Shard] = {}
    with ExitStack() as stack:
        for run in runs:
            if run.head.scripted and not include_scripted:
                left_out[LeftOut.SCRIPTED] += 1
                continue
            task = task_name(run)
            if run.head.kind == "core":
                split_of[task] = TRAIN  # cores share most of their text, so none can be held out
            elif task not in split_of:
                split_of[task] = split_by_name(task)
                unknown.add(task)
            suites.add(run.head.suite)
            models[run.head.model] += 1
            modes[run.head.mode] += 1
            doubtful = repairs_a_reference_mismatch(run)
            mismatches += doubtful
            lessons = include_reference_mismatches or not doubtful
            for row in rows(run, task_is_current=run.head.task_hash in current, lessons=lessons):
                table, split = key = _NAMES[type(row)], split_of[task]
                if row.id in seen[table]:
                    duplicates[table] += 1
                    continue
                seen[table].add(row.id)
                if key not in shards:
                    shards[key] = stack.enter_context(
                        closing(_Shard(folder / table / split, type(row)))
                    )
                shards[key].add(row)
                counts[key] += 1
                if table == "attempts":
                    levels.update([row.assurance] if row.assurance else [])
                    judges[row.judge_digest or "unrecorded"] += 1
    return {
        "rows": {
            table: {split: counts[table, split] for split in SPLITS if counts[table, split]}
            for table in TABLES
            if seen[table]
        },
        "splits": {s: sorted(task for task in split_of if split_of[task] == s) for s in SPLITS},
        "unknown_tasks": sorted(unknown),
        "suites": sorted(suites),
        "runs_by_model": dict(sorted(models.items())),
        "runs_by_mode": dict(sorted(modes.items())),
        "passes_by_assurance": dict(sorted(levels.items())),
        "attempts_by_judge": dict(sorted(judges.items())),
        "includes_scripted": include_scripted,
        "includes_reference_mismatches": include_reference_mismatches,
        "reference_mismatch_repairs": mismatches,
        "duplicates_dropped": duplicates,
        "left_out": dict(left_out),
    }


def _checksums(folder: Path, pattern: str) -> Iterable[str]:
    """In the form that `sha256sum --check` reads."""
    for path in sorted(folder.glob(pattern)):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        yield f"{digest}  {path.relative_to(folder).as_posix()}\n"


def _arrow_type(kind: inspect.Type) -> pa.DataType:
    """Stated, not inferred, so that a column that is all null in one split keeps its type."""
    match kind:
        case inspect.StructType(fields=fields):
            return pa.struct([(field.name, _arrow_type(field.type)) for field in fields])
        case inspect.ListType(item_type=item):
            return pa.list_(_arrow_type(item))
        case inspect.UnionType(types=(value, inspect.NoneType())):
            return _arrow_type(value)
    return {
        inspect.StrType: pa.string(),
        inspect.IntType: pa.int64(),
        inspect.FloatType: pa.float64(),
        inspect.BoolType: pa.bool_(),
    }[type(kind)]
