from math import isqrt

from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard
from tecpatl.testbench.workload import run_workload

BITS = 23

bench = Bench(
    __file__,
    covers={
        "the largest exact root": lambda _, p: p.out_valid and p.out_exact and p.out_root == 2896,
        "a radicand waits in a stall": lambda _, p: p.in_valid and p.out_valid and not p.out_ready,
        "reset with a result on offer": lambda _, p: p.rst and p.out_valid,
    },
)


def predict(request):
    root = isqrt(request["in_radicand"])
    return {"out_root": root, "out_exact": int(root * root == request["in_radicand"])}


def scoreboard(tb):
    source, sink = Source(tb, "in_"), Sink(tb, "out_")
    return Scoreboard(source, sink, predict, silence=40, capacity=16, same_cycle=False)


def any_radicand(tb):
    return {"in_radicand": tb.random.getrandbits(BITS)}


@bench.test
async def squares_and_their_neighbours(tb):
    squares = [root * root for root in (1, 2, 5, 1365, 2047, 2048, 2730, 2896)]
    near = [square + step for square in squares for step in (-1, 0, 1)]
    # A remainder of a single bit must not read as exact, whichever bit it is.
    one_bit_over = [2895 * 2895 + (1 << place) for place in range(13)]
    values = [*near, *one_bit_over, (1 << BITS) - 1]
    await scoreboard(tb).run({"in_radicand": value} for value in values)


@bench.test
async def any_pace(tb):
    await scoreboard(tb).vary_pace(lambda: any_radicand(tb), count=6)


@bench.test
async def reset_drops_everything(tb):
    await scoreboard(tb).vary_reset(lambda: any_radicand(tb))


@bench.test
async def workload(tb):
    radicands = [any_radicand(tb) for _ in range(192)]
    await run_workload(scoreboard(tb), radicands, burst=12, rest=4, one_in=8, stall=3)
