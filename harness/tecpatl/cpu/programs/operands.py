"""A program for multipliers and dividers that finish early, or remember their last result."""

from collections.abc import Iterator
from itertools import product
from random import Random

from tecpatl.cpu.contract import DATA
from tecpatl.cpu.programs.listing import Listing, Program

# Each row begins as the one before ends, so a result that is kept for other operands shows.
_ROW = ("divu", "mulhu", "mul", "mulh", "mulhsu", "div", "rem", "remu", "mulhu")


def operand_sizes(seed: int) -> Program:
    rows = [*_operands(Random(seed))]
    code, (pointer, count, a, b, result) = Listing(), range(2, 7)
    code.set(pointer, DATA)
    with code.loop(count, len(rows)):
        code.add("lw", a, pointer)
        code.add("lw", b, pointer, immediate=4)
        code.add("addi", pointer, pointer, immediate=8)
        for name in _ROW:
            code.add(name, result, a, b)
    table = b"".join((value % (1 << 32)).to_bytes(4, "little") for row in rows for value in row)
    return code.end("operand-sizes", table)


def _operands(chance: Random) -> Iterator[tuple[int, int]]:
    def sized(bits: int) -> int:
        return chance.getrandbits(bits) | 1 << bits >> 1

    def signed(a: int, b: int) -> tuple[int, int]:
        return a * chance.choice([1, 1, -1]), b * chance.choice([1, 1, -1])

    for first, second in product(range(33), repeat=2):
        yield signed(sized(first), sized(second))
        yield signed(1 << first >> 1, chance.choice([1 << second >> 1, sized(second)]))
        yield signed((1 << first) - 1, chance.choice([1 << second >> 1, (1 << second) - 1]))
    for bits, off in product(range(1, 33), (-1, 0, 1)):
        divisor = sized(bits)
        for dividend in (divisor, divisor * sized(32 - bits)):
            yield from product((dividend + off, -dividend - off), (divisor, -divisor))
    for bit in range(32):
        a, b = sized(32), sized(12)
        yield from ((a, b), (a ^ 1 << bit, b), (a, b), (a, b ^ 1 << bit))
