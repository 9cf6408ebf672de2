"""The files of an export's tables: one for each table, split and format."""

from collections import Counter
from pathlib import Path
from typing import BinaryIO

import msgspec
from arro3.core import DataType, Field, Schema
from arro3.io import read_json, write_parquet
from msgspec import inspect

from tecpatl.dataset.rows import TABLES, PromptRow, Row
from tecpatl.dataset.splits import SPLITS

_NAMES = {row: name for name, row in TABLES.items()}
_ROWS_IN_MEMORY = 1024


class Shards:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[tuple[str, str], BinaryIO] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._seen: dict[str, set[str]] = {table: set() for table in TABLES}
        self.duplicates = dict.fromkeys(TABLES, 0)

    def add(self, row: Row | PromptRow, split: str) -> bool:
        """False for a duplicate, which is dropped."""
        table, _ = key = _NAMES[type(row)], split
        if row.id in self._seen[table]:
            self.duplicates[table] += 1
            return False
        self._seen[table].add(row.id)
        if key not in self._files:
            (self._folder / table).mkdir(exist_ok=True)
            self._files[key] = (self._folder / table / f"{split}.jsonl").open("wb")
        self._files[key].write(msgspec.json.encode(row) + b"\n")
        self._counts[key] += 1
        return True

    def sizes(self) -> dict[str, dict[str, int]]:
        return {
            table: {s: self._counts[table, s] for s in SPLITS if self._counts[table, s]}
            for table in TABLES
            if self._seen[table]
        }

    def close(self) -> None:
        for file in self._files.values():
            file.close()

    def write_parquet(self) -> None:
        """From the JSONL, once that is closed."""
        for table, split in self._files:
            path = self._folder / table / f"{split}.jsonl"
            schema = Schema(_arrow_type(inspect.type_info(TABLES[table])).fields)
            write_parquet(
                read_json(path, schema, batch_size=_ROWS_IN_MEMORY),
                path.with_suffix(".parquet"),
                compression="zstd(3)",
                max_row_group_size=_ROWS_IN_MEMORY,
            )


def _arrow_type(kind: inspect.Type) -> DataType:
    """Stated, not inferred, so that a column that is all null in one split keeps its type."""
    match kind:
        case inspect.StructType(fields=fields):
            return DataType.struct([Field(field.name, _arrow_type(field.type)) for field in fields])
        case inspect.ListType(item_type=item):
            return DataType.list(Field("element", _arrow_type(item)))
        case inspect.UnionType(types=(value, inspect.NoneType())):
            return _arrow_type(value)
    return {
        inspect.StrType: DataType.string(),
        inspect.IntType: DataType.int64(),
        inspect.FloatType: DataType.float64(),
        inspect.BoolType: DataType.bool(),
    }[type(kind)]
