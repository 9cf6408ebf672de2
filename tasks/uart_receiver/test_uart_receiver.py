from math import ceil

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

FASTEST = 12
FIELDS = ("data", "parity_error", "framing_error", "noise")


def centre(bit, period):
    return (2 * bit + 1) * period // 8


class Receiver(Model):
    def reset(self):
        self.rx = 0
        self.line = []  # rx at each edge of the frame in progress
        self.votes = []
        self.period = self.character = None
        self.highs = None  # in a break, the edges in a row with rx at 1

    def decides(self, bit):
        """Whether the next edge decides this bit."""
        return self.line and len(self.line) == centre(bit, self.period) + 1

    def decide(self):
        self.votes.append(sum(self.line[-3:]))
        bits = [int(ones >= 2) for ones in self.votes]
        if bits == [1]:
            self.line = []
        elif bits == [0] * 9:
            self.line, self.highs = [], 0
        elif len(bits) >= 8 and any(bits):
            self.line = []
            self.character = {
                "data": sum(bit << place for place, bit in enumerate(bits[1:6])),
                "parity_error": sum(bits[1:7]) % 2 == 0,
                "framing_error": bits[7] == 0,
                "noise": any(ones in (1, 2) for ones in self.votes),
            }

    def edge(self, pins):
        self.character = None
        if self.highs is not None:
            self.highs = self.highs + 1 if pins.rx else 0
            if self.highs == ceil(self.period / 4):
                self.highs = None
        elif self.line:
            decides = self.decides(len(self.votes))
            self.line.append(pins.rx)
            if decides:
                self.decide()
        if self.rx and not pins.rx and not self.line and self.highs is None:
            self.line, self.votes, self.period = [0], [], max(pins.period, FASTEST)
        self.rx = pins.rx

    def outputs(self, pins):
        return {
            "busy": bool(self.line),
            "valid": bool(self.character),
            "line_break": self.highs is not None,
            **(self.character or dict.fromkeys(FIELDS)),
        }


def falls(model, pins):
    return model.rx and not pins.rx and not pins.rst


bench = Bench(
    __file__,
    Receiver,
    covers={
        "start as a frame ends": lambda m, p: m.character and m.line,
        "start as a false start ends": lambda m, p: m.decides(0) and m.line[-2] and falls(m, p),
        "fall as a break begins": lambda m, p: m.decides(8) and not m.line[-2] and falls(m, p),
        "fall within a break": lambda m, p: m.highs and falls(m, p),
        "character after bit 8": lambda m, p: m.character and len(m.votes) == 9,
        "period too short": lambda m, p: not m.line and falls(m, p) and p.period < FASTEST,
        "longest period": lambda m, p: m.decides(7) and m.period == 31,
        "reset at a stop bit": lambda m, p: p.rst and m.decides(7),
        "reset within a break": lambda m, p: p.rst and m.highs is not None,
    },
)


def frame(data, *, parity_error=0, stop=1):
    bits = [data >> place & 1 for place in range(5)]
    return [0, *bits, (sum(bits) + 1 + parity_error) % 2, stop]


def line_of(bits, period):
    """The levels from edge 0 on. Each bit lasts up to the edge that decides it."""
    levels = []
    for number, bit in enumerate(bits):
        levels += [bit] * (centre(number, period) + 2 - len(levels))
    return levels


async def send(tb, bits, period=FASTEST, *, flips=(), idle=1, later=None):
    """Send these bits, with the line inverted at the edges in `flips`."""
    await tb.cycle(idle, rx=1)
    for edge, level in enumerate(line_of(bits, max(period, FASTEST))):
        shown = later if edge and later is not None else period
        await tb.cycle(rx=level ^ (edge in flips), period=shown)


def expect_character(tb, data, **flags):
    tb.expect(**dict.fromkeys(FIELDS, 0) | flags | {"valid": 1, "data": data})


@bench.test
async def spec_example(tb):
    await tb.cycle(rx=1)
    for level in line_of(frame(0x0D), 13)[:20]:
        await tb.cycle(rx=level, period=13)
    await play_example(tb, bench, __file__)


@bench.test
async def fractions_add_up(tb):
    for period, data in [(13, 0x15), (14, 0x0A), (15, 0x01), (16, 0x10), (31, 0x19)]:
        await send(tb, frame(data), period)
        expect_character(tb, data)


@bench.test
async def period_is_kept_from_the_start(tb):
    for period, later in [(17, 30), (11, 25), (0, 20)]:
        await send(tb, frame(0x16), period, later=later)
        expect_character(tb, 0x16)


@bench.test
async def one_wrong_sample_is_outvoted(tb):
    for bit, offset in [(0, 1), (1, -1), (2, -1), (3, 0), (4, 0), (5, 1), (6, 1), (7, 0)]:
        await send(tb, frame(0x15), 14, flips=[centre(bit, 14) + offset])
        expect_character(tb, 0x15, noise=1)


@bench.test
async def glitches_between_samples_are_not_noise(tb):
    await send(tb, frame(0x0F), 20, flips=[centre(bit, 20) + 2 for bit in range(7)])
    expect_character(tb, 0x0F)


@bench.test
async def bad_characters_are_delivered(tb):
    for data, parity_error, stop in [(0x13, 1, 1), (0, 0, 0), (0, 1, 1), (0x11, 1, 0)]:
        await send(tb, frame(data, parity_error=parity_error, stop=stop))
        expect_character(tb, data, parity_error=parity_error, framing_error=1 - stop)
    await tb.cycle(2)
    tb.expect(busy=0, valid=0)


@bench.test
async def false_start_leaves_no_noise(tb):
    await send(tb, [0], flips=[1, 2])
    tb.expect(busy=0, valid=0)
    await send(tb, frame(0x12))
    expect_character(tb, 0x12)


@bench.test
async def last_edge_can_start_a_frame(tb):
    await send(tb, [0], 16, flips=[1, 2])
    tb.expect(busy=1)
    for edge, level in enumerate(line_of(frame(0x1C), 16)[1:], 1):
        await tb.cycle(rx=level and edge != centre(7, 16) + 1)
    expect_character(tb, 0x1C, noise=1)
    tb.expect(busy=1)


@bench.test
async def eight_low_bits_are_not_a_break(tb):
    for flips in ([], [centre(8, FASTEST) + 1]):
        await send(tb, [0] * 8 + [1], flips=flips)
        expect_character(tb, 0, parity_error=1, framing_error=1, noise=len(flips))
        tb.expect(line_break=0, busy=len(flips))


@bench.test
async def break_ends_after_a_bit_time_high(tb):
    for period, edges in [(12, 3), (13, 4), (29, 8)]:
        await send(tb, [0] * 9, period, flips=[centre(8, period) + 1])
        await tb.cycle(edges - 1, rx=1, period=20)
        tb.expect(line_break=1, busy=0)
        await tb.cycle(rx=1)
        tb.expect(line_break=0)
    await send(tb, frame(0x1F), idle=0)
    expect_character(tb, 0x1F)


@bench.test
async def long_break_outlasts_short_highs(tb):
    await send(tb, [0] * 9, 13)
    for _ in range(16):
        await tb.cycle(3, rx=1)
        await tb.cycle()
    tb.expect(line_break=1, busy=0)
    await tb.cycle(4, rx=1)
    tb.expect(line_break=0)


@bench.test
async def break_starts_no_frame(tb):
    await send(tb, [0] * 9, 19, flips=[centre(8, 19)])
    tb.expect(line_break=1, busy=0, valid=0)
    await tb.cycle(5, rx=1)
    tb.expect(line_break=0)


@bench.test
async def low_line_after_reset_starts_nothing(tb):
    for rx in (0, 1):
        await tb.cycle(rx=1)
        await tb.cycle(rst=1, rx=rx)
        await tb.cycle(2)
        tb.expect(busy=0)


@bench.test
async def reset_ends_a_frame_or_a_break(tb):
    await tb.cycle(rx=1)
    for level in line_of(frame(0x1F), FASTEST)[:-1]:
        await tb.cycle(rx=level)
    await tb.cycle(rst=1, rx=1)
    tb.expect(busy=0, valid=0)
    await send(tb, [0] * 9)
    await tb.cycle(rst=1)
    tb.expect(line_break=0)
    await send(tb, frame(0x05))
    expect_character(tb, 0x05)


@bench.test
async def random_stimulus(tb):
    pick = tb.random.randrange
    for _ in range(12):
        period, noise = pick(8, 32), tb.random.choice([0, 0.03, 0.15])
        bits = frame(pick(32), parity_error=tb.chance(0.3), stop=tb.chance(0.8))
        bits = [0] * pick(8, 11) if tb.chance(0.25) else bits
        levels = [1] * pick(8) + line_of(bits, max(period, FASTEST))
        for level in levels:
            await tb.cycle(
                rst=tb.chance(0.003),
                rx=level ^ tb.chance(noise),
                period=pick(32) if tb.model.line and tb.chance(0.5) else period,
            )
