"""What the wiring alone shows: the rules that it breaks, and which flip-flops synchronise."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from tecpatl.gates.crossing.logic import Logic, Node
from tecpatl.gates.formal.graph import FALSE, TRUE, Builder
from tecpatl.gates.result import Finding
from tecpatl.tasks.interface import Domain


def finding(kind: str, at: Node, message: str) -> Finding:
    return Finding(kind, message, line=at.line, signal=register(at))


def register(node: Node) -> str:
    """Its name without the bit, or the word of a memory."""
    path, dot, name = node.name.rpartition(".")
    return path + dot + name.partition("[")[0]


def broken_rules(logic: Logic) -> list[Finding]:
    """One finding for each register and kind of fault."""
    return [*dict.fromkeys(_wrong_clocks(logic))] or [*dict.fromkeys(_wrong_domains(logic))]


def _wrong_clocks(logic: Logic) -> Iterator[Finding]:
    clocks = " or ".join(logic.interface.clocks)
    for flop in logic.flops:
        if flop.clock is None:
            message = f"{register(flop)} must take the rising edge of {clocks} itself"
            yield finding("derived_clock", flop, f"{message}: use an enable, and no other clock")


def _wrong_domains(logic: Logic) -> Iterator[Finding]:
    graph, sources = logic.graph, logic.sources
    resets = [reset.port for reset in logic.interface.resets]
    readers = zip(logic.flops + logic.outputs, graph.latches + graph.outputs, strict=False)
    for reader, literal in readers:
        name = register(reader)
        for port in (sources[p] for p in logic.read_by(literal) if p < len(logic.inputs)):
            if port.name == port.clock:
                yield finding("clock_as_data", reader, f"{name} reads the clock {port.name}")
            elif port.clock != reader.clock:
                kind, cure = (
                    ("foreign_reset", f"use the reset of {reader.clock}")
                    if port.name in resets
                    else ("foreign_input", f"register it on {port.clock}, and cross from there")
                )
                message = f"{name} is on {reader.clock}, but reads {port.name}, an input on"
                yield finding(kind, reader, f"{message} {port.clock}: {cure}")
    for flop, forced in zip(logic.flops, graph.outputs[len(logic.outputs) :], strict=True):
        for source in (sources[place] for place in logic.read_by(forced)):
            if source in logic.flops and source.clock != flop.clock:
                message = (
                    f"{register(flop)} is on {flop.clock}, but its asynchronous reset comes from "
                    f"{register(source)}, which is on {source.clock}"
                )
                yield finding("foreign_reset", flop, message)


@dataclass(frozen=True)
class Stage:
    """A flip-flop of a synchroniser. Flip-flops are known by their places in `Logic.flops`."""

    copies: int
    """The stage before it, or for the first stage, the flip-flop on the other clock."""
    first: int
    depth: int


class Wiring:
    """Who reads what, once reset is over. A reset in front of a flip-flop is then no logic."""

    def __init__(self, logic: Logic) -> None:
        self._logic = logic
        self.copies: dict[int, int] = {}
        """The flip-flops that take another's output, or its inverse, at every edge."""
        self.reads: dict[int, list[int]] = {}
        self.readers: defaultdict[int, list[Node]] = defaultdict(list)
        self.cleared_by_logic: list[Node] = []
        """Flip-flops with an asynchronous reset that may come again."""
        for domain in logic.interface.domains:
            self._read(_after_reset(logic, domain), domain.clock)
        self.stages = self._stages()

    def _read(self, logic: Logic, clock: str) -> None:
        graph, outputs = logic.graph, len(logic.outputs)

        def flops_in(literal: int) -> list[int]:
            return [p - len(logic.inputs) for p in logic.read_by(literal) if p >= len(logic.inputs)]

        for number, flop in enumerate(logic.flops):
            if flop.clock != clock:
                continue
            self.reads[number] = flops_in(graph.latches[number])
            self._note(flop, self.reads[number])
            if (copied := logic.flop_at(graph.latches[number])) is not None:
                self.copies[number] = copied
            if graph.outputs[outputs + number] not in (FALSE, TRUE):
                self.cleared_by_logic.append(flop)
        for output, literal in zip(logic.outputs, graph.outputs, strict=False):
            if output.clock == clock:
                self._note(output, flops_in(literal))

    def _note(self, reader: Node, read: Iterable[int]) -> None:
        for number in read:
            self.readers[number].append(reader)

    def followers(self, number: int) -> list[int]:
        """The flip-flops on its own clock that only copy it."""
        flops = self._logic.flops
        copying = (n for n, copied in self.copies.items() if copied == number != n)
        return [n for n in copying if flops[n].clock == flops[number].clock]

    def _stages(self) -> Mapping[int, Stage]:
        flops = self._logic.flops
        stages = {
            number: Stage(copied, number, 1)
            for number, copied in self.copies.items()
            if flops[copied].clock != flops[number].clock
            and len(self.readers[number]) == len(self.followers(number)) == 1
        }
        for number in (pending := [*stages]):
            for follower in self.followers(number):
                stages[follower] = Stage(number, stages[number].first, stages[number].depth + 1)
                pending.append(follower)
        return stages


def _after_reset(logic: Logic, domain: Domain) -> Logic:
    """With the domain's reset released, and so each flip-flop that only passes it on."""
    assert domain.reset is not None
    graph = logic.graph
    inputs = [
        1 - domain.reset.active if port.name == domain.reset.port else 2 * variable
        for variable, port in enumerate(logic.inputs, 1)
    ]
    flops = list(range(2 * (1 + graph.inputs), 2 * graph.first_gate, 2))
    while True:
        builder = Builder(graph.inputs, len(flops))
        following, outputs = builder.step(graph, inputs, flops)
        settled = [
            literal if literal in (FALSE, TRUE) and flop.clock == domain.clock else before
            for flop, before, literal in zip(logic.flops, flops, following, strict=True)
        ]
        if settled == flops:
            return replace(logic, graph=builder.graph(following, outputs))
        flops = settled
