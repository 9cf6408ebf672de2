"""Whether verdicts on a reference-only task can stand, and how strong its stimulus is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.engines import Engine
from tecpatl.gates.formal.miter import Miter, build
from tecpatl.gates.formal.prover import Prover
from tecpatl.gates.job import Job
from tecpatl.gates.judge import judge
from tecpatl.gates.result import GateResult, Status
from tecpatl.gates.synth import elaborate_reference
from tecpatl.importers.draft import Broken
from tecpatl.reference_only.mutants import fates_of_mutants
from tecpatl.reference_only.stimulus import EVERY_INPUT, inputs_of, record
from tecpatl.tasks.stimulus import Recording, read_recording
from tecpatl.tasks.task import FULL, Contract, Task
from tecpatl.tools.limits import Limits

ENOUGH = 0.8
"""The share that a usable task's stimulus kills, of the mutants that are not proven harmless."""
_SOON_AFTER_RESET = Engine("orpos; bmc3 -F 12 -C 300")


@dataclass(frozen=True)
class Validation:
    status: str
    """`usable`, `weak` or `broken`."""
    reason: str | None = None
    cycles: int = 0
    """Of all the tests."""
    mutants: Mapping[str, int] = field(default_factory=dict)
    """How many are `killed`, `equivalent`, `survived` and `undecided`."""
    task: Task | None = field(default=None, compare=False, repr=False)
    """From `make_task`, if the reference can be built. A broken one's has no folder or tests."""

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "task"}

    @property
    def summary(self) -> str:
        if self.status == "broken":
            return f"broken: {self.reason}"
        others = ", ".join(f"{n} {fate}" for fate, n in self.mutants.items() if fate != "killed")
        killed = f"{self.mutants['killed']} of {sum(self.mutants.values())} mutants"
        status = f"{self.status}: {self.reason}" if self.reason else self.status
        return f"its {self.cycles:,} cycles kill {killed}; {others}; {status}"


def validate(task: Task) -> Validation:
    """Check a task as it is stored."""
    try:
        cells = require_buildable(task)
        stored = read_recording(task.testbench, task.kind.stimulus, task.interface)
        require_known(task, recording := record(task, inputs_of(stored)))
        require_passing(task)
        require_comparable(task)
        return conclude(recording, fates_of_mutants(task, cells))
    except Broken as refusal:
        return Validation("broken", str(refusal))


def require_buildable(task: Task) -> int:
    """Returns how many cells the reference has."""
    result = _reference_in(task, "synth")
    if result.label:
        raise Broken(f"its reference cannot be built: {_why(result)}")
    return sum((result.cells or {}).values())


def has_unknowns(recording: Recording) -> bool:
    return any("x" in bits for *_, bits in _samples(recording))


def require_known(task: Task, recording: Recording) -> None:
    known = set()
    for test, cycle, name, bits in _samples(recording):
        if not bits.strip("01"):
            known.add(name)
        elif "z" in bits:
            raise Broken(f"its reference leaves {name} undriven (z)")
        elif not task.kind.x_is_dont_care:
            where = f"cycle {cycle - task.interface.reset_cycles} of the test {test}"
            raise Broken(f"its reference's {name} is unknown (x){_after_reset(task)}, in {where}")
    if never := [name for name in task.outputs if name not in known]:
        raise Broken(f"its reference's {never[0]} is always unknown (x)")


def require_passing(task: Task) -> None:
    for gate in ("sim", "netlist"):
        if (result := _reference_in(task, gate)).label:
            problem = "fails its stimulus" if gate == "sim" else "behaves otherwise once built"
            raise Broken(f"its reference {problem}: {_why(result)}")


def require_comparable(task: Task) -> None:
    """The formal gate must pass the reference. That can be slow, so a quick look comes first."""
    job = Job(task, task.reference, FULL, Limits(proof_effort=30))
    miter = build(job, elaborate_reference(job), Contract())
    if not isinstance(miter, Miter):
        raise Broken(f"its reference cannot be compared with a design: {miter.message}")
    may_fail = Prover(miter, job.limits).bounded(_SOON_AFTER_RESET, 1)
    if may_fail and _reference_in(task, "formal").label:
        raise Broken(f"an output of its reference can be unknown{_after_reset(task)}")


def conclude(recording: Recording, mutants: Mapping[str, int]) -> Validation:
    values = defaultdict(set)
    for *_, name, bits in _samples(recording):
        if not bits.strip("01"):
            values[name].add(bits)
    cycles = sum(map(len, recording.values()))
    if all(len(seen) == 1 for seen in values.values()):
        raise Broken(f"its reference is idle: no output changes in {cycles:,} cycles")
    killed, suspect = mutants["killed"], sum(mutants.values()) - mutants["equivalent"]
    if EVERY_INPUT in recording:  # no stimulus could be stronger
        return Validation("usable", None, cycles, mutants)
    reason = None
    if not suspect:
        reason = "its reference has no mutant by which to measure the stimulus"
    elif killed < ENOUGH * suspect:
        reason = f"its stimulus kills only {killed} of the {suspect} mutants that may be wrong"
    return Validation("weak" if reason else "usable", reason, cycles, mutants)


def _samples(recording: Recording) -> Iterator[tuple[str, int, str, str]]:
    for test, rows in recording.items():
        for row in rows:
            for name, bits in (*row.before.items(), *row.after.items()):
                yield test, row.cycle, name, bits


def _after_reset(task: Task) -> str:
    return " after reset" if task.reset else ""


def _reference_in(task: Task, gate: str) -> GateResult:
    """The result that rejects the reference, or else this gate's."""
    judgement = judge(task, task.reference, gates=[gate])
    result = next((each for each in judgement.gates if each.label), judgement.gate(gate))
    # The gates blame the harness for a failure that the reference shares.
    if result.status == Status.ERROR and "its own reference" not in (result.reason or ""):
        raise HarnessError(result.reason)
    return result


def _why(result: GateResult) -> str:
    if error := next((f for f in result.findings if f.severity == "error"), None):
        return f"line {error.line}: {error.message}" if error.line else error.message
    if failed := next((test for test in result.tests if not test.passed), None):
        return f"{failed.name}: {failed.message}"
    reason = (result.reason or str(result.label)).partition("\n")[0]
    return reason.rpartition("its own reference: ")[2].rstrip(".")
