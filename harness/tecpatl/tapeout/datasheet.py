"""A chip's datasheet in Markdown, and the task that it makes: no reference, and only its example.

docs/draft.md gives the format.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tecpatl.errors import InputError
from tecpatl.tasks import shuttle
from tecpatl.tasks.task import Task, read_task
from tecpatl.templating import render
from tecpatl.testbench.example import read_example

EXAMPLE_TEST = "timing_example"
_HEADING = re.compile(r"^##[ \t]+(.+?)[ \t#]*$", re.M)
_PIN_ROW = re.compile(
    r"^\|?\s*`?(ui|uo|uio)(?:_in|_out)?(\[[^]]*\])`?\s*\|\s*`?([^|`]*?)`?\s*(?:\||$)"
)
_PIN_NAME = re.compile(r"[\w\[\]/. +-]{1,40}", re.A)
_EXAMPLE_PORTS = ("ui_in", "uio_in", *shuttle.OUTPUTS)
_LONGEST_EXAMPLE = 256


@dataclass(frozen=True)
class Datasheet:
    text: str
    title: str
    tapeout: Mapping[str, Any]
    """As that section of a task.json."""
    example: tuple[Mapping[str, int | None], ...]


def read_datasheet(text: str) -> Datasheet:
    """Raises InputError with what is missing, in words that a user or a model can act on."""
    opening, *parts = _HEADING.split(text)
    sections = {
        name.lower(): body.strip() for name, body in zip(parts[::2], parts[1::2], strict=True)
    }
    if not (head := re.search(r"^#[ \t]+(\S.*)\n\s*(\S.*(?:\n.+)*)", opening, re.M)):
        raise InputError("It must begin with `# Title`, and then a sentence that says what it is.")
    for name in ("How it works", "Pinout", "How to test"):
        if not sections.get(name.lower()):
            raise InputError(f"It needs a section `## {name}`, with something in it.")
    clock = re.search(r"^Clock:[ \t]*(.*?)[ \t.]*$", text, re.M)
    hertz = re.fullmatch(r"([1-9][\d,]{0,11}) ?Hz", clock[1] if clock else "50000000 Hz")
    if not hertz:
        raise InputError("Give the clock as a whole number of Hz, such as `Clock: 10000000 Hz`.")
    size = re.search(r"^Tiles:[ \t]*(.*?)[ \t.]*$", text, re.M)
    if (tiles := size[1] if size else "1x1") not in shuttle.CORE_AREAS:
        raise InputError(f"`Tiles:` must be one of {', '.join(shuttle.CORE_AREAS)}.")
    tapeout = {
        "tiles": tiles,
        "clock_hz": int(hertz[1].replace(",", "")),
        "description": " ".join(head[2].split()),
        "how_it_works": [sections["how it works"]],
        "how_to_test": [sections["how to test"]],
        "external_hardware": [sections.get("external hardware") or "None."],
        "pinout": _pinout(sections["pinout"]),
    }
    example = _example(text) if "timing example" in sections else ()
    return Datasheet(text, head[1].strip(), tapeout, example)


def _pinout(section: str) -> dict[str, str]:
    pinout: dict[str, str] = {}
    for row in filter(None, map(_PIN_ROW.match, section.splitlines())):
        pin, name = row[1] + row[2], row[3]
        if pin not in shuttle.PINS or pin in pinout:
            raise InputError(f"The pinout has {pin!r}. Give each pin one row, such as `ui[0]`.")
        if name and not _PIN_NAME.fullmatch(name):
            raise InputError(f"The name of {pin} must be plain and short, such as `count[3]`.")
        pinout[pin] = "" if name.lower() in ("-", "unused") else name
    if not any(pinout.values()):
        raise InputError(
            "The pinout names no pin. It is a table, with rows like `| uo[0] | led |`."
        )
    return {pin: name for pin, name in pinout.items() if name}


def _example(text: str) -> tuple[Mapping[str, int | None], ...]:
    try:
        rows = read_example(text)
    except ValueError as error:
        raise InputError(f"Its timing example cannot be read: {error}.") from error
    if unknown := [port for port in rows[0] if port not in _EXAMPLE_PORTS]:
        ports = ", ".join(_EXAMPLE_PORTS)
        raise InputError(f"Its timing example has {unknown[0]!r}, and may have only {ports}.")
    if any(not 0 <= (value or 0) < 256 for row in rows for value in row.values()):
        raise InputError("Each value of its timing example must fit 8 bits.")
    if all(row.get(port) is None for row in rows for port in shuttle.OUTPUTS):
        raise InputError("Its timing example checks no output. Give it a column `uo_out`.")
    table = re.split(r"^\|?\s*cycle\s*\|.*\n.*\n", text, maxsplit=1, flags=re.M)[1]
    numbers = [line.strip("| \t").partition("|")[0].strip() for line in table.splitlines()]
    if numbers[: len(rows)] != [*map(str, range(1, min(len(rows), _LONGEST_EXAMPLE) + 1))]:
        raise InputError(
            f"Its timing example needs a row for each cycle, from 1 to at most {_LONGEST_EXAMPLE}."
        )
    return tuple(rows)


def task_of(sheet: Datasheet, module: str, folder: Path, reference: str | None = None) -> Task:
    """With no reference, a design is checked against the example alone.

    The gates then get a stand-in that plays the example back, to tell their faults from a design's.
    """
    fields = {
        "schema_version": 1,
        "title": sheet.title,
        "difficulty": "medium",
        "module": module,
        "inputs": shuttle.INPUTS,
        "outputs": shuttle.OUTPUTS,
        "clock": "clk",
        "reset": {"port": "rst_n", "active": 0, "cycles": 1},
        "seed": 1,
        "tapeout": sheet.tapeout,
        **({} if reference else {"formal": {"skip": "there is no reference to compare it with"}}),
    }
    values = {"sheet": sheet, "module": module, "outputs": shuttle.OUTPUTS}
    files = {
        "task.json": json.dumps(fields, indent=2) + "\n",
        "spec.md": render(__package__, "datasheet/spec.md.j2", **values),
        "reference.v": reference or render(__package__, "datasheet/stand_in.v.j2", **values),
        f"test_{folder.name}.py": render(__package__, "datasheet/testbench.py.j2", **values),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return read_task(folder)
