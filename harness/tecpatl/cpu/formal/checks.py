"""The checks, cheapest first."""

from dataclasses import dataclass

from tecpatl.cpu.formal.depths import Depths
from tecpatl.cpu.isa import ENCODINGS, Encoding, names

_KINDS = ("illegal", "alu", "jump", "load", "store", "multiply", "divide", "system")
"""In the order that isa_model.sv numbers them."""
_ALSO = {"alu": "upper", "jump": "branch"}
_MULTIPLIERS, _DIVIDERS = ("mul",), ("div", "mod")


@dataclass(frozen=True)
class View:
    """The core, with parts that give any value at all. What holds of a view holds of the core."""

    blind_to: tuple[str, ...] = ()
    """Kinds of Yosys's cells, where they are wide."""
    most_words: int | None = None
    """Larger memories are caches and predictors."""
    one_register: bool = False
    """A register file keeps only the register that the check watches."""


@dataclass(frozen=True)
class Check:
    name: str
    template: str
    depth: int
    kind: int = 0
    encodings: tuple[Encoding, ...] = ()
    alone: bool = False
    """Only the one encoding is checked, and on all operands."""
    fair_from: int = 0

    @property
    def views(self) -> tuple[View, ...]:
        """The quickest to prove first, and last the core itself, which alone can fail."""
        blind = View(self._blind_to)
        if self.name == "registers":
            # A core that fuses a pair, or forwards from a second adder, needs its real sums.
            cells = (self._blind_to, (*_MULTIPLIERS, *_DIVIDERS))
            return *(View(each, most_words=64, one_register=True) for each in cells), blind, View()
        return blind, View()

    @property
    def _blind_to(self) -> tuple[str, ...]:
        """Yosys's cells whose results should not matter here."""
        if self.name in ("registers", "memory"):
            return (*_MULTIPLIERS, *_DIVIDERS, "add", "sub", "shl", "shr", "sshr", "lt")
        needed = {"multiply": _MULTIPLIERS, "divide": _DIVIDERS}.get(_KINDS[self.kind], ())
        return tuple(cell for cell in (*_MULTIPLIERS, *_DIVIDERS) if cell not in needed)


NAMES = (
    *("alu", "jump", "load", "store", "system", "illegal", "multiply"),
    *("sequence", "bus", "memory", "liveness", "divide", "registers"),
)


def checks(depths: Depths) -> list[Check]:
    def check(name: str) -> Check:
        if name == "liveness":
            depth = depths.program + depths.patience
            return Check(name, "liveness.sv.j2", depth, fair_from=depths.program)
        if name not in _KINDS:
            return Check(name, f"{name}.sv.j2", depths.program)
        depth = {"multiply": depths.multiply, "divide": depths.divide}.get(name, depths.program)
        encodings = tuple(ENCODINGS[each] for each in names(name, _ALSO.get(name, name)))
        return Check(name, "instructions.sv.j2", depth, _KINDS.index(name), encodings)

    return [check(name) for name in NAMES]


def second_channel(depths: Depths) -> Check:
    return Check("second_channel", "second_channel.sv.j2", depths.program)


def deep_checks(chosen: list[Check]) -> list[Check]:
    """Each multiply and divide on all operands, which a solver seldom finishes."""
    return [
        Check(encoding.name, check.template, check.depth, check.kind, (encoding,), alone=True)
        for check in chosen
        if check.name in ("multiply", "divide")
        for encoding in check.encodings
    ]
