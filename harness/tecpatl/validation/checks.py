"""The list of a task's checks, found from its folders."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.kinds import gates_of
from tecpatl.reference_only.validation import validate
from tecpatl.tasks.manifest import KnownDesign, load_manifest
from tecpatl.tasks.task import Task
from tecpatl.validation import admission, checker, parameters, records, testbench, verdicts
from tecpatl.validation.fault import TaskFault, require
from tecpatl.validation.parts import parts_of, split

_QUICK_WITH_LONG_TESTS = (
    *("gate-lint", "gate-synth", "manifest", "cover-points"),
    *("record-history", "admitted"),
)
"""Between them they run the testbench once, on the reference."""


@dataclass(frozen=True)
class CheckResult:
    task: str
    check: str
    passed: bool
    message: str | None
    seconds: float
    note: str | None = None
    """What a check that passed has measured."""


@dataclass(frozen=True)
class Check:
    task: str
    name: str
    body: Callable[[], str | None]
    exhaustive: bool = False

    def run(self) -> CheckResult:
        started, message, note = time.monotonic(), None, None
        try:
            note = self.body()
        except (TaskFault, HarnessError) as fault:
            message = str(fault)
        seconds = round(time.monotonic() - started, 3)
        return CheckResult(self.task, self.name, message is None, message, seconds, note)


def _reference_only_checks(task: Task) -> list[Check]:
    def kills_mutants() -> str:
        validation = validate(task)
        require(validation.status != "broken", f"It is refused: {validation.reason}.")
        return validation.summary

    checks = [
        Check(task.name, f"gate-{gate}", partial(verdicts.reference_passes, task, gate))
        for gate in gates_of(task)
    ]
    return [*checks, Check(task.name, "stimulus", kills_mutants)]


def checks_of(task: Task) -> list[Check]:
    if task.kind.stimulus:
        return _reference_only_checks(task)
    if not task.kind.maintained_here:
        raise InputError(f"{task.name} was checked as it was imported. `tecpatl mutate` audits it.")
    designs = load_manifest(task)
    quick: dict[str, Callable[[], str | None]] = {
        **{
            f"gate-{gate}": partial(verdicts.reference_passes, task, gate)
            for gate in gates_of(task)
        },
        "manifest": partial(verdicts.manifest_is_complete, task, designs),
        **{
            f"{'right' if design.is_right else 'mutant'}-{design.name}": partial(
                verdicts.gets_its_verdict, task, design
            )
            for design in designs
        },
        "cover-points": partial(testbench.covers_are_hit, task),
        "trivial-designs": partial(testbench.rejects_trivial_designs, task),
        "tests-can-fail": partial(testbench.every_test_can_fail, task, designs),
    }
    if task.parameters:
        quick["settings"] = partial(parameters.settings_cover_the_range, task, designs)
        quick["spec-parameters"] = partial(parameters.specs_state_the_range, task)
    parts = parts_of(task)

    def by_design(
        name: str, body: Callable[[Task, Sequence[KnownDesign]], None]
    ) -> dict[str, Callable[[], str | None]]:
        return split(name, lambda part: body(task, designs[part]), min(parts, len(designs)))

    exhaustive = by_design("other-seeds", verdicts.seeds_agree)
    exhaustive |= split("no-survivors", partial(testbench.no_mutant_survives, task), parts)
    if task.checker is not None:
        proofs = [f"gate-{gate}" for gate in verdicts.PROOFS if f"gate-{gate}" in quick]
        exhaustive |= {name: quick.pop(name) for name in proofs}
        quick["checker-can-fail"] = partial(checker.every_rule_can_break, task, designs)
        if set(task.tests) - set(task.formal.beyond_checker):
            exhaustive |= split(
                "checker-agrees", partial(checker.agrees_with_the_tests, task), parts
            )
    if task.challenge:
        quick["record-history"] = partial(records.history_is_sound, task)
        quick["admitted"] = partial(admission.is_admitted, task)
        exhaustive["first-tries-hold"] = partial(admission.first_tries_hold, task)
        exhaustive["gate-score"] = quick.pop("gate-score")
        exhaustive["workload-is-steady"] = partial(records.workload_is_steady, task)
        exhaustive["record-holds"] = partial(records.record_holds, task)
    if not task.formal.skip:
        exhaustive |= by_design("formal-agrees", verdicts.formal_agrees)
        for design in designs:
            if design.is_right:
                exhaustive[f"proof-{design.name}"] = partial(verdicts.is_proven, task, design)
    has_long_tests = task.sim_time_factor != 1 or task.challenge
    stay_quick = _QUICK_WITH_LONG_TESTS if has_long_tests else quick
    return [
        Check(task.name, name, body, name not in stay_quick)
        for name, body in (quick | exhaustive).items()
    ]
