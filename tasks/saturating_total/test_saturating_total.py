from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example


class Total(Model):
    def reset(self):
        self.total = 0

    def edge(self, pins):
        if pins.en:
            self.total = min(self.total + pins.amount, 15)

    def outputs(self, pins):
        return {"total": self.total}


def adds_up_to(exact):
    return lambda m, p: p.en and not p.rst and m.total + p.amount == exact


bench = Bench(
    __file__,
    Total,
    covers={
        **{f"a sum of {exact}": adds_up_to(exact) for exact in (14, 15, 16, 22)},
        "would overflow, but disabled": lambda m, p: not p.en and m.total < 15 < m.total + p.amount,
        "reset while adding": lambda m, p: p.rst and p.en and p.amount and m.total,
    },
)


async def add(tb, *amounts):
    for amount in amounts:
        await tb.cycle(en=1, amount=amount)


@bench.test
async def adds_below_the_limit(tb):
    for amount, total in [(1, 1), (2, 3), (0, 3), (4, 7), (7, 14), (0, 14), (1, 15)]:
        await add(tb, amount)
        tb.expect(total=total)


@bench.test
async def overflow_gives_15(tb):
    for amount in range(3, 8):
        await add(tb, 7, 6, amount)
        tb.expect(total=15)
        await tb.cycle(rst=1)


@bench.test
async def stays_at_15(tb):
    await add(tb, 5, 5, 5)
    for amount in range(8):
        await add(tb, amount)
        tb.expect(total=15)


@bench.test
async def holds_when_disabled(tb):
    await add(tb, 7, 6)
    for amount in (1, 7):
        await tb.cycle(amount=amount)
        tb.expect(total=13)


@bench.test
async def reset_is_synchronous_and_wins(tb):
    for en in (0, 1):
        await add(tb, 5, 5, 5)
        await tb.cycle(rst=1, en=en, amount=3)
        tb.expect_before(total=15)
        tb.expect(total=0)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def random_stimulus(tb):
    for _ in range(200):
        rst = tb.chance(0.5 if tb.model.total == 15 else 0.03)
        await tb.cycle(rst=rst, en=tb.chance(0.8), amount=tb.random.getrandbits(3))
