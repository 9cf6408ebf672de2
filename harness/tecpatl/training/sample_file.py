"""Read a JSONL file of replies that were made elsewhere. A bad row spoils no other."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

from tecpatl.agent.reply import storable
from tecpatl.errors import InputError
from tecpatl.models.protocol import Reply
from tecpatl.tasks.suite import load_task, no_such_task, task_folders
from tecpatl.tasks.task import Task, read_task
from tecpatl.training.completions import (
    content_of,
    is_message,
    replies_in,
    require_success,
    with_details,
)
from tecpatl.training.prompt_rows import ID_SEPARATOR, require_version

TASK_COLUMNS = ("task", "task_id", "custom_id")
COMPLETION_COLUMNS = (
    *("completion", "completions", "response", "responses", "output", "outputs"),
    *("choices", "result", "reply", "generated_text", "text", "messages"),
)
_PROMPT_COLUMNS = ("prompt", "input", "messages")
_OTHER_FORMATS = {
    b"PAR1": "is Parquet. Convert it, as with Dataset.from_parquet(FILE).to_json(NEW_FILE)",
    b"\x1f\x8b": "is compressed. Unpack it first",
    codecs.BOM_UTF16_LE: "is UTF-16. Save it as UTF-8",
    codecs.BOM_UTF16_BE: "is UTF-16. Save it as UTF-8",
}

Row = Mapping[str, Any]
OnBadRow = Callable[[int, str], None]
"""Given a line's number, and what is wrong with it."""


@dataclass(frozen=True)
class Sample:
    line: int
    task: Task
    spec_level: str
    reply: Reply
    prompt: tuple[dict[str, str], ...] | None
    """Where the row says what the model was asked."""


@dataclass(frozen=True)
class SampleReader:
    spec_level: str
    """For the rows that do not tell theirs."""
    task: str | None = None
    """Of every row."""
    task_column: str | None = None
    completion_column: str | None = None
    tasks_folder: Path | None = None

    def read(self, name: str, lines: Iterable[bytes], on_bad_row: OnBadRow) -> Iterator[Sample]:
        if self.task:
            self._given_task.spec(self.spec_level)
        for number, line in json_lines(name, lines):
            try:
                yield from self._samples(number, json_row(line))
            except InputError as error:
                on_bad_row(number, storable(str(error)))
            except RecursionError:
                on_bad_row(number, "It is nested too deeply.")

    def _samples(self, line: int, row: Row) -> list[Sample]:
        # Beside a reply, a column named `error` is someone's remark on the design.
        columns = [self.completion_column] if self.completion_column else COMPLETION_COLUMNS
        is_answered = any(_at(row, column) for column in columns)
        require_success({**row, "error": None} if is_answered else row)
        _, completion = column_of(row, self.completion_column, COMPLETION_COLUMNS, "completion")
        replies = with_details(replies_in(completion), row)
        prompt = _prompt(row)
        task, level = self._task_of(row, prompt)
        level = row.get("spec_level") or level or self.spec_level
        task.spec(str(level))
        require_version(task, row.get("task_hash"))
        return [Sample(line, task, str(level), reply, prompt) for reply in replies]

    def _task_of(self, row: Row, prompt: Iterable[Row] | None) -> tuple[Task, str | None]:
        """And the spec level, if the same place tells it."""
        if self.task:
            return self._given_task, None
        is_named = self.task_column or any(row.get(column) is not None for column in TASK_COLUMNS)
        if not is_named and prompt and (found := self._asked_for(prompt)):
            return found
        column, name = column_of(row, self.task_column, TASK_COLUMNS, "task")
        if not isinstance(name, str):
            raise InputError(f"Its {column} must be the name of a task, not {name!r:.60}.")
        name, *rest = name.strip().split(ID_SEPARATOR)
        if column == "custom_id" and name not in self._folders:
            name = re.sub(r"[-_#/.]\d+$", "", name)
        # Only a task that the user has chosen runs, whatever folder a row names.
        task = self._named(PurePath(name).name)
        return task, rest[0] if rest and not rest[0].isdigit() else None

    def _asked_for(self, prompt: Iterable[Row]) -> tuple[Task, str] | None:
        """Trainers log prompts and completions, and no other column of their dataset."""
        text = "\n".join(message["content"] for message in prompt)
        return next((found for spec, found in self._specs if spec in text), None)

    def _named(self, name: str) -> Task:
        if name not in self._folders:
            raise no_such_task(name, self._folders, self.tasks_folder)
        return self._read(self._folders[name])

    @cached_property
    def _given_task(self) -> Task:
        return load_task(self.task or "", self.tasks_folder)

    @cached_property
    def _folders(self) -> dict[str, Path]:
        return task_folders(self.tasks_folder)

    @cached_property
    def _read(self) -> Callable[[Path], Task]:
        return cache(read_task)

    @cached_property
    def _specs(self) -> list[tuple[str, tuple[Task, str]]]:
        """The longest first, as one may hold another."""
        tasks = map(self._read, self._folders.values())
        specs = [(text.strip(), (t, level)) for t in tasks for level, text in t.specs.items()]
        return sorted(specs, key=lambda spec: -len(spec[0]))


def json_lines(name: str, lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each that is not blank, with its number. A file of another format is refused."""
    lines = iter(lines)
    first = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    for mark, problem in _OTHER_FORMATS.items():
        if first.startswith(mark):
            raise InputError(f"{name} {problem}.")
    if re.match(rb"\s*\[\s*(\{|$)", first):
        raise InputError(f"{name} is a JSON array. Give one object a line: jq -c '.[]' FILE")
    return ((n, line) for n, line in enumerate(chain([first], lines), 1) if line.strip())


def json_row(line: bytes) -> Row:
    try:
        row = json.loads(line.decode())
    except UnicodeDecodeError:
        raise InputError("It is not UTF-8.") from None
    except ValueError as error:
        raise InputError(f"It is not JSON: {getattr(error, 'msg', error)}.") from None
    if not isinstance(row, dict):
        raise InputError("It is not a JSON object.")
    return row


def column_of(row: Row, chosen: str | None, usual: Iterable[str], what: str) -> tuple[str, object]:
    """The name and the value of the `chosen` column, or else of the first `usual` one."""
    for column in [chosen] if chosen else usual:
        if (value := _at(row, column)) is not None:
            return column, value
    if nulls := [column for column in ([chosen] if chosen else usual) if column in row]:
        raise InputError(f"Its {nulls[0]} is null.")
    has = ", ".join(name for name, value in row.items() if value is not None) or "nothing"
    cure = "" if chosen else f" Name the column with --{what}-column."
    raise InputError(f"It has no {chosen or what}, only {has:.200}.{cure}")


def _at(row: Row, path: str) -> object:
    """A path such as `outputs.0.text` reaches into a column."""
    if path in row:
        return row[path]
    value: object = row
    for step in path.split("."):
        holder = (
            {str(n): item for n, item in enumerate(value)} if isinstance(value, list) else value
        )
        value = holder.get(step) if isinstance(holder, Mapping) else None
    return value


def _prompt(row: Row) -> tuple[dict[str, str], ...] | None:
    given = next((row[column] for column in _PROMPT_COLUMNS if row.get(column)), None)
    messages = [{"role": "user", "content": given}] if isinstance(given, str) else given
    if not isinstance(messages, list) or not all(map(is_message, messages)):
        return None
    if messages[-1].get("role") == "assistant":
        messages = messages[:-1]
    asked = ((str(m.get("role", "user")), content_of(m.get("content"))) for m in messages)
    return (
        tuple({"role": storable(role), "content": storable(text)} for role, text in asked) or None
    )
