"""Run a gate at each setting of a task's parameters. The gate itself sees plain widths."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tecpatl.gates.job import Job
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.runner import guarded
from tecpatl.tasks.parameters import spelled
from tecpatl.tasks.task import Task


def at_every_setting(name: str, check: Callable[[Job], GateResult], job: Job) -> GateResult:
    """The result at the first setting that rejects the design, or else the weakest of all."""
    if not job.task.parameters:
        return check(job)

    def at(task: Task) -> GateResult:
        keep = job.keep and folder_for(job.keep, task.setting, task.defaults)
        there = replace(job, task=task, keep=keep)
        return replace(guarded(lambda _: check(there), name), setting=task.setting)

    results = []
    for result in map(at, job.task.at_each_setting()):
        results.append(result)
        # A real bug at another setting comes before a point that the spec left open.
        if result.label not in (None, Label.ASSUMPTION_MISMATCH):
            break
    weakest = max(results, key=_weakness)
    if weakest.status == Status.SKIPPED:
        return replace(weakest, setting=None)
    settings = tuple(result.setting for result in results if result.setting)
    return replace(weakest, settings=settings, findings=_with_warnings(weakest, results))


def folder_for(keep: Path, setting: Mapping[str, int], defaults: Mapping[str, int]) -> Path:
    """Where `judge --keep` leaves the files of a setting."""
    return keep if setting == defaults else keep / spelled(setting).replace(" ", "")


def _weakness(result: GateResult) -> tuple[int, ...]:
    searched = result.proof and result.proof.searched_cycles
    return (
        result.label not in (None, Label.ASSUMPTION_MISMATCH),
        result.label is not None,
        result.status == Status.SKIPPED,
        result.status == Status.UNDECIDED,
        -(searched or 0),
        result.reason is not None,
    )


def _with_warnings(chosen: GateResult, results: Sequence[GateResult]) -> tuple[Finding, ...]:
    """Its findings, then each new warning of the others. One not of the first says its setting."""
    findings = [*chosen.findings]
    places = {(f.kind, f.line, f.column) for f in findings}
    for result in results:
        where = "" if result is results[0] else f"with {spelled(result.setting or {})}, "
        for finding in result.findings:
            place = finding.kind, finding.line, finding.column
            if finding.severity != "error" and place not in places:
                places.add(place)
                findings.append(replace(finding, message=where + finding.message))
    return tuple(findings)
