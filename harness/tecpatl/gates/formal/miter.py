"""Build the miter of a design and its task's reference or checker, as an and-inverter graph."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.checker import build_oracle, read_checker
from tecpatl.gates.formal.graph import Builder, Graph
from tecpatl.gates.job import Job
from tecpatl.gates.memories import MODELLED_WORDS, fits_whole, has_large_memory
from tecpatl.gates.synth import Netlist, elaborate_reference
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
class Stretch:
    """Cycles that have the same inputs."""

    inputs: Mapping[str, int]
    cycles: int = 1
    early: bool = False
    """The inputs change before the clock falls."""


@dataclass(frozen=True)
class Witness:
    power_up: tuple[Register, ...]
    stretches: tuple[Stretch, ...]
    """From power-up, reset included, to the cycle in which an output is wrong."""

    @property
    def cycles(self) -> int:
        return sum(stretch.cycles for stretch in self.stretches)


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
    """By kind: `input`, `output`, `latch`, or `init` for an input that gives a first value."""
    steps_per_cycle: int
    is_exact: bool = True
    """Otherwise small models stand in for large memories: it can show a bug, but prove nothing."""

    def outputs(self, name: str) -> list[int]:
        return [pin.index for pin in self.pins["output"] if pin.name == name]

    @property
    def wrong_bits(self) -> dict[int, str]:
        """Each output that says that a bit of the design is wrong, and that bit's port."""
        names = self.task.outputs if self.task.checker is None else ["bad"]
        return {bit: name for name in names for bit in self.outputs(f"wrong_{name}")}

    @property
    def reset_steps(self) -> int:
        return self.steps_per_cycle * self.task.interface.reset_cycles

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

    def with_every_x(self, value: int) -> "Miter":
        """Each x is an input of the graph that has no name."""
        graph, named = self.graph, {pin.index for pin in (*self.pins["input"], *self.pins["init"])}
        standing = list(range(0, 2 * (graph.first_gate + len(graph.gates)), 2))
        for index in set(range(graph.inputs)) - named:
            standing[1 + index] = value
        return replace(self, graph=graph.substituted(standing))

    def until_a_word_is_lost(self) -> "Miter":
        """Nothing is compared once the model of a large memory has forgotten what was written."""
        graph = self.graph
        builder = Builder(graph.inputs, len(graph.latches))
        sources = range(2, 2 * graph.first_gate, 2)
        latches, outputs = builder.step(graph, sources[: graph.inputs], sources[graph.inputs :])
        flags = (pin.index for pin in self.pins["output"] if pin.name.endswith("tecpatl_forgot"))
        is_whole = builder.any_of(outputs[flag] for flag in flags) ^ 1
        for bit in (*self.wrong_bits, *self.outputs("live")):
            outputs[bit] = builder.both(outputs[bit], is_whole)
        return replace(self, graph=builder.graph(latches, outputs))

    def power_up(self, first_values: Mapping[int, int]) -> tuple[Register, ...]:
        """The design's registers, from the bit of each `init` input. One left out is 0."""
        masks: defaultdict[str, int] = defaultdict(int)
        values: defaultdict[str, int] = defaultdict(int)
        for pin in self.pins["init"]:
            if match := _REGISTER.fullmatch(pin.name):
                masks[match[1]] |= 1 << pin.bit
                values[match[1]] |= first_values.get(pin.index, 0) << pin.bit
        return tuple(Register(name, masks[name], values[name]) for name in masks)


def driven_inputs(task: Task) -> dict[str, int]:
    return task.interface.cycle_inputs


def free_inputs(task: Task) -> Mapping[str, int]:
    """What the prover and the search choose. A checker makes the design's inputs out of these."""
    return driven_inputs(task) if task.checker is None else read_checker(task).free


def oracle(task: Task, contract: Contract, reference: str) -> str:
    return render("tecpatl.gates", "oracle.v.j2", task=task, contract=contract, reference=reference)


def build(
    job: Job,
    design: Elaborated,
    contract: Contract,
    netlist: Netlist | None = None,
    *,
    hollow: bool = False,
    narrowed: bool = False,
) -> Miter | Refusal:
    """With `netlist`, that stands in for the design from which it was built.

    A `hollow` miter has no design: each port `NAME` of that is a port `dut.NAME` of the miter.
    A `narrowed` one first cuts each operator to the bits that matter, and is quicker to build.
    """
    task = job.task
    checker = None if task.checker is None else read_checker(task)
    sides = [design] if checker else [design, elaborate_reference(job)]
    # An AIGER file has no clocks: it would make a falling edge, or a gated clock, a rising edge.
    any_clock = not all(side.circuit.is_synchronous(task.clock) for side in sides)
    any_clock |= any(side.has_latch for side in sides)
    if task.interface.has_several_clocks:
        if not all(side.circuit.is_clocked_by(task.interface.clocks) for side in sides):
            return Refusal("it uses a clock other than by its rising edge", False, understood=True)
        any_clock = False
    phased = any_clock and task.clock is not None
    shape = {"phased": phased, "either_order": phased and task.kind.any_input_timing}
    templates = files("tecpatl.gates") / "templates"
    inputs = {
        **({"netlist.v": netlist.verilog} if netlist else {"design.il": design.rtlil}),
        **{
            name: (templates / name).read_text("utf-8")
            for name in ("power.v", "halving.v", "clock_enables.v", "unknown_results.v")
        },
        "miter.v": render(
            "tecpatl.gates",
            "miter.v.j2",
            task=task,
            driven=free_inputs(task),
            checker=checker,
            **shape,
        ),
    }
    if checker:
        inputs["oracle.il"] = build_oracle(task, contract, job.limits)
    else:
        inputs["reference.il"] = sides[1].rtlil
        inputs["oracle.v"] = oracle(task, contract, "tecpatl_reference")
    start = {"initial_values": task.initial_values, "unknowns": task.kind.x_is_dont_care}
    start |= {"monitored": bool(task.formal.monitor), "from_netlist": netlist is not None}
    inputs["small_memory.v"] = render("tecpatl.gates", "small_memory.v.j2", words=MODELLED_WORDS)
    start |= {"checked": checker is not None, "hollow": hollow, "narrowed": narrowed}
    start["several_clocks"] = task.interface.has_several_clocks
    script = partial(
        run_script, "miter.ys.j2", inputs, job.limits, top=task.module, any_clock=any_clock, **start
    )
    has_large = any(has_large_memory(side.rtlil) for side in sides)
    modelled = has_large and (hollow or not all(fits_whole(side.circuit) for side in sides))
    result = script(large=modelled)
    if result.exceeded and has_large and not modelled:
        result, modelled = script(large=True), True
    if result.error and "oracle.v" in result.error:
        raise HarnessError(f"`formal` in the task.json of {task.name} is wrong: {result.error}")
    if result.error:
        return Refusal(result.error, bool(result.exceeded), understood=False)
    pins = defaultdict(list)
    for line in result.text("miter.map").splitlines():
        kind, *fields = line.split(" ", 3)
        if (kind := kind.removeprefix("inv")) in ("input", "output", "latch", "init"):
            pins[kind].append(Pin(int(fields[0]), int(fields[1]), fields[2]))
    graph = Graph.from_aiger(result.files["miter.aig"])
    return Miter(task, graph, pins, _STEPS_PER_PHASED_CYCLE if phased else 1, not modelled)
