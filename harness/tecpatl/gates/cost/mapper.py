"""Cover an and-inverter graph with standard cells, each of its weakest size. ABC does it."""

import re
from collections.abc import Sequence
from functools import cache
from statistics import fmean

from tecpatl.errors import HarnessError
from tecpatl.gates.cost import library
from tecpatl.gates.cost.library import CellType, families
from tecpatl.gates.cost.netlist import CLOCK_NET, Netlist
from tecpatl.gates.cost.structure import Structure
from tecpatl.gates.cost.words import Unmappable
from tecpatl.templating import render
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits, portable
from tecpatl.tools.process import run, scratch_folder

Script = tuple[str, int | None]
"""How to restructure, and how many percent slower than the fastest to map. None is for area."""

_TYPICAL_SLEW, _TYPICAL_LOAD, _TYPICAL_PIN = 0.08, 0.006, 0.0023
_TYPICAL_DRIVE = 6
"""In ns for each pF."""


def map_cells(structure: Structure, scripts: Sequence[Script], limits: Limits) -> list[Netlist]:
    """One netlist for each script. The first cells stand for the structure's sources, in order."""
    with scratch_folder() as folder:
        (folder / "design.aig").write_bytes(structure.aiger)
        (folder / "cells.genlib").write_text(_genlib())
        (folder / "map.abc").write_text(render("tecpatl.gates", "cost/map.abc.j2", scripts=scripts))
        completed = run([toolchain().abc, "-s", "-f", "map.abc"], folder, limits)
        if completed.exceeded:
            raise Unmappable(f"ABC needs more than {completed.exceeded}")
        files = [folder / f"{number}.blif" for number in range(len(scripts))]
        if not completed.ok or not all(file.exists() for file in files):
            raise HarnessError(f"ABC failed: {portable(completed.output.strip()[-200:])}")
        return [_read_blif(file.read_text(), structure) for file in files]


def _weakest(family: str) -> CellType:
    sizes = families()[family]
    return next((cell for cell in sizes if cell.name.endswith("_1")), sizes[0])


@cache
def _genlib() -> str:
    """ABC knows no loads, so each pin has one delay: that under a typical load."""

    def delay(cell: CellType, pin: int) -> float:
        felt = [arc.felt(_TYPICAL_SLEW, _TYPICAL_LOAD) for arc in cell.arcs if arc.pin == pin]
        heavier = cell.capacitances[pin][library.RISE] - _TYPICAL_PIN
        return 1000 * ((fmean(felt) + max(felt)) / 2 + _TYPICAL_DRIVE * heavier)

    cells = [cell for cell in map(_weakest, families()) if cell.function and cell.pins != ("CLK",)]
    return render("tecpatl.gates", "cost/cells.genlib.j2", cells=cells, delay=delay)


def _read_blif(text: str, structure: Structure) -> Netlist:
    lines = [line.split() for line in text.replace("\\\n", " ").split("\n") if line]
    inputs, outputs = (next(w[1:] for w in lines if w[0] == k) for k in (".inputs", ".outputs"))
    gates: dict[str, tuple[str, dict[str, str]]] = {}
    for keyword, *words in lines:
        if keyword == ".gate":
            pins = dict(re.findall(r"(\w+)=(\S+)", " ".join(words)))
            gates[pins.pop("Y")] = (words[0], pins)
        elif keyword == ".barbuf":
            gates[words[1]] = (library.BUFFER, {"A": words[0]})

    types, nets = [_weakest(library.CLOCK)], [list[int]()]

    def add(family: str, read: Sequence[int]) -> int:
        types.append(_weakest(family))
        nets.append(list(read))
        return len(types) - 1

    ports = {n: [add(library.INPUT, [CLOCK_NET]) for _ in b] for n, b in structure.inputs.items()}
    flip_flops = [add(library.FLIP_FLOP, [CLOCK_NET]) for _ in structure.next_state]
    number = dict(zip(inputs, range(1, len(types)), strict=False))
    pending = outputs[-2::-1]
    while pending:
        if (net := pending.pop()) in number:
            continue
        family, pins = gates[net]
        if missing := [name for name in pins.values() if name not in number]:
            pending += [net, *missing]
        elif family == library.BUFFER:
            number[net] = number[pins["A"]]
        else:
            number[net] = add(
                family, [number[pins[p]] if pins else CLOCK_NET for p in _weakest(family).pins]
            )
    driver = {
        x: number[net] for x, net in zip(dict.fromkeys(structure.ends), outputs, strict=False)
    }
    for cell, literal in zip(flip_flops, structure.next_state.values(), strict=True):
        nets[cell].append(driver[literal])
    ends = {n: [add(library.OUTPUT, [driver[x]]) for x in b] for n, b in structure.outputs.items()}
    return Netlist(types, nets, ports, ends)
