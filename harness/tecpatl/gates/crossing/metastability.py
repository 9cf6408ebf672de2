"""The design and its task's checker as one graph, with what happens when edges coincide.

When two clocks rise in one step, a flip-flop that changes is unknown to the other clock's logic.
The first stage of a synchroniser takes the old value or the new, as it likes. Any other flip-flop
that depends on it becomes unknown, and so does logic that depends on two synchronised bits that
changed together. An unknown does no harm until it reaches the checker's verdict.

Edges that are merely close need no model of their own: each is the same as a step of its own.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from tecpatl.gates.crossing.logic import Logic, Node
from tecpatl.gates.crossing.structure import Stage
from tecpatl.gates.formal.graph import FALSE, TRUE, Builder, Graph
from tecpatl.gates.formal.miter import Miter, Pin


@dataclass(frozen=True)
class Origin:
    """Where an unknown begins."""

    flops: Mapping[int, int]
    """A flip-flop that is changing, or several stages, each with the literal that involves it."""
    combined: bool = False


class _Gates(Builder):
    """Remembers which unknowns each unknown comes from, so that one can be followed back."""

    def __init__(self, inputs: int, latches: int) -> None:
        super().__init__(inputs, latches)
        self.causes: dict[int, tuple[int, ...]] = {}

    def differ(self, a: int, b: int) -> int:
        return self.pick(a, b ^ 1, b)

    def pick(self, condition: int, a: int, b: int) -> int:
        if a == b:
            return a
        return self.any_of([self.both(condition, a), self.both(condition ^ 1, b)])

    def caused(self, unknown: int, *causes: int) -> int:
        if unknown not in causes:
            self.causes.setdefault(unknown, causes)
        return unknown

    def either(self, a: int, b: int) -> int:
        return self.caused(self.any_of([a, b]), a, b)

    def unknowns(
        self, graph: Graph, values: Sequence[int], unknown: Sequence[int]
    ) -> tuple[list[int], list[int]]:
        """Like `step`, but it says which results are unknown. A known 0 hides one at a gate."""
        values, unknown = [FALSE, *values], [FALSE, *unknown]
        for a, b in graph.gates:
            one, other = values[a >> 1] ^ a % 2, values[b >> 1] ^ b % 2
            x, y = unknown[a >> 1], unknown[b >> 1]
            values.append(self.both(one, other))
            shown = self.any_of([self.both(x, self.any_of([y, other])), self.both(y, one)])
            unknown.append(self.caused(shown, x, y))
        return [unknown[n >> 1] for n in graph.latches], [unknown[n >> 1] for n in graph.outputs]


class Model:
    """`miter` is wrong where an unknown, or the order in which bits arrive, breaks a rule."""

    def __init__(
        self, surroundings: Miter, logic: Logic, stages: Mapping[int, Stage], *, one_by_one: bool
    ) -> None:
        """`surroundings` is a miter that has a port in place of each of the design's.

        `one_by_one` says that `two_at_once` is proven never to be 1, which makes the graph smaller.
        """
        self._one_by_one = one_by_one
        self._around, self._logic, self._stages = surroundings, logic, stages
        outer, flops = surroundings.graph, len(logic.flops)
        firsts = [number for number, stage in stages.items() if stage.depth == 1]
        inputs = outer.inputs + flops + 2 * len(firsts)
        self._gates = _Gates(inputs, 2 * len(outer.latches) + 2 * flops + len(stages) + 2)
        self._fresh = count(2, 2)
        self._outer_inputs, self._power_up = self._take(outer.inputs), self._take(flops)
        self.takes_new = dict(zip(firsts, self._take(len(firsts)), strict=True))
        """For each first stage, the input that says which value it takes."""
        self._is_red = dict(zip(firsts, self._take(len(firsts)), strict=True))
        self._outer_state = self._take(len(outer.latches))
        self._outer_unknown = self._take(len(outer.latches))
        self._state, self._unknown = self._take(flops), self._take(flops)
        self._unsure = dict(zip(stages, self._take(len(stages)), strict=True))
        """The stage holds a bit that changed together with another, and may be late."""
        self._started, self._mixed = self._take(2)
        self._next: dict[int, int] = {}

        self.origins: dict[int, Origin] = {}
        self.holders: dict[int, Node] = dict(zip(self._unknown, logic.flops, strict=True))
        """The flip-flop or output of which each of these literals says that it is unknown."""
        self.together: dict[int, int] = {}
        """For each first stage, whether it samples a change at the same time as another does."""
        self.unknown_outputs: list[int] = []
        self.broken_rules: list[int] = []
        self.unknown_rules: list[int] = []
        self.miter = self._build()

    @property
    def causes(self) -> Mapping[int, tuple[int, ...]]:
        return self._gates.causes

    @property
    def two_at_once(self) -> Graph:
        """Its output says that two synchronisers have sampled changes of one edge."""
        return replace(self.miter.graph, outputs=(self._mixed,)).cone([0])[0]

    def _take(self, number: int) -> list[int]:
        return [*islice(self._fresh, number)]

    def _build(self) -> Miter:
        gates, logic, around = self._gates, self._logic, self._around
        outer = around.graph
        _, driven = gates.step(outer, self._outer_inputs, self._outer_state)
        self._inputs = [driven[pin] for pin in self._pins("output", logic.interface.inputs)]
        self._rises: dict[str | None, int] = {
            port.clock: literal
            for port, literal in zip(logic.inputs, self._inputs, strict=True)
            if port.name == port.clock
        }
        self._values = [
            gates.pick(self._started, *pair)
            for pair in zip(self._state, self._power_up, strict=True)
        ]
        self._following, self._outputs = gates.step(logic.graph, self._inputs, self._values)

        results = self._pins("input", logic.interface.outputs)
        seen = _placed(self._outer_inputs, results, self._outputs)
        following, verdicts = gates.step(outer, seen, self._outer_state)
        self._next |= zip(self._outer_state, following, strict=True)

        self.unknown_outputs = self._cross(live=verdicts[around.outputs("live")[0]])
        blind = _placed([FALSE] * outer.inputs, results, self.unknown_outputs)
        following, unknown = gates.unknowns(
            outer, seen + self._outer_state, blind + self._outer_unknown
        )
        self._next |= zip(self._outer_unknown, following, strict=True)

        self._next[self._mixed] = gates.any_of([self._mixed, *self.together.values()])
        self._next[self._started] = TRUE
        # While bits arrive one by one, a broken rule is the formal gate's to find.
        mixed = FALSE if self._one_by_one else self._mixed
        for bit in around.wrong_bits:
            self.broken_rules.append(verdicts[bit])
            self.unknown_rules.append(unknown[bit])
            verdicts[bit] = gates.any_of([unknown[bit], gates.both(verdicts[bit], mixed)])

        graph = gates.graph([self._next[latch] for latch in sorted(self._next)], verdicts)
        power_up = [Pin(literal // 2 - 1, 0, "") for literal in self._power_up]
        pins = {**around.pins, "init": [*around.pins["init"], *power_up]}
        return replace(around, graph=graph, pins=pins)

    def _pins(self, kind: str, widths: Mapping[str, int]) -> list[int]:
        index = {(pin.name, pin.bit): pin.index for pin in self._around.pins[kind]}
        return [index[f"dut.{name}", bit] for name, width in widths.items() for bit in range(width)]

    def _cross(self, live: int) -> list[int]:
        """Gives each flip-flop its next state, and returns which outputs are unknown."""
        gates, logic = self._gates, self._logic
        outputs = [FALSE] * len(logic.outputs)
        for clock, rises in self._rises.items():
            sources = [FALSE] * len(logic.inputs) + self._unknown_to(clock, gates.both(live, rises))
            in_flops, in_outputs = gates.unknowns(logic.graph, self._inputs + self._values, sources)
            unknown = in_flops + in_outputs[: len(outputs)]
            following = [*self._following]
            for firsts in self._groups(clock, 1):
                self._sample(firsts, unknown, following)
            for depth in range(2, 1 + max((s.depth for s in self._stages.values()), default=0)):
                for group in () if self._one_by_one else self._groups(clock, depth):
                    unknown = [*map(gates.either, unknown, self._combined(group))]
            for number, flop in enumerate(logic.flops):
                if flop.clock == clock:
                    self._clock_in(number, rises, following[number], unknown[number])
            for number, output in enumerate(logic.outputs):
                if output.clock == clock:
                    outputs[number] = unknown[len(logic.flops) + number]
                    self.holders.setdefault(outputs[number], output)
        return outputs

    def _unknown_to(self, clock: str | None, sampling: int) -> list[int]:
        """Which flip-flops this clock's logic cannot rely on."""
        gates, unknown = self._gates, [*self._unknown]
        for number, flop in enumerate(self._logic.flops):
            if flop.clock != clock:
                differs = gates.differ(self._values[number], self._following[number])
                changing = gates.both(gates.both(sampling, self._rises[flop.clock]), differs)
                self.origins.setdefault(changing, Origin({number: changing}))
                unknown[number] = gates.either(unknown[number], changing)
        return unknown

    def _groups(self, clock: str | None, depth: int) -> Iterable[list[int]]:
        """Stages so deep on this clock that come from one other. They hold one edge's bits."""
        flops, groups = self._logic.flops, defaultdict(list)
        for number, stage in self._stages.items():
            if flops[number].clock == clock and stage.depth == depth:
                groups[flops[self._stages[stage.first].copies].clock].append(number)
        return groups.values()

    def _sample(self, firsts: Sequence[int], unknown: list[int], following: list[int]) -> None:
        """A change leaves a first stage old or new. Only an unknown source leaves it unknown."""
        gates, either_way = self._gates, {}
        one = two = FALSE
        for number in firsts:
            source = self._unknown[self._stages[number].copies]
            either_way[number] = free = gates.both(unknown[number], source ^ 1)
            unknown[number] = gates.caused(gates.both(unknown[number], source), source)
            flipped = gates.both(free, self.takes_new[number])
            following[number] = gates.differ(following[number], flipped)
            one, two = gates.any_of([one, free]), gates.any_of([two, gates.both(one, free)])
        two = FALSE if self._one_by_one else two
        self.together |= {number: gates.both(free, two) for number, free in either_way.items()}

    def _combined(self, group: Sequence[int]) -> list[int]:
        """For each flip-flop and then each output, whether it depends on two unsure stages.

        They are split into red and blue in any way. It does if each colour alone can change it.
        """
        gates, logic = self._gates, self._logic
        changed = []
        for colour in (0, 1):
            values = [*self._values]
            for number in group:
                chosen = self._is_red[self._stages[number].first] ^ colour
                values[number] = gates.differ(
                    values[number], gates.both(self._unsure[number], chosen)
                )
            following, outputs = gates.step(logic.graph, self._inputs, values)
            results = following + outputs[: len(logic.outputs)]
            changed.append(map(gates.differ, results, self._following + self._outputs))
        combined = [*map(gates.both, *changed)]
        origin = Origin({number: self._unsure[number] for number in group}, combined=True)
        self.origins |= dict.fromkeys(combined, origin)
        return combined

    def _clock_in(self, number: int, rises: int, value: int, unknown: int) -> None:
        gates, was_unknown = self._gates, self._unknown[number]
        self._next[self._state[number]] = gates.pick(rises, value, self._values[number])
        self._next[was_unknown] = gates.either(
            gates.caused(gates.both(rises, unknown), unknown),
            gates.caused(gates.both(rises ^ 1, was_unknown), was_unknown),
        )
        if stage := self._stages.get(number):
            before = self.together[number] if stage.depth == 1 else self._unsure[stage.copies]
            self._next[self._unsure[number]] = gates.pick(rises, before, self._unsure[number])


def _placed(literals: Sequence[int], places: Sequence[int], others: Sequence[int]) -> list[int]:
    replaced = dict(zip(places, others, strict=False))
    return [replaced.get(place, literal) for place, literal in enumerate(literals)]
