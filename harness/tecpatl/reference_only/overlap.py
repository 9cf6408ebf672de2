"""Find the tasks of a test set that a reference would solve, whatever its names and port order.

A short simulation of the two, gate by gate, finds the ways of wiring one to the other that may be
right. The other task's formal gate then decides.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, permutations, product

from tecpatl.dataset.summary import qualified
from tecpatl.gates.formal import gate as formal
from tecpatl.gates.imported.power_up import powered_up
from tecpatl.gates.job import Job
from tecpatl.gates.result import GateResult, Status
from tecpatl.gates.runner import guarded
from tecpatl.gates.slang.client import parse
from tecpatl.gates.yosys import Elaborated, elaborate
from tecpatl.importers.registers import ONES, Registers, read_registers
from tecpatl.mutation.playback import renamed_apart
from tecpatl.tasks.task import FULL, Contract, Task
from tecpatl.templating import render
from tecpatl.tools.limits import Limits
from tecpatl.tools.memo import cached_property

MOST_WIRINGS = 120
_PROOFS_FOR_A_TASK = 2
_CYCLES = 20

Wiring = Mapping[str, str]
"""For ports of the test set's task, those of the reference."""
Ports = Mapping[str, Sequence[int]]
"""Each bit of each port, in many lanes at once."""


@dataclass(frozen=True)
class Overlap:
    task: str
    """With its suite in front, unless it is ours."""
    proven: bool
    """Otherwise no difference was found, and the proof stayed open."""


class TestSets:
    __test__ = False  # not a pytest class

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._by_shape: defaultdict[Hashable, list[_Circuit]] = defaultdict(list)
        for task in tasks:
            comparable = task.reference and "formal" not in task.kind.skipped
            if comparable and not task.interface.has_several_clocks:
                for each in task.at_each_setting():
                    self._by_shape[_shape(each)].append(_Circuit(each))

    def overlaps(self, task: Task) -> list[Overlap]:
        """The first in each suite."""
        own, found = _Circuit(task), dict[str, Overlap]()
        for other in self._by_shape.get(_shape(task), ()):
            if other.task.suite not in found and (overlap := _overlap(own, other)):
                found[other.task.suite] = overlap
        return [*found.values()]


class _Circuit:
    def __init__(self, task: Task) -> None:
        self.task = task

    @cached_property
    def registers(self) -> Registers | None:
        unit = Job(self.task, self.task.reference, FULL, Limits()).unit
        design = elaborate(unit, self.task.module, Limits())
        return read_registers(design, self.task.module) if isinstance(design, Elaborated) else None

    @cached_property
    def _nothing_known(self) -> list[int | str]:
        assert self.registers is not None
        return [*self.registers.draw(0)]

    def run(self, cycles: Iterable[Ports], unknown: int = 0) -> Iterator[Ports]:
        """The outputs in each cycle, with one value for each x and each register's first."""
        registers = self.registers
        assert registers is not None
        port = registers.circuit.port
        values = dict.fromkeys(self._nothing_known, unknown) | {"0": 0, "1": ONES}
        values |= {bit: ONES * value for bit, value in registers.initial.items()}
        for inputs in cycles:
            for name, bits in inputs.items():
                values.update(zip(port(name), bits, strict=True))
            step = registers.step(values)
            values |= step.after
            yield {name: [step.at_once[bit] for bit in port(name)] for name in self.task.outputs}

    @cached_property
    def trace(self) -> list[tuple[Ports, Ports, Ports]]:
        """Random inputs, and the outputs with every unknown as 0 and as 1."""
        task, registers = self.task, self.registers
        assert registers is not None
        cycles = []
        for cycle in range(task.interface.reset_cycles + (_CYCLES if task.clock else 1)):
            drawn = registers.draw(cycle)
            inputs = {
                name: [drawn[bit] for bit in registers.circuit.port(name)]
                for name in task.interface.driven_inputs
            }
            if reset := task.reset:
                (lanes,) = inputs[reset.port]
                held = ONES if cycle < reset.cycles else lanes & lanes >> 1 & lanes >> 2
                inputs[reset.port] = [held if reset.active else held ^ ONES]
            cycles.append(inputs)
        return [*zip(cycles, self.run(cycles), self.run(cycles, ONES), strict=True)]


def _shape(task: Task) -> Hashable:
    sides = task.interface.driven_inputs, task.outputs
    return task.clock is None, *(tuple(sorted(side.values())) for side in sides)


def _overlap(own: _Circuit, other: _Circuit) -> Overlap | None:
    task = replace(other.task, formal=replace(other.task.formal, skip=None))
    inputs = _wirings(task.interface.driven_inputs, own.task.interface.driven_inputs)
    plainest = {**inputs[0], **_wirings(task.outputs, own.task.outputs)[0]}
    can_be_run = own.registers and other.registers
    alike = filter(None, (_with_outputs(own, other, each) for each in inputs if can_be_run))
    # Where a spec leaves something open, a right design need not be like the reference.
    is_open = task.checker is not None or task.formal.contracts[FULL] != Contract()
    tries = chain(
        ((wiring, True) for wiring in islice(alike, _PROOFS_FOR_A_TASK)),
        [(plainest, False)] if is_open or not can_be_run else [],
    )
    for wiring, is_alike in tries:
        job = Job(task, _adapted(own.task, task, wiring), FULL, Limits())
        result = _formal_gate(job)
        if result.label is None or (is_alike and result.status != Status.FAIL):
            return Overlap(qualified(task.suite, task.name), result.status == Status.PASS)
    return None


def _formal_gate(job: Job) -> GateResult:
    return guarded(lambda _: powered_up(formal.check)(job), "formal")


def _wirings(theirs: Mapping[str, int], ours: Mapping[str, int]) -> list[Wiring]:
    """Between ports of equal width: by name as far as that goes, by order, and then any."""
    names = sorted(theirs, key=theirs.__getitem__)
    by_order = sorted(ours, key=ours.__getitem__)
    shared = {name for name in names if ours.get(name) == theirs[name]}
    rest = (name for name in by_order if name not in shared)
    by_name = [name if name in shared else next(rest) for name in names]
    groups = (
        islice(permutations(name for name in by_name if ours[name] == width), MOST_WIRINGS)
        for width in sorted(set(ours.values()))
    )
    others = (tuple(chain(*parts)) for parts in islice(product(*groups), MOST_WIRINGS))
    orders = dict.fromkeys([tuple(by_name), tuple(by_order), *others])
    return [dict(zip(names, order, strict=True)) for order in orders]


def _with_outputs(own: _Circuit, other: _Circuit, inputs: Wiring) -> Wiring | None:
    """The wiring of the outputs too, if with these inputs each has a match."""
    theirs, ours = other.task.outputs, own.task.outputs
    matches = {name: [n for n in ours if ours[n] == width] for name, width in theirs.items()}
    cycles = ({inputs[name]: bits for name, bits in each.items()} for each, _, _ in other.trace)
    both = zip(own.run(cycles), other.trace, strict=True)
    for actual, (_, low, high) in islice(both, other.task.interface.reset_cycles, None):
        for name, left in matches.items():
            left[:] = [
                n
                for n in left
                if not any(
                    (a ^ b) & (a ^ c)
                    for a, b, c in zip(actual[n], low[name], high[name], strict=True)
                )
            ]
            if not left:
                return None
    wiring: dict[str, str] = {}
    for name in sorted(matches, key=lambda name: len(matches[name])):
        if not (free := [n for n in matches[name] if n not in wiring.values()]):
            return None
        wiring[name] = name if name in free else free[0]
    return {**inputs, **wiring}


def _adapted(own: Task, other: Task, wiring: Wiring) -> str:
    """The reference, as a design for the other task."""
    plain = parse(own.reference, own.module, Limits()).for_synthesis
    verilog, (top,) = renamed_apart(own, [plain], Limits())
    clock = {other.clock: own.clock} if other.clock else {}
    values = {"task": other, "top": top, "wiring": {**clock, **wiring}}
    return f"{verilog}\n{render('tecpatl.reference_only', 'adapter.v.j2', **values)}"
