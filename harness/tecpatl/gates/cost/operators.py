"""Yosys's word-wide cells, as logic on single bits. An undefined result is 0."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from tecpatl.gates.cost.logic import FALSE, TRUE, Form, Logic, combined, value_of, weighted

Bits = Sequence[int]

_BOOTH_BITS = (8, 12, 16)
"""The widths from which Booth rows are the cheaper, where 0, 1 or 2 factors are unsigned."""

BITWISE: dict[str, Callable[[Logic, int, int], int]] = {
    "$pos": lambda logic, a, b: a,
    "$buf": lambda logic, a, b: a,
    "$not": lambda logic, a, b: a ^ 1,
    "$and": lambda logic, a, b: logic.all([a, b]),
    "$or": lambda logic, a, b: logic.any([a, b]),
    "$xor": lambda logic, a, b: logic.parity([a, b]),
    "$xnor": lambda logic, a, b: logic.parity([a, b]) ^ 1,
}


def _differ(logic: Logic, a: Bits, b: Bits) -> int:
    return logic.any(logic.parity(pair) for pair in zip(a, b, strict=True))


TESTS: dict[str, Callable[[Logic, Bits, Bits], int]] = {
    "$reduce_and": lambda logic, a, b: logic.all(a),
    "$reduce_or": lambda logic, a, b: logic.any(a),
    "$reduce_bool": lambda logic, a, b: logic.any(a),
    "$reduce_xor": lambda logic, a, b: logic.parity(a),
    "$reduce_xnor": lambda logic, a, b: logic.parity(a) ^ 1,
    "$logic_not": lambda logic, a, b: logic.any(a) ^ 1,
    "$logic_and": lambda logic, a, b: logic.all([logic.any(a), logic.any(b)]),
    "$logic_or": lambda logic, a, b: logic.any([logic.any(a), logic.any(b)]),
    "$ne": _differ,
    "$nex": _differ,
    "$eq": lambda logic, a, b: _differ(logic, a, b) ^ 1,
    "$eqx": lambda logic, a, b: _differ(logic, a, b) ^ 1,
}

COMPARISONS = {"$lt": (1, 0), "$ge": (1, 1), "$gt": (-1, 0), "$le": (-1, 1)}
"""Each is the sign of a - b (1) or of b - a (-1), perhaps inverted."""

SHIFTS = ("$shl", "$sshl", "$shr", "$sshr", "$shift", "$shiftx")


def shifted(logic: Logic, a: Bits, amount: Bits, width: int, fill: int, left: bool) -> list[int]:
    """To the right, long steps come first, so that a narrow result needs few multiplexers."""
    bits = list(a[:width] if left else a)
    useful = max(len(bits) - 1, 0).bit_length()
    steps = list(enumerate(amount[:useful]))
    for place, select in steps if left else reversed(steps):
        gap = [fill] * (1 << place)
        moved = (gap + bits)[: len(bits)] if left else (bits + gap)[len(gap) :]
        bits = [logic.choose(select, *pair) for pair in zip(moved, bits, strict=True)]
    beyond = logic.any(amount[useful:])
    return [logic.choose(beyond, fill, bit) for bit in bits[:width]]


def selected(logic: Logic, a: Bits, offset: Bits, width: int) -> list[int]:
    """The bits of `a` from a signed offset on."""
    if offset[-1] == FALSE:
        return shifted(logic, a, offset, width, FALSE, left=False)
    # Within -reach to reach, adding `reach` to the offset only inverts its sign.
    places = min(len(offset) - 1, max(len(a) - 1, 0).bit_length())
    outside = logic.any(logic.parity([bit, offset[-1]]) for bit in offset[places:])
    amount = [*offset[:places], offset[-1] ^ 1, outside]
    return shifted(logic, [*[FALSE] * (1 << places), *a], amount, width, FALSE, left=False)


def product(logic: Logic, a: Bits, b: Bits) -> Form:
    """A row of AND gates for each bit. Both factors are signed. In a square, the rows fold."""
    x, y = value_of(a, signed=True), value_of(b, signed=True)
    return weighted((logic.all([p, q]), v * w) for p, v in x.items() for q, w in y.items())


def suits_booth(a: Bits, b: Bits) -> bool:
    least = _BOOTH_BITS[[a[-1], b[-1]].count(FALSE)]
    return a != b and all(sum(bit > TRUE for bit in bits) >= least for bits in (a, b))


def booth_product(logic: Logic, a: Bits, b: Bits) -> Form:
    """A row for every two bits of `b`, which is `a` times -2, -1, 0, 1 or 2."""
    rows, padded = [], [FALSE, *b, b[-1]]
    for place in range(0, len(b), 2):
        low, middle, minus = padded[place : place + 3]
        once = logic.parity([low, middle])
        twice = logic.all([once ^ 1, logic.parity([middle, minus])])
        flipped = [logic.parity([bit, minus]) for bit in [FALSE, *a, a[-1]]]
        row = [
            logic.any([logic.all([once, own]), logic.all([twice, below])])
            for below, own in pairwise(flipped)
        ]
        plus_one = logic.all([minus, logic.any([once, twice])])
        rows += [(value_of(row, signed=True), 1 << place), (value_of([plus_one]), 1 << place)]
    return combined(*rows)


def divided(logic: Logic, a: Bits, b: Bits, signed: bool) -> tuple[list[int], list[int]]:
    """The quotient and the remainder, from a row of subtractors for each bit."""

    def negated_if(condition: int, bits: Bits) -> list[int]:
        flipped = value_of([logic.parity([bit, condition]) for bit in bits])
        if condition == FALSE:
            return list(bits)
        return logic.bits(combined((flipped, 1), (value_of([condition]), 1)), len(bits))

    a_sign, b_sign = (a[-1], b[-1]) if signed else (FALSE, FALSE)
    divisor, quotient, rest = negated_if(b_sign, b), list[int](), list[int]()
    span = max((place + 1 for place, bit in enumerate(divisor) if bit != FALSE), default=0)
    for bit in reversed(negated_if(a_sign, a)):
        rest = [bit, *rest]
        difference = combined((value_of(rest), 1), (value_of(divisor), -1))
        *less, short = logic.bits(difference, max(len(rest), span) + 2)
        rest = [logic.choose(short, *pair) for pair in zip(rest[:span], less, strict=False)]
        quotient.insert(0, short ^ TRUE)
    rest += [FALSE] * (len(a) - len(rest))
    results = negated_if(logic.parity([a_sign, b_sign]), quotient), negated_if(a_sign, rest)
    defined = logic.any(b)
    quotient, rest = ([logic.all([defined, bit]) for bit in bits] for bits in results)
    return quotient, rest
