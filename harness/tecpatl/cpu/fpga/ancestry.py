"""Follow the cells of an elaborated core through synthesis, by a tag in their `src` attribute."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import count
from typing import Any

from tecpatl.cpu.origins import bits_of

_CELL = re.compile(r"(?m)^  cell \S+ \\?(\S+)$")
_TAG = re.compile(r"@(\d+)")


@dataclass(frozen=True)
class Ancestry:
    """Its names of elaborated cells are empty for the wrapper."""

    cells: dict[str, str]
    """The elaborated cell that each of the chip's comes from. LUTs have none."""
    unmapped: dict[str, dict[str, int]]
    """What each elaborated cell had become just before LUTs were made, counted by type."""


def tagged(rtlil: str) -> str:
    numbers = count()
    return _CELL.sub(lambda cell: f'  attribute \\src "@{next(numbers)}"\n{cell[0]}', rtlil)


def ancestry_of(rtlil: str, unmapped: dict[str, Any], mapped: dict[str, Any]) -> Ancestry:
    """The last two are Yosys's JSON of the module that `tagged(rtlil)` became."""
    names = _CELL.findall(rtlil)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, source in _sources(unmapped["cells"], names).items():
        if (kind := unmapped["cells"][name]["type"]) != "$scopeinfo":
            counts[source][kind] += 1
    cells = mapped["cells"]
    sources = _sources(cells, names).items()
    kept = {name: source for name, source in sources if not cells[name]["type"].startswith("LUT")}
    return Ancestry(kept, {name: dict(kinds) for name, kinds in counts.items()})


def untag(module: dict[str, Any]) -> None:
    """So that nextpnr gets what it would have got without tags."""
    for item in (*module["cells"].values(), *module["netnames"].values()):
        parts = item["attributes"].get("src", "").split("|")
        if rest := "|".join(part for part in parts if not _TAG.fullmatch(part)):
            item["attributes"]["src"] = rest
        else:
            item["attributes"].pop("src", None)


def _sources(cells: dict[str, Any], names: list[str]) -> dict[str, str]:
    """A RAM loses its tag, but keeps its name. A cell with neither goes with its neighbours."""
    memories = {name for name in names if not name.startswith("$")}
    sources: dict[str, str] = {}
    for name, cell in cells.items():
        src = cell["attributes"].get("src", "")
        memory = re.match(r"core\.(.*?)\.\d+\.\d+", name)
        if tag := next(filter(None, map(_TAG.fullmatch, src.split("|"))), None):
            sources[name] = names[int(tag[1])]
        elif src.startswith("board.v"):
            sources[name] = ""
        elif memory and memory[1] in memories:
            sources[name] = memory[1]
    for own, theirs in (("output", "input"), ("input", "output")):
        waiting = defaultdict(list)
        for name in sorted(cells.keys() - sources.keys()):
            for bit in bits_of(cells[name], own):
                waiting[bit].append(name)
        reached = [*sources]
        for name in reached:
            for bit in bits_of(cells[name], theirs):
                for neighbour in waiting.pop(bit, ()):
                    if neighbour not in sources:
                        sources[neighbour] = sources[name]
                        reached.append(neighbour)
    return dict.fromkeys(cells, "") | sources
