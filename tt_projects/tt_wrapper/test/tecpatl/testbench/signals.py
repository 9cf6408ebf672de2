"""Names for some bits of wider ports, as `signals` in task.json gives them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from .table import Bits, Row

Pin = tuple[str, int]
"""A port, and the number of one of its bits."""

_PART = re.compile(r"(\w+)(?:\[(\d+)(?::(\d+))?\])?")


@dataclass(frozen=True)
class Signals:
    pins: Mapping[str, tuple[Pin, ...]] = field(default_factory=dict)
    """Of each signal, most significant first."""

    @classmethod
    def parse(
        cls, texts: Mapping[str, str], inputs: Mapping[str, int], outputs: Mapping[str, int]
    ) -> Self:
        """Each text joins parts of ports, such as `uio_in[7:4], ui_in`."""
        ports, signals, owners = {**inputs, **outputs}, {}, dict[Pin, str]()
        for name, text in texts.items():
            if name in ports:
                raise ValueError(f"{name} is already the name of a port")
            pins = tuple(pin for part in text.split(",") for pin in _pins(part.strip(), ports))
            if len({port in inputs for port, _ in pins}) > 1:
                raise ValueError(f"{name} joins an input and an output")
            for port, bit in pins:
                if (port, bit) in owners:
                    raise ValueError(f"{port}[{bit}] is in both {owners[port, bit]} and {name}")
                owners[port, bit] = name
            signals[name] = pins
        return cls(signals)

    @property
    def widths(self) -> dict[str, int]:
        return {name: len(pins) for name, pins in self.pins.items()}

    def within(self, ports: Iterable[str]) -> list[str]:
        """The signals that lie in these ports."""
        given = set(ports)
        return [name for name, pins in self.pins.items() if given >= {port for port, _ in pins}]

    def mask(self, port: str) -> int:
        """The bits of a port that have a name."""
        return sum(1 << bit for pins in self.pins.values() for own, bit in pins if own == port)

    def split(self, ports: Bits) -> dict[str, str]:
        """The bits of each signal that lies in these ports."""
        return {
            name: "".join(ports[port][~bit] for port, bit in self.pins[name])
            for name in self.within(ports)
        }

    def merge(self, values: Mapping[str, int]) -> dict[str, int]:
        """Values of ports, with those of the signals among them put in their bits."""
        ports = {name: value for name, value in values.items() if name not in self.pins}
        for name in self.pins.keys() & values.keys():
            for place, (port, bit) in enumerate(reversed(self.pins[name])):
                ports[port] = ports[port] & ~(1 << bit) | (values[name] >> place & 1) << bit
        return ports

    def shown(self, row: Row) -> Row:
        """With each signal after the ports, for feedback."""
        inputs, before = ({**side, **self.split(side)} for side in (row.inputs, row.before))
        return replace(row, inputs=inputs, before=before)


def _pins(part: str, ports: Mapping[str, int]) -> list[Pin]:
    match = _PART.fullmatch(part)
    if not match or match[1] not in ports:
        raise ValueError(f"{part!r} must be PORT, PORT[BIT] or PORT[HIGH:LOW]")
    port, width = match[1], ports[match[1]]
    high, low = int(match[2] or width - 1), int(match[3] or match[2] or 0)
    if not low <= high < width:
        raise ValueError(f"{part} must run downwards, within {port}[{width - 1}:0]")
    return [(port, bit) for bit in range(high, low - 1, -1)]
