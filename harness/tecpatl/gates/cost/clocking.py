"""The timer is right only where every flip-flop takes the rising edge of the one clock."""

from collections.abc import Iterator

from tecpatl.gates.circuit import Bit, Cell, Circuit
from tecpatl.gates.result import Finding

_TAKE_THE_EDGE = "In a challenge, every flip-flop must take the rising edge of the clock itself"


def untimed_parts(circuit: Circuit, clock: str | None) -> list[Finding]:
    """Latches are for the caller: only full synthesis tells a real one from an apparent one."""
    return list(dict.fromkeys(_faults(circuit, circuit.port(clock)[0] if clock else None)))


def _faults(circuit: Circuit, clock: Bit | None) -> Iterator[Finding]:
    def fault(cell: Cell, kind: str, problem: str, cure: str) -> Finding:
        signal = circuit.signal(cell.outputs[0])
        name = signal.name if signal else "a signal"
        return Finding(
            kind, f"{name} {problem}. {cure}", line=cell.line, signal=name if signal else None
        )

    for cell in circuit.cells:
        pins = cell.data["connections"]
        if cell.is_storage and not cell.is_latch:
            if pins.get("CLK") != [clock]:
                cure = f"{_TAKE_THE_EDGE}: use an enable"
                yield fault(cell, "derived_clock", "has a gated or derived clock", cure)
            elif "1" not in cell.data["parameters"]["CLK_POLARITY"]:
                yield fault(cell, "falling_edge", "takes the falling edge", _TAKE_THE_EDGE)
            elif cell.type != "$dff":
                cure = "In a challenge, list only the clock's edge, and reset synchronously"
                yield fault(cell, "asynchronous_reset", "is set or reset asynchronously", cure)
        if any(clock in bits for pin, bits in pins.items() if pin != "CLK"):
            cure = "In a challenge, the clock may only clock flip-flops"
            yield fault(cell, "clock_as_data", "is computed from the clock", cure)
    if clock in circuit.port_bits("output"):
        yield Finding("clock_as_data", "the clock drives an output, which a challenge forbids")
