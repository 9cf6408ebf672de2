"""Where in the source each cell of an elaborated core comes from."""

import re
from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from tecpatl.tasks.linking import code_of

# These become cells of their own on the chip. The rest melt into LUTs.
_KEPT = ("$dff", "$mem_v2", "$mul", "$add", "$sub", "$neg")
_ANSWERS = {"io_imemData": "io_imemAddr", "io_dmemRData": "io_dmemAddr"}


@dataclass(frozen=True)
class Origin:
    module: str
    line: int | None
    signal: str | None
    """What it drives, where that has a name."""
    is_logic: bool
    inputs: tuple[str, ...]
    """The cells that drive it, through the memories outside the core too."""
    file: str | None = None


Origins = Mapping[str, Origin]
"""By the cell's name."""


def line_of(cell: dict[str, Any]) -> int | None:
    place = re.search(r"design\.sv:(\d+)", cell["attributes"].get("src", ""))
    return int(place[1]) if place else None


def origins_of(module: dict[str, Any], text: str) -> Origins:
    """`module` is Yosys's JSON of `text`."""
    starts, units = [0], ["core"]
    for number, code in enumerate(code_of(text).split("\n"), 1):
        if found := re.search(r"\b(?:module|package)\s+(?:automatic\s+)?(\w+)", code):
            starts.append(number)
            units.append(found[1])
    nets = [(name, net["bits"]) for name, net in module["netnames"].items() if not net["hide_name"]]
    # The narrowest name says most: a field, and not the struct that holds it.
    nets.sort(key=lambda net: (-len(net[1]), -len(net[0]), net[0]))
    names = {bit: name for name, bits in nets for bit in bits}
    cells = module["cells"]
    drivers = {bit: {name} for name, cell in cells.items() for bit in bits_of(cell, "output")}
    for data, address in _ANSWERS.items():
        if ports := module["ports"].get(data) and module["ports"].get(address):
            sources = {name for bit in ports["bits"] for name in drivers.get(bit, ())}
            drivers |= dict.fromkeys(module["ports"][data]["bits"], sources)

    def origin(name: str, cell: dict[str, Any]) -> Origin:
        line, outputs = line_of(cell), bits_of(cell, "output")
        signal = name.removeprefix("$driver$")
        inputs = {source for bit in bits_of(cell, "input") for source in drivers.get(bit, ())}
        return Origin(
            units[bisect(starts, line or 0) - 1],
            line,
            next((names[b] for b in outputs if b in names), None) if "$" in signal else signal,
            cell["type"] not in _KEPT,
            tuple(sorted(inputs)),
        )

    return {name: origin(name, cell) for name, cell in cells.items()}


def bits_of(cell: dict[str, Any], direction: str) -> list[int]:
    ports = (port for port, way in cell.get("port_directions", {}).items() if way == direction)
    return [bit for port in ports for bit in cell["connections"][port] if isinstance(bit, int)]


def logic_between(origins: Origins, first: str, last: str) -> list[Origin]:
    """The longest chain of plain logic from one cell to another. Empty if there is none."""

    @cache
    def chain_to(name: str) -> tuple[str, ...] | None:
        inputs = origins[name].inputs
        chains: list[tuple[str, ...]] = [()] if first in inputs else []
        for source in inputs:
            if origins[source].is_logic and source not in entered:
                entered.add(source)  # whole words can form a loop where no bit does
                chain = chain_to(source)
                entered.remove(source)
                chains += [(*chain, source)] if chain is not None else []
        return max(chains, key=len, default=None)

    entered: set[str] = set()
    try:
        return [origins[name] for name in chain_to(last) or ()]
    except RecursionError:
        return []
