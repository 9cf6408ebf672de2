"""Find the first difference between what a core did and what it had to do, and put it in words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tecpatl.cpu.contract import MACHINE_MODE, XLEN_32
from tecpatl.cpu.isa import ENCODINGS, decode
from tecpatl.cpu.iss import Effects
from tecpatl.cpu.simulator import Recording

SHOWN = 6
_LANE_BITS = np.array([sum(0xFF << 8 * n for n in range(4) if m >> n & 1) for m in range(16)], "u4")
_ENDINGS = {
    "hung": "No instruction retired for 2,000 cycles",
    "slow": "The program had not ended",
    "stray_fetch": "The core fetched from {:#010x}, outside the memory",
    "stray_load": "The core read {:#010x}, outside the memory",
    "stray_store": "The core wrote {:#010x}, outside the memory map",
    "lone_channel": "RVFI channel 1 was valid without channel 0",
    "unsettled": "A bus's address depends on the data that it brings in the same cycle",
}


class Difference(NamedTuple):
    cycle: int
    kind: str
    """An RVFI field, `bus_store`, or how the run was cut short."""
    message: str
    instruction: int
    """Its place in the program's run."""


def first_difference(expected: Effects, got: Recording) -> Difference | None:
    found = [*_in_rvfi(expected[: len(got.retired)], got.retired), *_on_bus(expected, got)]
    if got.ending != "done":
        message = f"{_ENDINGS[got.ending].format(got.address)}, at cycle {got.cycles:,}."
        found.append(
            Difference(got.cycles, got.ending, message, min(len(got.retired), len(expected) - 1))
        )
    # By instruction, not by cycle: a wrong value can reach the bus before its cause retires.
    return min(found, key=lambda difference: difference.instruction, default=None)


def listing(expected: Effects, got: Recording, last: int) -> str:
    """The instructions up to one, with the cycles in which they retired and their right results."""
    lines = ["   cycle        pc  instruction             must write"]
    for index in range(max(0, last + 1 - SHOWN), last + 1):
        row = expected[index]
        cycle = got.retired["cycle"][index] if index < len(got.retired) else "-"
        text = str(decode(int(row["insn"])) or f"illegal {row['insn']:#010x}")
        result = f"x{row['rd_addr']} = {row['rd_wdata']:#010x}" if row["rd_addr"] else ""
        lines.append(f"{cycle:>8}  {row['pc_rdata']:08x}  {text:<23} {result}".rstrip())
    return "\n".join(lines) + "  <--"


def _in_rvfi(expected: Effects, got: NDArray[np.void]) -> Iterator[Difference]:
    for field, actual, wanted, applies in _fields(expected, got):
        if len(wrong := np.flatnonzero((actual != wanted) & applies)):
            index = int(wrong[0])
            right = np.broadcast_to(wanted, len(got))[index]
            form = "#010x" if field.endswith(("data", "insn", "mem_addr")) else "d"
            form = "#06b" if field.endswith("mask") else form
            message = f"rvfi_{field} is {actual[index]:{form}}, expected {right:{form}}."
            yield Difference(int(got["cycle"][index]), field, message, index)


def _fields(expected: Effects, got: NDArray[np.void]) -> Iterator[tuple[str, Any, Any, Any]]:
    """Each field as reported, as it must be, and where that applies. Causes come before effects."""

    def plain(field: str, applies: Any = True) -> tuple[str, Any, Any, Any]:
        return field, got[field], expected[field], applies

    acts = expected["trap"] == 0
    yield "order", got["order"], np.arange(len(got), dtype="u8"), True
    yield from map(plain, ("pc_rdata", "insn"))
    for port in ("rs1", "rs2"):
        # A core may report a register that the instruction does not read, but only its true value.
        yield plain(f"{port}_addr", expected[f"{port}_addr"] != 0)
        values, known = _values_before(expected, got[f"{port}_addr"])
        yield f"{port}_rdata", got[f"{port}_rdata"], values, known & acts
    yield plain("trap")
    read, written = _LANE_BITS[got["mem_rmask"]], _LANE_BITS[got["mem_wmask"]]
    loads = expected["mem_rmask"] != 0
    yield plain("mem_addr", loads | (expected["mem_wmask"] != 0))
    # A load may read more of its word than it uses.
    yield plain("mem_rmask", acts & ~(loads & (~got["mem_rmask"] & expected["mem_rmask"] == 0)))
    yield plain("mem_wmask")
    yield "mem_rdata", got["mem_rdata"] & read, expected["mem_data"] & read, acts
    yield "mem_wdata", got["mem_wdata"] & written, expected["mem_data"] & written, True
    yield from map(plain, ("rd_addr", "rd_wdata"))
    yield plain("pc_wdata", acts)
    yield "halt", got["halt"], 0, acts & (expected["insn"] != ENCODINGS["ebreak"].match)
    for field, value in {"intr": 0, "mode": MACHINE_MODE, "ixl": XLEN_32}.items():
        yield field, got[field], value, True


def _values_before(expected: Effects, registers: NDArray[Any]) -> tuple[Any, Any]:
    """What each instruction finds in a register, and whether the program has set it by then."""
    registers, targets = np.ascontiguousarray(registers), expected["rd_addr"].astype("u1")
    values, known = np.zeros(len(expected), "u4"), registers == 0
    for register in range(1, 32):
        reads, writes = np.flatnonzero(registers == register), np.flatnonzero(targets == register)
        latest = np.searchsorted(writes, reads) - 1
        reads, latest = reads[latest >= 0], latest[latest >= 0]
        values[reads], known[reads] = expected["rd_wdata"][writes[latest]], True
    return values, known


def _on_bus(expected: Effects, got: Recording) -> Iterator[Difference]:
    """RVFI is the core's own account. The bus shows what it really did."""
    places = np.flatnonzero(expected["mem_wmask"])
    wanted = np.stack([expected[name][places] for name in ("mem_addr", "mem_wmask", "mem_data")], 1)
    actual = np.stack([got.stores[name] for name in ("address", "lanes", "data")], 1)
    both = min(len(wanted), len(actual))
    wrong = np.flatnonzero((wanted[:both] != actual[:both]).any(1))
    first = int(wrong[0]) if len(wrong) else both
    if first == len(actual) and (first == len(wanted) or got.ending != "done"):
        return

    def describe(stores: NDArray[Any]) -> str:
        if first == len(stores):
            return "no further store"
        return "a store to {:#010x}, lanes {:#06b}, of {:#010x}".format(*stores[first])

    message = f"The data bus carried {describe(actual)}, expected {describe(wanted)}."
    cycle = int(got.stores["cycle"][first]) if first < len(actual) else got.cycles
    place = int(places[first]) if first < len(places) else len(expected) - 1
    yield Difference(cycle, "bus_store", message, place)
