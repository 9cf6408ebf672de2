import math
from itertools import product

from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard, within
from tecpatl.testbench.workload import run_workload

STATIONS = (
    *((2, 40), (4, 53), (12, 0), (13, 59), (15, 18), (16, 31), (20, 24)),
    *((23, 6), (23, 41), (25, 58), (31, 54), (33, 16), (33, 45), (39, 0)),
    *((42, 61), (45, 19), (48, 32), (55, 22), (55, 35)),
)
EXAMPLES = {
    (0, 0): (30, 33),
    (63, 63): (33, 36),
    (30, 33): (13, 16),
    (9, 50): (15, 18),
}
POSITIONS = [*product(range(64), range(64))]

bench = Bench(
    __file__,
    covers={
        "the farthest corner": lambda _, p: p.in_valid and p.in_x == p.in_y == 63,
        "an offer in a stall": lambda _, p: p.in_valid and p.out_valid and not p.out_ready,
        "reset with a result on offer": lambda _, p: p.rst and p.out_valid,
    },
)


def position(x, y):
    return {"in_x": x, "in_y": y}


def true_distance(x, y):
    return math.sqrt(sorted((x - a) ** 2 + (y - b) ** 2 for a, b in STATIONS)[3])


def predict(request):
    true = true_distance(request["in_x"], request["in_y"])
    return {"out_distance": within(true, 2, 0, 63)}


def scoreboard(tb):
    source, sink = Source(tb, "in_"), Sink(tb, "out_")
    return Scoreboard(source, sink, predict, latency=16, wait=16, capacity=8)


def any_position(tb):
    return position(*tb.random.choice(POSITIONS))


@bench.test
async def spec_examples(tb):
    for values, (least, most) in EXAMPLES.items():
        assert [*predict(position(*values)).values()] == [range(least, most + 1)]
    await scoreboard(tb).run(position(*values) for values in EXAMPLES)


@bench.test
async def stations_and_border(tb):
    border = [values for values in POSITIONS if {0, 63} & {*values}]
    await scoreboard(tb).run(position(*values) for values in (*STATIONS, *border))


@bench.test
async def whole_range(tb):
    await scoreboard(tb).run(position(*values) for values in POSITIONS[::11])


@bench.test
async def any_pace(tb):
    await scoreboard(tb).vary_pace(lambda: any_position(tb), count=6)


@bench.test
async def reset_drops_everything(tb):
    await scoreboard(tb).vary_reset(lambda: any_position(tb))


@bench.test
async def workload(tb):
    requests = [any_position(tb) for _ in range(192)]
    await run_workload(scoreboard(tb), requests, burst=12, rest=2, one_in=12, stall=3)
