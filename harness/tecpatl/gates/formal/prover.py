"""Prove a miter: simplify it, look for a short counterexample, then take it bit by bit."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tecpatl.gates.formal.engines import Answer, Engine, ask, simplify
from tecpatl.gates.formal.graph import FALSE, Graph
from tecpatl.gates.formal.miter import Miter
from tecpatl.gates.formal.truth_tables import merge_equal_gates
from tecpatl.tools.limits import Limits

SHALLOW = Engine("orpos; bmc3 -v -F 24 -C 1000", 1)
"""Its counterexamples are the shortest, and the same on every run."""
PER_BIT = (
    Engine("dc2; reach -F 5000 -B 200000", 1),  # decision diagrams: memories and counters
    Engine("pdr -F 1000 -C 100000", 1),  # invariants: control logic with a wide state
    Engine("dprove", 1),  # ABC's own mixture: arithmetic and retiming
)
TOGETHER = Engine("orpos; pdr -F 1000 -C 100000", 1)
DEEP = Engine("orpos; bmc3 -v -F 300 -C 10000", 1)
_VACUITY_EFFORT = 8

Steps = Sequence[str]
"""A counterexample: the bits of the miter's inputs in each step."""


class Prover:
    """Each method closes what bits it can, and returns a counterexample if it meets one."""

    def __init__(self, miter: Miter, limits: Limits) -> None:
        self._miter, self._limits = miter, limits
        self._graph = _swept(miter, limits)
        self._open = {
            position: port
            for position, port in enumerate(miter.wrong_bits.values())
            if self._graph.outputs[position] != FALSE
        }
        self._clear_steps = 0
        self._proven: set[Graph] = set()
        self._resisted: set[tuple[Graph, Engine, int]] = set()
        self._seconds_left = 0.0

    @property
    def open_outputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._open.values()))

    @property
    def depth(self) -> int:
        """The cycles after reset that have no difference."""
        return self._miter.cycles_after_reset(self._clear_steps)

    def bounded(self, engine: Engine, effort: int) -> Steps:
        answer = self._ask(list(self._open), engine, effort)
        self._clear_steps = max(self._clear_steps, answer.clear_steps)
        return answer.witness

    def one_output(self, name: str, engine: Engine, most_latches: int | None = None) -> Steps:
        """Nothing is asked if the output rests on more latches than the engine can bear."""
        bits = [bit for bit, port in self._open.items() if port == name]
        if most_latches is not None and len(self._graph.cone(bits)[0].latches) > most_latches:
            return ()
        return self._ask(bits, engine, self._limits.proof_effort).witness

    def bit_by_bit(self, effort: int, cpu_seconds: float) -> Steps:
        """No engine starts once they have used `cpu_seconds` together."""
        self._seconds_left = cpu_seconds
        engines = list(PER_BIT)
        # Bits that rest on the same state are each other's lemmas, and are often easier at once.
        for group in self._sharing_state(self._open):
            worth_trying = len(group) > 1 and self._seconds_left > cpu_seconds / 2
            if worth_trying and (steps := self._ask(group, TOGETHER, effort).witness):
                return steps
        given_up = set()
        for bit, port in list(self._open.items()):
            for engine in engines:
                if bit not in self._open or port in given_up or self._seconds_left <= 0:
                    break
                if steps := self._ask([bit], engine, effort).witness:
                    return steps
                if bit not in self._open:  # what proved this bit will likely prove the next
                    engines = sorted(engines, key=engine.__ne__)
            if bit in self._open:
                given_up.add(port)
        return (
            self._ask(list(self._open), TOGETHER, effort).witness if self._seconds_left > 0 else ()
        )

    def _ask(self, bits: Sequence[int], engine: Engine, effort: int) -> Answer:
        """The engine sees only what the bits depend on. In a witness, other inputs are 0."""
        cone, inputs = self._graph.cone(bits)
        if not bits or (cone, engine, effort) in self._resisted:
            return Answer()
        if cone in self._proven:
            answer = Answer(proven=True)
        else:
            answer = ask(cone, engine, replace(self._limits, proof_effort=effort))
        self._seconds_left -= answer.cpu_seconds
        if answer.proven:
            self._proven.add(cone)
            self._open = {bit: port for bit, port in self._open.items() if bit not in bits}
        else:
            self._resisted.add((cone, engine, effort))
        steps = (dict(zip(inputs, step, strict=True)) for step in answer.witness)
        everyone = range(self._graph.inputs)
        return replace(
            answer, witness=tuple("".join(s.get(i, "0") for i in everyone) for s in steps)
        )

    def _sharing_state(self, bits: Iterable[int]) -> list[list[int]]:
        """Each register has an input for its power-up value, so the inputs identify the state."""
        groups = defaultdict(list)
        for bit in bits:
            groups[frozenset(self._graph.cone([bit])[1])].append(bit)
        return list(groups.values())


def is_reachable(miter: Miter, output: str, limits: Limits) -> bool:
    """Whether inputs were found that make this one-bit output 1."""
    cone, _ = miter.graph.cone(miter.outputs(output))
    for engine in (SHALLOW, *PER_BIT):
        if (answer := ask(cone, engine, replace(limits, proof_effort=_VACUITY_EFFORT))).decided:
            break
    return bool(answer.witness)


def _swept(miter: Miter, limits: Limits) -> Graph:
    """The wrong bits, with signals merged that are always equal. Many become constant 0."""
    # Registers agree only once reset has reached them, so the induction must span it.
    induction = Engine(f"scorr -F {miter.reset_steps + 1} -C 200", 2)
    outputs = tuple(miter.graph.outputs[bit] for bit in miter.wrong_bits)
    graph = simplify(merge_equal_gates(replace(miter.graph, outputs=outputs)), induction, limits)
    # With its operands' registers merged, a multiplier or a CRC may now match the other.
    if any(graph.outputs):
        induction = Engine(f"scorr -F {miter.reset_steps + 1} -C 2000", 1)
        graph = simplify(merge_equal_gates(graph), induction, limits)
    return graph
