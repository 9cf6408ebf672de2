"""An and-inverter graph that knows how deep each node lies. Literals are as in AIGER."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence

from tecpatl.gates.formal.graph import FALSE, folded


class Aig:
    def __init__(self) -> None:
        self.operands: list[tuple[int, ...]] = [()]
        self.lines: list[int | None] = [None]
        self.line: int | None = None
        """The source line that new nodes come from."""
        self._depths = [-1]
        self._known: dict[tuple[int, ...], int] = {}

    def depth(self, literal: int) -> int:
        return self._depths[literal >> 1]

    def source(self) -> int:
        return self._add((), 0)

    def both(self, a: int, b: int) -> int:
        a, b = max(a, b), min(a, b)
        if (plain := folded(a, b)) is not None:
            return plain
        if (a, b) not in self._known:
            self._known[a, b] = self._add((a, b), max(self.depth(a), self.depth(b)) + 1)
        return self._known[a, b]

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def differ(self, a: int, b: int) -> int:
        return self.both(self.either(a, b), self.both(a, b) ^ 1)

    def tree(self, join: Callable[[int, int], int], literals: Iterable[int]) -> int:
        """The earliest operands are joined first."""
        heap = sorted((self.depth(literal), literal) for literal in literals)
        while len(heap) > 1:
            joined = join(heapq.heappop(heap)[1], heapq.heappop(heap)[1])
            heapq.heappush(heap, (self.depth(joined), joined))
        return heap[0][1]

    def cone(self, literals: Iterable[int], through: Mapping[int, int] = {}) -> list[int]:
        seen: set[int] = set()
        pending = list(literals)
        while pending:
            if (node := pending.pop() >> 1) not in seen:
                seen.add(node)
                pending += [through[node]] if node in through else self.operands[node]
        return sorted(seen)

    def slack(self, ends: Sequence[int], depth: float) -> dict[int, float]:
        """How deep each node may lie, for no end to lie deeper than `depth`."""
        allowed = {end >> 1: depth for end in ends}
        for node in reversed(self.cone(ends)):
            for operand in self.operands[node]:
                allowed[operand >> 1] = min(allowed.get(operand >> 1, depth), allowed[node] - 1)
        return allowed

    def to_aiger(self, sources: Sequence[int], ends: Sequence[int]) -> bytes:
        """The binary format, which ABC reads."""
        gates = [node for node in self.cone(ends) if self.operands[node]]
        numbers = {node: 2 * n for n, node in enumerate([FALSE, *sources, *gates])}

        def renumbered(literal: int) -> int:
            return numbers[literal >> 1] | literal & 1

        data = bytearray(
            b"aig %d %d 0 %d %d\n" % (len(numbers) - 1, len(sources), len(ends), len(gates))
        )
        data += b"".join(b"%d\n" % renumbered(end) for end in ends)
        for node in gates:
            low, high = sorted(map(renumbered, self.operands[node]))
            for gap in (numbers[node] - high, high - low):
                while gap > 127:
                    data.append(gap & 127 | 128)
                    gap >>= 7
                data.append(gap)
        return bytes(data)

    def _add(self, operands: tuple[int, ...], depth: int) -> int:
        self.operands.append(operands)
        self.lines.append(self.line)
        self._depths.append(depth)
        return 2 * len(self.operands) - 2
