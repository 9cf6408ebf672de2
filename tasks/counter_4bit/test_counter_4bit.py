from tecpatl.testbench import Bench, Model


class Counter(Model):
    def reset(self):
        self.count = 0

    def edge(self, pins):
        self.count = (self.count + pins.en) % 16

    def outputs(self, pins):
        return {"count": self.count}


bench = Bench(
    __file__,
    Counter,
    covers={
        "wrap": lambda m, p: m.count == 15 and p.en and not p.rst,
        "hold at 15": lambda m, p: m.count == 15 and not p.en and not p.rst,
        "reset while counting": lambda m, p: m.count and p.en and p.rst,
        "reset while holding": lambda m, p: m.count and not p.en and p.rst,
    },
)


@bench.test
async def counts_up(tb):
    tb.expect(count=0)
    for count in range(1, 6):
        await tb.cycle(en=1)
        tb.expect(count=count)


@bench.test
async def holds_when_disabled(tb):
    for count in range(16):
        await tb.cycle(2, en=0)
        tb.expect(count=count)
        await tb.cycle(en=1)


@bench.test
async def wraps_to_zero(tb):
    await tb.cycle(15, en=1)
    tb.expect(count=15)
    await tb.cycle(en=1)
    tb.expect(count=0)


@bench.test
async def reset_is_synchronous(tb):
    await tb.cycle(3, en=1)
    await tb.cycle(rst=1)
    tb.expect_before(count=3)
    tb.expect(count=0)


@bench.test
async def reset_beats_enable(tb):
    await tb.cycle(3, en=1)
    await tb.cycle(rst=1, en=1)
    tb.expect(count=0)


@bench.test
async def random_stimulus(tb):
    for _ in range(200):
        await tb.cycle(rst=tb.chance(0.03), en=tb.chance(0.75))
