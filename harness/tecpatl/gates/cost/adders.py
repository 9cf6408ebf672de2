"""Circuits for a weighted sum of bits: a tree of full adders, and then one carry chain."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tecpatl.gates.cost.aig import Aig
from tecpatl.gates.cost.logic import FALSE, TRUE


class Span(NamedTuple):
    """Neighbouring columns: whether they make a carry, and whether they pass one on."""

    makes: int
    passes: int
    halves: tuple["Span", ...] = ()


Chain = Callable[[Aig, Sequence[Span]], list[Span]]
"""From the span of each column, the span from the lowest column up to each."""


def compress(aig: Aig, terms: Iterable[tuple[int, int]], width: int) -> list[list[int]]:
    """At most two bits in each column, and a third in the first: the carry in."""
    columns: list[list[tuple[int, int]]] = [[] for _ in range(width + 1)]

    def put(place: int, literal: int) -> None:
        if literal != FALSE:
            heapq.heappush(columns[place], (aig.depth(literal), literal))

    constant = 0
    for literal, weight in terms:
        if literal <= TRUE:
            constant += literal * weight
            continue
        for place, digit in _digits(weight, width):
            put(place, literal if digit > 0 else literal ^ 1)
            constant -= (digit < 0) << place
    for place in range(width):
        put(place, constant >> place & 1)
    has_carry_in = True
    for place, column in enumerate(columns[:width]):
        while (excess := len(column) - 2 - has_carry_in) > 0:
            a, b = heapq.heappop(column)[1], heapq.heappop(column)[1]
            c = FALSE if excess % 2 else heapq.heappop(column)[1]
            half = aig.differ(a, b)
            put(place, aig.differ(half, c))
            put(place + 1, aig.either(aig.both(a, b), aig.both(half, c)))
        has_carry_in = has_carry_in and len(column) < 2
    return [[literal for _, literal in sorted(column)] for column in columns[:width]]


def add(aig: Aig, columns: Sequence[Sequence[int]], chain: Chain) -> list[int]:
    spans, halves = [], []
    for column in columns:
        a, b, carry_in = (*column, FALSE, FALSE, FALSE)[:3]
        passes = aig.either(a, b)
        spans.append(Span(aig.either(aig.both(a, b), aig.both(passes, carry_in)), passes))
        halves.append(aig.differ(aig.differ(a, b), carry_in))
    carries = [FALSE, *(span.makes for span in chain(aig, spans))]
    return [aig.differ(*pair) for pair in zip(halves, carries, strict=False)]


def ripple(aig: Aig, spans: Sequence[Span]) -> list[Span]:
    joined = [spans[0]]
    for span in spans[1:]:
        joined.append(Span(aig.either(span.makes, aig.both(span.passes, joined[-1].makes)), FALSE))
    return joined


def brent_kung(aig: Aig, spans: Sequence[Span]) -> list[Span]:
    def inside(span: Span, below: Span) -> list[Span]:
        if not span.halves:
            return []
        low, high = span.halves
        middle = _join(aig, below, low)
        return [*inside(low, below), middle, *inside(high, middle)]

    whole = _tree(aig, spans)
    return [*inside(whole, Span(FALSE, TRUE)), whole]


def sklansky(aig: Aig, spans: Sequence[Span]) -> list[Span]:
    def within(span: Span) -> list[Span]:
        if not span.halves:
            return [span]
        low, high = span.halves
        return [*within(low), *(_join(aig, low, upper) for upper in within(high))]

    return within(_tree(aig, spans))


CHAINS: tuple[Chain, ...] = (ripple, brent_kung, sklansky)
"""From the smallest to the fastest."""


def _join(aig: Aig, low: Span, high: Span) -> Span:
    makes = aig.either(high.makes, aig.both(high.passes, low.makes))
    return Span(makes, aig.both(high.passes, low.passes), (low, high))


def _tree(aig: Aig, spans: Sequence[Span]) -> Span:
    """Neighbours that are ready first are joined first, so a late column has a short way."""
    row = list(spans)
    ready = [max(0, aig.depth(span.makes), aig.depth(span.passes)) // 2 for span in row]
    while len(row) > 1:
        at = min(range(len(row) - 1), key=lambda i: max(ready[i], ready[i + 1]))
        row[at : at + 2] = [_join(aig, row[at], row[at + 1])]
        ready[at : at + 2] = [max(ready[at], ready[at + 1]) + 1]
    return row[0]


def _digits(weight: int, width: int) -> Iterator[tuple[int, int]]:
    """The weight in the fewest digits of 1 and -1, with their places."""
    for place in range(width):
        if weight & 1:
            digit = 1 if weight & 3 == 1 or weight == 3 else -1
            yield place, digit
            weight -= digit
        weight >>= 1
