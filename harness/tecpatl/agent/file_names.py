"""Find the name that a reply gives to each of its files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tecpatl.agent.passages import Passage, definitions

_PATH = (
    r"(?<![\w./-])(?:\./)?(?P<name>(?:\w[\w.-]{0,60}/){0,8}\w[\w.-]{0,80}\.s?vh?)(?![\w/-]|\.\w)"
)
_ANYWHERE = re.compile(_PATH)
# A comment that begins with the name: `// File: alu.sv`, `// ==== alu.sv ====`, `/* alu.sv: adds`.
_COMMENT = re.compile(
    r"^[ \t]*+(?://|/\*|\*)[^\w\n]*+"
    rf"(?:(?:tecpatl-)?file(?:[ _]?(?:name|path))?\b[^a-z\n]{{0,8}}?)?{_PATH}",
    re.M | re.I,
)
_OPENING = re.compile(r"(?:\s++|//[^\n]*+|/\*.*?\*/|`(?:timescale|default_nettype)[^\n]*+)*+", re.S)
_TITLE = re.compile(r"[ \t]*(?:#|\*\*|\d+\.|`[^`]+`:?$|File\b)")
_LINES_ABOVE = 6


@dataclass(frozen=True, eq=False)
class Part:
    """A passage, or the stretch of one that a comment names."""

    name: str | None
    passage: Passage
    block: int


def parts_of(found: list[Passage]) -> list[Part]:
    return [part for block, passage in enumerate(found) for part in _parts(passage, block)]


def _parts(passage: Passage, block: int) -> Iterator[Part]:
    text = passage.text
    opening = _OPENING.match(text)
    assert opening
    own = _ANYWHERE.search(passage.fence) or _COMMENT.search(opening[0])
    name = own["name"] if own else _name_above(passage.above)
    start, later = 0, iter(passage.definitions)
    around = next(later, None)
    for comment in _COMMENT.finditer(text, opening.end()):
        while around and around.end <= comment.start():
            around = next(later, None)
        is_inside = around and around.start < comment.start()
        if not is_inside and comment["name"] != name and comment[0].lstrip()[0] == "/":
            yield Part(name, _stretch(passage, start, comment.start()), block)
            name, start = comment["name"], comment.start()
    yield Part(name, _stretch(passage, start, len(text)) if start else passage, block)


def _stretch(passage: Passage, start: int, end: int) -> Passage:
    text = passage.text[start:end]
    return replace(passage, text=text, definitions=tuple(definitions(text)))


def _name_above(prose: str) -> str | None:
    """In the nearest title, or else in the line that leads in to the block."""
    lines = [line for line in prose[-2000:].split("\n") if line.strip()][-_LINES_ABOVE:]
    title = next((line for line in reversed(lines) if _TITLE.match(line)), "")
    found = _ANYWHERE.search(title) or _ANYWHERE.search("".join(lines[-1:]))
    return found["name"] if found else None
