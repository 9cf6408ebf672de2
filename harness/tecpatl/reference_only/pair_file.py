"""Read a JSONL or Parquet file of specs and Verilog, a few rows at a time."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import SEEK_END
from pathlib import Path

from tecpatl.agent.extraction import extract
from tecpatl.agent.reply import storable
from tecpatl.errors import InputError
from tecpatl.importers.draft import Broken
from tecpatl.training.sample_file import Row, column_of, json_lines, json_row

_CHATS = ("messages", "conversations")
SPEC_COLUMNS = ("spec", "instruction", "question", "description", "prompt", "problem", *_CHATS)
VERILOG_COLUMNS = (
    *("verilog", "reference", "code", "response", "output", "solution", "canonical_solution"),
    *("ground_truth", "completion", "answer", *_CHATS),
)
NAME_COLUMNS = ("name", "task_id", "problem_id", "id")
_MORE_OF_AN_INSTRUCTION = "input"

_PARQUET = b"PAR1"
_ASKERS, _ANSWERERS = ("user", "human"), ("assistant", "gpt")
_MODULE = re.compile(r"^[ \t]*module\s+(\w+)\s*[#(;]", re.M)
_MOST_MODULES = 40


@dataclass(frozen=True)
class Columns:
    """Each that is None is the first of the usual ones that a row has, in any case of letters."""

    spec: str | None = None
    verilog: str | None = None
    name: str | None = None


@dataclass(frozen=True)
class Pair:
    row: int
    """From 1. In a JSONL file it is the line."""
    name: str = ""
    spec: str = ""
    verilog: str = ""
    """As the row has it, perhaps with reasoning, prose or a testbench."""
    problem: str | None = None
    """Why the row cannot be read."""


def read_pairs(path: Path, columns: Columns) -> Iterator[Pair]:
    if not path.is_file():
        raise InputError(f"{path} is no file. Name one JSONL or Parquet file.")
    with path.open("rb") as file:
        if is_parquet := file.read(4) == _PARQUET:
            file.seek(-4, SEEK_END)
            if file.read() != _PARQUET:
                raise InputError(f"{path} is Parquet, but its end is missing. Fetch it again.")
    for number, read in _parquet_rows(path, columns) if is_parquet else _jsonl_rows(path):
        try:
            yield _pair(number, read(), columns)
        except InputError as error:
            words = storable(str(error))
            yield Pair(number, problem=words[0].lower() + words[1:].removesuffix("."))
        except RecursionError:
            yield Pair(number, problem="it is nested too deeply")


def _jsonl_rows(path: Path) -> Iterator[tuple[int, Callable[[], Row]]]:
    with path.open("rb") as file:
        for number, line in json_lines(str(path), file):
            yield number, partial(json_row, line)


def _parquet_rows(path: Path, columns: Columns) -> Iterator[tuple[int, Callable[[], Row]]]:
    from arro3.io import read_parquet

    chosen = [name for name in vars(columns).values() if name]
    wanted = {*chosen, *(name.partition(".")[0] for name in chosen)}
    usual = (*SPEC_COLUMNS, *VERILOG_COLUMNS, *NAME_COLUMNS, _MORE_OF_AN_INSTRUCTION)
    number = 0
    try:
        for batch in read_parquet(path, batch_size=64):
            names = batch.schema.names
            read = [name for name in names if name in wanted or name.lower() in usual]
            values = {name: batch.column(name).to_pylist() for name in read}
            for index in range(batch.num_rows):
                row = {name: values[name][index] if name in values else "" for name in names}
                yield (number := number + 1), row.copy
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # on a damaged file arro3 panics, which is no `Exception`
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error


def _pair(number: int, row: Row, columns: Columns) -> Pair:
    by_lower_case = {key.lower(): key for key in row}

    def column(chosen: str | None, usual: Sequence[str], what: str) -> tuple[str, object]:
        return column_of(row, chosen, [by_lower_case.get(name, name) for name in usual], what)

    key, value = column(columns.spec, SPEC_COLUMNS, "spec")
    spec = _text(key, value, _ASKERS)
    more = row.get(by_lower_case.get(_MORE_OF_AN_INSTRUCTION, ""))
    if not columns.spec and key.lower() == "instruction" and isinstance(more, str):
        spec = f"{spec.rstrip()}\n\n{storable(more)}"
    verilog = _text(*column(columns.verilog, VERILOG_COLUMNS, "verilog"), _ANSWERERS)
    is_named = columns.name or any(
        row.get(by_lower_case.get(n, "")) is not None for n in NAME_COLUMNS
    )
    name = column(columns.name, NAME_COLUMNS, "name")[1] if is_named else ""
    return Pair(number, storable(str(name)), spec, verilog)


def _text(column: str, value: object, roles: Sequence[str]) -> str:
    """Of a list, the first. Of a chat, the first message of one of these roles."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, Mapping):
        inner = (value.get(key) for key in ("content", "value", "text", "code"))
        if (found := next((each for each in inner if each is not None), None)) is not None:
            return _text(column, found, roles)
    for item in value if isinstance(value, list) else ():
        role = item.get("role") or item.get("from") if isinstance(item, Mapping) else None
        if role is None or role in roles:
            return _text(column, item, roles)
    raise InputError(f"Its {column} holds no text, but {value!r:.60}.")


def reference_in(pair: Pair) -> str:
    """The design, taken as from a model's reply."""
    text = pair.verilog
    headers = [*_MODULE.finditer(pair.spec)]
    if headers and "endmodule" in text and not re.search(r"\bmodule\s+\w+\s*[#(;]", text):
        header = pair.spec[headers[-1].start() :].partition(";")[0]  # the row only completes it
        text = f"{header};\n{re.sub(r'(?m)^```.*', '', text)}"
    names = [*dict.fromkeys(_MODULE.findall(text))][:_MOST_MODULES]
    if not (design := extract(text, _top(text, names, pair.spec) if names[1:] else "").verilog):
        raise Broken("it has no whole Verilog module")
    return design


def _top(text: str, names: Sequence[str], spec: str) -> str:
    """Of the designs that no other uses: the one that the spec names, or else the largest."""
    designs = {name: extract(text, name).verilog or "" for name in names}
    parts = {name: _MODULE.findall(d) for name, d in designs.items() if "output" in d}
    testbenches = [name for name in parts if re.search(rf"module\s+{name}\s*(\(\s*\))?\s*;", text)]
    parts = {
        name: found for name, found in parts.items() if name in found and name not in testbenches
    }
    roots = [name for name in parts if sum(name in found for found in parts.values()) == 1]
    words = set(re.findall(r"\w+", spec))
    return max(roots, key=lambda name: (name in words, len(designs[name])), default="")
