from itertools import product

from tecpatl.testbench import Bench, Model, signed
from tecpatl.testbench.example import play_example


class Maximum(Model):
    def outputs(self, pins):
        return {"larger": max(signed(pins.a, 8), signed(pins.b, 8))}


bench = Bench(
    __file__,
    Maximum,
    covers={
        "only a is negative": lambda m, p: p.b < 128 <= p.a,
        "only b is negative": lambda m, p: p.a < 128 <= p.b,
        "both are negative": lambda m, p: min(p.a, p.b) >= 128,
        "equal": lambda m, p: p.a == p.b,
        "difference overflows": lambda m, p: abs(signed(p.a, 8) - signed(p.b, 8)) > 128,
    },
)


async def either_way(tb, pairs):
    for low, high in pairs:
        for a, b in [(low, high), (high, low)]:
            await tb.cycle(a=a, b=b)
            tb.expect(larger=high)


@bench.test
async def both_positive(tb):
    await either_way(tb, [(3, 5), (0, 127), *((2**bit - 1, 2**bit) for bit in range(7))])


@bench.test
async def positive_beats_negative(tb):
    await either_way(tb, [(-1, 1), (-1, 0), (-20, 3)])


@bench.test
async def both_negative(tb):
    await either_way(tb, [(-2, -1), (-128, -127), (-100, -3)])


@bench.test
async def far_apart(tb):
    await either_way(tb, [(-128, 127), (-100, 100), (-128, 0)])


@bench.test
async def corner_operands(tb):
    for a, b in product([-128, -127, -1, 0, 1, 127], repeat=2):
        await tb.cycle(a=a, b=b)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def random_stimulus(tb):
    for _ in range(150):
        a = tb.random.getrandbits(8)
        await tb.cycle(a=a, b=a ^ tb.random.getrandbits(tb.random.choice([2, 5, 8, 8])))
