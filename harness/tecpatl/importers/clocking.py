"""Find the clock and the reset of a reference, which no suite declares."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from tecpatl.gates.circuit import Bit, Circuit
from tecpatl.gates.yosys import Elaborated
from tecpatl.tasks.task import Reset

_RESET_NAME = re.compile(r"(?<!p)reset|(?<!fi)(?<![bw][uo])rst", re.I)  # not preset, first, burst


@dataclass(frozen=True)
class Clocking:
    clock: str | None = None
    reset: Reset | None = None
    initial_values: bool = True
    """No input is a reset, so nothing else can give the state its first value."""
    unclear: str | None = None
    """Why there is no clock to prove anything by, though there is state."""


def find_clocking(design: Elaborated, inputs: Mapping[str, int], source: str) -> Clocking:
    """`source` has no comments."""
    circuit = design.circuit
    storage = [cell for cell in circuit.cells if cell.is_storage]
    if not storage and not design.has_latch:
        return Clocking()
    bits = [name for name, width in inputs.items() if width == 1]
    pins = {_origin(circuit, bit) for c in storage for bit in c.data["connections"].get("CLK", ())}
    clocks = [name for name in bits if pins & set(circuit.port(name))]
    resets = [name for name in bits if _RESET_NAME.search(name) and name not in clocks]
    if len(clocks) != 1:
        which = f"the clocks {', '.join(clocks)}" if clocks else "state, and no clock"
        return Clocking(initial_values=not resets, unclear=f"the reference has {which}")
    reset = Reset(resets[0], _active_level(resets[0], source), 1) if len(resets) == 1 else None
    return Clocking(clocks[0], reset, initial_values=not resets)


def _origin(circuit: Circuit, bit: Bit) -> Bit:
    seen = set()
    while bit not in seen and (drivers := circuit.drivers.get(bit)) and drivers[0].is_buffer:
        seen.add(bit)
        bit = drivers[0].inputs[0]
    return bit


def _active_level(reset: str, source: str) -> int:
    """Names mislead: some references have a `rst` that is active low."""
    if edge := re.search(rf"\b(pos|neg)edge\s+{reset}\b", source):
        return int(edge[1] == "pos")
    low = rf"[!~]\s*{reset}\b|\b{reset}\s*==\s*(1'[bdh])?0\b"
    return int(not (reset.lower().endswith("n") or re.search(rf"\bif\s*\(\s*({low})\s*\)", source)))
