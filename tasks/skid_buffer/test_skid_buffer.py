from itertools import product

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example
from tecpatl.testbench.stream import exchange


class SkidBuffer(Model):
    def reset(self):
        self.words = []
        self.ready = self.dropped = False

    def edge(self, pins):
        refused = [] if pins.out_ready else self.words[:1]
        if pins.out_ready:
            self.words = self.words[1:]
        if pins.in_valid and self.ready:
            self.words.append(pins.in_data)
        self.dropped = pins.flush and len(self.words) > len(refused)
        if pins.flush:
            self.words = refused
        self.ready = not pins.flush and len(self.words) < 2

    def outputs(self, pins):
        return {
            "in_ready": self.ready,
            "out_valid": bool(self.words),
            "out_data": self.words[0] if self.words else None,
            "dropped": self.dropped,
        }


def flushes(model, pins, held):
    return pins.flush and not pins.rst and len(model.words) == held


bench = Bench(
    __file__,
    SkidBuffer,
    covers={
        "offer while full": lambda m, p: len(m.words) == 2 and p.in_valid and p.out_ready,
        "flush of an arriving word": lambda m, p: flushes(m, p, 0) and m.ready and p.in_valid,
        "flush while full and stalled": lambda m, p: flushes(m, p, 2) and not p.out_ready,
        "flush while full and taken": lambda m, p: flushes(m, p, 2) and p.out_ready,
        "second flush with an offer": lambda m, p: flushes(m, p, 1) and m.dropped and p.in_valid,
        "reset while full": lambda m, p: p.rst and len(m.words) == 2,
    },
)


async def hold(tb, words):
    await tb.cycle()
    for word in words:
        await tb.cycle(in_valid=1, in_data=word)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def not_ready_just_after_reset(tb):
    tb.expect(in_ready=0, out_valid=0, dropped=0)
    await tb.cycle(in_valid=1, in_data=0x5A)
    tb.expect(in_ready=1, out_valid=0)


@bench.test
async def streams_a_word_each_cycle(tb):
    await tb.cycle()
    for word in (0x00, 0xFF, 0xA5, 0x5A):
        await tb.cycle(in_valid=1, in_data=word, out_ready=1)
        tb.expect(in_ready=1, out_valid=1, out_data=word)


@bench.test
async def stall_catches_one_more_word(tb):
    await hold(tb, [0xA5, 0x5A, 0x11, 0x22])
    tb.expect(in_ready=0, out_data=0xA5)
    await tb.cycle(in_valid=1, in_data=0x33, out_ready=1)
    tb.expect_before(in_ready=0)
    tb.expect(in_ready=1, out_data=0x5A)
    await exchange(tb, [{"in_data": 0x44}], [{"out_data": 0x5A}, {"out_data": 0x44}])


@bench.test
async def flush_spares_the_stalled_offer(tb):
    await hold(tb, [0xA1, 0xB2])
    await tb.cycle(flush=1)
    tb.expect(in_ready=0, out_valid=1, out_data=0xA1, dropped=1)
    await tb.cycle(flush=1, in_valid=1, in_data=0xC3)
    tb.expect(in_ready=0, out_valid=1, out_data=0xA1, dropped=0)
    await tb.cycle(out_ready=1)
    tb.expect(in_ready=1, out_valid=0)


@bench.test
async def flush_discards_the_word_behind_a_taken_one(tb):
    await hold(tb, [0xA1, 0xB2])
    await tb.cycle(flush=1, out_ready=1)
    tb.expect(out_valid=0, dropped=1)


@bench.test
async def flush_discards_an_arriving_word(tb):
    await hold(tb, [])
    await tb.cycle(flush=1, in_valid=1, in_data=0xA1)
    tb.expect_before(in_ready=1)
    tb.expect(in_ready=0, out_valid=0, dropped=1)


@bench.test
async def every_input_at_every_level(tb):
    for held, rst, flush, in_valid, out_ready in product(range(3), *[(0, 1)] * 4):
        await hold(tb, [0xA1, 0x5E][:held])
        await tb.cycle(rst=rst, flush=flush, in_valid=in_valid, in_data=0xC3, out_ready=out_ready)
        await tb.cycle(2, out_ready=1)


@bench.test
async def random_stimulus(tb):
    for _ in range(200):
        await tb.cycle(
            rst=tb.chance(0.02),
            flush=tb.chance(0.15),
            in_valid=tb.chance(0.7),
            in_data=tb.random.getrandbits(8),
            out_ready=tb.chance(0.5),
        )
