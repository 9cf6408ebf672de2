"""Prove many mutants harmless, or find inputs that expose them, in one miter for them all.

The design in that miter holds every mutant, and has an output for each. Every engine here is
bounded by work and not by time, so the inputs that are found are the same on every machine.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat

from tecpatl.gates.formal.engines import Engine
from tecpatl.gates.formal.graph import FALSE
from tecpatl.gates.formal.machine import Machine, Run
from tecpatl.gates.formal.miter import Miter, build
from tecpatl.gates.formal.prover import SHALLOW, Prover
from tecpatl.gates.formal.search import Search
from tecpatl.gates.formal.shorten import shortened
from tecpatl.gates.job import Job
from tecpatl.gates.slang.client import parse_trusted
from tecpatl.gates.synth import elaborate_reference
from tecpatl.gates.yosys import Elaborated, elaborate
from tecpatl.mutation.playback import renamed_apart
from tecpatl.reference_only.stimulus import Cycle
from tecpatl.tasks.task import FULL, Contract, Task
from tecpatl.templating import render
from tecpatl.tools.limits import Limits

LONGEST_TEST = 1_500
UNHURRIED = Limits(proof_effort=30)
"""An engine then meets its bound on work long before its bound on time."""

_TOP = "tecpatl_crowd"
_REACH = Engine("orpos; reach -F 300 -B 5000")
_MOST_LATCHES_FOR_REACH = 80
_SEARCH_EFFORT = 0.03
_SHORT_ENOUGH = 256
_MEMBER = re.compile(r"member_\d+\.(.*)")


class Crowd:
    def __init__(self, miter: Miter, names: Mapping[str, str]) -> None:
        """`names` has the mutant's name for each output. Make one with `gather`."""
        # Left free, the x of a select out of range would differ between equal members.
        self._miter = _from_one_state(miter.with_every_x(FALSE))
        self._ports = {name: port for port, name in names.items()}
        self._prover = Prover(self._miter, UNHURRIED)
        self._machine: Machine | None = None

    def is_harmless(self, mutant: str) -> bool:
        """Whether that has been proven so far."""
        return self._miter.is_exact and self._ports[mutant] not in self._prover.open_outputs

    def prove(self, mutant: str) -> list[Cycle] | None:
        """The shortest inputs that expose it, from power-up, if the prover finds any."""
        port = self._ports[mutant]
        steps = self._prover.one_output(port, SHALLOW)
        if not (steps := steps or self._prover.one_output(port, _REACH, _MOST_LATCHES_FOR_REACH)):
            return None
        self._machine = self._machine or Machine(self._miter)
        return _cycles(self._machine, self._machine.run_of_miter(steps))

    def search(self, task: Task, mutants: Sequence[str]) -> list[Cycle] | None:
        """Inputs that expose one of them. The search goes on from the tests that `task` has."""
        crowd = self._miter.task
        outputs = {port: crowd.outputs[port] for port in map(self._ports.__getitem__, mutants)}
        machine = Machine(replace(self._miter, task=replace(crowd, outputs=outputs)))
        job = Job(task, task.reference, FULL, UNHURRIED)
        search = Search(job, machine, [elaborate_reference(job).circuit])
        run = next(search.runs(_SEARCH_EFFORT), None)
        if run is None or run.tape.shape[1] > 8 * LONGEST_TEST:
            return None
        run = shortened(machine, run) if run.tape.shape[1] > _SHORT_ENOUGH else run
        return _cycles(machine, run) if run.tape.shape[1] <= LONGEST_TEST else None


def gather(task: Task, sources: Mapping[str, str]) -> Crowd | None:
    """`sources` are legal mutants, by name. None if Yosys cannot build them together."""
    ports = [f"mutant_{number}__" for number in range(len(sources))]
    limits = Limits()

    def together(designs: Sequence[str]) -> str:
        plain = (parse_trusted(task.with_given(d), task.module, limits) for d in designs)
        verilog, tops = renamed_apart(task, (each.for_synthesis for each in plain), limits)
        values = {"task": task, "tops": tops, "ports": ports}
        return f"{verilog}\n{render('tecpatl.reference_only', 'crowd.v.j2', **values)}"

    outputs = dict.fromkeys(ports, sum(task.outputs.values()))
    reference = together([task.reference])
    crowd = replace(task, module=_TOP, outputs=outputs, reference=reference, given={}, packages=())
    job = Job(crowd, together([*sources.values()]), FULL, limits)
    design = elaborate(job.unit, _TOP, limits)
    if not (
        isinstance(design, Elaborated)
        and isinstance(elaborate(reference, _TOP, limits), Elaborated)
    ):
        return None
    miter = build(job, design, Contract(), narrowed=True)
    names = dict(zip(ports, sources, strict=True))
    return Crowd(miter, names) if isinstance(miter, Miter) else None


def can_be_built(task: Task, source: str) -> bool:
    return isinstance(elaborate(task.with_given(source), task.module, Limits()), Elaborated)


def _from_one_state(miter: Miter) -> Miter:
    """Each register powers up like the reference's of its name, so those with no reset merge."""
    graph = miter.graph
    standing = list(range(0, 2 * (graph.first_gate + len(graph.gates)), 2))
    first: dict[tuple[str, int], int] = {}
    for pin in miter.pins["init"]:
        if register := _MEMBER.search(pin.name):
            standing[1 + pin.index] = 2 * (1 + first.setdefault((register[1], pin.bit), pin.index))
    return replace(miter, graph=graph.substituted(standing))


def _cycles(machine: Machine, run: Run) -> list[Cycle]:
    stretches = machine.witness(run).stretches
    return [*chain.from_iterable(repeat(each.inputs, each.cycles) for each in stretches)]
