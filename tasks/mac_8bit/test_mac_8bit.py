from tecpatl.testbench import Bench, Model, signed

MAX, MIN = 2**23 - 1, -(2**23)
CORNERS = [-128, -127, -1, 0, 1, 127]


class Mac(Model):
    def reset(self):
        self.acc = 0

    def sum(self, pins):
        """Before saturation."""
        return self.acc + pins.en * signed(pins.a, 8) * signed(pins.b, 8)

    def edge(self, pins):
        self.acc = 0 if pins.clear else max(MIN, min(MAX, self.sum(pins)))

    def outputs(self, pins):
        return {"acc": self.acc}


bench = Bench(
    __file__,
    Mac,
    covers={
        "the largest product": lambda m, p: p.en and p.a == p.b == 0x80,
        "down through zero": lambda m, p: m.sum(p) < 0 < m.acc,
        "up through zero": lambda m, p: m.acc < 0 < m.sum(p),
        "exactly to the top": lambda m, p: m.acc < m.sum(p) == MAX,
        "exactly to the bottom": lambda m, p: m.acc > m.sum(p) == MIN,
        "one over the top": lambda m, p: m.sum(p) == MAX + 1,
        "one under the bottom": lambda m, p: m.sum(p) == MIN - 1,
        "clear with en": lambda m, p: m.acc and p.clear and p.en and not p.rst,
        "reset with en": lambda m, p: m.acc and p.rst and p.en and not p.clear,
    },
)


async def add(tb, a, b, times=1):
    await tb.cycle(times, en=1, a=a, b=b)


async def wander(tb, cycles):
    for _ in range(cycles):
        await add(tb, tb.random.getrandbits(8), tb.random.getrandbits(8))


@bench.test
async def accumulates(tb):
    tb.expect(acc=0)
    await add(tb, 3, 4)
    tb.expect_before(acc=0)
    tb.expect(acc=12)
    await add(tb, 100, 100, times=7)
    tb.expect(acc=70012)


@bench.test
async def factors_are_signed(tb):
    for a in CORNERS:
        for b in CORNERS:
            await tb.cycle(clear=1)
            await add(tb, a, b)
            tb.expect(acc=a * b)


@bench.test
async def crosses_zero(tb):
    for a, b, acc in [(3, 4, 12), (-5, 7, -23), (-128, -128, 16361)]:
        await add(tb, a, b)
        tb.expect(acc=acc)


@bench.test
async def holds_without_en(tb):
    await add(tb, -5, 7)
    await tb.cycle(2, a=9, b=9)
    tb.expect(acc=-35)


@bench.test
async def clear_beats_en(tb):
    for en in (0, 1):
        await add(tb, -1, 1)
        await tb.cycle(clear=1, en=en, a=2, b=2)
        tb.expect_before(acc=-1)
        tb.expect(acc=0)


@bench.test
async def reset_beats_en(tb):
    for en in (0, 1):
        await add(tb, -1, 1)
        await tb.cycle(rst=1, en=en, a=2, b=2)
        tb.expect_before(acc=-1)
        tb.expect(acc=0)


@bench.test
async def saturates_at_the_top(tb):
    await add(tb, -128, -128, times=512)
    tb.expect(acc=MAX)
    for a, b, short in [(-128, -128, 0), (0, -1, 0), (-1, 7, 7), (2, 3, 1), (1, 1, 0), (-1, 7, 7)]:
        await add(tb, a, b)
        tb.expect(acc=MAX - short)
    await tb.cycle(a=10, b=10)
    await add(tb, 10, 10)
    tb.expect_before(acc=MAX - 7)
    tb.expect(acc=MAX)
    await wander(tb, 10)
    await add(tb, -128, -128, times=10)
    await tb.cycle(clear=1, en=1, a=1, b=1)
    tb.expect(acc=0)


@bench.test
async def saturates_at_the_bottom(tb):
    await add(tb, -128, 127, times=517)
    tb.expect(acc=MIN)
    for a, b, short in [(-1, 1, 0), (0, -1, 0), (1, 7, 7), (-2, 3, 1), (1, -1, 0), (1, 7, 7)]:
        await add(tb, a, b)
        tb.expect(acc=MIN + short)
    await tb.cycle(a=10, b=-10)
    await add(tb, 10, -10)
    tb.expect_before(acc=MIN + 7)
    tb.expect(acc=MIN)
    await wander(tb, 10)
    await add(tb, -128, 127, times=11)
    await tb.cycle(rst=1, en=1, a=-1, b=1)
    tb.expect(acc=0)


@bench.test
async def random_stimulus(tb):
    for _ in range(150):
        await tb.cycle(
            rst=tb.chance(0.02),
            clear=tb.chance(0.04),
            en=tb.chance(0.85),
            a=tb.random.getrandbits(8),
            b=tb.random.getrandbits(8),
        )
