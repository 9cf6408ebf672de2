from fractions import Fraction
from itertools import product

from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source, SparePins
from tecpatl.testbench.scoreboard import Scoreboard, within
from tecpatl.testbench.workload import run_workload

EXAMPLES = {
    (0, 0): (30, 32),
    (3, 40): (28, 29),
    (45, 29): (105, 106),
    (63, 63): (237, 238),
}
READINGS = [*product(range(64), range(64))]

bench = Bench(
    __file__,
    covers={
        "the hottest and dampest reading": lambda _, p: p.in_valid and p.in_heat == p.in_damp == 63,
        "an offer in a stall": lambda _, p: p.in_valid and p.out_valid and not p.out_ready,
        "reset with a result on offer": lambda _, p: not p.rst_n and p.out_valid,
    },
)


def reading(heat, damp):
    return {"in_heat": heat, "in_damp": damp}


def true_index(heat, damp):
    x, y = Fraction(heat, 64), Fraction(damp, 64)
    mild = 18 + 57 * x + 13 * y
    severe = 31 + 22 * x - 58 * y + 49 * x**2 + 173 * x * y + 41 * y**2
    severe += -27 * x**3 + 86 * x**2 * y - 119 * x * y**2 + 47 * x**2 * y**2
    return max(mild, severe)


def predict(request):
    true = true_index(request["in_heat"], request["in_damp"])
    return {"out_index": within(true, 1, 0, 255)}


def scoreboard(tb):
    SparePins(tb, uio_oe=0b0000_1100, uio_out=0)
    source, sink = Source(tb, "in_"), Sink(tb, "out_")
    return Scoreboard(source, sink, predict, latency=16, wait=16, capacity=8)


def any_reading(tb):
    return reading(*tb.random.choice(READINGS))


@bench.test
async def spec_examples(tb):
    for values, (least, most) in EXAMPLES.items():
        assert [*predict(reading(*values)).values()] == [range(least, most + 1)]
    await scoreboard(tb).run(reading(*values) for values in EXAMPLES)


@bench.test
async def border(tb):
    border = [values for values in READINGS if {0, 63} & {*values}]
    await scoreboard(tb).run(reading(*values) for values in border)


@bench.test
async def whole_range(tb):
    await scoreboard(tb).run(reading(*values) for values in READINGS[::7])


@bench.test
async def any_pace(tb):
    await scoreboard(tb).vary_pace(lambda: any_reading(tb), count=6)


@bench.test
async def reset_drops_everything(tb):
    await scoreboard(tb).vary_reset(lambda: any_reading(tb))


@bench.test
async def workload(tb):
    requests = [any_reading(tb) for _ in range(192)]
    await run_workload(scoreboard(tb), requests, burst=24, rest=3, one_in=12, stall=2)
