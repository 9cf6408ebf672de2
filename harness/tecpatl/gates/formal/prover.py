"""Decide a miter: simplify it, look for a short counterexample, then take it bit by bit."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tecpatl.gates.formal.engines import Answer, Engine, ask, simplify
from tecpatl.gates.formal.graph import FALSE, Graph
from tecpatl.gates.formal.miter import Miter, Witness
from tecpatl.gates.formal.truth_tables import merge_equal_gates
from tecpatl.tools.limits import Limits

SHALLOW = Engine("orpos; bmc3 -F 24 -C 1000", 3)
"""Its counterexamples are the shortest, and the same on every run."""
PER_BIT = (
    Engine("dc2; reach -F 5000 -B 200000", 3),  # decision diagrams: memories and counters
    Engine("pdr -F 1000 -C 100000", 4),  # invariants: control logic with a wide state
    Engine("dprove", 3),  # ABC's own mixture: arithmetic and retiming
)
PER_BIT_CPU_SECONDS = 40
"""No engine starts on a single bit once they have used this much together."""
TOGETHER = Engine("orpos; pdr -F 1000 -C 100000", 4)
DEEP = Engine("orpos; bmc3 -v -F 300 -C 10000", 4)


@dataclass(frozen=True)
class Search:
    witness: Witness | None = None
    open_outputs: tuple[str, ...] = ()
    depth: int = 0
    """Where outputs stay open: the cycles after reset that have no difference."""


def search(miter: Miter, limits: Limits) -> Search:
    ports = {bit: name for name in miter.task.outputs for bit in miter.outputs(f"wrong_{name}")}
    prover = _Prover(_swept(miter, list(ports), limits), limits)
    open_bits = {
        position: name
        for position, name in enumerate(ports.values())
        if prover.graph.outputs[position] != FALSE
    }
    answer = prover.ask(list(open_bits), SHALLOW) if open_bits else Answer(proven=True)
    clear_steps = answer.clear_steps
    if not answer.decided:
        answer, open_bits = prover.bit_by_bit(open_bits)
        clear_steps = max(clear_steps, answer.clear_steps)
    if not answer.decided:
        answer = prover.ask(list(open_bits), TOGETHER)
    if answer.decided:
        return Search(miter.witness(answer.witness) if answer.witness else None)
    depth = miter.cycles_after_reset(max(clear_steps, answer.clear_steps))
    return Search(None, tuple(dict.fromkeys(open_bits.values())), depth)


def is_reachable(miter: Miter, output: str, limits: Limits) -> bool:
    """Whether inputs were found that make this one-bit output 1."""
    prover = _Prover(miter.graph, limits)
    for engine in (SHALLOW, *PER_BIT):
        if (answer := prover.ask(miter.outputs(output), engine)).decided:
            break
    return bool(answer.witness)


def _swept(miter: Miter, outputs: Sequence[int], limits: Limits) -> Graph:
    """Those outputs, with signals merged that are always equal. Many become constant 0."""
    # Registers agree only once reset has reached them, so the induction must span it.
    induction = Engine(f"scorr -F {miter.reset_steps + 1} -C 200", 5)
    graph = replace(miter.graph, outputs=tuple(miter.graph.outputs[bit] for bit in outputs))
    graph = simplify(merge_equal_gates(graph), induction, limits)
    # With its operands' registers merged, a multiplier or a CRC may now match the other.
    if any(graph.outputs):
        induction = Engine(f"scorr -F {miter.reset_steps + 1} -C 2000", 3)
        graph = simplify(merge_equal_gates(graph), induction, limits)
    return graph


class _Prover:
    def __init__(self, graph: Graph, limits: Limits) -> None:
        self.graph = graph
        self._limits = limits
        self._proven: set[Graph] = set()

    def ask(self, outputs: Sequence[int], engine: Engine) -> Answer:
        """The engine sees only what the outputs depend on. In a witness, other inputs are 0."""
        cone, inputs = self.graph.cone(outputs)
        if cone in self._proven:
            return Answer(proven=True)
        answer = ask(cone, engine, self._limits)
        if answer.proven:
            self._proven.add(cone)
        steps = (dict(zip(inputs, step, strict=True)) for step in answer.witness)
        everyone = range(self.graph.inputs)
        return replace(
            answer, witness=tuple("".join(s.get(i, "0") for i in everyone) for s in steps)
        )

    def bit_by_bit(self, bits: dict[int, str]) -> tuple[Answer, dict[int, str]]:
        """The answer for all of them, and those still open. One open bit gives up its port."""
        engines = list(PER_BIT)
        left = allowed = float(PER_BIT_CPU_SECONDS * self._limits.proof_effort)
        still_open: dict[int, str] = {}
        deep = Answer()
        # Bits that rest on the same state are each other's lemmas, and are often easier at once.
        for group in self._sharing_state(bits):
            if len(group) > 1 and left > allowed / 2:
                if (answer := self.ask(group, TOGETHER)).witness:
                    return answer, {}
                left -= answer.cpu_seconds
                bits = {b: port for b, port in bits.items() if not (answer.proven and b in group)}
        for bit, port in bits.items():
            answer = Answer()
            for engine in () if port in still_open.values() else engines:
                if left > 0 and not answer.decided:
                    answer = self.ask([bit], engine)
                    left -= answer.cpu_seconds
                    if answer.proven:  # what proved this bit will likely prove the next
                        engines = sorted(engines, key=engine.__ne__)
            if answer.witness:
                return answer, {}
            if not answer.proven:
                # A bit that resists every engine may do so because of a deep bug.
                rest = [other for other in bits if other >= bit]
                if not still_open and (deep := self.ask(rest, DEEP)).decided:
                    return deep, {}
                still_open[bit] = port
        return Answer(proven=not still_open, clear_steps=deep.clear_steps), still_open

    def _sharing_state(self, bits: Iterable[int]) -> list[list[int]]:
        """Each register has an input for its power-up value, so the inputs identify the state."""
        groups = defaultdict(list)
        for bit in bits:
            groups[frozenset(self.graph.cone([bit])[1])].append(bit)
        return list(groups.values())
