from collections import deque

from tecpatl.testbench import Agent, Bench

bench = Bench(
    __file__,
    covers={
        "an event and a pulse in one instant": lambda _, p: (
            p.src_clk and p.src_event and p.dst_clk and p.dst_pulse
        ),
        "an event while the other side is in reset": lambda _, p: (
            p.src_clk and p.src_event and p.dst_rst and not p.src_rst
        ),
        "reset with a pulse owed": lambda _, p: p.dst_rst and p.dst_pulse,
    },
)

MOST_OWED, ROUNDS = 7, 8


class Events(Agent):
    """Makes events at a rate, and keeps the step of each that is owed."""

    def __init__(self, tb, rate=0):
        self.tb, self.rate = tb, rate
        self.reset()
        tb.attach(self)

    def reset(self):
        self.owed, self.pulses = deque(), 0

    def drive(self):
        return {"src_event": len(self.owed) < MOST_OWED and self.tb.chance(self.rate)}

    def observe(self):
        tb = self.tb
        if tb.read("dst_clk") and not tb.read("dst_rst"):
            if tb.read("dst_pulse"):
                if not self.owed:
                    tb.fail("extra", "dst_pulse is 1, but no event is owed")
                self.owed.popleft()
                self.pulses += 1
            elif self.owed and tb.clocks.have_run(ROUNDS, since=self.owed[0]):
                text = f"dst_pulse must be 1 when an event has been owed for {ROUNDS} rounds"
                tb.fail("lost", text, transaction=self.pulses + 1)
        if tb.read("src_clk") and tb.read("src_event") and not tb.read("src_rst"):
            self.owed.append(tb.clocks.now)

    async def burst(self, rate, rounds, **inputs):
        """Then wait until every event must have had its pulse."""
        self.rate = rate
        await self.tb.rounds(rounds, **inputs)
        self.rate = 0
        await self.tb.rounds(ROUNDS + 2)
        await self.tb.until(lambda: not self.owed, within=1000, what="the last pulse")


@bench.test
async def single_events(tb):
    events = Events(tb)
    for _ in range(9):
        await events.burst(1, 1)


@bench.test
async def bursts_into_a_slow_clock(tb):
    events = Events(tb)
    tb.clocks.run({"src_clk": 1, "dst_clk": 9})
    await events.burst(1, 1)
    await events.burst(1, 12)


@bench.test
async def any_ratio_and_phase(tb):
    events = Events(tb)
    for _ in tb.clocks.sweep():
        await events.burst(tb.random.choice((0.3, 0.7, 1)), 12)


@bench.test
async def resets_end_in_either_order(tb):
    events = Events(tb)
    tb.clocks.run({"src_clk": 3, "dst_clk": 4})
    for late in ("src_rst", "dst_rst"):
        events.rate = 1
        await tb.rounds(5)
        await tb.reset()
        await events.burst(1, 8, **{late: 1})
