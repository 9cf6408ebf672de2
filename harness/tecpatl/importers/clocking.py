"""Find how a reference is clocked, reset and powered up, which no suite declares."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from tecpatl.gates.yosys import Elaborated
from tecpatl.importers.registers import ONES, Registers, read_registers
from tecpatl.importers.resets import FoundReset, find_resets, origin
from tecpatl.tasks.task import Reset


@dataclass(frozen=True)
class PowerUp:
    """What a reference's initial values come to. Each value is a Verilog literal."""

    outputs: Mapping[str, str]
    """Those that are known before the first clock edge."""
    registers: Mapping[str, str]
    """The others that do not start at 0."""


@dataclass(frozen=True)
class Clocking:
    clock: str | None = None
    reset: Reset | None = None
    initial_values: bool = True
    """They hold, because no input is a reset or because the reference has some."""
    unclear: str | None = None
    """Why there is no clock to prove anything by, though there is state."""
    resets: tuple[FoundReset, ...] = field(default=(), compare=False)
    power_up: PowerUp | None = None

    @property
    def fields(self) -> dict[str, Any]:
        """As task.json has them."""
        fields = {
            "clock": self.clock,
            "reset": self.reset and asdict(self.reset),
            "initial_values": self.initial_values,
            "starts_at_zero": self.power_up is not None,
        }
        return {key: value for key, value in fields.items() if value}


def find_clocking(design: Elaborated, inputs: Mapping[str, int], top: str) -> Clocking:
    circuit = design.circuit
    storage = [cell for cell in circuit.cells if cell.is_storage]
    if not storage and not design.has_latch:
        return Clocking()
    bits = [name for name, width in inputs.items() if width == 1]
    pins = {origin(circuit, bit) for c in storage for bit in c.data["connections"].get("CLK", ())}
    clocks = [name for name in bits if pins & set(circuit.port(name))]
    resets, power_up = [], None
    if registers := read_registers(design, top):
        others = [name for name in bits if name not in clocks]
        resets = find_resets(registers, circuit, others)
        power_up = _power_up(registers) if registers.initial else None
    clock, reset, unclear = None, None, None
    if len(clocks) == 1:
        clock = clocks[0]
        reset = next((Reset(r.port, r.active, r.cycles) for r in resets), None)
    else:
        which = f"the clocks {', '.join(clocks)}" if clocks else "state, and no clock"
        unclear = f"the reference has {which}"
    return Clocking(clock, reset, bool(power_up or not resets), unclear, (*resets,), power_up)


def _power_up(registers: Registers) -> PowerUp:
    start = {bit: ONES * value for bit, value in registers.initial.items()}
    known = registers.known_outputs(registers.settle(registers.draw(0) | start))
    inner = registers.initial_by_name()
    return PowerUp(
        {name: _literal(*value) for name, value in known.items()},
        {name: _literal(*value) for name, value in inner.items() if name not in known},
    )


def _literal(width: int, value: int) -> str:
    return f"{width}'h{value:x}" if value > 1 else str(value)
