"""Build the miter of a design and its task's reference, as an and-inverter graph."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.graph import Graph
from tecpatl.gates.job import Job
from tecpatl.gates.synth import elaborate_reference
from tecpatl.gates.yosys import Elaborated, Refusal, run_script
from tecpatl.tasks.task import Contract, Task
from tecpatl.templating import render

_STEPS_PER_PHASED_CYCLE = 3
_IN_REFERENCE = "oracle.tecpatl_reference."
# clk2fflogic keeps the value of `dut.NAME` in a flip-flop `$auto$...$\dut.NAME#sampled$N`.
_REGISTER = re.compile(r"(?:\$auto\$clk2fflogic\S*?\$\\)?dut\.([\w.:\[\]]+)(?:#sampled\$\d+)?")


@dataclass(frozen=True)
class Register:
    """A register of the design at power-up: `value`, in the bits of `mask`."""

    name: str
    mask: int
    value: int


@dataclass(frozen=True)
class Witness:
    power_up: tuple[Register, ...]
    cycles: tuple[Mapping[str, int], ...]
    """The inputs of each cycle, starting with reset."""
    early: tuple[int, ...] = ()
    """The indices of the cycles whose inputs change before the clock falls."""


@dataclass(frozen=True)
class Pin:
    index: int
    bit: int
    name: str


@dataclass(frozen=True)
class Miter:
    task: Task
    graph: Graph
    pins: Mapping[str, Sequence[Pin]]
    """By kind: `input`, `output`, or `init` for an input that gives a flip-flop's first value."""
    steps_per_cycle: int

    def outputs(self, name: str) -> list[int]:
        return [pin.index for pin in self.pins["output"] if pin.name == name]

    @property
    def reset_steps(self) -> int:
        return self.steps_per_cycle * (self.task.reset.cycles if self.task.reset else 0)

    def cycles_after_reset(self, steps: int) -> int:
        return max(0, steps - self.reset_steps) // self.steps_per_cycle

    def from_one_state(self) -> "Miter":
        """With each register of the design powered up like the reference's of the same name."""
        first_values = {(pin.name, pin.bit): pin.index for pin in self.pins["init"]}
        graph = self.graph
        standing = list(range(0, 2 * (graph.first_gate + len(graph.gates)), 2))
        partners: dict[int, int] = {}
        for (name, bit), index in first_values.items():
            twin = first_values.get((_IN_REFERENCE + name.removeprefix("dut."), bit))
            if not name.startswith("dut.") or twin is None:
                continue
            if partners.setdefault(twin, index) == index:  # else two registers would start equal
                standing[1 + index] = 2 * (1 + twin)
        return replace(self, graph=graph.substituted(standing))

    def witness(self, steps: Sequence[str]) -> Witness:
        """Read ABC's counterexample: one string of input bits for each step."""
        masks: defaultdict[str, int] = defaultdict(int)
        values: defaultdict[str, int] = defaultdict(int)
        for pin in self.pins["init"]:
            if match := _REGISTER.fullmatch(pin.name):
                masks[match[1]] |= 1 << pin.bit
                values[match[1]] |= int(steps[0][pin.index]) << pin.bit
        cycles: list[dict[str, int]] = []
        early: list[int] = []
        for step in steps[:: self.steps_per_cycle]:
            inputs = dict.fromkeys(driven_inputs(self.task), 0)
            for pin in self.pins["input"]:
                if pin.name.startswith("free_"):
                    inputs[pin.name.removeprefix("free_")] |= int(step[pin.index]) << pin.bit
                elif pin.name == "early" and step[pin.index] == "1" and cycles:
                    early.append(len(cycles))
            if (reset := self.task.reset) and len(cycles) < reset.cycles:
                inputs[reset.port] = reset.active
            cycles.append(inputs)
        power_up = tuple(Register(name, masks[name], values[name]) for name in masks)
        return Witness(power_up, tuple(cycles), tuple(early))


def driven_inputs(task: Task) -> dict[str, int]:
    return {name: width for name, width in task.inputs.items() if name != task.clock}


def oracle(task: Task, contract: Contract, reference: str) -> str:
    return render("tecpatl.gates", "oracle.v.j2", task=task, contract=contract, reference=reference)


def build(job: Job, design: Elaborated, contract: Contract) -> Miter | Refusal:
    task, reference = job.task, elaborate_reference(job)
    # An AIGER file has no clocks: it would make a falling edge, or a gated clock, a rising edge.
    any_clock = not all(side.circuit.is_synchronous(task.clock) for side in (design, reference))
    any_clock |= task.imported is not None and (design.has_latch or reference.has_latch)
    phased = any_clock and task.clock is not None
    # Another suite's testbench has its own timing, which a right design may rely on.
    shape = {"phased": phased, "either_order": phased and task.imported is None}
    files = {
        "design.il": design.rtlil,
        "reference.il": reference.rtlil,
        "oracle.v": oracle(task, contract, "tecpatl_reference"),
        "miter.v": render(
            "tecpatl.gates", "miter.v.j2", task=task, driven=driven_inputs(task), **shape
        ),
    }
    start = {"initial_values": task.initial_values, "unknowns": task.imported is not None}
    start["monitored"] = bool(task.formal.monitor)
    result = run_script(
        "miter.ys.j2", files, job.limits, top=task.module, any_clock=any_clock, **start
    )
    if result.error and "oracle.v" in result.error:
        raise HarnessError(f"`formal` in the task.json of {task.name} is wrong: {result.error}")
    if result.error:
        return Refusal(result.error, bool(result.exceeded), understood=False)
    pins = defaultdict(list)
    for line in result.text("miter.map").splitlines():
        kind, *fields = line.split(" ", 3)
        if kind in ("input", "output", "init"):
            pins[kind].append(Pin(int(fields[0]), int(fields[1]), fields[2]))
    graph = Graph.from_aiger(result.files["miter.aig"])
    return Miter(task, graph, pins, _STEPS_PER_PHASED_CYCLE if phased else 1)
