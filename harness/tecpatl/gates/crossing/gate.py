"""First the rules that the wiring alone decides, then search and proof under metastability."""

from dataclasses import replace

from tecpatl.errors import HarnessError
from tecpatl.gates.crossing.blame import blame
from tecpatl.gates.crossing.logic import Logic, read_logic
from tecpatl.gates.crossing.metastability import Model
from tecpatl.gates.crossing.structure import Wiring, broken_rules, register
from tecpatl.gates.formal.engines import Engine, ask
from tecpatl.gates.formal.hunt import Hunt
from tecpatl.gates.formal.miter import Miter, build
from tecpatl.gates.job import Job
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.synth import check as synthesis
from tecpatl.gates.synth import elaborate_reference, refused
from tecpatl.gates.yosys import Refusal, elaborate
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.memo import Memo

NAME = "crossing"
_INVARIANTS = Engine("orpos; pdr -F 1000 -C 100000", 3)
"""It settles most crossings, right or wrong, sooner than a search could begin."""
_hollow_miters: Memo[Miter] = Memo(32)


def applies(task: Task) -> bool:
    return task.interface.has_several_clocks


def check(job: Job) -> GateResult:
    design = elaborate(job.unit, job.task.module, job.limits)
    if isinstance(design, Refusal):
        return refused(NAME, job, design)
    if (design.has_latch or design.circuit.conflicts()) and synthesis(job).label:
        return _no_verdict("it does not pass the synth gate")
    if isinstance(logic := read_logic(job, design), Refusal):
        return _no_verdict(logic.message)
    if findings := broken_rules(logic):
        return _rejection(*findings)
    wiring = Wiring(logic)
    if wiring.cleared_by_logic:
        name = register(wiring.cleared_by_logic[0])
        return _no_verdict(f"logic drives the asynchronous reset of {name}")
    model = Model(_surroundings(job), logic, wiring.stages, one_by_one=False)
    if ask(model.two_at_once, _INVARIANTS, job.limits).proven:
        model = Model(_surroundings(job), logic, wiring.stages, one_by_one=True)
    hunt = Hunt(job, model.miter, [design.circuit], first=_INVARIANTS)
    if run := next(hunt.counterexamples(), None):
        if finding := blame(model, logic, wiring, hunt.steps(run)):
            return _rejection(finding)
        reason = "it breaks a rule of the spec even with no metastability"
        return GateResult(NAME, Status.UNDECIDED, reason=reason)
    if not (proof := hunt.proof).open_outputs:
        return GateResult(NAME, Status.PASS, reason=_summary(logic, wiring), proof=proof)
    reason = f"no fault in {proof.searched_cycles:,} searched steps; the proof stayed open"
    return GateResult(NAME, Status.UNDECIDED, reason=reason, proof=proof)


def _surroundings(job: Job) -> Miter:
    """The clocks, the resets and the checker, which are the same for every design."""
    task = job.task

    def hollow() -> Miter:
        miter = build(job, elaborate_reference(job), task.formal.contracts[FULL], hollow=True)
        if isinstance(miter, Refusal):
            raise HarnessError(f"Yosys cannot build the miter of {task.name}: {miter.message}")
        # The number of transactions that a task asks for is the formal gate's to reach.
        formal = replace(task.formal, transactions=0)
        return replace(miter, task=replace(task, formal=formal), is_exact=True)

    return _hollow_miters.get(task.content_hash, hollow)


def _summary(logic: Logic, wiring: Wiring) -> str:
    firsts = (logic.flops[n] for n, stage in wiring.stages.items() if stage.depth == 1)
    return f"synchronisers begin at {', '.join(sorted({*map(register, firsts)})) or 'no register'}"


def _rejection(*findings: Finding) -> GateResult:
    return GateResult(NAME, Status.FAIL, Label.UNSAFE_CROSSING, findings=findings)


def _no_verdict(why: str) -> GateResult:
    reason = f"Its clock crossings cannot be checked: {why}."
    return GateResult(NAME, Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
