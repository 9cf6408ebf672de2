"""After reset, from any power-up state: equal to the task's reference, or true to its checker."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.checked_replay import CheckedReplay, refuse_a_lax_checker
from tecpatl.gates.formal.graph import FALSE, TRUE
from tecpatl.gates.formal.hunt import Hunt
from tecpatl.gates.formal.miter import Miter, Witness, build
from tecpatl.gates.formal.prover import is_reachable
from tecpatl.gates.formal.refutation import on_the_netlist, on_the_source
from tecpatl.gates.formal.replay import Replay
from tecpatl.gates.job import Job
from tecpatl.gates.memories import has_large_memory
from tecpatl.gates.netlist import other_reading
from tecpatl.gates.result import GateResult, Label, Proof, Status
from tecpatl.gates.slang.client import parse
from tecpatl.gates.synth import Netlist, elaborate_reference, refused, synthesise
from tecpatl.gates.yosys import Elaborated, Refusal, elaborate, run_script
from tecpatl.tasks.task import FULL, Contract

REPLAYS = 3
"""Counterexamples of one miter that may fail to replay before it is left."""
_NO_CONTRACT = "On an imported task the suite's reference decides, even where the spec is silent."
_NOT_SEARCHED = "not proven equal from every state, and with its large memory it was not searched"
_RESTS_ON_X = "for its netlist only: an x in the source might reach an output, but not as built"


def check(job: Job) -> GateResult:
    if job.task.formal.skip:
        return GateResult("formal", Status.SKIPPED, reason=job.task.formal.skip)
    return _check(job)


def check_edit(
    job: Job,
    earlier: Callable[[Job], GateResult | None] | None = None,
    *,
    only_if_provable: bool = False,
) -> GateResult:
    """Whether an edited reference acts as the reference would. It is `check`, often sooner.

    If both start from one state, any one, even registers with no reset are equal and merge.
    That says nothing of a design by itself, so the gate never asks it. An edit is compared even
    if the task skips the gate, since a difference is a difference whatever the spec allows.
    Under a checker it is as right as the reference if it is equal, and else the checker decides.
    Before that, an `earlier` gate may reject an edit that is not equal.

    A miter with a large memory proves nothing, and is slow to search. `only_if_provable` leaves
    that search out.
    """
    design = elaborate(job.unit, job.task.module, job.limits)
    formal = replace(job.task.formal, transactions=0)
    job = replace(job, task=replace(job.task, formal=formal))
    exact = replace(job, task=replace(job.task, checker=None))
    is_large = isinstance(design, Elaborated) and has_large_memory(design.rtlil)
    if isinstance(design, Elaborated) and is_large:
        if _takes_the_same_steps(job, design):
            return GateResult("formal", Status.PASS, proof=Proof("proven"))
    elif isinstance(design, Elaborated) and isinstance(miter := _miter(exact, design, FULL), Miter):
        hunt = _hunt(exact, design, miter.from_one_state())
        if next(hunt.counterexamples(), None) is None:
            return _not_refuted(exact, hunt.proof)
    if earlier and (result := earlier(job)) and result.status == Status.FAIL:
        return result
    if is_large and only_if_provable:
        return GateResult("formal", Status.UNDECIDED, reason=_NOT_SEARCHED)
    return _check(job)


def _takes_the_same_steps(job: Job, design: Elaborated) -> bool:
    """From any one state, the outputs and all that goes into registers and memories are equal.

    No memory's contents enter into this, so its size is no obstacle.
    """
    if job.task.initial_values or _wraps_an_index(job, design):
        return False
    sides = {"design.il": design.rtlil, "reference.il": elaborate_reference(job).rtlil}
    return not run_script("same_step.ys.j2", sides, job.limits, top=job.task.module).error


def _check(job: Job) -> GateResult:
    design = elaborate(job.unit, job.task.module, job.limits)
    if isinstance(design, Refusal):
        return refused("formal", job, design)
    result = _compare(job, design, FULL)
    if result.status != Status.FAIL:
        return result
    if not job.task.kind.has_contract:
        return replace(result, label=Label.REFERENCE_MISMATCH, reason=_NO_CONTRACT)
    if job.spec_level in job.task.formal.contracts.keys() - {FULL}:
        # Is it wrong even where the spec that it was given leaves no choice?
        within_spec = _compare(job, design, job.spec_level)
        if within_spec.status == Status.FAIL:
            return within_spec
        return replace(result, label=Label.ASSUMPTION_MISMATCH)
    return result


def _compare(job: Job, design: Elaborated, level: str) -> GateResult:
    """In the miter an x is any value, so it can show what neither simulator nor chip would.

    Such counterexamples could hide a real one. Synthesis settles each x, so the netlist is next.
    """
    if result := _decide(job, design, level):
        return result
    netlist = synthesise(design.rtlil, job.task.module, job.limits, job.task.initial_values)
    if isinstance(netlist, Netlist) and (result := _decide(job, design, level, netlist)):
        return replace(result, reason=_RESTS_ON_X) if result.status == Status.PASS else result
    fault = "differs from the reference" if job.task.checker is None else "breaks a rule"
    return _no_verdict(
        f"The prover finds inputs for which it {fault}, but the simulator shows "
        "no difference for them. Look for a value that can be x, or for a race between blocks."
    )


def _decide(
    job: Job, design: Elaborated, level: str, netlist: Netlist | None = None
) -> GateResult | None:
    """None if there are counterexamples, and the simulator confirms none."""
    if isinstance(miter := _miter(job, design, level, netlist), Refusal):
        return _no_verdict(f"It cannot be compared with the reference: {miter.message}")
    if (result := _confirmed(job, design, level, miter)) or miter.is_exact:
        return result
    # Two right designs differ if their models of memory forget different words.
    return _confirmed(job, design, level, miter.until_a_word_is_lost())


def _confirmed(job: Job, design: Elaborated, level: str, miter: Miter) -> GateResult | None:
    hunt = _hunt(job, design, miter)
    runs = islice(hunt.counterexamples(), REPLAYS)
    if (first := next(runs, None)) is None:
        return _not_refuted(job, hunt.proof)
    contract = job.task.formal.contracts[level]

    def witnesses() -> Iterator[Witness]:
        for run in chain([first], runs):
            yield from hunt.witnesses(run)
        # A simulator takes the `else` of an unknown condition, as if the x had just one value.
        for value in (FALSE, TRUE) if miter.is_exact else ():
            settled = _hunt(job, design, miter.with_every_x(value))
            for run in islice(settled.counterexamples(), 1):
                yield from settled.witnesses(run)

    as_built = None
    for witness in witnesses():
        replay = (Replay if job.task.checker is None else CheckedReplay)(job, contract, witness)
        if result := on_the_source(job, replay):
            return result
        if not as_built and "netlist" not in job.task.kind.skipped:
            as_built = on_the_netlist(job, replay, design)
    if as_built and _is_misread(job, level):
        return _no_verdict("Yosys's two readers build different circuits from it.")
    return as_built


def _is_misread(job: Job, level: str) -> bool:
    """`read_verilog` builds some legal code wrongly, which is no fault of the design."""
    if (design := other_reading(job)) and isinstance(miter := _miter(job, design, level), Miter):
        return next(_hunt(job, design, miter).counterexamples(), None) is None
    return False


def _hunt(job: Job, design: Elaborated, miter: Miter) -> Hunt:
    return Hunt(job, miter, [design.circuit, elaborate_reference(job).circuit])


def _miter(
    job: Job, design: Elaborated, level: str, netlist: Netlist | None = None
) -> Miter | Refusal:
    contract = job.task.formal.contracts[level]
    if _wraps_an_index(job, design):
        design = other_reading(job) or design
    if isinstance(miter := build(job, design, contract, netlist), Miter):
        _refuse_vacuity(job, miter, contract, level)
    elif isinstance(own := build(job, elaborate_reference(job), contract), Refusal):
        raise HarnessError(f"Yosys cannot build the miter of {job.task.name}: {own.message}")
    return miter


def _wraps_an_index(job: Job, design: Elaborated) -> bool:
    """Where `read_verilog` splits an array into registers, an index beyond it wraps round."""
    is_split = "$mem2reg_" in design.rtlil
    return is_split and parse(job.unit, job.task.module, job.limits).has_wide_index


def _not_refuted(job: Job, proof: Proof) -> GateResult:
    if not proof.open_outputs:
        return GateResult("formal", Status.PASS, proof=proof)
    if proof.memory_words:
        reason = (
            f"no fault in {proof.searched_cycles:,} searched cycles, with each large memory cut "
            f"down to {proof.memory_words} words in use; such a design cannot be proven"
        )
        return GateResult("formal", Status.UNDECIDED, reason=reason, proof=proof)
    reason = (
        f"no difference in {proof.searched_cycles:,} searched cycles, and none exists within "
        f"{proof.depth} cycles of reset; the proof stayed open for the outputs: "
        f"{', '.join(proof.open_outputs)}"
    )
    if job.task.checker is not None:
        volume = f" with {proof.transactions:,} random transactions" if proof.transactions else ""
        early = f", and none can be within {proof.depth} cycles of reset" if proof.depth else ""
        reason = (
            f"no rule is broken in {proof.searched_cycles:,} searched cycles{volume}{early}; "
            "the proof stayed open"
        )
    return GateResult("formal", Status.UNDECIDED, reason=reason, proof=proof)


def _no_verdict(reason: str) -> GateResult:
    return GateResult("formal", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)


_sound: set[tuple[str, str, bool]] = set()


def _refuse_vacuity(job: Job, miter: Miter, contract: Contract, level: str) -> None:
    """A proof that compares nothing proves nothing. This depends on the task alone."""
    task = job.task
    if (key := (task.content_hash, level, task.checker is None)) in _sound:
        return
    unmasked = [name for name in task.outputs if name not in contract.compare_when]
    suspect = contract.assume or task.kind.x_is_dont_care  # its reference may be x for ever
    names = [*contract.compare_when, *(unmasked[:1] if suspect else [])]
    if task.checker is not None:
        refuse_a_lax_checker(job)
        names = ["bad"] if suspect else []
    for name in names:
        if not is_reachable(miter, f"compared_{name}", job.limits):
            raise HarnessError(
                f"A proof for {task.name} would be vacuous: under `formal` in its task.json, "
                f"no legal inputs were found for which {name} is compared outside reset."
            )
    _sound.add(key)
