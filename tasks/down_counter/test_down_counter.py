from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example


class Counter(Model):
    def reset(self):
        self.count = 0

    def edge(self, pins):
        self.count = pins.value if pins.load else (self.count - pins.en) % 16

    def outputs(self, pins):
        return {"count": self.count}


bench = Bench(
    __file__,
    Counter,
    covers={
        "wrap": lambda m, p: m.count == 0 and p.en and not p.load and not p.rst,
        "load while counting": lambda m, p: p.load and p.en and not p.rst,
        "load in place of a wrap": lambda m, p: m.count == 0 and p.load and p.en and not p.rst,
        "reset with a load": lambda m, p: p.rst and p.load and p.value,
    },
)


@bench.test
async def loads_without_enable(tb):
    for value in (5, 10, 15, 0):
        await tb.cycle(load=1, value=value)
        tb.expect(count=value)


@bench.test
async def load_beats_counting(tb):
    for value in (9, 3, 3, 0):
        await tb.cycle(en=1, load=1, value=value)
        tb.expect(count=value)


@bench.test
async def counts_down_and_wraps(tb):
    for count in [*range(15, -1, -1), 15]:
        await tb.cycle(en=1, value=6)
        tb.expect(count=count)


@bench.test
async def holds_when_idle(tb):
    for value in (7, 0):
        await tb.cycle(load=1, value=value)
        await tb.cycle(2, value=2)
        tb.expect(count=value)


@bench.test
async def reset_is_synchronous_and_wins(tb):
    for en, load in [(0, 0), (1, 0), (0, 1), (1, 1)]:
        await tb.cycle(load=1, value=15)
        await tb.cycle(rst=1, en=en, load=load, value=6)
        tb.expect_before(count=15)
        tb.expect(count=0)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def random_stimulus(tb):
    for _ in range(150):
        await tb.cycle(
            rst=tb.chance(0.03),
            en=tb.chance(0.7),
            load=tb.chance(0.2),
            value=tb.random.getrandbits(4),
        )
