from tecpatl.testbench import Bench, Model


class DecimalCounter(Model):
    def reset(self):
        self.count = 0

    def edge(self, pins):
        self.count = (self.count + pins.en) % 100

    def outputs(self, pins):
        tens, ones = divmod(self.count, 10)
        return {"ones": ones, "tens": tens, "carry_out": self.count == 99 and pins.en}


bench = Bench(
    __file__,
    DecimalCounter,
    covers={
        "carry into tens": lambda m, p: m.count == 9 and p.en and not p.rst,
        "hold at 09": lambda m, p: m.count == 9 and not p.en and not p.rst,
        "wrap": lambda m, p: m.count == 99 and p.en and not p.rst,
        "hold at 99": lambda m, p: m.count == 99 and not p.en and not p.rst,
        "reset during carry out": lambda m, p: m.count == 99 and p.en and p.rst,
        "reset while holding": lambda m, p: m.count > 10 and not p.en and p.rst,
    },
)


@bench.test
async def carries_into_tens(tb):
    tb.expect(tens=0, ones=0)
    for tens in range(2):
        await tb.cycle(9, en=1)
        tb.expect(tens=tens, ones=9, carry_out=0)
        await tb.cycle(en=1)
        tb.expect(tens=tens + 1, ones=0)


@bench.test
async def wraps_after_99(tb):
    await tb.cycle(99, en=1)
    tb.expect(tens=9, ones=9, carry_out=1)
    await tb.cycle(en=1)
    tb.expect(tens=0, ones=0, carry_out=0)
    await tb.cycle(11, en=1)
    tb.expect(tens=1, ones=1)


@bench.test
async def holds_at_every_count(tb):
    for count in range(100):
        await tb.cycle(en=0)
        tb.expect(tens=count // 10, ones=count % 10)
        await tb.cycle(en=1)


@bench.test
async def carry_out_follows_enable(tb):
    await tb.cycle(99, en=1)
    await tb.cycle(en=0)
    tb.expect_before(carry_out=0)
    await tb.cycle(en=1)
    tb.expect_before(carry_out=1)


@bench.test
async def carry_out_ignores_reset(tb):
    await tb.cycle(99, en=1)
    await tb.cycle(rst=1, en=1)
    tb.expect_before(carry_out=1)
    tb.expect(tens=0, ones=0, carry_out=0)


@bench.test
async def reset_is_synchronous(tb):
    await tb.cycle(12, en=1)
    await tb.cycle(rst=1)
    tb.expect_before(tens=1, ones=2)
    tb.expect(tens=0, ones=0)


@bench.test
async def reset_beats_enable(tb):
    for count in [12, 19]:
        await tb.cycle(count, en=1)
        await tb.cycle(rst=1, en=1)
        tb.expect(tens=0, ones=0)


@bench.test
async def random_stimulus(tb):
    for _ in range(200):
        await tb.cycle(rst=tb.chance(0.01), en=tb.chance(0.8))
