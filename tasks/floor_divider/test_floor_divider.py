from itertools import product

from tecpatl.testbench import Bench, Model, signed
from tecpatl.testbench.example import play_example

BUSY, LATENCY = 6, 8
RESULT = ("quotient", "remainder", "error")


def floor_divide(dividend, divisor):
    if divisor == 0:
        return 31 if dividend > 0 else -32 if dividend < 0 else 0, 0, 1
    if (dividend, divisor) == (-32, -1):
        return 31, 0, 1
    return *divmod(dividend, divisor), 0


def operands(pins):
    return signed(pins.dividend, 6), signed(pins.divisor, 4)


class Divider(Model):
    def reset(self):
        self.results = {}  # by the number of cycles since each division was accepted

    @property
    def ready(self):
        return all(age > BUSY for age in self.results)

    def accepts(self, pins):
        return pins.start and self.ready and not pins.rst

    def edge(self, pins):
        accepted = {1: floor_divide(*operands(pins))} if self.accepts(pins) else {}
        older = {age + 1: result for age, result in self.results.items() if age < LATENCY}
        self.results = accepted if pins.cancel else older | accepted

    def outputs(self, pins):
        result = self.results.get(LATENCY, [None] * len(RESULT))
        return {
            "ready": self.ready,
            "done": LATENCY in self.results,
            **dict(zip(RESULT, result, strict=True)),
        }


def finishing(model):
    return LATENCY - 1 in model.results


bench = Bench(
    __file__,
    Divider,
    covers={
        "overflow": lambda m, p: m.accepts(p) and operands(p) == (-32, -1),
        "zero by zero": lambda m, p: m.accepts(p) and operands(p) == (0, 0),
        "both most negative": lambda m, p: m.accepts(p) and operands(p) == (-32, -8),
        "start one cycle too soon": lambda m, p: p.start and BUSY in m.results,
        "start as one finishes": lambda m, p: m.accepts(p) and finishing(m),
        "start and cancel as one finishes": lambda m, p: m.accepts(p) and finishing(m) and p.cancel,
        "start and cancel while busy": lambda m, p: p.start and p.cancel and not m.ready,
        "reset as one finishes": lambda m, p: p.rst and finishing(m),
    },
)


async def begin(tb, dividend, divisor, **others):
    await tb.cycle(start=1, dividend=dividend, divisor=divisor, **others)


async def check(tb, dividend, divisor, quotient, remainder, error=0):
    await begin(tb, dividend, divisor)
    await tb.cycle(LATENCY - 1, dividend=~dividend, divisor=~divisor)
    tb.expect_before(ready=1, done=0)
    tb.expect(done=1, quotient=quotient, remainder=remainder, error=error)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def rounds_towards_minus_infinity(tb):
    await check(tb, 23, 5, 4, 3)
    await check(tb, -23, 5, -5, 2)
    await check(tb, 23, -5, -5, -2)
    await check(tb, -23, -5, 4, -3)
    await check(tb, -1, 7, -1, 6)


@bench.test
async def exact_quotients_are_not_adjusted(tb):
    await check(tb, -21, 7, -3, 0)
    await check(tb, 21, -7, -3, 0)
    await check(tb, 0, -7, 0, 0)


@bench.test
async def extreme_operands(tb):
    await check(tb, -32, 1, -32, 0)
    await check(tb, -32, -8, 4, 0)
    await check(tb, -31, -1, 31, 0)
    await check(tb, 31, 1, 31, 0)
    await check(tb, 31, -8, -4, -1)
    await check(tb, 1, -8, -1, -7)


@bench.test
async def errors_saturate(tb):
    await check(tb, -32, -1, 31, 0, error=1)
    await check(tb, 0, 0, 0, 0, error=1)
    for bit in range(5):
        await check(tb, 1 << bit, 0, 31, 0, error=1)
    for dividend in (-1, -32):
        await check(tb, dividend, 0, -32, 0, error=1)


@bench.test
async def next_division_overlaps_the_last_cycle(tb):
    await begin(tb, -30, 7)
    for _ in range(BUSY + 1):
        await begin(tb, 20, -3)
    tb.expect(ready=0, done=1, quotient=-5, remainder=5, error=0)
    await tb.cycle(LATENCY - 1)
    tb.expect(done=1, quotient=-7, remainder=-1, error=0)


@bench.test
async def cancel_in_every_cycle(tb):
    for age in range(1, LATENCY):
        await begin(tb, 25, 3)
        await tb.cycle(age - 1)
        await tb.cycle(cancel=1)
        tb.expect(ready=1, done=0)
        await tb.cycle(LATENCY - age)


@bench.test
async def cancel_spares_the_division_it_comes_with(tb):
    await begin(tb, 25, 3)
    await begin(tb, 25, 3, cancel=1)
    tb.expect(ready=1)
    await begin(tb, 25, 3)
    await tb.cycle(BUSY)
    await begin(tb, 9, 4, cancel=1)
    tb.expect(ready=0, done=0)
    await tb.cycle(LATENCY - 1)
    tb.expect(done=1, quotient=2, remainder=1)


@bench.test
async def reset_ends_every_division(tb):
    for age, start in product((1, LATENCY - 1), (0, 1)):
        await begin(tb, 25, 3)
        await tb.cycle(age - 1)
        await tb.cycle(rst=1, start=start)
        tb.expect(ready=1, done=0)
        await tb.cycle(LATENCY)


@bench.test
async def random_stimulus(tb):
    for _ in range(900):
        await tb.cycle(
            rst=tb.chance(0.005),
            start=tb.chance(0.7),
            dividend=tb.random.getrandbits(6),
            divisor=tb.random.getrandbits(4),
            cancel=tb.chance(0.02),
        )
