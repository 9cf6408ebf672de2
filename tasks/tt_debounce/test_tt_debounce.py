from collections import deque
from functools import reduce
from operator import and_, or_

from tecpatl.testbench import Bench, Model

WINDOW = 16


class Debouncers(Model):
    def reset(self):
        self.samples = deque([0] * WINDOW, maxlen=WINDOW)
        self.steady = 0

    def edge(self, pins):
        self.samples.append(pins.ui_in)
        self.steady = self.steady & reduce(or_, self.samples) | reduce(and_, self.samples)

    def outputs(self, pins):
        return {"uo_out": self.steady, "uio_out": 0, "uio_oe": 0}

    @property
    def due(self):
        """The switches whose outputs turn if one more sample differs from them."""
        return reduce(and_, [sample ^ self.steady for sample in self.samples][1:])


bench = Bench(
    __file__,
    Debouncers,
    covers={
        "a press bounces at the last sample": lambda m, p: m.due & ~m.steady & ~p.ui_in,
        "a release bounces at the last sample": lambda m, p: m.due & m.steady & p.ui_in,
        "one rises as another falls": lambda m, p: m.due & p.ui_in and m.due & ~p.ui_in & m.steady,
        "reset at the last sample": lambda m, p: m.due & p.ui_in & ~m.steady and not p.rst_n,
        "a turn with ena low": lambda m, p: m.due & (p.ui_in ^ m.steady) and not p.ena,
    },
)


async def hold(tb, switches, edges):
    await tb.cycle(edges, ena=1, ui_in=switches)


@bench.test
async def turns_at_the_16th_sample(tb):
    for before, after in [(0x00, 0xFF), (0xFF, 0x00)]:
        await hold(tb, after, WINDOW)
        tb.expect_before(uo_out=before)
        tb.expect(uo_out=after, uio_out=0, uio_oe=0)


@bench.test
async def a_bounce_starts_the_wait_again(tb):
    for before, after in [(0x00, 0xFF), (0xFF, 0x00)]:
        await hold(tb, after, WINDOW - 1)
        await hold(tb, before, 1)
        await hold(tb, after, WINDOW - 1)
        tb.expect(uo_out=before)
        await hold(tb, after, 1)
        tb.expect(uo_out=after)


@bench.test
async def holds_while_steady(tb):
    await hold(tb, 0x5A, 2 * WINDOW + 4)
    tb.expect(uo_out=0x5A)
    await hold(tb, 0xA5, WINDOW)
    tb.expect_before(uo_out=0x5A)
    tb.expect(uo_out=0xA5)


@bench.test
async def switches_are_independent(tb):
    """Each is pressed one edge after its neighbour."""
    for pressed in range(1, 8):
        await hold(tb, (1 << pressed) - 1, 1)
    await hold(tb, 0xFF, WINDOW - 8)
    for settled in range(1, 9):
        await hold(tb, 0xFF, 1)
        tb.expect(uo_out=(1 << settled) - 1)


@bench.test
async def reset_forgets_the_samples(tb):
    await hold(tb, 0x0F, 1)
    await hold(tb, 0xFF, WINDOW - 1)
    await tb.cycle(ena=1, ui_in=0xFF, rst_n=0)
    tb.expect_before(uo_out=0x0F)
    tb.expect(uo_out=0)
    await hold(tb, 0xFF, 5)
    await tb.cycle(ena=1, ui_in=0xFF, rst_n=0)
    await hold(tb, 0xFF, WINDOW)
    tb.expect_before(uo_out=0)
    tb.expect(uo_out=0xFF)


@bench.test
async def other_inputs_are_ignored(tb):
    await tb.cycle(WINDOW, ena=0, ui_in=0xC3, uio_in=0xFF)
    tb.expect(uo_out=0xC3, uio_out=0, uio_oe=0)


@bench.test
async def random_stimulus(tb):
    switches = 0
    for _ in range(200):
        switches ^= sum(tb.chance(0.06) << bit for bit in range(8))
        await tb.cycle(
            rst_n=tb.chance(0.995),
            ena=tb.chance(0.8),
            ui_in=switches,
            uio_in=tb.random.getrandbits(8),
        )
