from math import isqrt

from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard

bench = Bench(
    __file__,
    covers={
        "the largest remainder": lambda _, p: p.out_valid and p.out_rest == 126,
        "a request waits in a stall": lambda _, p: p.in_valid and p.out_valid and not p.out_ready,
        "reset with a result on offer": lambda _, p: p.rst and p.out_valid,
    },
)


def predict(request):
    root = isqrt(request["in_value"])
    return {"out_root": root, "out_rest": request["in_value"] - root * root}


def scoreboard(tb):
    return Scoreboard(Source(tb, "in_"), Sink(tb, "out_"), predict, latency=10, wait=10, capacity=4)


@bench.test
async def squares_and_their_neighbours(tb):
    squares = [root * root for root in (1, 2, 3, 15, 16, 31, 32, 45, 63)]
    values = [200, 4095, *squares, *(square - 1 for square in squares)]
    await scoreboard(tb).run({"in_value": value} for value in values)


@bench.test
async def any_pace(tb):
    await scoreboard(tb).vary_pace(lambda: {"in_value": tb.random.getrandbits(12)})


@bench.test
async def reset_drops_everything(tb):
    await scoreboard(tb).vary_reset(lambda: {"in_value": tb.random.getrandbits(12)})
