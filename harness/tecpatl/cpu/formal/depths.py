"""How many cycles a proof needs on a given core, from how long its instructions take."""

from dataclasses import dataclass

import numpy as np

from tecpatl.cpu.isa import ENCODINGS, decode
from tecpatl.cpu.simulator import Recording

RESET_CYCLES = 5
_LEAST_WINDOW = 7


@dataclass(frozen=True)
class Depths:
    """In cycles, those of reset included."""

    program: int
    """Room for a short program: eight instructions where one retires each cycle."""
    multiply: int
    divide: int
    """Room for the slowest one, with one instruction before it."""
    patience: int
    """Without stalls, some instruction retires within this many cycles."""


def depths_of(recordings: list[Recording]) -> Depths:
    """They ran with no stalls. So no core can fall outside a proof by being slow."""
    first, slowest = 0, {"multiply": 1, "divide": 1, "other": 1}
    for retired in (recording.retired for recording in recordings):
        first = max(first, int(retired["cycle"][0]))
        for word, wait in zip(retired["insn"][1:], np.diff(retired["cycle"]), strict=True):
            instruction = decode(int(word))
            kind = ENCODINGS[instruction.name].kind if instruction else "other"
            kind = kind if kind in slowest else "other"
            slowest[kind] = max(slowest[kind], int(wait))
    start = RESET_CYCLES + first + 1
    return Depths(
        program=start + max(_LEAST_WINDOW, 2 * slowest["other"] + 1),
        multiply=start + slowest["multiply"],
        divide=start + slowest["divide"],
        patience=first + max(slowest.values()) + slowest["other"],
    )
