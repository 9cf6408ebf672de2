"""The reference and each known design must get exactly the verdict that is written for it."""

from collections.abc import Sequence
from dataclasses import replace

from tecpatl.gates.judge import judge
from tecpatl.gates.kinds import gates_of
from tecpatl.gates.result import Judgement, Label, Status, Verdict
from tecpatl.tasks.manifest import KnownDesign
from tecpatl.tasks.parameters import spelled
from tecpatl.tasks.record import best_first_try
from tecpatl.tasks.task import Task
from tecpatl.tools.limits import Limits
from tecpatl.validation.fault import require

MIN_WRONG_DESIGNS = 5
OTHER_SEEDS = 2
PROOFS = ("crossing", "formal")
"""The gates that are slow on a right design."""
PATIENT = Limits(proof_effort=64)
"""For each check that needs the prover to decide, so that it holds on a slower processor."""


def reference_passes(task: Task, gate: str) -> None:
    # Against itself a reference is proven at once. Under a checker it is a design like any other.
    is_exact = task.checker is None
    judgement = judge(task, task.reference, gates=[gate], limits=PATIENT if is_exact else None)
    result = judgement.gate(gate)
    can_be_proven = is_exact and not (result.proof and result.proof.memory_words)
    require(
        gate != "formal" or not can_be_proven or result.status != Status.UNDECIDED,
        f"The reference is not proven against itself: {result.reason}\nIf an output can be "
        "unknown after reset, say when it matters under formal.compare_when in task.json.",
    )
    require(judgement.verdict == Verdict.PASS, f"{judgement.verdict}: {judgement.feedback}")


def manifest_is_complete(task: Task, designs: Sequence[KnownDesign]) -> None:
    wrong = {design.source for design in designs if not design.is_right}
    require(
        len(wrong) >= MIN_WRONG_DESIGNS,
        f"The manifest has {len(wrong)} wrong designs, and needs {MIN_WRONG_DESIGNS}.",
    )
    require(
        any(design.is_right and design.source != task.reference for design in designs)
        or (task.challenge and best_first_try(task)),
        "The manifest needs a second right design, written from spec.md alone.",
    )
    forks = {d.spec_level for d in designs if d.label == Label.ASSUMPTION_MISMATCH}
    for level in task.ambiguity:
        require(level in forks, f"No design earns assumption_mismatch under the {level} spec.")


def gets_its_verdict(task: Task, design: KnownDesign) -> str:
    """A right design's proof is slow, and is left to `is_proven`."""
    slow = (*PROOFS, "score") if design.is_right else ()
    gates = [gate for gate in gates_of(task) if gate not in slow]
    judgement = judge(
        task, design.source, gates=gates, spec_level=design.spec_level, limits=PATIENT
    )
    _compare(design, judgement)
    return ", ".join(filter(None, (design.verdict, design.label, design.test or design.kind)))


def is_proven(task: Task, design: KnownDesign) -> str:
    limits = Limits() if design.undecided else PATIENT
    judgement = judge(
        task, design.source, gates=PROOFS, spec_level=design.spec_level, limits=limits
    )
    _compare(design, judgement)
    still_open = (gate for gate in judgement.gates if gate.status == Status.UNDECIDED)
    formal = next(still_open, judgement.gate("formal"))
    require(
        formal.status != Status.UNDECIDED or design.undecided,
        f"It is not proven: {formal.reason}.\nGive the reason under `undecided` in its entry.",
    )
    return formal.proof.outcome if formal.proof else "no proof"


def seeds_agree(task: Task, designs: Sequence[KnownDesign]) -> None:
    """No verdict may rest on the luck of the random stimulus."""
    for seed in range(task.seed + 1, task.seed + 1 + OTHER_SEEDS):
        reseeded, where = replace(task, seed=seed), f"Under seed {seed}, "
        judgement = judge(reseeded, task.reference, gates=["sim"])
        require(judgement.verdict == Verdict.PASS, f"{where}the reference: {judgement.feedback}")
        for design in designs:
            if design.verdict in (Verdict.LINT_FAIL, Verdict.SYNTH_FAIL):
                continue
            judgement = judge(reseeded, design.source, gates=["sim"], spec_level=design.spec_level)
            if design.verdict != Verdict.SIM_FAIL:
                design = replace(design, verdict=Verdict.PASS, label=None, kind=None, test=None)
            _compare(design, judgement, f"{where}{design.name}: ")


def formal_agrees(task: Task, designs: Sequence[KnownDesign]) -> None:
    """What the testbench rejects, the contract must not excuse, nor label another way."""
    for design in designs:
        if design.verdict != Verdict.SIM_FAIL or design.label == Label.TIMEOUT:
            continue
        if design.test in task.formal.beyond_checker:
            continue
        judgement = judge(task, design.source, gates=["formal"], spec_level=design.spec_level)
        result = judgement.gate("formal")
        require(
            (result.status == Status.UNDECIDED and not task.checker)
            or result.label == design.label,
            f"{design.name} is a {design.label} to the testbench, but the formal gate says "
            f"{result.label or result.reason or 'proven'}. "
            f"Check {'checker.v' if task.checker else '`formal` in task.json'}.\n"
            f"{judgement.feedback}",
        )


def _compare(design: KnownDesign, judgement: Judgement, where: str = "") -> None:
    wanted = " ".join(filter(None, (design.verdict, design.label)))
    got = " ".join(filter(None, (judgement.verdict, judgement.label)))
    require(got == wanted, f"{where}expected {wanted}, got {got}.\n{judgement.feedback}")
    setting = next((gate.setting for gate in judgement.gates if gate.label), None) or {}
    require(
        design.verdict == Verdict.PASS or design.setting in (None, setting),
        f"{where}it must first fail with {spelled(design.setting or {})}, "
        f"but does with {spelled(setting)}.",
    )
    failed = [test.name for gate in judgement.gates for test in gate.tests if not test.passed]
    require(
        design.test in (None, *failed),
        f"{where}{design.test} must fail, but the failures are: {', '.join(failed)}.",
    )
    kinds = [f.kind for gate in judgement.gates for f in gate.findings if f.severity == "error"]
    require(
        design.kind in (None, *kinds),
        f"{where}expected a finding of kind {design.kind}, got: {', '.join(kinds)}.",
    )
