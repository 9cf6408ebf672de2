"""The netlist gate: does what was built still behave?"""

from collections.abc import Callable
from dataclasses import replace

from tecpatl.errors import HarnessError
from tecpatl.gates.cells.liberty import find_liberty
from tecpatl.gates.cells.mapping import Mapped, map_design
from tecpatl.gates.feedback import promises_cases
from tecpatl.gates.job import Job
from tecpatl.gates.keep import keep_simulation
from tecpatl.gates.result import GateResult, Label, Status
from tecpatl.gates.sim import conclude, playback_of
from tecpatl.gates.simulator.icarus import compile_design
from tecpatl.gates.simulator.testbench import Simulation
from tecpatl.gates.synth import Netlist, refused, synthesise
from tecpatl.gates.testbenches import run_testbench
from tecpatl.gates.yosys import Elaborated, Refusal, elaborate, read_design
from tecpatl.tasks.task import Task
from tecpatl.tools.process import scratch_folder

Build = Callable[[Job], Netlist | Mapped | Refusal]


def prepare(task: Task) -> None:
    if task.needs_liberty:
        find_liberty()


def check(job: Job, only: tuple[str, ...] = ()) -> GateResult:
    """Generic gates show a missing reset. Under a budget, the cells that count must work too.

    With `only`, the other tests may be left out.
    """
    result = _check(job, _build, only)
    if result.status == Status.FAIL and _passes_by_the_other_reader(job, only):
        reason = "Yosys's two readers of Verilog build different circuits from it."
        return GateResult("netlist", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
    if result.status == Status.PASS and job.task.needs_liberty:
        result = _check(job, map_design, only)
        if result.status == Status.PASS:
            return replace(result, reason="also as standard cells")
    return result


def _check(job: Job, build: Build, only: tuple[str, ...]) -> GateResult:
    netlist = build(job)
    if isinstance(netlist, Refusal):
        return refused("netlist", job, netlist)
    simulation = _simulate(job, netlist, only)
    keep_simulation(job, "netlist", netlist.verilog)
    result = conclude("netlist", job, simulation, Label.SIM_SYNTH_MISMATCH)
    if simulation.exceeded:
        # Gates simulate far more slowly than their source, so this proves nothing.
        reason = f"Simulating its netlist takes more than {simulation.exceeded}."
        return GateResult("netlist", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
    if result.status == Status.FAIL:
        _check_reference(replace(job, source=job.task.reference), build, only)
    return result


def _build(job: Job) -> Netlist | Refusal:
    top = job.task.module
    design = elaborate(job.unit, top, job.limits)
    if isinstance(design, Refusal):
        return design
    return synthesise(design.rtlil, top, job.limits, job.task.initial_values)


def other_reading(job: Job) -> Elaborated | None:
    """`read_verilog` builds some legal code wrongly, which is no fault of the design."""
    if promises_cases(job.source):  # only `read_verilog` acts on the promise, as other tools do
        return None
    design = read_design(job.unit, job.task.module, job.limits, lowered=True)
    return None if isinstance(design, Refusal) else design


def _passes_by_the_other_reader(job: Job, only: tuple[str, ...]) -> bool:
    if (design := other_reading(job)) is None:
        return False
    netlist = synthesise(design.rtlil, job.task.module, job.limits, job.task.initial_values)
    return isinstance(netlist, Netlist) and _simulate(job, netlist, only).passed


def _simulate(job: Job, netlist: Netlist | Mapped, only: tuple[str, ...]) -> Simulation:
    playback = playback_of(job.task, job.limits)
    if playback and (simulation := playback.simulate(netlist.verilog, job.limits)):
        return simulation
    with scratch_folder() as folder:
        files = {"design.v": netlist.verilog}
        if errors := compile_design(folder, files, [job.task.module], job.limits):
            raise HarnessError(f"Icarus refuses Yosys's netlist: {errors.splitlines()[0]}")
        return run_testbench(job.task, folder, job.limits, only=only)


def _check_reference(job: Job, build: Build, only: tuple[str, ...]) -> None:
    """A testbench that no netlist can pass, such as one that peeks inside, is our fault."""
    netlist = build(job)
    if isinstance(netlist, Refusal):
        raise HarnessError(f"Yosys refuses the reference of {job.task.name}: {netlist.message}")
    if not (simulation := _simulate(job, netlist, only)).passed:
        raise HarnessError(
            f"The testbench of {job.task.name} fails the netlist of its own reference: "
            f"{simulation.first_problem}"
        )
