"""A design as single bits, in which neither names nor the order of operands mean anything.

A literal is twice a node's number, plus one if it is inverted. Arithmetic stays whole, as a
weighted sum of bits, so that its circuit can be chosen once the timing around it is known.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

FALSE, TRUE = 0, 1

Form = Mapping[int, int]
"""A sum: the weight of each literal. That of `TRUE` is the constant, and no other is inverted."""


class Kind(IntEnum):
    CONSTANT = 0
    INPUT = 1
    REGISTER = 2
    AND = 3
    XOR = 4
    SUM = 5
    BIT = 6


class Node(NamedTuple):
    kind: Kind
    operands: tuple[int, ...] = ()
    weights: tuple[int, ...] = ()
    """Of a sum's operands."""
    number: int = 0
    """A sum's width, a bit's place in its sum, or which input or register this is."""


@dataclass
class Logic:
    nodes: list[Node] = field(default_factory=lambda: [Node(Kind.CONSTANT)])
    """Each comes after its operands."""
    inputs: dict[str, list[int]] = field(default_factory=dict)
    outputs: dict[str, list[int]] = field(default_factory=dict)
    next_state: dict[int, int] = field(default_factory=dict)
    """By the register's node."""
    names: dict[int, str] = field(default_factory=dict)
    """The designer's name for a node."""
    lines: list[int | None] = field(default_factory=lambda: [None])
    line: int | None = None
    """The source line that new nodes come from."""
    fills_in: bool = False
    """Whether a 0 stands for something that the source may leave undefined."""
    _known: dict[Node, int] = field(default_factory=dict)

    def source(self, kind: Kind) -> int:
        return self._add(Node(kind, number=len(self.nodes)))

    def all(self, literals: Iterable[int]) -> int:
        operands = set(literals) - {TRUE}
        if FALSE in operands or any(literal ^ 1 in operands for literal in operands):
            return FALSE
        if len(operands) < 2:
            return operands.pop() if operands else TRUE
        return self._add(Node(Kind.AND, tuple(sorted(operands))))

    def any(self, literals: Iterable[int]) -> int:
        return self.all(literal ^ 1 for literal in literals) ^ 1

    def parity(self, literals: Iterable[int]) -> int:
        inverted, operands = 0, set[int]()
        for literal in literals:
            inverted ^= literal & 1
            operands ^= {literal & ~1}
        operands.discard(FALSE)
        if len(operands) < 2:
            return (operands.pop() if operands else FALSE) ^ inverted
        return self._add(Node(Kind.XOR, tuple(sorted(operands)))) ^ inverted

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        if then == otherwise:
            return then
        if then == otherwise ^ 1:
            return self.parity([condition, otherwise])
        if then in (TRUE, condition):
            return self.any([condition, otherwise])
        if otherwise in (TRUE, condition ^ 1):
            return self.any([condition ^ 1, then])
        return self.any([self.all([condition, then]), self.all([condition ^ 1, otherwise])])

    def bits(self, form: Form, width: int) -> list[int]:
        """The low bits of a sum, in two's complement."""
        form = wrapped(form, width)
        low, high = bounds(form)
        needed = high.bit_length() if low >= 0 else max(max(high, 0), ~low).bit_length() + 1
        needed = min(needed, width)
        if low == high:
            return [low >> place & 1 for place in range(width)]
        operands, weights = zip(*sorted(form.items()), strict=True)
        whole = self._add(Node(Kind.SUM, operands, weights, needed))
        bits = [self._add(Node(Kind.BIT, (whole,), number=place)) for place in range(needed)]
        return bits + [FALSE if low >= 0 else bits[-1]] * (width - needed)

    def is_negative(self, form: Form) -> int:
        low, high = bounds(form)
        if low >= 0 or high < 0:
            return int(high < 0)
        return self.bits(form, (high - low).bit_length() + 1)[-1]

    def _add(self, node: Node) -> int:
        if node not in self._known:
            self._known[node] = 2 * len(self.nodes)
            self.nodes.append(node)
            self.lines.append(self.line)
        return self._known[node]


def weighted(terms: Iterable[tuple[int, int]]) -> Form:
    form = Counter[int]()
    for literal, weight in terms:
        if literal > TRUE and literal & 1:
            form[TRUE] += weight
            form[literal ^ 1] -= weight
        elif literal != FALSE:
            form[literal] += weight
    return {literal: weight for literal, weight in form.items() if weight}


def value_of(bits: Sequence[int], signed: bool = False) -> Form:
    sign = len(bits) - 1 if signed else None
    return weighted((bit, (-1 if i == sign else 1) << i) for i, bit in enumerate(bits))


def combined(*scaled: tuple[Form, int]) -> Form:
    return weighted((bit, w * factor) for form, factor in scaled for bit, w in form.items())


def wrapped(form: Form, width: int) -> Form:
    """The same sum modulo 2**width, with the smallest weights. Copies of a sign bit so fold."""
    half = 1 << width >> 1
    return weighted(
        (bit, w if abs(w) <= half else (w + half) % (1 << width) - half) for bit, w in form.items()
    )


def bounds(form: Form) -> tuple[int, int]:
    weights = [weight for literal, weight in form.items() if literal != TRUE]
    constant = form.get(TRUE, 0)
    return constant + sum(w for w in weights if w < 0), constant + sum(w for w in weights if w > 0)
