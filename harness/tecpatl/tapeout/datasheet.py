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
_SETTING = re.compile(
    r"^[ \t*_`+-]*(clock|tiles)(?: \w+)?[*_` ]*:[*_` \t]*(.*?)[*_` \t.]*$", re.M | re.I
)
_SECTIONS = ("how it works", "pinout", "timing example", "how to test", "external hardware")
_CYCLE_TABLE = re.compile(r"^[ \t|]*cycle[ \t]*\|.*", re.M | re.I)
_CYCLE_NUMBER = re.compile(r"^[ \t|]*(\d[^|\n]*?)[ \t]*\|", re.M)
_PIN = re.compile(r"(uio|ui|uo)(?:_in|_out)?([^a-z].*|)", re.I)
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
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    opening, *parts = _HEADING.split(text)
    sections: dict[str, str] = {}
    others = []
    for name, body in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
        if name.lower() not in _SECTIONS:
            others.append(f"\n### {name}\n\n{body}")
        elif sections.setdefault(name.lower(), body) != body:
            raise InputError(f"It has two sections `## {name}`. Join them.")
    if not (
        head := re.search(r"^#[ \t]+(\S.*)\n\s*(\S.*(?:\n.+)*)", _SETTING.sub("", opening), re.M)
    ):
        raise InputError("It must begin with `# Title`, and then a sentence that says what it is.")
    for name in ("How it works", "Pinout", "How to test"):
        if not sections.get(name.lower()):
            raise InputError(f"It needs a section `## {name}`, with something in it.")
    settings: dict[str, str] = {}
    for line in _SETTING.finditer(text):
        if line.start() < len(opening) or line[2][:1].isdigit():  # and not "Clock: rising edge"
            settings.setdefault(line[1].lower(), line[2])
    hertz = re.fullmatch(r"([1-9][\d,]{0,11}) ?Hz", settings.get("clock", "50000000 Hz"))
    if not hertz:
        raise InputError("Give the clock as a whole number of Hz, such as `Clock: 10000000 Hz`.")
    if (tiles := settings.get("tiles", "1x1")) not in shuttle.CORE_AREAS:
        raise InputError(f"`Tiles:` must be one of {', '.join(shuttle.CORE_AREAS)}.")
    tapeout = {
        "tiles": tiles,
        "clock_hz": int(hertz[1].replace(",", "")),
        "description": " ".join(head[2].split()),
        "how_it_works": [sections["how it works"], *others],
        "how_to_test": [sections["how to test"]],
        "external_hardware": [sections.get("external hardware") or "None."],
        "pinout": _pinout(sections["pinout"]),
    }
    section = sections.get("timing example")
    tables = _CYCLE_TABLE.findall(text)
    if tables != _CYCLE_TABLE.findall(section or "")[:1]:
        raise InputError(
            "Only one table may begin with `cycle`, and it goes in a section `## Timing example`."
        )
    example = () if section is None else _example(section)
    return Datasheet(text, head[1].strip(), tapeout, example)


def _pinout(section: str) -> dict[str, str]:
    pinout: dict[str, str] = {}
    column = 1
    for line in section.splitlines():
        cells = [cell.strip("`* \t") for cell in line.strip().removeprefix("|").split("|")]
        if len(cells) < 2:
            continue
        if not (row := _PIN.fullmatch(cells[0])):
            headings = [cell.lower() for cell in cells]
            column = next((headings.index(h) for h in ("name", "signal") if h in headings), column)
            continue
        pin, name = row[1].lower() + row[2], "".join(cells[column : column + 1])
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
    headings = map(str.strip, _CYCLE_TABLE.findall(text)[0].split("|"))
    if bare := [heading for heading in headings if heading.split(" ")[0] in _EXAMPLE_PORTS]:
        raise InputError(f"In its timing example, put the heading {bare[0]} in backticks.")
    if unknown := [port for port in rows[0] if port not in _EXAMPLE_PORTS]:
        ports = ", ".join(_EXAMPLE_PORTS)
        raise InputError(f"Its timing example has {unknown[0]!r}, and may have only {ports}.")
    if any(not 0 <= (value or 0) < 256 for row in rows for value in row.values()):
        raise InputError("Each value of its timing example must fit 8 bits.")
    if all(row.get(port) is None for row in rows for port in shuttle.OUTPUTS):
        raise InputError("Its timing example checks no output. Give it a column `uo_out`.")
    if _CYCLE_NUMBER.findall(text) != [*map(str, range(1, min(len(rows), _LONGEST_EXAMPLE) + 1))]:
        raise InputError(
            f"Its timing example needs a row for each cycle, from 1 to at most {_LONGEST_EXAMPLE}, "
            "with no empty line between them."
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
