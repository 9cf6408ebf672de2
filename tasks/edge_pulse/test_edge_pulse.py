from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example


class Detector(Model):
    def reset(self):
        self.samples = (0, 0)

    def edge(self, pins):
        self.samples = (self.samples[1], pins.din)

    def outputs(self, pins):
        return {"pulse": self.samples == (0, 1)}


bench = Bench(
    __file__,
    Detector,
    covers={
        "stays high": lambda m, p: m.samples == (1, 1) and p.din and not p.rst,
        "rises after one low cycle": lambda m, p: m.samples == (1, 0) and p.din and not p.rst,
        "rises under reset": lambda m, p: not m.samples[1] and p.din and p.rst,
        "reset during a pulse": lambda m, p: m.samples == (0, 1) and p.rst,
    },
)


async def play(tb, dins, pulses):
    for din, pulse in zip(dins, pulses, strict=True):
        await tb.cycle(din=int(din))
        tb.expect(pulse=int(pulse))


@bench.test
async def pulse_follows_the_clock_edge(tb):
    await tb.cycle()
    await tb.cycle(din=1)
    tb.expect_before(pulse=0)
    tb.expect(pulse=1)
    await tb.cycle()
    tb.expect_before(pulse=1)
    tb.expect(pulse=0)


@bench.test
async def one_pulse_for_a_long_high(tb):
    await play(tb, "01111", "01000")


@bench.test
async def no_pulse_for_a_fall(tb):
    await play(tb, "01100", "01000")


@bench.test
async def a_pulse_for_every_rise(tb):
    await play(tb, "101010", "101010")


@bench.test
async def reset_is_synchronous(tb):
    await tb.cycle(din=1)
    await tb.cycle(rst=1)
    tb.expect_before(pulse=1)
    tb.expect(pulse=0)


@bench.test
async def high_through_reset_is_a_rise(tb):
    for _ in range(2):
        await tb.cycle(rst=1, din=1)
        tb.expect(pulse=0)
        await play(tb, "11", "10")


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def random_stimulus(tb):
    for _ in range(120):
        await tb.cycle(rst=tb.chance(0.1), din=tb.chance(0.5))
