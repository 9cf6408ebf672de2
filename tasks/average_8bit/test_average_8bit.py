from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example


class Average(Model):
    def outputs(self, pins):
        return {"average": (pins.a + pins.b) // 2}


bench = Bench(
    __file__,
    Average,
    covers={
        "largest sum with no carry": lambda m, p: p.a + p.b == 255,
        "smallest sum with a carry": lambda m, p: p.a + p.b == 256,
        "largest sum": lambda m, p: p.a == p.b == 255,
        "both odd": lambda m, p: p.a & p.b & 1,
    },
)


async def either_way(tb, cases):
    for first, second, average in cases:
        for a, b in [(first, second), (second, first)]:
            await tb.cycle(a=a, b=b)
            tb.expect(average=average)


@bench.test
async def small_sums(tb):
    await either_way(tb, [(2, 6, 4), (0, 0, 0), *((2 << bit, 0, 1 << bit) for bit in range(7))])


@bench.test
async def sum_above_255(tb):
    await either_way(tb, [(200, 100, 150), (128, 128, 128), (255, 1, 128), (255, 255, 255)])


@bench.test
async def odd_sum_rounds_down(tb):
    await either_way(tb, [(3, 4, 3), (0, 1, 0), (255, 0, 127)])


@bench.test
async def two_odd_numbers(tb):
    await either_way(tb, [(1, 1, 1), (3, 5, 4), (127, 1, 64)])


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def random_stimulus(tb):
    for _ in range(150):
        await tb.cycle(a=tb.random.getrandbits(8), b=tb.random.getrandbits(8))
