"""A design: one text, or several named source files.

Several files also have a form as one text, which is what traces store and gates are given. In it
each file follows a line that names it. Any other text is a design of one file with no name.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from tecpatl.errors import InputError
from tecpatl.tasks.files import read_text
from tecpatl.templating import render

MAX_FILES = 200
MAX_SOURCE_BYTES = 512 * 1024
"""Of all the files, and again of their text with every include in place."""
HEADER_SUFFIXES = (".vh", ".svh")
SUFFIXES = (".v", ".sv", *HEADER_SUFFIXES)
UNNAMED = "design.v"
"""What messages call a file that has no name."""

_MARK = "// tecpatl-file: "
_HEADING = re.compile(rf'^{_MARK}("(?:[ !#-\[\]-~]|\\["\\bfnrt]|\\u[0-9a-f]{{4}})*")\n', re.M)
# A line of a file that looks like a heading is stored with one more slash.
_TO_ESCAPE = re.compile(rf"^(?=/*{_MARK})", re.M)
_ESCAPED = re.compile(rf"^/(?=/*{_MARK})", re.M)


class Place(NamedTuple):
    file: str | None
    line: int

    def __str__(self) -> str:
        return f"{self.file or UNNAMED}:{self.line}"


class File(NamedTuple):
    name: str | None
    text: str


@dataclass(frozen=True)
class Design:
    """Make one with `of` or `read`."""

    files: tuple[File, ...]
    """In the order of their names. The order in which they are compiled is worked out."""

    @classmethod
    def of(cls, source: "str | Design | Mapping[str, str] | Iterable[tuple[str, str]]") -> "Design":
        """From source text, from the `text` of a design, or from the text of each file by name."""
        if isinstance(source, Design):
            return source
        if isinstance(source, str):
            before, *parts = _HEADING.split(source := _clean(source))
            if before or not parts:
                return cls((File(None, source),))
            texts = (_ESCAPED.sub("", text) for text in parts[1::2])
            source = zip(map(json.loads, parts[::2]), texts, strict=True)
        pairs = source.items() if isinstance(source, Mapping) else source
        files = sorted(File(name, _clean(text).removesuffix("\n") + "\n") for name, text in pairs)
        return cls(tuple(files) or (File(None, ""),))

    @classmethod
    def read(cls, *paths: str | Path) -> "Design":
        """From files and folders. Files are named from the folder that holds them all."""
        given = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100  (links keep their names)
        if not given:
            raise InputError("A design needs at least one file.")
        if len(given) == 1 and not given[0].is_dir():
            return cls.of(read_text(Path(paths[0])))
        root = os.path.commonpath(path if path.is_dir() else path.parent for path in given)
        files = {file for path in given for file in (_sources(path) if path.is_dir() else [path])}
        return cls.of({f.relative_to(root).as_posix(): read_text(f) for f in sorted(files)})

    @property
    def has_names(self) -> bool:
        return self.files[0].name is not None

    @property
    def text(self) -> str:
        """All of it as one text, from which `of` makes the same design again."""
        if not self.has_names:
            return self.files[0].text
        return "".join(
            f"{_MARK}{json.dumps(name)}\n{_TO_ESCAPE.sub('/', text)}" for name, text in self.files
        )

    @property
    def markdown(self) -> str:
        """As a reply would give it."""
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.text))])
        return render("tecpatl.tasks", "design.md.j2", design=self, fence=fence).strip()

    def source_of(self, name: str | None) -> str:
        """Empty where there is no such file."""
        return next((file.text for file in self.files if file.name == name), "")

    def with_file(self, name: str | None, text: str) -> Self:
        return type(self)(tuple(File(name, text) if f.name == name else f for f in self.files))

    def places(self) -> Iterator[Place | None]:
        """Where each line of `text` comes from. None for a line that names a file."""
        for name, text in self.files:
            if name is not None:
                yield None
            yield from (Place(name, n + 1) for n in range(text.count("\n") + (name is None)))


def _clean(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    return text.encode(errors="replace").decode()  # JSON can carry half a surrogate pair


def _sources(folder: Path) -> list[Path]:
    found = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not found:
        raise InputError(f"{folder} holds no file that ends in {', '.join(SUFFIXES)}.")
    for path in found:
        if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{path} is not a plain file within {folder}. Put a copy there.")
    return found
