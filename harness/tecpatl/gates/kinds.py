"""The gates of each kind of task, in order."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from tecpatl.gates import lint, netlist, sim, synth
from tecpatl.gates.crossing import gate as crossing
from tecpatl.gates.formal import gate as formal
from tecpatl.gates.imported.power_up import powered_up
from tecpatl.gates.job import Job
from tecpatl.gates.result import GateResult, Verdict
from tecpatl.gates.tapeout import gate as tapeout
from tecpatl.tasks.challenge import Challenge
from tecpatl.tasks.imported import Imported
from tecpatl.tasks.native import Native
from tecpatl.tasks.reference_only import ReferenceOnly
from tecpatl.tasks.task import Task


@dataclass(frozen=True)
class Gate:
    check: Callable[[Job], GateResult]
    rejection: Verdict
    """The verdict on a design that fails it."""
    prepare: Callable[[Task], None] = lambda task: None
    """Fetches what the check will need, or raises `HarnessError`."""
    applies: Callable[[Task], bool] | None = None
    """If it is for some tasks only. Any other does not have the gate, not even as skipped."""


# Only a challenge pays for importing the score gate, and numpy with it.
def _check_score(job: Job) -> GateResult:
    from tecpatl.gates.cost import gate

    return gate.check(job)


def _check_as_scored(job: Job) -> GateResult:
    from tecpatl.gates.cost import settled

    return settled.check(job)


def _prepare_score(task: Task) -> None:
    from tecpatl.gates.cost import gate

    gate.prepare(task)


GATES_BY_KIND = {
    Native: {
        "lint": Gate(lint.check, Verdict.LINT_FAIL),
        "sim": Gate(sim.check, Verdict.SIM_FAIL),
        "synth": Gate(synth.check, Verdict.SYNTH_FAIL),
        "netlist": Gate(netlist.check, Verdict.NETLIST_FAIL, netlist.prepare),
        "crossing": Gate(crossing.check, Verdict.CROSSING_FAIL, applies=crossing.applies),
        "formal": Gate(formal.check, Verdict.FORMAL_FAIL),
        "tapeout": Gate(tapeout.check, Verdict.TT_FAIL, tapeout.prepare),
    },
    Imported: {
        "lint": Gate(lint.check, Verdict.LINT_FAIL),
        "sim": Gate(powered_up(sim.check), Verdict.SIM_FAIL),
        "synth": Gate(synth.check, Verdict.SYNTH_FAIL),
        "netlist": Gate(powered_up(netlist.check), Verdict.NETLIST_FAIL, netlist.prepare),
        "formal": Gate(powered_up(formal.check), Verdict.FORMAL_FAIL),
        "tapeout": Gate(tapeout.check, Verdict.TT_FAIL, tapeout.prepare),
    },
}
GATES_BY_KIND[ReferenceOnly] = GATES_BY_KIND[Imported]
GATES_BY_KIND[Challenge] = {
    **GATES_BY_KIND[Native],
    "formal": Gate(_check_as_scored, Verdict.FORMAL_FAIL),
    "score": Gate(_check_score, Verdict.SCORE_FAIL, _prepare_score),
}


def gates_of(task: Task) -> dict[str, Gate]:
    listed = GATES_BY_KIND[type(task.kind)].items()
    return {name: gate for name, gate in listed if not gate.applies or gate.applies(task)}


def why_skipped(job: Job, gate: str, chosen: Collection[str]) -> str | None:
    """No design is held to a gate that the task's own reference cannot pass."""
    reason, reference = job.task.kind.skipped.get(gate), job.task.reference
    if gate == "sim" and "synth" in chosen and not why_skipped(job, "synth", chosen):
        if synth.check_structure(job, cheaply=True):
            return "a loop or a second driver makes simulation meaningless"
    # A latch in the reference excuses no design that drives its inputs, and so the stimulus.
    elif gate == "synth" and reason and reference and synth.check_structure(job):
        return reason if synth.check_structure(replace(job, source=reference)) else None
    return reason
