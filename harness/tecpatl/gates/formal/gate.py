"""Sequential equivalence with the task's reference after reset, from any power-up state."""

from dataclasses import replace

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.miter import Miter, build
from tecpatl.gates.formal.prover import Search, is_reachable, search
from tecpatl.gates.formal.replay import replay
from tecpatl.gates.job import Job
from tecpatl.gates.result import GateResult, Label, Proof, Status
from tecpatl.gates.synth import elaborate_reference, refused
from tecpatl.gates.yosys import Elaborated, Refusal, elaborate
from tecpatl.tasks.task import FULL, Contract

_NO_CONTRACT = "On an imported task the suite's reference decides, even where the spec is silent."


def check(job: Job) -> GateResult:
    formal = job.task.formal
    if formal.skip:
        return GateResult("formal", Status.SKIPPED, reason=formal.skip)
    design = elaborate(job.unit, job.task.module, job.limits)
    if isinstance(design, Refusal):
        return refused("formal", job, design)
    result = _prove(job, design, FULL)
    if result.status == Status.FAIL and job.spec_level in formal.contracts.keys() - {FULL}:
        # Is it wrong even where the spec that it was given leaves no choice?
        within_spec = _prove(job, design, job.spec_level)
        if within_spec.status == Status.FAIL:
            return within_spec
        return replace(result, label=Label.ASSUMPTION_MISMATCH)
    return result


def check_edit(job: Job) -> GateResult:
    """Whether an edited reference acts as the reference would. It is `check`, often sooner.

    If both start from one state, any one, even registers with no reset are equal and merge.
    That says nothing of a design by itself, so the gate never asks it.
    """
    design = elaborate(job.unit, job.task.module, job.limits)
    if not job.task.formal.skip and isinstance(design, Elaborated):
        contract = job.task.formal.contracts[FULL]
        if isinstance(miter := build(job, design, contract), Miter):
            _refuse_vacuity(job, miter, contract, FULL)
            if (found := search(miter.from_one_state(), job.limits)).witness is None:
                return _not_refuted(found)
    return check(job)


def _prove(job: Job, design: Elaborated, level: str) -> GateResult:
    contract = job.task.formal.contracts[level]
    miter = build(job, design, contract)
    if isinstance(miter, Refusal):
        if isinstance(own := build(job, elaborate_reference(job), contract), Refusal):
            raise HarnessError(f"Yosys cannot build the miter of {job.task.name}: {own.message}")
        return _undecided(f"the miter could not be built: {miter.message}")
    _refuse_vacuity(job, miter, contract, level)

    found = search(miter, job.limits)
    if found.witness is None:
        return _not_refuted(found)
    if (table := replay(job, contract, found.witness)) is None:
        return _undecided("the prover's counterexample does not replay in the simulator")
    # If the same inputs expose it without that power-up state, the state is not the cause.
    plain = replay(job, contract, replace(found.witness, power_up=()))
    needs_power_up = plain is None or plain.mismatches != table.mismatches
    power_up = {register.name: register.value for register in found.witness.power_up}
    proof = Proof(
        "refuted",
        counterexample=table if needs_power_up else plain,
        inputs=found.witness.cycles[: table.rows[-1].cycle],
        power_up=power_up if needs_power_up else None,
    )
    caveat = _NO_CONTRACT if job.task.imported else None
    return GateResult("formal", Status.FAIL, Label.LOGIC_BUG, reason=caveat, proof=proof)


def _not_refuted(found: Search) -> GateResult:
    if not found.open_outputs:
        return GateResult("formal", Status.PASS, proof=Proof("proven"))
    reason = (
        f"no difference within {found.depth} cycles of reset; "
        f"beyond that, {', '.join(found.open_outputs)} could not be proven"
    )
    return _undecided(reason, found.depth, found.open_outputs)


def _undecided(reason: str, depth: int = 0, open_outputs: tuple[str, ...] = ()) -> GateResult:
    proof = Proof("undecided", depth, open_outputs)
    return GateResult("formal", Status.UNDECIDED, reason=reason, proof=proof)


_sound: set[tuple[str, str]] = set()


def _refuse_vacuity(job: Job, miter: Miter, contract: Contract, level: str) -> None:
    """A proof that compares nothing proves nothing. This depends on the task alone."""
    task = job.task
    if (task.content_hash, level) in _sound:
        return
    unmasked = [name for name in task.outputs if name not in contract.compare_when]
    suspect = contract.assume or task.imported  # an imported reference may be x for ever
    for name in [*contract.compare_when, *(unmasked[:1] if suspect else [])]:
        if not is_reachable(miter, f"compared_{name}", job.limits):
            raise HarnessError(
                f"A proof for {task.name} would be vacuous: under `formal` in its task.json, "
                f"no legal inputs were found for which {name} is compared outside reset."
            )
    _sound.add((task.content_hash, level))
