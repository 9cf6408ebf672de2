"""A core's folder: rtl/, its tests and core.yaml."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from tecpatl.cpu.store import digest
from tecpatl.errors import InputError
from tecpatl.tasks.design import HEADER_SUFFIXES, Design, Place
from tecpatl.tasks.files import field_error, read_text
from tecpatl.tasks.linking import Linked, code_of, link
from tecpatl.tasks.yaml_file import read_yaml

_HOMES = (Path("cores"), Path(__file__).parents[1] / "suite" / "cores")
_CHECKOUT = Path(__file__).parents[3] / "cores"
_SOURCES = (".sv", ".v")


class Settings(msgspec.Struct, frozen=True):
    """core.yaml. Other keys are allowed, since cores from elsewhere have their own."""

    schema_version: Literal[1] = 1
    nret: Literal[1, 2] | None = None
    """Not used: a core has as many RVFI channels as it has ports for."""
    targets: dict[str, Any] | None = None
    """Numbers. A blank one is no goal, nor is 0 for `fitness` or `lut4`."""
    current: dict[str, Any] | None = None
    unreviewed_tests: tuple[str, ...] = ()
    """Files that a model wrote or broke in a tournament. They are not run while listed."""


@dataclass(frozen=True)
class Core:
    name: str
    folder: Path
    settings: Settings
    rtl: Mapping[str, str]
    """By path within the folder, in the order that the tools read them."""
    tests: Mapping[str, str]

    @cached_property
    def linked(self) -> Linked:
        """The one text that the tools read. An `include means a file under rtl/."""
        files = {path.removeprefix("rtl/"): text for path, text in self.rtl.items()}
        if any("`include" in code_of(text) for text in files.values()):
            return link(Design.of(files).text)
        # The linker has another order, and a netlist's Fmax depends on the order.
        files = {name: text for name, text in files.items() if name.endswith(_SOURCES)}
        places = [Place(name, n + 1) for name in files for n in range(files[name].count("\n"))]
        return Linked("".join(files.values()), places)

    @property
    def source(self) -> str:
        return self.linked.text

    @property
    def content_hash(self) -> str:
        return digest(*(part for file in self.rtl.items() for part in file))[:16]

    @property
    def files(self) -> dict[str, str]:
        return {**self.rtl, **self.tests}

    def place(self, line: int) -> tuple[str, int]:
        """The file that holds a line of `source`, and its number there."""
        places = (place for place in reversed((self.linked.places or ())[:line]) if place)
        place = next(places, None)
        return (f"rtl/{place.file}", place.line) if place else (next(iter(self.rtl)), 1)


def load_core(name: str) -> Core:
    """`name` is a folder, or a core in ./cores or in the bundled suite."""
    homes = (*_HOMES, _CHECKOUT)
    places = [Path(name), *(home / name for home in homes)]
    if (folder := next((p for p in places if (p / "rtl").is_dir()), None)) is None:
        known = sorted({path.parent.name for home in homes for path in home.glob("*/rtl")})
        raise InputError(f"{name} is no folder with rtl/ in it. The cores: {', '.join(known)}.")
    rtl = _read(folder, "rtl", (*_SOURCES, *HEADER_SUFFIXES))
    if not any(file.endswith(_SOURCES) for file in rtl):
        raise InputError(f"{folder / 'rtl'} has no .sv or .v file.")
    ordered = sorted(rtl, key=lambda file: _turn(file, rtl[file]))
    tests = _read(folder, "test", (".py",))
    settings = _settings(folder / "core.yaml")
    return Core(folder.resolve().name, folder, settings, {f: rtl[f] for f in ordered}, tests)


def _read(folder: Path, part: str, suffixes: tuple[str, ...]) -> dict[str, str]:
    """Hidden files are an editor's, or a Mac's."""
    paths = sorted(path.relative_to(folder) for path in (folder / part).rglob("*"))
    return {
        path.as_posix(): read_text(folder / path).removesuffix("\n") + "\n"
        for path in paths
        if path.suffix in suffixes and not any(name.startswith(".") for name in path.parts)
    }


def _turn(file: str, text: str) -> int:
    """Files of macros or types alone are read first, then packages, then modules."""
    declared = re.findall(r"^\s*(package|module|interface)\b", text, re.M)
    if "package" in declared or Path(file).stem.endswith("_pkg"):
        return 1
    return 2 if declared else 0


def _settings(path: Path) -> Settings:
    document = (path.exists() and read_yaml(path)) or {}
    if isinstance(document, dict):
        document = {key: value for key, value in document.items() if value is not None}
    try:
        settings = msgspec.convert(document, Settings)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).partition(" - at `$.")
        raise field_error(path, where.rstrip("`") or "top level", problem) from error
    for name, goal in (settings.targets or {}).items():
        if goal is not None and not (type(goal) in (int, float) and 0 <= goal < math.inf):
            raise field_error(path, f"targets.{name}", f"{goal!r} is no plain number, such as 150")
    return settings
