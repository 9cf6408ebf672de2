"""The WebAssembly kernel against a plain evaluation of the same graph."""

import random
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from tecpatl.gates.formal.graph import Graph
from tecpatl.gates.formal.lanes import LANES, Lanes
from tecpatl.gates.formal.machine import DONE, LEGAL, LIVE, WRONG


def random_machine(rng):
    inputs, latches = rng.randint(1, 20), rng.randint(1, 12)
    gates = []
    for variable in range(1 + inputs + latches, 1 + inputs + latches + rng.randint(1, 80)):
        gates.append((rng.randrange(2 * variable), rng.randrange(2 * variable)))
    end = 2 * (1 + inputs + latches + len(gates))
    outputs = (end - 2, rng.randrange(2, end) | 1, rng.randrange(2, end) | 1, rng.randrange(end))
    graph = Graph(inputs, tuple(rng.randrange(end) for _ in range(latches)), tuple(gates), outputs)
    order = rng.sample(range(inputs), inputs)
    held = order[: rng.randrange(inputs)]
    streamed = dict(zip(order[len(held) :], rng.sample(range(24), 24), strict=False))
    return SimpleNamespace(
        graph=graph, held=held, streamed=streamed, state_bits=len(held) + latches
    )


def plainly(machine, state, tape, cycles):
    """The first cycle that is wrong, if any; the last state; and the transactions until then."""
    graph, first_wrong, done = machine.graph, None, 0
    held, latches = state[: len(machine.held)].tolist(), state[len(machine.held) :].tolist()
    for cycle in range(cycles):
        bits = np.unpackbits(tape[:, cycle % tape.shape[1]], bitorder="little").tolist()
        inputs = dict(zip(machine.held, held, strict=True))
        inputs |= {position: bits[number] for position, number in machine.streamed.items()}
        values = [0, *(inputs[position] for position in range(graph.inputs)), *latches]
        for a, b in graph.gates:
            values.append((values[a >> 1] ^ a % 2) & (values[b >> 1] ^ b % 2))
        outputs = [values[literal >> 1] ^ literal % 2 for literal in graph.outputs]
        if first_wrong is None and outputs[WRONG] and outputs[LIVE]:
            first_wrong = cycle
        done += first_wrong is None and outputs[DONE]
        if outputs[LEGAL]:
            latches = [values[literal >> 1] ^ literal % 2 for literal in graph.latches]
    return first_wrong, held + latches, done


@pytest.mark.parametrize("seed", range(20))
def test_every_lane_does_what_the_graph_says(seed):
    rng, bytes_rng = random.Random(seed), np.random.default_rng(seed)
    machine = random_machine(rng)
    count, period, cycles = rng.choice((1, 9, LANES)), rng.randint(1, 13), 20
    states = list(bytes_rng.integers(0, 2, (count, machine.state_bits), np.uint8))
    tapes = list(bytes_rng.integers(0, 256, (count, 3, period), np.uint8))
    lanes, wrong = Lanes(machine), {}
    lanes.load(states)
    lanes.watch([machine.graph.outputs[WRONG]])
    for cycle in lanes.play(tapes, cycles):
        for lane in np.flatnonzero(lanes.hits()[1][0]).tolist():
            wrong[lane] = cycle
            lanes.retire(lane)
    expected = [plainly(machine, *lane, cycles) for lane in zip(states, tapes, strict=True)]
    assert [(wrong.get(lane), lanes.state(lane).tolist()) for lane in range(count)] == [
        lane[:2] for lane in expected
    ]
    assert lanes.transactions == sum(lane[2] for lane in expected)


@pytest.mark.linux
def test_it_runs_under_a_limit_on_address_space():
    program = (
        "import resource, runpy; resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30));"
        f"runpy.run_path({__file__!r})['test_every_lane_does_what_the_graph_says'](0)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
