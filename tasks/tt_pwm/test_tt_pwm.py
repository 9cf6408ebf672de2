from collections import deque
from itertools import product

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

TOP, COMPARE, DEAD, COMMIT = range(4)
SIZES = {TOP: 16, COMPARE: 32, DEAD: 8}
WRITE, FAULT = 4, 8  # in uio_in
HIGH, LOW, LAST, PENDING, STOPPED = 1, 2, 4, 8, 16  # in uo_out


def writes(pins, address):
    return pins.uio_in & 7 == WRITE | address


class Pwm(Model):
    def reset(self):
        self.staged, self.active = dict.fromkeys(SIZES, 0), dict.fromkeys(SIZES, 0)
        self.counts = deque([0])  # what is left of this period
        self.asked = deque([0] * SIZES[DEAD], maxlen=SIZES[DEAD])  # newest first
        self.gates, self.pending, self.stopped = 0, False, True

    @property
    def last(self):
        return len(self.counts) == 1

    def loads(self, pins):
        return self.last and self.pending and not pins.uio_in & FAULT

    def asks(self, pins):
        if self.stopped or pins.uio_in & FAULT:
            return 0
        return HIGH if self.counts[0] >= self.active[COMPARE] else LOW

    def edge(self, pins):
        gate = self.asks(pins)
        waited = all(self.asked[age] == gate for age in range(self.active[DEAD]))
        self.gates = gate if waited or self.gates == gate else 0
        self.asked.appendleft(gate)

        if self.loads(pins):
            self.active, self.pending, self.stopped = dict(self.staged), False, False
        self.staged |= {a: pins.ui_in % size for a, size in SIZES.items() if writes(pins, a)}
        self.pending |= writes(pins, COMMIT)
        if pins.uio_in & FAULT:
            self.pending, self.stopped = False, True

        self.counts.popleft()
        if not self.counts:
            top = self.active[TOP]
            self.counts.extend([*range(top), *range(top, 0, -1)] or [0])

    def outputs(self, pins):
        flags = LAST * self.last | PENDING * self.pending | STOPPED * self.stopped
        return {"uo_out": flags | self.gates, "uio_out": self.counts[0] << 4, "uio_oe": 0xF0}


def dead_time_change(model, pins):
    return model.staged[DEAD] - model.active[DEAD] if model.loads(pins) else 0


bench = Bench(
    __file__,
    Pwm,
    covers={
        "write at a load": lambda m, p: m.loads(p) and writes(p, TOP),
        "commit at a load": lambda m, p: m.loads(p) and writes(p, COMMIT),
        "fault in place of a load": lambda m, p: m.last and m.pending and p.uio_in & FAULT,
        "fault with a commit": lambda m, p: writes(p, COMMIT) and p.uio_in & FAULT,
        "dead time grows with a gate on": lambda m, p: dead_time_change(m, p) > 0 and m.gates,
        "dead time shrinks during a wait": lambda m, p: (
            dead_time_change(m, p) < 0 and m.asks(p) and not m.gates
        ),
        "pulse shorter than the dead time": lambda m, p: (
            {m.asks(p), m.asked[0]} == {HIGH, LOW} and not m.gates
        ),
        "reset with a gate on": lambda m, p: m.gates and not p.rst_n,
    },
)


async def write(tb, address, data=0, fault=0):
    await tb.cycle(ena=1, ui_in=data, uio_in=FAULT * fault | WRITE | address)


async def run_to_last(tb):
    while not tb.model.last:
        await tb.cycle(ena=1)


async def stage(tb, top, compare, dead):
    for address, data in enumerate((top, compare, dead, 0)):
        await write(tb, address, data)
    await run_to_last(tb)


async def configure(tb, top, compare, dead):
    """Ends just after the load."""
    await stage(tb, top, compare, dead)
    await tb.cycle(ena=1)


async def expect_period(tb, top, gates):
    """One letter for each cycle of a period: H or L for the gate that is on after it, or a dot."""
    for step, letter in enumerate(gates, 1):
        await tb.cycle(ena=1)
        last = LAST * (step == 2 * top - 1)
        tb.expect(uo_out=last | ".HL".index(letter), uio_out=min(step, 2 * top - step) << 4)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def datasheet_example(tb):
    await configure(tb, top=8, compare=4, dead=2)
    await expect_period(tb, 8, "..LL..HHHHHHH..L")
    await expect_period(tb, 8, "LLLL..HHHHHHH..L")


@bench.test
async def shortest_periods(tb):
    await configure(tb, top=1, compare=1, dead=0)
    await expect_period(tb, 1, "LH")
    await expect_period(tb, 1, "LH")
    await configure(tb, top=0, compare=0, dead=0)
    await tb.cycle(3, ena=1)
    tb.expect(uo_out=LAST | HIGH, uio_out=0)


@bench.test
async def full_and_zero_duty(tb):
    for compare, letter in [(0, "H"), (16, "L")]:
        await configure(tb, top=15, compare=compare, dead=7)
        await expect_period(tb, 15, "." * 7 + letter * 23)


@bench.test
async def dead_time_swallows_a_short_pulse(tb):
    await configure(tb, top=5, compare=4, dead=3)
    await expect_period(tb, 5, "...L......")
    await expect_period(tb, 5, "LLLL......")


@bench.test
async def new_dead_time_applies_to_the_wait_alone(tb):
    await configure(tb, top=4, compare=2, dead=0)
    await configure(tb, top=4, compare=2, dead=7)
    await expect_period(tb, 4, "LL......")
    await configure(tb, top=4, compare=2, dead=1)
    await expect_period(tb, 4, "LL.HHHH.")


@bench.test
async def settings_wait_for_a_commit(tb):
    await configure(tb, top=2, compare=1, dead=0)
    for address, data in [(TOP, 5), (COMPARE, 3), (DEAD, 1), (TOP, 6)]:
        await write(tb, address, data)
    await expect_period(tb, 2, "LHHH")


@bench.test
async def write_at_a_load_waits_for_the_next(tb):
    await stage(tb, top=2, compare=1, dead=0)
    await write(tb, TOP, 3)
    await expect_period(tb, 2, "LHHH")


@bench.test
async def commit_at_a_load_stays_pending(tb):
    await stage(tb, top=2, compare=1, dead=0)
    await write(tb, COMMIT)
    tb.expect(uo_out=PENDING)


@bench.test
async def fault_stops_until_a_new_commit(tb):
    await configure(tb, top=2, compare=0, dead=1)
    await tb.cycle(2, ena=1)
    await write(tb, COMMIT, fault=1)
    tb.expect_before(uo_out=HIGH)
    tb.expect(uo_out=STOPPED | LAST)
    await tb.cycle(6, ena=1)
    tb.expect(uo_out=STOPPED, uio_out=0x10)
    await configure(tb, top=2, compare=0, dead=1)
    await expect_period(tb, 2, ".HHH")


@bench.test
async def fault_blocks_a_load(tb):
    await stage(tb, top=2, compare=1, dead=0)
    await write(tb, COMPARE, 2, fault=1)
    await tb.cycle(ena=1)
    tb.expect(uo_out=STOPPED | LAST, uio_out=0)
    await write(tb, COMMIT)
    await tb.cycle(ena=1)
    await expect_period(tb, 2, "LLHL")


@bench.test
async def reset_clears_every_setting(tb):
    for top, compare in product((0, 15), (0, 31)):
        await configure(tb, top, compare, dead=7)
        await tb.cycle(9, ena=1)
        await write(tb, COMMIT)
        await tb.cycle(ena=1, rst_n=0, ui_in=0xFF, uio_in=WRITE | TOP)
        tb.expect(uo_out=STOPPED | LAST, uio_out=0, uio_oe=0xF0)
        await write(tb, COMMIT)
        await tb.cycle(2, ena=1)
        tb.expect(uo_out=LAST | HIGH, uio_out=0)


@bench.test
async def random_stimulus(tb):
    """Small settings are favoured, for more periods. The unused bits are random throughout."""
    for _ in range(800):
        control = FAULT * tb.chance(0.015) | WRITE * tb.chance(0.4) | tb.random.getrandbits(2)
        await tb.cycle(
            rst_n=tb.chance(0.995),
            ena=tb.chance(0.8),
            ui_in=tb.random.getrandbits(8) & tb.random.choice((0xE3, 0xE7, 0xFF)),
            uio_in=tb.random.getrandbits(4) << 4 | control,
        )
