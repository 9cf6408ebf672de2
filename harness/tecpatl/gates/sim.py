"""The sim gate: does it behave?"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.gates.job import Job
from tecpatl.gates.keep import keep_simulation
from tecpatl.gates.lint import SYNTH_KINDS
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.simulator.icarus import compile_design
from tecpatl.gates.simulator.playback import Playback, can_play_back
from tecpatl.gates.simulator.stored import stored_playback
from tecpatl.gates.simulator.testbench import Simulation
from tecpatl.gates.slang.client import Parsed, parse
from tecpatl.gates.slang.lowered import Trouble
from tecpatl.gates.synth import unbounded_recursion, wiring_defects
from tecpatl.gates.testbenches import run_testbench
from tecpatl.gates.yosys import Refusal, lower
from tecpatl.tasks.task import Task
from tecpatl.tools.deadline import off_the_clock
from tecpatl.tools.limits import Limits
from tecpatl.tools.memo import Memo
from tecpatl.tools.process import scratch_folder

_NO_CONTRACT = "On this task the reference decides, even where the spec is silent."


@dataclass(frozen=True)
class Compiled:
    verilog: str
    lowered: bool


def check(job: Job) -> GateResult:
    if isinstance(ran := _played_back(job) or _simulated(job), str):
        return not_simulated(job, ran)
    compiled, simulation = ran
    if (simulation.exceeded or simulation.crash) and not compiled.lowered:
        compiled, simulation = _retry_lowered(job) or (compiled, simulation)
    keep_simulation(job, "sim", compiled.verilog)
    left_open = job.task.ambiguity.get(job.spec_level, ())
    only_open = all(test.name in left_open for test in simulation.failures)
    label = Label.ASSUMPTION_MISMATCH if only_open else Label.LOGIC_BUG
    result = conclude("sim", job, simulation, label)
    if (
        result.label == Label.LOGIC_BUG
        and job.task.kind.stimulus
        and not job.task.kind.has_contract
    ):
        result = replace(result, label=Label.REFERENCE_MISMATCH, reason=_NO_CONTRACT)
    if simulation.crash and isinstance(
        design := lower(job.unit, job.task.module, job.limits), Refusal
    ):
        return not_simulated(job, f"{result.reason}\nNor can Yosys read it: {design.message}")
    if simulation.suite_passed is not None:
        result = replace(result, suite_verdict="pass" if simulation.suite_passed else "fail")
    return replace(result, findings=_suspects(job, result), lowered=compiled.lowered)


def _played_back(job: Job) -> tuple[Compiled, Simulation] | None:
    parsed = parse(job.unit, job.task.module, job.limits)
    if misrun(parsed) or not (playback := playback_of(job.task, job.limits)):
        return None
    simulation = playback.simulate(parsed.for_simulation, job.limits)
    return (Compiled(parsed.for_simulation, lowered=False), simulation) if simulation else None


def _simulated(job: Job) -> tuple[Compiled, Simulation] | str:
    with scratch_folder() as folder:
        if isinstance(compiled := compile_rtl(job, folder), str):
            return compiled
        return compiled, run_testbench(job.task, folder, job.limits)


def _suspects(job: Job, result: GateResult) -> tuple[Finding, ...]:
    """Defects that the synth gate would have reported. They often explain a failure here."""
    findings = parse(job.unit, job.task.module, job.limits).findings if result.label else ()
    return tuple(replace(f, severity="warning") for f in findings if f.kind in SYNTH_KINDS)


def not_simulated(job: Job, why: str) -> GateResult:
    simulate_reference(job.task, job.limits)  # a broken tool refuses that too
    design = lower(job.unit, job.task.module, job.limits)
    if isinstance(design, Refusal) and (recursion := unbounded_recursion(design)):
        return GateResult("sim", Status.FAIL, Label.TIMEOUT, findings=(recursion,))
    return GateResult("sim", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, why)


def _retry_lowered(job: Job) -> tuple[Compiled, Simulation] | None:
    """Icarus lets two right always blocks wake each other for ever with their default values.

    Lowered logic has no such glitches. A loop that really never ends cannot be lowered.
    """
    top = job.task.module
    design = lower(job.unit, top, job.limits)
    if isinstance(design, Refusal) or wiring_defects(job, design):
        return None
    assert design.lowered is not None
    with scratch_folder() as folder:
        if compile_design(folder, {"design.v": design.lowered}, [top], job.limits):
            return None
        return Compiled(design.lowered, lowered=True), run_testbench(job.task, folder, job.limits)


def compile_rtl(job: Job, folder: Path) -> Compiled | str:
    """Compile the design into `folder`, lowered if Icarus cannot run it. Else, say why not."""
    top = job.task.module
    parsed = parse(job.unit, top, job.limits)

    def errors_in(verilog: str) -> str | None:
        errors = compile_design(folder, {"design.v": verilog}, [top], job.limits)
        return errors and f"Icarus cannot compile it: {errors.splitlines()[0]}"

    if (errors := misrun(parsed) or errors_in(parsed.for_simulation)) is None:
        return Compiled(parsed.for_simulation, lowered=False)
    design = lower(job.unit, top, job.limits)
    if isinstance(design, Refusal):
        return f"{errors}\nNor can Yosys: {design.message}"
    assert design.lowered is not None
    return errors if errors_in(design.lowered) else Compiled(design.lowered, lowered=True)


def misrun(parsed: Parsed) -> str | None:
    # Signals are x at first, and a recursion that tests one would then overflow Icarus's stack.
    if parsed.lowering.having(Trouble.UNBOUNDED_RECURSION):
        return "Icarus cannot run it: a signal ends a recursion"
    found = parsed.lowering.having(Trouble.MISSIMULATED)
    return f"Icarus cannot run it: {found[0].complaint}" if found else None


def conclude(gate: str, job: Job, simulation: Simulation, label: Label) -> GateResult:
    """A failure is the design's only if the reference passes the same tests with the same seed."""
    if simulation.passed:
        return GateResult(gate, Status.PASS, tests=simulation.tests)
    simulate_reference(job.task, job.limits)
    if simulation.crash:
        reason = f"Icarus crashed on it: {simulation.crash}"
        return GateResult(gate, Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
    if simulation.exceeded:
        reason = (
            f"The simulation was stopped at its limit of {simulation.exceeded}. "
            "Look for a loop that never ends, or logic that never settles."
        )
        return GateResult(gate, Status.FAIL, Label.TIMEOUT, reason, tests=simulation.tests)
    return GateResult(gate, Status.FAIL, label, tests=simulation.tests)


REMEMBERED_TASKS = 64
_references: Memo[Simulation] = Memo(REMEMBERED_TASKS)
_playbacks: Memo[Playback | None] = Memo(REMEMBERED_TASKS)


def simulate_reference(task: Task, limits: Limits) -> Simulation:
    """The reference's run. If it does not pass, the task is broken and no verdict can stand."""
    if not task.reference:
        return Simulation((), 0.0)

    def record() -> Simulation:
        with scratch_folder() as folder:
            compiled = compile_rtl(Job(task, task.reference, "", limits), folder)
            if isinstance(compiled, str):
                why = compiled.partition("\n")[0]
                raise HarnessError(f"The reference of {task.name} is refused. {why}")
            return run_testbench(task, folder, limits, record=True)

    with off_the_clock():
        simulation = _references.get(_key(task, limits), record)
    if not simulation.passed:
        why = simulation.first_problem
        raise HarnessError(f"The testbench of {task.name} fails its own reference: {why}")
    return simulation


def playback_of(task: Task, limits: Limits) -> Playback | None:
    """None unless the testbench can be played back, and the reference then passes it again."""

    def prepare() -> Playback | None:
        if not can_play_back(task, reference := simulate_reference(task, limits)):
            return None
        playback = Playback(task, reference)
        parsed = parse(Job(task, task.reference, "", limits).unit, task.module, limits)
        control = None if misrun(parsed) else playback.simulate(parsed.for_simulation, limits)
        return playback if control and control.passed else None

    if task.kind.stimulus:
        return stored_playback(task)
    if task.kind.bench or not task.reference:
        return None
    try:
        with off_the_clock():
            return _playbacks.get(_key(task, limits), prepare)
    except HarnessError:
        return None  # `conclude` reports it, if a verdict depends on the reference


def _key(task: Task, limits: Limits) -> Hashable:
    return task.content_hash, task.seed, replace(limits, proof_effort=1)
