from tecpatl.testbench import Bench, Model, signed

MAX, MIN = 2**23 - 1, -(2**23)


class Neuron(Model):
    def reset(self):
        self.sum = 0

    def edge(self, pins):
        total = self.sum + pins.en * signed(pins.a, 8) * signed(pins.b, 8)
        self.sum = 0 if pins.clear else max(MIN, min(MAX, total))

    def outputs(self, pins):
        return {"activation": max(self.sum, 0)}


bench = Bench(
    __file__,
    Neuron,
    covers={
        "a sum of 1": lambda m, p: m.sum == 1,
        "a sum of -1": lambda m, p: m.sum == -1,
        "the largest sum": lambda m, p: m.sum == MAX,
        "a negative sum with bit 22 low": lambda m, p: m.sum < MIN // 2,
        "clear with en": lambda m, p: m.sum > 0 and p.clear and p.en and not p.rst,
        "reset with en": lambda m, p: m.sum > 0 and p.rst and p.en and not p.clear,
    },
)


async def add(tb, a, b, times=1):
    await tb.cycle(times, en=1, a=a, b=b)


@bench.test
async def passes_a_positive_sum_at_once(tb):
    tb.expect(activation=0)
    for a, b, activation in [(1, 1, 1), (3, 4, 13), (-2, -5, 23)]:
        await add(tb, a, b)
        tb.expect(activation=activation)


@bench.test
async def a_negative_sum_reads_zero(tb):
    for a, b in [(-1, 1), (5, -7)]:
        await add(tb, a, b)
        tb.expect(activation=0)


@bench.test
async def a_negative_sum_is_kept(tb):
    await add(tb, -5, 7)
    await tb.cycle(2)
    await add(tb, 6, 7)
    tb.expect(activation=7)


@bench.test
async def holds_without_en(tb):
    await add(tb, 3, 4)
    await tb.cycle(2, a=9, b=9)
    tb.expect(activation=12)


@bench.test
async def clear_and_reset_are_synchronous(tb):
    for port in ("clear", "rst"):
        for en in (0, 1):
            await add(tb, 3, 4)
            await tb.cycle(**{port: 1}, en=en, a=2, b=2)
            tb.expect_before(activation=12)
            tb.expect(activation=0)


@bench.test
async def passes_a_large_sum(tb):
    await add(tb, -128, -128, times=513)
    tb.expect(activation=MAX)


@bench.test
async def blocks_a_large_negative_sum(tb):
    await add(tb, -128, 127, times=518)
    await add(tb, 1, 1)
    tb.expect(activation=0)


@bench.test
async def random_stimulus(tb):
    for _ in range(100):
        await tb.cycle(
            rst=tb.chance(0.03),
            clear=tb.chance(0.06),
            en=tb.chance(0.85),
            a=tb.random.getrandbits(8),
            b=tb.random.getrandbits(8),
        )
