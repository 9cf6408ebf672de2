"""And-inverter graphs, in the binary AIGER format that Yosys writes and ABC reads.

A literal is twice a variable's number, plus one for its inverse. Variable 0 is false; the inputs
follow, then the latches, which all start at 0, then the gates, each after both of its operands.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from tecpatl.tools.memo import cached_property

FALSE, TRUE = 0, 1


@dataclass(frozen=True)
class Graph:
    inputs: int
    latches: tuple[int, ...]
    """The literal that each takes in the next step."""
    gates: tuple[tuple[int, int], ...]
    outputs: tuple[int, ...]

    @property
    def first_gate(self) -> int:
        return 1 + self.inputs + len(self.latches)

    @classmethod
    def from_aiger(cls, aiger: bytes) -> "Graph":
        header, rest = aiger.split(b"\n", 1)
        inputs, latches, outputs, count = map(int, header.split()[2:6])
        *lines, body = rest.split(b"\n", latches + outputs)
        literals = tuple(int(line.split()[0]) for line in lines)
        deltas = _read_numbers(body)
        gates = []
        for variable in range(1 + inputs + latches, 1 + inputs + latches + count):
            larger = 2 * variable - next(deltas)
            gates.append((larger, larger - next(deltas)))
        return cls(inputs, literals[:latches], tuple(gates), literals[latches:])

    def to_aiger(self) -> bytes:
        sizes = (self.inputs, len(self.latches), len(self.outputs), len(self.gates))
        lines = [f"aig {self.first_gate - 1 + len(self.gates)} {' '.join(map(str, sizes))}"]
        lines += map(str, self.latches + self.outputs)
        body = bytearray()
        for variable, gate in enumerate(self.gates, self.first_gate):
            for delta in (2 * variable - max(gate), max(gate) - min(gate)):
                while delta >= 0x80:
                    body.append(0x80 | delta & 0x7F)
                    delta >>= 7
                body.append(delta)
        return "\n".join([*lines, ""]).encode() + body

    def substituted(self, standing: Sequence[int]) -> "Graph":
        """With each use of a variable replaced by its literal in `standing`, never a later one."""

        def new(literal: int) -> int:
            return standing[literal >> 1] ^ literal % 2

        gates = tuple((new(a), new(b)) for a, b in self.gates)
        return Graph(
            self.inputs, tuple(map(new, self.latches)), gates, tuple(map(new, self.outputs))
        )

    def cone(self, outputs: Iterable[int]) -> tuple["Graph", list[int]]:
        """Just what the outputs at these positions depend on, and the inputs that it keeps.

        It is numbered by its shape, so the bits of a bus that are built alike give equal graphs.
        """
        roots = [self.outputs[position] for position in outputs]
        count = len(roots)
        inputs: list[int] = []
        latches: list[int] = []
        gates: dict[int, list[int]] = {}
        seen = {0}
        for root in roots:  # grows by the next state of each latch that is met
            stack = [root >> 1]
            while stack:
                variable = stack.pop()
                if variable in seen:
                    continue
                if variable >= self.first_gate:
                    operands = sorted(self.gates[variable - self.first_gate], key=self._shape_of)
                    if waiting := [o >> 1 for o in operands if o >> 1 not in seen]:
                        stack += [variable, *waiting]
                        continue
                    gates[variable] = operands
                elif variable > self.inputs:
                    latches.append(variable)
                    roots.append(self.latches[variable - 1 - self.inputs])
                else:
                    inputs.append(variable)
                seen.add(variable)
        numbers = {old: new for new, old in enumerate([0, *inputs, *latches, *gates])}

        def renamed(literal: int) -> int:
            return 2 * numbers[literal >> 1] + literal % 2

        cone = Graph(
            len(inputs),
            tuple(map(renamed, roots[count:])),
            tuple((renamed(a), renamed(b)) for a, b in gates.values()),
            tuple(map(renamed, roots[:count])),
        )
        return cone, [variable - 1 for variable in inputs]

    def _shape_of(self, literal: int) -> tuple[int, int]:
        return self._shapes[literal >> 1], literal % 2

    @cached_property
    def _shapes(self) -> list[int]:
        """A hash of each variable's logic, in which all inputs look alike, and so do latches."""
        shapes = [0] + [1] * self.inputs + [2] * len(self.latches)
        for gate in self.gates:
            shapes.append(hash(tuple(sorted((shapes[o >> 1], o % 2) for o in gate))))
        return shapes


def folded(high: int, low: int) -> int | None:
    """The AND of two literals, where it needs no gate."""
    if low == FALSE or high == low ^ 1:
        return FALSE
    return high if low in (TRUE, high) else None


class Builder:
    """Collects gates. It makes none twice, and none whose value is plain from its operands."""

    def __init__(self, inputs: int, latches: int) -> None:
        self._inputs, self._first_gate = inputs, 1 + inputs + latches
        self._gates: dict[tuple[int, int], int] = {}

    def both(self, a: int, b: int) -> int:
        a, b = max(a, b), min(a, b)
        if (plain := folded(a, b)) is not None:
            return plain
        return self._gates.setdefault((a, b), 2 * (self._first_gate + len(self._gates)))

    def any_of(self, literals: Iterable[int]) -> int:
        return reduce(self.both, (literal ^ 1 for literal in literals), TRUE) ^ 1

    def step(
        self, graph: Graph, inputs: Sequence[int], latches: Sequence[int]
    ) -> tuple[list[int], list[int]]:
        """Copy a graph's logic onto these literals. Returns its next state and its outputs."""
        new = [FALSE, *inputs, *latches]
        for a, b in graph.gates:
            new.append(self.both(new[a >> 1] ^ a % 2, new[b >> 1] ^ b % 2))
        return (
            [new[literal >> 1] ^ literal % 2 for literal in graph.latches],
            [new[literal >> 1] ^ literal % 2 for literal in graph.outputs],
        )

    def graph(self, latches: Sequence[int], outputs: Sequence[int]) -> Graph:
        return Graph(self._inputs, tuple(latches), tuple(self._gates), tuple(outputs))


def _read_numbers(body: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in body:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield number
            number = shift = 0
