from itertools import product

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example


class Timer(Model):
    """Any test may acknowledge as the timer expires. Only some compare the flag that results."""

    checks_races = False

    def reset(self):
        self.count, self.irq, self.raced = 0, 0, False

    def expires(self, pins):
        return pins.en and self.count == 0 and not pins.rst

    def edge(self, pins):
        expires = self.expires(pins)
        self.count = pins.reload if expires else self.count - pins.en
        if expires or pins.ack:
            self.irq, self.raced = expires, expires and pins.ack

    def outputs(self, pins):
        left_open = self.raced and not self.checks_races
        return {"count": self.count, "irq": None if left_open else self.irq}


def checked_race(irq):
    return lambda m, p: m.checks_races and m.expires(p) and p.ack and m.irq == irq


bench = Bench(
    __file__,
    Timer,
    covers={
        "waits at 0": lambda m, p: m.count == 0 and not p.en and not p.rst,
        "expires with the flag set": lambda m, p: m.expires(p) and m.irq and not p.ack,
        "expires with a reload of 0": lambda m, p: m.expires(p) and p.reload == 0,
        "acknowledged while stopped": lambda m, p: m.irq and p.ack and not p.en and not p.rst,
        "reset in place of an expiry": lambda m, p: p.rst and p.en and m.count == 0,
    },
    open_points={"race with the flag clear": checked_race(0), "race with it set": checked_race(1)},
)


@bench.test
async def expires_one_edge_after_zero(tb):
    await tb.cycle(en=1, reload=15)
    await tb.cycle(15, en=1, ack=1, reload=3)
    tb.expect(count=0, irq=0)
    await tb.cycle(en=1, reload=10)
    tb.expect(count=10, irq=1)


@bench.test
async def waits_when_disabled(tb):
    await tb.cycle(2, reload=5)
    tb.expect(count=0, irq=0)
    await tb.cycle(en=1, reload=5)
    await tb.cycle(2, reload=9)
    tb.expect(count=5)


@bench.test
async def flag_stays_until_acknowledged(tb):
    for reload in (0, 0, 2, 2, 2, 2):
        await tb.cycle(en=1, reload=reload)
        tb.expect(irq=1)


@bench.test
async def ack_clears_only_the_flag(tb):
    for en, reload in [(0, 0), (1, 6)]:
        await tb.cycle(en=1, reload=reload)
        await tb.cycle(en=en, ack=1, reload=9)
        tb.expect_before(irq=1)
        tb.expect(count=reload - en, irq=0)


@bench.test
async def race_still_reloads(tb):
    await tb.cycle(en=1, ack=1, reload=6)
    tb.expect(count=6)
    await tb.cycle(ack=1)
    tb.expect(irq=0)


@bench.test
async def reset_is_synchronous_and_wins(tb):
    for reload, en, ack in product((0, 15), (0, 1), (0, 1)):
        await tb.cycle(en=1, reload=reload)
        await tb.cycle(rst=1, en=en, ack=ack, reload=6)
        tb.expect_before(count=reload, irq=1)
        tb.expect(count=0, irq=0)


@bench.test
async def expiry_beats_ack(tb):
    tb.model.checks_races = True
    for _ in range(2):
        await tb.cycle(en=1, ack=1)
        tb.expect(irq=1)
        await tb.cycle()


@bench.test
async def spec_example(tb):
    tb.model.checks_races = True
    await play_example(tb, bench, __file__)


async def activity(tb, cycles):
    for _ in range(cycles):
        await tb.cycle(
            rst=tb.chance(0.02),
            en=tb.chance(0.8),
            reload=tb.random.getrandbits(tb.random.choice([1, 2, 4])),
            ack=tb.chance(0.3),
        )


@bench.test
async def random_stimulus(tb):
    await activity(tb, 250)


@bench.test
async def random_races(tb):
    tb.model.checks_races = True
    await activity(tb, 120)
