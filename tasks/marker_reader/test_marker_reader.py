from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard
from tecpatl.testbench.workload import run_workload

MARKERS = """
    04B6281 0EEB9B9 09D0898 126196B 066D0BA 1863F88 010DE7A 1236A32 10D718A 0AD3AC6
    1048729 1F3768E 077238D 1F9EE49 1CA2B1E 01FA05B 0760EFE 0097652 1B9DCEA 0F7DE32
    1760A41 03C5395 17D80D0 0833CE7 1B68089 030C24D 06D110F 1B4FAD3 1B55F09 0D02FD9
"""
ERRORS = (0, *(1 << place for place in range(25)))
ID_OF = {
    int(marker, 16) ^ error: number
    for error in ERRORS
    for number, marker in enumerate(MARKERS.split())
}
EXAMPLES = {0x04B6281: 0, 0x14B6281: 0, 0x1F9EEC9: 13, 0x0D02FD8: 29}

bench = Bench(
    __file__,
    covers={
        "the last marker": lambda _, p: p.out_valid and p.out_id == 29,
        "a grid is offered in a stall": lambda _, p: p.in_valid and p.out_valid and not p.out_ready,
        "reset with a result on offer": lambda _, p: p.rst and p.out_valid,
    },
)


def predict(request):
    return {"out_id": ID_OF[request["in_grid"]]}


def scoreboard(tb):
    source, sink = Source(tb, "in_"), Sink(tb, "out_")
    return Scoreboard(source, sink, predict, latency=12, wait=12, capacity=8)


def any_grid(tb):
    return {"in_grid": tb.random.choice(list(ID_OF))}


@bench.test
async def spec_examples(tb):
    assert EXAMPLES.items() <= ID_OF.items()
    await scoreboard(tb).run({"in_grid": grid} for grid in EXAMPLES)


@bench.test
async def every_grid(tb):
    await scoreboard(tb).run({"in_grid": grid} for grid in ID_OF)


@bench.test
async def any_pace(tb):
    await scoreboard(tb).vary_pace(lambda: any_grid(tb), count=6)


@bench.test
async def reset_drops_everything(tb):
    await scoreboard(tb).vary_reset(lambda: any_grid(tb))


@bench.test
async def workload(tb):
    grids = [any_grid(tb) for _ in range(192)]
    await run_workload(scoreboard(tb), grids, burst=24, rest=2, one_in=16, stall=2)
