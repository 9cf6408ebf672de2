"""Read the delays that nextpnr writes, in picoseconds at the slow corner."""

import re
from dataclasses import dataclass, field

from tecpatl.errors import HarnessError

Pin = tuple[str, str]
"""A cell's name, and its port."""

_NAME = r"(?:\\.|[^\s()\\])+"
_DELAYS = r"((?:\s*\([-\d.:]+\))+)"
_CELL = re.compile(rf'\(CELLTYPE "([^"]+)"\)\s*\(INSTANCE\s*({_NAME})?\)')
_ARC = re.compile(rf"\((IOPATH|INTERCONNECT) ({_NAME}) ({_NAME}){_DELAYS}")
_SETUP = re.compile(rf"\(SETUPHOLD \(\w+ ({_NAME})\) \(\w+ ({_NAME})\) (\([-\d.:]+\))")


@dataclass
class Cell:
    type: str
    arcs: dict[tuple[str, str], float] = field(default_factory=dict)
    setups: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Delays:
    cells: dict[str, Cell]
    wires: dict[tuple[Pin, Pin], float]


def read_sdf(text: str) -> Delays:
    if "(TIMESCALE 1ps)" not in text:
        raise HarnessError("nextpnr's SDF file is not in picoseconds.")
    delays = Delays({}, {})
    _, *parts = _CELL.split(text)
    for kind, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        cell = Cell(kind)
        for form, source, sink, values in _ARC.findall(body):
            if form == "IOPATH":
                cell.arcs[_plain(source), _plain(sink)] = _slowest(values)
            else:
                delays.wires[_pin(source), _pin(sink)] = _slowest(values)
        for port, _, values in _SETUP.findall(body):
            cell.setups[_plain(port)] = max(_slowest(values), cell.setups.get(_plain(port), 0))
        if name:
            delays.cells[_plain(name)] = cell
    return delays


def _plain(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name)


def _pin(path: str) -> Pin:
    cell, _, port = path.rpartition("/")
    return _plain(cell), _plain(port)


def _slowest(values: str) -> float:
    return max(map(float, re.findall(r"-?[\d.]+", values)))
