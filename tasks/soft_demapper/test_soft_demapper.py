from fractions import Fraction
from itertools import product

from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard, within
from tecpatl.testbench.workload import run_workload

POINTS = ((-5, 3), (8, -3), (-22, 9), (24, -8), (-7, 22), (17, 16), (-17, -17), (6, -23))
EXAMPLES = {
    (0, 0): ((6, 7), (6, 7), (0, 1)),
    (20, -9): ((5, 6), (-3, -2), (-8, -6)),
    (-32, 31): ((1, 2), (-2, -1), (6, 7)),
    (-11, -12): ((-4, -3), (-4, -3), (5, 6)),
}

bench = Bench(
    __file__,
    covers={
        "the most negative sample": lambda _, p: p.in_valid and p.in_i == p.in_q == 32,
        "an offer in a stall": lambda _, p: p.in_valid and p.out_valid and not p.out_ready,
        "reset with a result on offer": lambda _, p: p.rst and p.out_valid,
    },
)


def sample(i, q):
    return {"in_i": i % 64, "in_q": q % 64}


def true_soft(i, q, bit):
    distances = [], []
    for label, (point_i, point_q) in enumerate(POINTS):
        distances[label >> bit & 1].append((i - point_i) ** 2 + (q - point_q) ** 2)
    return max(-7, min(7, Fraction(min(distances[1]) - min(distances[0]), 64)))


def predict(request):
    i, q = ((request[port] ^ 32) - 32 for port in ("in_i", "in_q"))
    return {f"out_soft{bit}": within(true_soft(i, q, bit), 1, -8, 7) for bit in (2, 1, 0)}


def scoreboard(tb):
    source, sink = Source(tb, "in_"), Sink(tb, "out_")
    return Scoreboard(source, sink, predict, latency=16, wait=16, capacity=8)


def any_sample(tb):
    return sample(tb.random.getrandbits(6), tb.random.getrandbits(6))


@bench.test
async def spec_examples(tb):
    for inputs, bounds in EXAMPLES.items():
        assert [*predict(sample(*inputs)).values()] == [range(a, b + 1) for a, b in bounds]
    await scoreboard(tb).run(sample(*inputs) for inputs in EXAMPLES)


@bench.test
async def points_and_border(tb):
    border = [both for both in product(range(-32, 32), repeat=2) if {-32, 31} & {*both}]
    await scoreboard(tb).run(sample(*both) for both in (*POINTS, *border))


@bench.test
async def whole_plane(tb):
    await scoreboard(tb).run(sample(*divmod(both, 64)) for both in range(0, 4096, 7))


@bench.test
async def any_pace(tb):
    await scoreboard(tb).vary_pace(lambda: any_sample(tb), count=6)


@bench.test
async def reset_drops_everything(tb):
    await scoreboard(tb).vary_reset(lambda: any_sample(tb))


@bench.test
async def workload(tb):
    requests = [any_sample(tb) for _ in range(192)]
    await run_workload(scoreboard(tb), requests, burst=48, rest=3, one_in=16, stall=2)
