from bisect import bisect_left
from itertools import product

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

SIGN, NAN, LARGEST, SMALLEST_NORMAL = 0x80, 0x7F, 0x7E, 0x08

# Each code's magnitude in 512ths, carried on past the end of the format for rounding.
MAGNITUDES = [f if e == 0 else (8 + f) << e - 1 for e in range(17) for f in range(8)]


def value(code):
    return -MAGNITUDES[code - SIGN] if code & SIGN else MAGNITUDES[code]


def operands(pins):
    return pins.a, pins.b ^ SIGN * pins.subtract


def exact_sum(pins):
    """None if an operand is NaN."""
    codes = operands(pins)
    return None if any(code & NAN == NAN for code in codes) else sum(map(value, codes))


def neighbours(total):
    """The codes at or just around a sum, each after its distance from it."""
    above = bisect_left(MAGNITUDES, abs(total))
    return [(abs(MAGNITUDES[code] - abs(total)), code) for code in (above - 1, above)]


class Adder(Model):
    """Adds whole numbers, and looks up the nearest code."""

    def outputs(self, pins):
        total = exact_sum(pins)
        if total is None:
            return {"result": NAN, "overflow": 0, "inexact": 0}
        if total == 0:
            return {"result": SIGN * (operands(pins) == (SIGN, SIGN)), "overflow": 0, "inexact": 0}
        error, code = min(neighbours(total), key=lambda near: (near[0], near[1] % 2))
        sign = SIGN * (total < 0)
        if code > LARGEST:
            return {"result": sign | LARGEST if pins.saturate else NAN, "overflow": 1, "inexact": 1}
        return {"result": sign | code, "overflow": 0, "inexact": error != 0}


def tie_below(pins):
    """The code just below the sum if that is a tie, and otherwise None."""
    if total := exact_sum(pins):
        (down, code), (up, _) = neighbours(total)
        return code if down == up else None


def is_subnormal(pins):
    return 0 < abs(exact_sum(pins) or 0) < MAGNITUDES[SMALLEST_NORMAL]


bench = Bench(
    __file__,
    Adder,
    covers={
        "tie goes down": lambda m, p: (code := tie_below(p)) and code % 2 == 0,
        "tie goes up into the next exponent": lambda m, p: (code := tie_below(p)) and code % 8 == 7,
        "tie at the edge of overflow": lambda m, p: tie_below(p) == LARGEST,
        "normals leave a subnormal": lambda m, p: is_subnormal(p) and p.a & 0x78 and p.b & 0x78,
        "two negative zeros": lambda m, p: operands(p) == (SIGN, SIGN),
        "NaN while saturating": lambda m, p: exact_sum(p) is None and p.saturate,
        "largest sum": lambda m, p: exact_sum(p) == 2 * MAGNITUDES[LARGEST],
    },
)


async def check(tb, a, b, result, inexact=0, overflow=0, saturate=0):
    """Expect this of a + b, of b + a, and of both written as subtractions."""
    for (first, second), subtract in product([(a, b), (b, a)], (0, 1)):
        await tb.cycle(a=first, b=second ^ SIGN * subtract, subtract=subtract, saturate=saturate)
        tb.expect(result=result, inexact=inexact, overflow=overflow)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def ties_go_to_even(tb):
    await check(tb, 0x38, 0x18, 0x38, inexact=1)
    await check(tb, 0xB9, 0x98, 0xBA, inexact=1)
    await check(tb, 0x3F, 0x18, 0x40, inexact=1)


@bench.test
async def distant_bits_break_a_tie(tb):
    await check(tb, 0x38, 0x19, 0x39, inexact=1)
    await check(tb, 0x38, 0x91, 0x37, inexact=1)


@bench.test
async def carry_keeps_the_low_bits(tb):
    """The first four sums exceed 2 by a single bit, a different one each time."""
    for b in (0x21, 0x22, 0x24, 0x28):
        await check(tb, 0x3F, b, 0x40, inexact=1)
    await check(tb, 0x3F, 0x29, 0x41, inexact=1)


@bench.test
async def smallest_operand_is_never_lost(tb):
    for exponent, tiny in product(range(3, 16), (0x01, 0x81)):
        await check(tb, exponent << 3 | 2, tiny, exponent << 3 | 2, inexact=1)


@bench.test
async def subnormals(tb):
    await check(tb, 0x03, 0x02, 0x05)
    await check(tb, 0x07, 0x01, 0x08)
    await check(tb, 0x09, 0x07, 0x10)
    await check(tb, 0x11, 0x90, 0x02)


@bench.test
async def cancellation_at_every_exponent(tb):
    for exponent in range(1, 15):
        code = exponent << 3
        for a, b in [(code + 8, code + 7), (code + 1, code), (code + 3, code), (code + 5, code)]:
            await tb.cycle(a=a, b=b, subtract=1)
            tb.expect(result=MAGNITUDES.index(value(a) - value(b)), inexact=0)


@bench.test
async def sign_of_zero(tb):
    await check(tb, 0x80, 0x80, 0x80)
    for code in (0x00, 0x01, 0x38, LARGEST):
        await check(tb, code, SIGN | code, 0x00)
    await check(tb, 0x00, 0x00, 0x00)
    await check(tb, 0x00, 0x85, 0x85)


@bench.test
async def top_exponent_holds_numbers(tb):
    await check(tb, 0x70, 0x70, 0x78)
    await check(tb, 0x7D, 0x60, LARGEST)


@bench.test
async def overflow_is_judged_after_rounding(tb):
    for sign, saturate in product((0, SIGN), (0, 1)):
        largest = sign | LARGEST
        await check(tb, largest, sign | 0x58, largest, inexact=1, saturate=saturate)
        for b in (sign | 0x59, sign | 0x60, sign | 0x68, largest):
            result = largest if saturate else NAN
            await check(tb, largest, b, result, inexact=1, overflow=1, saturate=saturate)


@bench.test
async def nan_raises_no_flag(tb):
    for nan, other in product((NAN, SIGN | NAN), (0x00, 0x01, 0xB8, LARGEST, NAN)):
        await check(tb, nan, other, NAN, saturate=1)


@bench.test
async def random_stimulus(tb):
    """Half of the pairs have exponents near enough for both fractions to matter."""
    for _ in range(1000):
        a = tb.random.getrandbits(8)
        near = (a + tb.random.randint(-40, 40)) % 256
        await tb.cycle(
            a=a,
            b=near if tb.chance(0.5) else tb.random.getrandbits(8),
            subtract=tb.chance(0.5),
            saturate=tb.chance(0.5),
        )
