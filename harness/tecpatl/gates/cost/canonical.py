"""Know each node by its structure and the ports that it reads, and by nothing else.

Both analyses only narrow the choice of power-up state. A right design works from any.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import blake2b

from tecpatl.gates.cost.logic import FALSE, TRUE, Kind, Logic, Node


def fingerprints(logic: Logic, shuffle: int = 0) -> list[bytes]:
    """Registers start alike, and are told apart by their next states until no more can be.

    Those still alike stay equal if they start equal, so one flip-flop serves for all of them.
    Each `shuffle` gives other fingerprints, and so another order to all that follows.
    """
    prints = [_digest(b"%d" % shuffle)] * len(logic.nodes)
    prints[FALSE] = _digest(b"constant")
    for name, literals in logic.inputs.items():
        for place, literal in enumerate(literals):
            prints[literal >> 1] = _digest(f"{shuffle} {name} {place}".encode())

    def of(literal: int) -> bytes:
        return prints[literal >> 1] + (b"-" if literal & 1 else b"+")

    def refresh(numbers: Iterable[int]) -> None:
        for number in numbers:
            kind, operands, weights, size = logic.nodes[number]
            parts = [*map(of, operands)]
            if weights:
                parts = [b"%s%x;" % pair for pair in zip(parts, weights, strict=True)]
            if parts:
                prints[number] = _digest(b"%d %d %s" % (kind, size, b"".join(sorted(parts))))

    live = cone(logic, (x for bits in logic.outputs.values() for x in bits), logic.next_state)
    alike = [number for number in live if number in logic.next_state]
    while alike:
        refresh(cone(logic, (logic.next_state[register] for register in alike)))
        new = {r: _digest(prints[r] + of(logic.next_state[r])) for r in alike}
        counts = Counter(new.values())
        if len(counts) == len({prints[register] for register in alike}):
            break
        for register in alike:
            prints[register] = new[register]
        alike = [register for register in alike if counts[new[register]] > 1]
    refresh(live)
    return prints


def constant_registers(logic: Logic) -> dict[int, int]:
    """The registers that keep a value for ever once they all have it, with that value."""
    known: dict[int, int] = {}
    for value in (0, 1, 0):
        guess = dict.fromkeys(logic.next_state, value) | known
        numbers: Iterable[int] = range(len(logic.nodes))
        while True:
            values = _known_values(logic, numbers, guess)
            kept = {r: v for r, v in guess.items() if _read(values, logic.next_state[r]) == v}
            if kept == guess:
                break
            guess, numbers = kept, sorted(values)
        known = guess
    return known


def cone(logic: Logic, literals: Iterable[int], through: Mapping[int, int] = {}) -> list[int]:
    """The nodes that these literals depend on, each after its operands."""
    seen: set[int] = set()
    pending = list(literals)
    while pending:
        if (number := pending.pop() >> 1) not in seen:
            seen.add(number)
            pending += [through[number]] if number in through else logic.nodes[number].operands
    return sorted(seen)


def _known_values(logic: Logic, numbers: Iterable[int], given: Mapping[int, int]) -> dict[int, int]:
    """The literal that a node reduces to. For a sum: its known low bits, under a leading 1."""
    values = {FALSE: FALSE, **given}
    for number in numbers:
        node = logic.nodes[number]
        if node.operands and (value := _value(node, values)) is not None:
            values[number] = value
    return values


def _value(node: Node, values: Mapping[int, int]) -> int | None:
    if node.kind == Kind.BIT:
        known = values.get(node.operands[0] >> 1, 0) >> node.number
        return known & 1 if known > 1 else None
    operands = [_read(values, literal) for literal in node.operands]
    unknown = [literal for literal in operands if literal > TRUE]
    if node.kind == Kind.SUM:
        terms = list(zip(operands, node.weights, strict=True))
        top = min([1 << node.number, *(weight & -weight for bit, weight in terms if bit > TRUE)])
        return top + sum(weight for bit, weight in terms if bit == TRUE) % top if top > 1 else None
    if node.kind == Kind.XOR:
        return None if len(unknown) > 1 else sum(unknown) ^ operands.count(TRUE) & 1
    if FALSE in operands or (len(unknown) == 2 and unknown[0] == unknown[1] ^ 1):
        return FALSE
    return None if len(unknown) > 1 else sum(unknown) or TRUE


def _read(values: Mapping[int, int], literal: int) -> int:
    return values.get(literal >> 1, literal & ~1) ^ literal & 1


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
