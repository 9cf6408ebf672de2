"""Our own rewriting of a graph stands between a design and its proof, so it must change nothing."""

import random

import pytest

from tecpatl.gates.formal.engines import Engine, ask
from tecpatl.gates.formal.graph import Graph
from tecpatl.gates.formal.prover import DEEP, PER_BIT, SHALLOW, TOGETHER
from tecpatl.gates.formal.truth_tables import merge_equal_gates
from tecpatl.tools.limits import Limits

SEEDS = range(40)
LANES = (1 << 256) - 1
ENGINES = pytest.mark.parametrize(
    "engine", [SHALLOW, *PER_BIT, TOGETHER, DEEP], ids=lambda engine: engine.command
)


def random_graph(rng):
    inputs, latches, count = rng.randint(0, 24), rng.randint(0, 6), rng.randint(0, 300)
    first = 1 + inputs + latches

    def literal(below):
        return rng.randrange(max(0, 2 * below - rng.choice([8, 30, 1000])), 2 * below)

    gates = [sorted((literal(v), literal(v)), reverse=True) for v in range(first, first + count)]
    anywhere = [rng.randrange(2 * (first + count)) for _ in range(latches + 8)]
    return Graph(inputs, tuple(anywhere[8:]), tuple(map(tuple, gates)), tuple(anywhere[:8]))


def stimulus(rng, graph):
    return [[rng.getrandbits(256) for _ in range(graph.inputs)] for _ in range(6)]


def simulate(graph, steps):
    """The outputs of each step, for 256 stimuli at once."""
    state, trace = [0] * len(graph.latches), []
    for inputs in steps:
        values = [0, *inputs, *state]

        def value(literal, values=values):
            return values[literal >> 1] ^ (LANES if literal & 1 else 0)

        for a, b in graph.gates:
            values.append(value(a) & value(b))
        trace.append([value(output) for output in graph.outputs])
        state = [value(latch) for latch in graph.latches]
    return trace


def test_aiger_round_trip():
    for seed in SEEDS:
        graph = random_graph(random.Random(seed))
        assert Graph.from_aiger(graph.to_aiger()) == graph, seed


def test_a_cone_behaves_as_its_outputs_did():
    for seed in SEEDS:
        rng = random.Random(seed)
        graph, chosen = random_graph(rng), rng.sample(range(8), 3)
        steps = stimulus(rng, graph)
        cone, kept = graph.cone(chosen)
        reread = Graph.from_aiger(cone.to_aiger())
        assert simulate(reread, [[step[i] for i in kept] for step in steps]) == [
            [outputs[i] for i in chosen] for outputs in simulate(graph, steps)
        ], seed


def test_merging_keeps_behaviour_and_does_merge():
    smaller = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        graph = random_graph(rng)
        steps = stimulus(rng, graph)
        merged = Graph.from_aiger(merge_equal_gates(graph).to_aiger())
        assert simulate(merged, steps) == simulate(graph, steps), seed
        smaller += len(merged.cone(range(8))[0].gates) < len(graph.cone(range(8))[0].gates)
    assert smaller > len(SEEDS) / 2


def test_functions_that_differ_in_one_row_stay_apart():
    chain = [(2, 4)] + [(2 * (19 + n), 2 * (3 + n)) for n in range(16)]
    all_eighteen = Graph(18, (), tuple(chain), (2 * 35,))
    assert merge_equal_gates(all_eighteen) == all_eighteen


def test_bits_that_are_built_alike_have_one_cone():
    graph = Graph(5, (), ((4, 2), (12, 7), (8, 2), (16, 11), (16, 10)), (14, 18, 20))
    first, second, third = (graph.cone([position])[0] for position in range(3))
    assert first == second != third


def delay_line(length):
    """Its output is first 1 in step `length`, if its input was 1 in step 0."""
    return Graph(1, tuple(range(2, 2 * length + 1, 2)), (), (2 * length + 2,))


@ENGINES
def test_every_engine_gives_a_witness_that_reaches_the_output(engine):
    graph = delay_line(5)
    witness = ask(graph, engine, Limits()).witness
    assert simulate(graph, [[int(bit) for bit in step] for step in witness])[-1] == [1]


@ENGINES
@pytest.mark.parametrize("graph", [Graph(0, (), (), (1,)), Graph(2, (), ((5, 2),), (6,))])
def test_every_engine_refutes_a_graph_without_state(engine, graph):
    witness = ask(graph, engine, Limits()).witness
    assert simulate(graph, [[int(bit) for bit in step] for step in witness])[-1][0] & 1


@pytest.mark.parametrize("command", ["reach -F 5", "pdr -F 5", "bmc3 -F 5"])
def test_an_engine_that_runs_out_of_frames_proves_nothing(command):
    answer = ask(delay_line(20), Engine(command, 5), Limits())
    assert not answer.proven


def test_a_bounded_search_claims_no_more_steps_than_it_cleared():
    assert ask(delay_line(20), Engine("bmc3 -F 20", 5), Limits()).clear_steps == 20
    assert len(ask(delay_line(20), Engine("bmc3 -F 21", 5), Limits()).witness) == 21
