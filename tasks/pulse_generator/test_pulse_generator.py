from itertools import product

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

GAP, LONGEST = 3, 21


class PulseGenerator(Model):
    """Plans in cycle numbers, as the spec does."""

    def reset(self):
        self.now = self.earliest = 0
        self.plan = range(0)
        self.trigger_before, self.done = 1, False

    def requested(self, pins):
        return pins.trigger and not self.trigger_before and pins.width and not pins.cancel

    def edge(self, pins):
        if pins.cancel:
            self.plan = range(0)
        elif self.running:
            self.earliest = self.now + 1 + GAP
            if self.requested(pins):
                stop = max(self.plan.stop, self.now + 1 + pins.width)
                self.plan = range(self.plan.start, stop)[:LONGEST]
        elif self.requested(pins):
            first = max(self.now + 1 + pins.delay, self.earliest)
            self.plan = range(first, first + pins.width)
        self.done = self.in_last_cycle
        self.trigger_before = pins.trigger
        self.now += 1

    def outputs(self, pins):
        return {
            "pulse": self.running and not pins.cancel,
            "busy": self.now < self.plan.stop,
            "done": self.done,
        }

    @property
    def running(self):
        return self.now in self.plan

    @property
    def in_last_cycle(self):
        return self.now in self.plan[-1:]

    @property
    def waiting(self):
        return self.now < self.plan.start


bench = Bench(
    __file__,
    PulseGenerator,
    covers={
        "request in the last cycle": lambda m, p: m.requested(p) and m.in_last_cycle,
        "request just before the pulse": lambda m, p: m.requested(p) and m.now + 1 == m.plan.start,
        "request within the gap": lambda m, p: m.requested(p) and m.done and p.delay < GAP - 1,
        "request at the limit": lambda m, p: (
            m.requested(p) and m.in_last_cycle and len(m.plan) == LONGEST
        ),
        "cancel in the first cycle": lambda m, p: p.cancel and m.now in m.plan[:1],
        "cancel in the last cycle": lambda m, p: p.cancel and m.in_last_cycle,
        "cancel while waiting": lambda m, p: p.cancel and m.waiting,
        "reset in the last cycle": lambda m, p: p.rst and m.in_last_cycle,
    },
)


async def request(tb, width, delay=0):
    """Takes two cycles, of which the second holds the request."""
    await tb.cycle()
    await tb.cycle(trigger=1, width=width, delay=delay)


async def expect_pulse(tb, cycles, after=0):
    """Expect this from the next cycle on, and stop just before the cycle with `done`."""
    for level in [0] * after + [1] * cycles:
        await tb.cycle()
        tb.expect_before(pulse=level, busy=1, done=0)
    tb.expect(pulse=0, busy=0, done=1)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def every_delay_and_width(tb):
    for width in range(1, 16):
        await request(tb, width, delay=width % 8)
        await expect_pulse(tb, width, after=width % 8)
        await tb.cycle()


@bench.test
async def only_a_rise_is_a_request(tb):
    await tb.cycle(2, trigger=1, width=2)
    tb.expect(busy=0)
    await request(tb, 2)
    await tb.cycle(6, trigger=1, width=2)
    tb.expect(busy=0)


@bench.test
async def zero_width_is_no_request(tb):
    await request(tb, 2, delay=4)
    await request(tb, 0)
    await expect_pulse(tb, 2, after=2)


@bench.test
async def request_replaces_a_waiting_pulse(tb):
    await request(tb, 9, delay=2)
    await request(tb, 2, delay=3)
    await expect_pulse(tb, 2, after=3)


@bench.test
async def request_stretches_and_never_shortens(tb):
    for first, second in product((2, 5, 12), (1, 2, 3, 4, 11)):
        await request(tb, first)
        await request(tb, second, delay=7)
        await expect_pulse(tb, max(first - 2, second))
        await tb.cycle()


@bench.test
async def no_pulse_outlasts_the_limit(tb):
    await request(tb, 15)
    await tb.cycle(10)
    await request(tb, 15)
    await expect_pulse(tb, LONGEST - 12)
    await request(tb, 15, delay=1)
    await tb.cycle(2)  # the second is the first of the pulse
    for _ in range(LONGEST // 2):
        await request(tb, 15)
    tb.expect_before(pulse=1)
    tb.expect(pulse=0, busy=0, done=1)


@bench.test
async def gap_holds_back_the_next_pulse(tb):
    await request(tb, 1)
    await expect_pulse(tb, 1)
    for idle, delay in product(range(4), repeat=2):
        await tb.cycle(idle)
        await tb.cycle(trigger=1, width=1, delay=delay)
        await expect_pulse(tb, 1, after=max(delay, GAP - 1 - idle))


@bench.test
async def cancel_acts_within_the_cycle(tb):
    await request(tb, 1)
    tb.expect(pulse=1)
    await tb.cycle(cancel=1)
    tb.expect_before(pulse=0, busy=1)
    tb.expect(busy=0, done=0)


@bench.test
async def gap_counts_from_the_last_visible_cycle(tb):
    for shown, wait in [(0, 0), (2, 1)]:
        await request(tb, 5, delay=1)
        await tb.cycle(1 + shown)
        await tb.cycle(cancel=1)
        await tb.cycle(trigger=1, width=1)
        await expect_pulse(tb, 1, after=wait)


@bench.test
async def cancel_beats_a_request(tb):
    await request(tb, 3, delay=5)
    await tb.cycle()
    await tb.cycle(trigger=1, width=3, cancel=1)
    await tb.cycle(trigger=1, width=3)
    tb.expect_before(busy=0)
    tb.expect(busy=0)


@bench.test
async def reset_forgets_the_pulse_and_the_gap(tb):
    for width in (2, 9):
        await request(tb, width)
        await tb.cycle()
        await tb.cycle(rst=1)
        tb.expect_before(pulse=1)
        tb.expect(pulse=0, busy=0, done=0)
        await request(tb, 1)
        await expect_pulse(tb, 1)
        await tb.cycle()


@bench.test
async def random_stimulus(tb):
    for rate in (0.1, 0.5):
        for _ in range(250):
            await tb.cycle(
                rst=tb.chance(0.01),
                trigger=tb.chance(rate),
                delay=tb.random.getrandbits(tb.random.choice((1, 3))),
                width=tb.random.getrandbits(tb.random.choice((2, 4))),
                cancel=tb.chance(0.04),
            )
