"""The tapeout gate: would the shuttle take it? Only for tasks that ask."""

from collections.abc import Callable
from dataclasses import replace

from tecpatl.errors import HarnessError
from tecpatl.gates.job import Job
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.tapeout import area, build, contract
from tecpatl.gates.tapeout.liberty import find_liberty
from tecpatl.gates.tapeout.mapping import Mapped, map_cells
from tecpatl.gates.tapeout.submission import DESIGN_FILE, Source, Submission
from tecpatl.gates.tapeout.tiers import run_tiers, skipped
from tecpatl.gates.yosys import Refusal, elaborate
from tecpatl.tasks.shuttle import Tapeout


def check(job: Job) -> GateResult:
    if (tapeout := job.task.tapeout) is None:
        return skipped("not a Tiny Tapeout task")
    area_tier = _area if job.task.needs_liberty else _area_as_advice
    return run_tiers(
        {
            "contract": lambda: _fairly(_contract, job, tapeout),
            "area": lambda: _fairly(area_tier, job, tapeout),
            "build": lambda: build.check(job.task, job.source, job.builds),
        }
    )


def map_design(job: Job) -> Mapped | Refusal:
    """Maps what the other gates verified, in which no attribute can hide a cell."""
    assert job.task.tapeout is not None
    top, liberty = job.task.module, find_liberty()
    design = elaborate(job.unit, top, job.limits)
    if isinstance(design, Refusal):
        return design
    mapped = map_cells(design.rtlil, top, liberty, job.task.tapeout.booth, job.limits)
    if isinstance(mapped, Refusal):
        if job.source == job.task.reference:
            raise HarnessError(f"Yosys cannot map the reference to the cells: {mapped.message}")
        map_design(replace(job, source=job.task.reference))  # a bad liberty file fails that too
    return mapped


def _fairly(tier: Callable[[Job, Tapeout], GateResult], job: Job, tapeout: Tapeout) -> GateResult:
    """What the reference fails too, such as a budget with the wrong library, is our fault."""
    result = tier(job, tapeout)
    if result.status == Status.FAIL and job.source != job.task.reference:
        own = tier(replace(job, source=job.task.reference), tapeout)
        if errors := [finding.message for finding in own.findings if finding.severity == "error"]:
            raise HarnessError(f"The reference of {job.task.name} fails too: {errors[0]}.")
    return result


def _contract(job: Job, tapeout: Tapeout) -> GateResult:
    given = [Source(f"given-{name}.v", text) for name, text in job.task.given.items()]
    sources = (Source(DESIGN_FILE, job.source), *given)
    result = contract.check(Submission(job.task.module, tapeout.tiles, sources), None, job.limits)
    findings = tuple(map(_in_design, result.result.findings))
    return replace(result.result, findings=findings)


def _in_design(finding: Finding) -> Finding:
    return replace(finding, file=None, line=finding.line if finding.file == DESIGN_FILE else None)


def _area(job: Job, tapeout: Tapeout) -> GateResult:
    mapped = map_design(job)
    if isinstance(mapped, Refusal):
        reason = f"Yosys cannot map it to standard cells: {mapped.message}"
        return GateResult("tapeout", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
    return area.check(mapped, tapeout.tiles, find_liberty(), tapeout.area_budget)


def _area_as_advice(job: Job, tapeout: Tapeout) -> GateResult:
    """With no budget a liberty file is optional, so it must not change the verdict."""
    try:
        result = _area(job, tapeout)
    except HarnessError as error:
        return skipped(str(error))
    warnings = tuple(replace(finding, severity="warning") for finding in result.findings)
    if result.label:
        reason = result.reason or "it does not fit, but only a task with a budget gates on area"
        return replace(skipped(reason), findings=warnings, area=result.area)
    return result
