from itertools import product

from tecpatl.testbench import Bench, Model, parameter
from tecpatl.testbench.example import play_example

WIDTH, DEPTH, BYPASS = map(parameter, ["WIDTH", "DEPTH", "BYPASS"])
ONES = (1 << WIDTH) - 1


class Fifo(Model):
    def reset(self):
        self.words = []
        self.delivered = 0

    @property
    def full(self):
        return len(self.words) == DEPTH

    def edge(self, pins):
        leaves = pins.out_ready and self.outputs(pins)["out_valid"]
        if pins.in_valid and not self.full:
            self.words.append(pins.in_data)
        if leaves:
            self.words.pop(0)
            self.delivered += 1

    def outputs(self, pins):
        offered = self.words or ([pins.in_data] if BYPASS and pins.in_valid else [])
        return {
            "in_ready": not self.full,
            "out_valid": bool(offered),
            "out_data": offered[0] if offered else None,
            "level": len(self.words),
        }


def both(pins):
    return pins.in_valid and pins.out_ready and not pins.rst


bench = Bench(
    __file__,
    Fifo,
    covers={
        "both sides while empty": lambda m, p: not m.words and both(p),
        "both sides while full": lambda m, p: m.full and both(p),
        "an offer to a stalled consumer": lambda m, p: (
            not m.words and p.in_valid and not p.out_ready
        ),
        "full on the third lap": lambda m, p: m.full and m.delivered > 2 * DEPTH,
        "reset while full": lambda m, p: m.full and p.rst,
    },
)


async def fill(tb, count):
    words = [tb.random.getrandbits(WIDTH) for _ in range(count)]
    for word in words:
        await tb.cycle(in_valid=1, in_data=word)
    return words


async def drain(tb, words):
    for word in words:
        await tb.cycle(out_ready=1, in_data=~word & ONES)
        tb.expect_before(out_valid=1, out_data=word)
    tb.expect(out_valid=0, level=0)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def holds_exactly_its_depth(tb):
    words = await fill(tb, DEPTH)
    await tb.cycle(2, in_valid=1, in_data=words[0] ^ ONES)
    tb.expect(in_ready=0, level=DEPTH)
    await drain(tb, words)


@bench.test
async def every_bit_is_kept(tb):
    for word in (ONES, 0, ONES):
        await tb.cycle(in_valid=1, in_data=word)
        await drain(tb, [word])


@bench.test
async def wraps_around(tb):
    """Each lap starts one place further on."""
    for _ in range(3):
        await drain(tb, await fill(tb, DEPTH))
        await drain(tb, await fill(tb, 1))


@bench.test
async def a_full_fifo_accepts_nothing_as_a_word_leaves(tb):
    words = await fill(tb, DEPTH)
    await tb.cycle(in_valid=1, in_data=ONES, out_ready=1)
    tb.expect_before(in_ready=0, out_data=words[0])
    tb.expect(level=DEPTH - 1)


@bench.test
async def only_bypass_lets_a_word_cross_at_once(tb):
    await tb.cycle(out_ready=1)
    tb.expect(out_valid=0, level=0)
    await tb.cycle(in_valid=1, in_data=ONES, out_ready=1)
    tb.expect_before(out_valid=BYPASS)
    tb.expect(level=1 - BYPASS)


@bench.test
async def reset_beats_both_sides(tb):
    for in_valid, out_ready, held in product((0, 1), (0, 1), {DEPTH - 1, DEPTH}):
        await fill(tb, held)
        await tb.cycle(rst=1, in_valid=in_valid, out_ready=out_ready)
        tb.expect_before(level=held)
        tb.expect(in_ready=1, level=0)


@bench.test
async def random_stimulus(tb):
    """Favour each side by turns, since even traffic seldom fills or drains the FIFO."""
    for rate in (0.8, 0.3) * 2:
        for _ in range(12 + 3 * DEPTH):
            await tb.cycle(
                rst=tb.chance(0.01),
                in_valid=tb.chance(rate),
                in_data=tb.random.getrandbits(WIDTH),
                out_ready=tb.chance(1.1 - rate),
            )
