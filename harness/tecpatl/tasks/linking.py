"""Join a design's files into the one text that the tools read, and map its lines back.

Each `include is replaced by the design's own file of that name, so no tool ever opens a file.
One that cannot be is left standing. Lint refuses it, unless it is in a branch that is not taken.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from tecpatl.tasks.design import HEADER_SUFFIXES, MAX_FILES, MAX_SOURCE_BYTES, Design, File, Place

_NOT_CODE = r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|\\\S+'
_STEP = re.compile(
    rf"{_NOT_CODE}|`define\b(?:\\\n|[^\n])*"
    r'|(?P<include>`include\b[ \t]*(?:"(?P<quoted>[^"\n]*)"|<(?P<angled>[^>\n]*)>)?)'
    r"|(?P<branch>`ifn?def\b)|(?P<merge>`endif\b)"
    r"|\b(?P<open>module|package|interface)\b|\b(?P<close>end(?:module|package|interface))\b",
    re.S,
)
_GUARD = re.compile(r"\s*`ifndef\s+(\w+)\s+`define\s+\1\b")
_CONDITIONAL = re.compile(r"`(ifn?def|els(?:e|if)|endif)\b")
_PACKAGE = re.compile(r"\bpackage\s+(?:(?:automatic|static)\s+)?([\w$]+)")
_NAME = re.compile(r"(?:\w[\w .+-]*/)*\w[\w .+-]*")
_LONGEST_NAME = 200
_DEEPEST = 32


@dataclass(frozen=True)
class Linked:
    text: str
    places: Sequence[Place | None] | None = None
    """Of each line; None for one that is not the design's. Absent where no line has moved."""
    ends: Sequence[int] = ()
    """The number of the last line of each file that is compiled by itself."""
    not_included: Mapping[int, str] = field(default_factory=dict)
    """By line: why the `include there was left standing."""

    def place(self, line: int) -> Place | None:
        if self.places is None:
            return Place(None, line) if line <= self.text.count("\n") + 1 else None
        return self.places[line - 1] if line <= len(self.places) else None

    def describe(self, lines: Sequence[int]) -> str:
        places = [self.place(line) or Place(None, line) for line in lines]
        if any(place.file for place in places):
            return ", ".join(map(str, places))
        return f"lines {', '.join(str(place.line) for place in places)}"


def code_of(verilog: str) -> str:
    """Without comments and strings. Each line keeps its number."""
    return re.sub(_NOT_CODE, lambda found: " " + "\n" * found[0].count("\n"), verilog, flags=re.S)


def packages_in(verilog: str) -> dict[str, int]:
    """Each package that it defines, with its line."""
    lines = enumerate(code_of(verilog).split("\n"), 1)
    return {name: number for number, line in lines for name in _PACKAGE.findall(line)}


def included_by(verilog: str) -> list[str]:
    names = (step["quoted"] or step["angled"] for step in _STEP.finditer(verilog))
    return [*dict.fromkeys(filter(None, names))]


def name_faults(design: Design) -> Iterator[str]:
    names = [name for name, _ in design.files if name is not None]
    for name in dict.fromkeys(names):
        if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
            yield (
                f"{name[:_LONGEST_NAME]!a} cannot name a file of a design: use a short relative "
                "path whose parts begin with a letter, a digit or _, such as rtl/fifo.sv"
            )
        elif names.count(name) > 1:
            yield f"{names.count(name)} files are named {name}: give each its own name"


def candidates(wanted: str, includer: str | None, names: Sequence[str]) -> list[str]:
    """The files that an `include may mean: beside its own file, at the top, or in any folder."""
    if _is_absolute(wanted):
        return []
    wanted = posixpath.normpath(wanted.replace("\\", "/"))
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer or ""), wanted))
    for path in (beside, wanted):
        if path in names:
            return [path]
    return [name for name in names if name.endswith(f"/{wanted}")]


def _is_absolute(path: str) -> bool:
    return bool(re.match(r"[/\\~$]|\w:", path))


@lru_cache(maxsize=16)
def link(source: str, given: tuple[File, ...] = ()) -> Linked:
    """`source` is a design's text. The `given` packages come first, and cannot be included."""
    design = Design.of(source)
    if len(design.files) > MAX_FILES or len(source) > MAX_SOURCE_BYTES:
        return Linked(source)  # lint refuses it as too large
    linker = _Linker(design, given)
    if not design.has_names and not given:
        linker.add(design.files[0], ())
        return Linked(source, not_included=linker.not_included)
    for file in _in_order({file: code_of(file.text) for file in given}):
        linker.write(file.text.removesuffix("\n"))
    ends = []
    for file in linker.roots():
        linker.add(file, ())
        ends.append(len(linker.lines))
        if "`default_nettype" in linker.code[file]:  # or it would hold for the next file too
            linker.write("`default_nettype wire")
    return Linked("\n".join(linker.lines) + "\n", linker.places, ends, linker.not_included)


class _Linker:
    def __init__(self, design: Design, given: Sequence[File]) -> None:
        self.lines: list[str] = []
        self.places: list[Place | None] = []
        self.not_included: dict[int, str] = {}
        self.code = {file: code_of(file.text) for file in design.files}
        self._named = {file.name: file for file in design.files if file.name is not None}
        self._given = [posixpath.basename(file.name or "") for file in given]
        self._size = 0
        self._guarded = set(filter(self._has_guard, design.files))
        self._forgets = any("`undef" in code for code in self.code.values())
        self._read_once: set[File] = set()

    def roots(self) -> list[File]:
        """The files that no other includes, in the order in which they must be compiled."""
        includes = {file: self._includes(file) for file in self.code}
        reached = {file: _reach(file, includes) for file in self.code}
        roots: list[File] = []
        # The most inclusive first. Of files that include each other, one must still be compiled.
        for file in sorted(reached, key=lambda file: -len(reached[file])):
            if self._stands_alone(file) and not any(file in reached[root] for root in roots):
                roots.append(file)
        return _in_order({root: "\n".join(self.code[f] for f in reached[root]) for root in roots})

    def write(self, text: str, start: Place | None = None) -> None:
        lines = text.split("\n")
        self.lines += lines
        self.places += [start and Place(start.file, start.line + n) for n in range(len(lines))]
        self._size += len(text) + 1

    def add(
        self, file: File, within: Sequence[File], is_sure: bool = True, is_inside: bool = False
    ) -> None:
        """`is_sure`: no `ifdef can leave it out. `is_inside`: it lands in a module or the like."""
        text, within = file.text.removesuffix("\n"), (*within, file)
        branches = -(file in self._guarded)
        start, first_line, indent = 0, 1, ""
        line, counted = 1, 0
        for step in _STEP.finditer(text):
            branches += bool(step["branch"]) - bool(step["merge"])
            is_inside = bool(step["open"]) or (is_inside and not step["close"])
            if not step["include"] or self._size > MAX_SOURCE_BYTES:
                continue
            line, counted = line + text.count("\n", counted, step.start()), step.start()
            found = self._find(step["quoted"] or step["angled"], within)
            if isinstance(found, str):
                self.not_included[len(self.lines) + 1 + line - first_line] = found
                continue
            self.write(indent + text[start : step.start()], Place(file.name, first_line))
            # A guard would leave a second copy empty, and each file may ask for what it needs.
            once = found in self._guarded or not (is_inside or self._forgets)
            if found not in within and not (once and found in self._read_once):
                self.add(found, within, is_sure and branches <= 0, is_inside)
                if once and is_sure and branches <= 0 and not self._forgets:
                    self._read_once.add(found)
            start, first_line = step.end(), line
            indent = " " * (start - text.rfind("\n", 0, start) - 1)  # what follows keeps its column
        self.write(indent + text[start:], Place(file.name, first_line))

    def _find(self, wanted: str | None, within: Sequence[File]) -> File | str:
        """The file to include, or why there is none."""
        if not wanted:
            return "`include needs the name of a file of the design, in quotes and with no macro"
        found = candidates(wanted, within[-1].name, [*self._named])
        if not found and (_is_absolute(wanted) or wanted.startswith("..")):
            return (
                "`include cannot reach outside the design: name one of its files, with no "
                "absolute path. Every folder of the design is searched"
            )
        if len(found) > 1:
            return f"`include could mean {' or '.join(found)}: give more of its path"
        if not found and posixpath.basename(wanted) in self._given:
            return "that file is given, and is compiled before the design: remove the `include"
        if not found and not self._named:
            return "there is no other file to `include: put the whole design in one file"
        if not found:
            return f"the design has no such file to `include. It has {', '.join(self._named)}"
        file = self._named[found[0]]
        if file in within and file not in self._guarded:
            circle = " includes ".join(str(f.name) for f in (*within[within.index(file) :], file))
            return f"`include goes round in a circle: {circle}"
        return file if len(within) < _DEEPEST else f"`include is nested more than {_DEEPEST} deep"

    def _stands_alone(self, file: File) -> bool:
        """A header may be a piece of a module. One of macros, or of whole modules, is not."""
        rest = re.sub(r"(?m)^[ \t]*`(?!include)(?:\\\n|.)*", "", file.text)
        is_whole = not code_of(rest).strip() or re.search(r"\bend(module|package)\b", code_of(rest))
        return bool(is_whole) or not (file.name or "").lower().endswith(HEADER_SUFFIXES)

    def _includes(self, file: File) -> list[File]:
        found = (candidates(name, file.name, [*self._named]) for name in included_by(file.text))
        return [*dict.fromkeys(self._named[names[0]] for names in found if len(names) == 1)]

    def _has_guard(self, file: File) -> bool:
        """All of it lies between `ifndef X, `define X and their `endif."""
        code, depth = self.code[file], 0
        for step in _CONDITIONAL.finditer(code) if _GUARD.match(code) else ():
            depth += step[1].startswith("if") - (step[1] == "endif")
            if depth == 0 or (depth == 1 and step[1].startswith("els")):
                return depth == 0 and not code[step.end() :].strip()
        return False


def _reach(file: File, includes: Mapping[File, Sequence[File]]) -> dict[File, None]:
    """It, and all that it includes, directly or not."""
    reached, waiting = {file: None}, [file]
    while waiting:
        new = dict.fromkeys(other for other in includes[waiting.pop()] if other not in reached)
        reached |= new
        waiting += new
    return reached


def _in_order(code: Mapping[File, str]) -> list[File]:
    """A file follows those whose packages, macros and types it uses. Otherwise they go by name."""
    defined = {file: _defined(text) for file, text in code.items()}
    files = sorted(code, key=lambda file: (bool(re.search(r"\bmodule\b", code[file])), file.name))
    order: list[File] = []
    seen: set[File] = set()

    def visit(file: File) -> None:
        if file not in seen:
            seen.add(file)
            words = set(re.findall(r"[\w$]+", code[file])) - defined[file]
            for other in files:
                if words & defined[other]:
                    visit(other)
            order.append(file)

    for file in files:
        visit(file)
    return order


def _defined(code: str) -> set[str]:
    """The names that another file can use only if it comes later."""
    outside = re.sub(r"\b(module|package|interface)\b.*?(?:\bend\1\b|\Z)", "", code, flags=re.S)
    types = re.findall(r"\b(\w+)\s*;", re.sub(r"\{[^{}]*\}|=[^;]*", "", outside))
    constants = re.findall(r"\b(\w+)\s*=", outside)
    enums = re.findall(r"\benum\b[^{;]*(\{[^{}]*)", outside)
    constants += re.findall(r"[{,]\s*(\w+)", " ".join(enums))
    return {*_PACKAGE.findall(code), *re.findall(r"`define\s+(\w+)", code), *types, *constants}
