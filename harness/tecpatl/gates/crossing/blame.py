"""Follow a failure of the model back to the crossing at which it began, and name the fault."""

from collections.abc import Iterable, Mapping, Sequence

from tecpatl.gates.crossing.logic import Logic, Node
from tecpatl.gates.crossing.metastability import Model, Origin
from tecpatl.gates.crossing.structure import Wiring, finding, register
from tecpatl.gates.formal.graph import Graph
from tecpatl.gates.result import Finding

Steps = Sequence[Mapping[int, int]]
"""The inputs of the model in each step, by number. One left out is 0."""

_WHEN_STEADY = "use it only when a synchronised signal shows that it is steady"


def blame(model: Model, logic: Logic, wiring: Wiring, steps: Steps) -> Finding | None:
    """None if the design fails in these steps even when every synchroniser takes the old value."""
    values = _simulated(model.miter.graph, steps)
    for count, now in enumerate(values, 1):
        if unknown := next((rule for rule in model.unknown_rules if now[rule]), None):
            # Unknown data is often only the result of an unknown valid or ready.
            outputs = zip(logic.outputs, model.unknown_outputs, strict=True)
            flags = (n for port, n in outputs if logic.interface.outputs[port.name] == 1 and now[n])
            return _traced(model, logic, wiring, values[:count], next(flags, unknown))
        if _is_wrong(model, [now]):
            break
    else:
        return None
    old = {literal // 2 - 1: 0 for literal in model.takes_new.values()}
    if _is_wrong(model, _simulated(model.miter.graph, [{**step, **old} for step in steps])):
        return None
    firsts = [n for now in values for n, literal in model.together.items() if now[literal]]
    harm = "the ports then break the spec"
    return _incoherent(logic, wiring, firsts, logic.flops[firsts[-1]], harm) if firsts else None


def _simulated(graph: Graph, steps: Steps) -> list[list[int]]:
    """The value of every literal in each step."""
    history, state = [], [0] * len(graph.latches)
    for step in steps:
        values = [0, 1]
        for bit in (*(step.get(number, 0) for number in range(graph.inputs)), *state):
            values += (bit, 1 - bit)
        for a, b in graph.gates:
            bit = values[a] & values[b]
            values += (bit, 1 - bit)
        history.append(values)
        state = [values[literal] for literal in graph.latches]
    return history


def _is_wrong(model: Model, history: Iterable[Sequence[int]]) -> bool:
    return any(values[rule] for values in history for rule in model.broken_rules)


def _traced(
    model: Model, logic: Logic, wiring: Wiring, values: Sequence[Sequence[int]], literal: int
) -> Finding:
    graph, step = model.miter.graph, len(values) - 1
    path: list[Node] = []
    while True:
        holder = model.holders.get(literal)
        is_latch = graph.inputs < literal >> 1 < graph.first_gate
        if holder and (is_latch or not path):
            path.append(holder)
        if is_latch:
            literal, step = graph.latches[(literal >> 1) - 1 - graph.inputs], step - 1
        elif origin := model.origins.get(literal):
            involved = [number for number, holds in origin.flops.items() if values[step][holds]]
            path = path or [node for n, node in model.holders.items() if values[step][n]]
            return _named(logic, wiring, origin, involved, path[-1])
        else:
            literal = next(cause for cause in model.causes[literal] if values[step][cause])


def _named(
    logic: Logic, wiring: Wiring, origin: Origin, involved: Sequence[int], at: Node
) -> Finding:
    name = register(at)
    if origin.combined:
        firsts = [wiring.stages[number].first for number in involved]
        return _incoherent(logic, wiring, firsts, at, f"{name} uses them together")
    flop = logic.flops[involved[0]]
    source = f"{register(flop)}, which is on {flop.clock}"
    number = next((n for n, other in enumerate(logic.flops) if other is at), None)
    if number is None:
        message = f"the output {name} is on {at.clock}, but depends on {source}, while that changes"
        return finding("foreign_output", at, f"{message}: synchronise it, or {_WHEN_STEADY}")
    followers = [logic.flops[follower] for follower in wiring.followers(number)]
    second = register(followers[0]) if followers else None
    if second == name:  # the stages are bits of one register
        name, second = at.name, followers[0].name
    if number in wiring.copies and followers:
        others = [reader for reader in wiring.readers[number] if reader is not followers[0]]
        message = (
            f"{name} is the first stage of a synchroniser for {source}, and may be metastable: "
            f"only {second} may read it, and not {_listed(others)}"
        )
        return finding("first_stage_fans_out", at, message)
    if number in wiring.copies:
        message = (
            f"{name} samples {source}, and may be metastable when it is used by "
            f"{_listed(wiring.readers[number])}: add a second flip-flop straight after it, or if "
            f"it is data, {_WHEN_STEADY}"
        )
        return finding("single_stage", at, message)
    if followers:
        read = _listed(logic.flops[n] for n in wiring.reads[number])
        message = (
            f"the synchroniser that begins at {name} has logic in front of it, which reads {read} "
            f"and can glitch: feed it straight from one flip-flop on {flop.clock}"
        )
        return finding("logic_before_synchroniser", at, message)
    message = f"{name} is on {at.clock}, but can sample {source}, while that changes"
    return finding("unsynchronised", at, f"{message}: synchronise it, or {_WHEN_STEADY}")


def _incoherent(
    logic: Logic, wiring: Wiring, firsts: Iterable[int], at: Node, harm: str
) -> Finding:
    sources = {first: logic.flops[wiring.stages[first].copies] for first in firsts}
    bits = sorted({source.name for source in sources.values()})
    clock = next(iter(sources.values())).clock
    through = _listed(logic.flops[first] for first in sources)
    if len(bits) == 1:
        message = (
            f"{bits[0]} is synchronised twice, in {through}. The copies can differ for a cycle"
        )
        return finding("reconvergence", at, f"{message}, and {harm}: synchronise it once")
    message = (
        f"{_joined(bits)} can change at one edge of {clock}. They are synchronised separately, in "
        f"{through}, so they can arrive a cycle apart, and {harm}"
    )
    if len({*map(register, sources.values())}) == 1:
        cure = "cross a count in Gray code, and hold any other value under a handshake"
        return finding("several_bits_change", at, f"{message}: {cure}")
    return finding("reconvergence", at, f"{message}: cross one signal, and hold the rest under it")


def _listed(nodes: Iterable[Node]) -> str:
    return _joined([*dict.fromkeys(map(register, nodes))])


def _joined(names: Sequence[str]) -> str:
    shown = [*names] if len(names) <= 4 else [*names[:3], f"{len(names) - 3} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
