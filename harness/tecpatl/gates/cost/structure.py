"""Turn `Logic` into an and-inverter graph, in an order that only its structure decides."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tecpatl.gates.cost import adders
from tecpatl.gates.cost.aig import Aig
from tecpatl.gates.cost.canonical import constant_registers, fingerprints
from tecpatl.gates.cost.logic import FALSE, Kind, Logic


@dataclass(frozen=True)
class Structure:
    aig: Aig
    inputs: Mapping[str, Sequence[int]]
    """The node of each bit."""
    outputs: Mapping[str, Sequence[int]]
    """The literal of each bit."""
    next_state: Mapping[int, int]
    """By the node of each flip-flop that an output depends on."""
    names: Mapping[int, str]
    sums: Mapping[bytes, Sequence[int]]

    @property
    def sources(self) -> list[int]:
        return [*(node for nodes in self.inputs.values() for node in nodes), *self.next_state]

    @property
    def ends(self) -> list[int]:
        return [*(x for bits in self.outputs.values() for x in bits), *self.next_state.values()]

    @cached_property
    def aiger(self) -> bytes:
        """Each end is in it once. ABC cannot map an empty graph, so a spare gate comes last."""
        spare = self.aig.source(), self.aig.source()
        sources = [*self.sources, *(literal >> 1 for literal in spare)]
        return self.aig.to_aiger(sources, [*dict.fromkeys(self.ends), self.aig.both(*spare)])


class Builder:
    def __init__(self, logic: Logic, shuffle: int = 0) -> None:
        self._logic = logic
        self._prints = fingerprints(logic, shuffle)
        self._constants = constant_registers(logic)
        self._order = list(self._walk())
        self.fastest = self._build(None)
        """Every adder is as fast as it can be."""

    def within(self, stretch: float) -> Structure:
        """Each adder is the smallest that keeps all paths within `stretch` times the longest."""
        aig, ends = self.fastest.aig, self.fastest.ends
        allowed = aig.slack(ends, stretch * max(1, *map(aig.depth, ends)))
        return self._build(
            {
                key: [allowed.get(bit >> 1, float("inf")) for bit in bits]
                for key, bits in self.fastest.sums.items()
            }
        )

    def _walk(self) -> Iterator[int]:
        """From the outputs back, depth first, and then from each register that was met."""
        logic, prints = self._logic, self._prints
        roots = [x for _, bits in sorted(logic.outputs.items()) for x in bits]
        seen = {prints[FALSE]}
        for root in roots:
            stack = [(root >> 1, False)]
            while stack:
                number, is_done = stack.pop()
                if is_done:
                    yield number
                elif prints[number] not in seen:
                    seen.add(prints[number])
                    operands = (x >> 1 for x in logic.nodes[number].operands)
                    stack.append((number, True))
                    stack += [(n, False) for n in sorted(operands, key=prints.__getitem__)]
                    if number in logic.next_state and number not in self._constants:
                        roots.append(logic.next_state[number])

    def _build(self, allowed: Mapping[bytes, Sequence[float]] | None) -> Structure:
        logic, prints, aig = self._logic, self._prints, Aig()
        built = {prints[FALSE]: FALSE}
        sums: dict[bytes, list[int]] = {}

        def read(literal: int) -> int:
            return built[prints[literal >> 1]] ^ literal & 1

        for _, bits in sorted(logic.inputs.items()):
            built.update((prints[bit >> 1], aig.source()) for bit in bits)
        for number in self._order:
            node, key, aig.line = logic.nodes[number], prints[number], logic.lines[number]
            if node.kind == Kind.REGISTER:
                built[key] = self._constants[number] if number in self._constants else aig.source()
            elif node.kind in (Kind.AND, Kind.XOR):
                join = aig.both if node.kind == Kind.AND else aig.differ
                built[key] = aig.tree(join, map(read, node.operands))
            elif node.kind == Kind.BIT:
                built[key] = sums[prints[node.operands[0] >> 1]][node.number]
            elif node.kind == Kind.SUM:
                terms = zip(map(read, node.operands), node.weights, strict=True)
                columns = adders.compress(aig, terms, node.number)
                for chain in adders.CHAINS if allowed else adders.CHAINS[-1:]:
                    sums[key] = adders.add(aig, columns, chain)
                    limits = zip(sums[key], allowed[key] if allowed else (), strict=False)
                    if all(aig.depth(bit) <= limit for bit, limit in limits):
                        break

        outputs = {name: [*map(read, bits)] for name, bits in sorted(logic.outputs.items())}
        next_state = {
            read(2 * number) >> 1: read(logic.next_state[number])
            for number in self._order
            if number in logic.next_state and number not in self._constants
        }
        live = set(aig.cone((x for bits in outputs.values() for x in bits), next_state))
        names: dict[int, str] = {}
        for number, name in logic.names.items():
            names.setdefault(built.get(prints[number], FALSE) >> 1, name)
        return Structure(
            aig,
            {name: [read(x) >> 1 for x in bits] for name, bits in sorted(logic.inputs.items())},
            outputs,
            {node: state for node, state in next_state.items() if node in live},
            names,
            sums,
        )
