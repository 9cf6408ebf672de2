from fractions import Fraction
from itertools import product

from tecpatl.testbench import Bench
from tecpatl.testbench.channels import Sink, Source
from tecpatl.testbench.scoreboard import Scoreboard, within
from tecpatl.testbench.workload import run_workload

UNITS = (
    ((-2, 10, -4, -10), 59, -4),
    ((9, -2, -5, 6), -43, -4),
    ((0, 1, 11, -5), -96, 5),
    ((-7, 7, -1, -3), -2, 2),
    ((1, -3, -1, 8), -9, 4),
    ((1, 7, -8, 4), -26, -4),
    ((3, 3, 4, 1), -123, -2),
    ((-9, -3, 8, 8), -19, 3),
    ((1, 5, -4, -10), 93, -3),
)
"""The weights, the bias and the output weight of each."""
PORTS = ("in_a", "in_b", "in_c", "in_d")
EXAMPLES = {
    (0, 0, 0, 0): (2, 3),
    (3, 12, 9, 4): (2, 3),
    (15, 2, 7, 11): (3, 4),
    (8, 8, 8, 8): (3, 4),
}

bench = Bench(
    __file__,
    covers={
        "the largest pulse": lambda _, p: p.in_valid and p.in_a == p.in_b == p.in_c == p.in_d == 15,
        "an offer in a stall": lambda _, p: p.in_valid and p.out_valid and not p.out_ready,
        "reset with a result on offer": lambda _, p: p.rst and p.out_valid,
    },
)


def pulse(*samples):
    return dict(zip(PORTS, samples, strict=True))


def true_grade(samples):
    total = 1088
    for weights, bias, output_weight in UNITS:
        weighted = sum(weight * sample for weight, sample in zip(weights, samples, strict=True))
        total += output_weight * max(0, bias + weighted)
    return max(0, min(7, Fraction(total, 256)))


def predict(request):
    return {"out_grade": within(true_grade([request[port] for port in PORTS]), 1, 0, 7)}


def scoreboard(tb):
    source, sink = Source(tb, "in_"), Sink(tb, "out_")
    return Scoreboard(source, sink, predict, latency=16, wait=16, capacity=8)


def any_pulse(tb):
    return {port: tb.random.getrandbits(4) for port in PORTS}


@bench.test
async def spec_examples(tb):
    for inputs, (least, most) in EXAMPLES.items():
        assert predict(pulse(*inputs)) == {"out_grade": range(least, most + 1)}
    await scoreboard(tb).run(pulse(*inputs) for inputs in EXAMPLES)


@bench.test
async def ends_and_middles(tb):
    await scoreboard(tb).run(pulse(*samples) for samples in product((0, 7, 8, 15), repeat=4))


@bench.test
async def whole_space(tb):
    pulses = [*product(range(16), repeat=4)][::131]
    await scoreboard(tb).run(pulse(*samples) for samples in pulses)


@bench.test
async def any_pace(tb):
    await scoreboard(tb).vary_pace(lambda: any_pulse(tb), count=6)


@bench.test
async def reset_drops_everything(tb):
    await scoreboard(tb).vary_reset(lambda: any_pulse(tb))


@bench.test
async def workload(tb):
    requests = [any_pulse(tb) for _ in range(192)]
    await run_workload(scoreboard(tb), requests, burst=16, rest=2, one_in=16, stall=2)
