"""The build tier: what Tiny Tapeout's own flow made of these exact bytes."""

import hashlib
import json
from collections.abc import Sequence

from tecpatl.gates.job import Built
from tecpatl.gates.result import Finding, GateResult, Status
from tecpatl.tasks.task import Task

_TEMPLATE_PERIOD_NS = 20.0


def sources_sha256(sources: Sequence[str]) -> str:
    """Identifies what was built: the design, then the task's given modules."""
    return hashlib.sha256(json.dumps(list(sources)).encode()).hexdigest()


def clock_period_ns(clock_hz: int) -> float:
    """The timing constraint for a clock. A design with no clock keeps the template's."""
    return round(1e9 / clock_hz, 3) if clock_hz else _TEMPLATE_PERIOD_NS


def check(task: Task, source: str, builds: Sequence[Built]) -> GateResult:
    """The answer of the newest build that has one. `builds` are oldest first."""
    wanted = sources_sha256([task.link(source).text, *task.given.values()])
    same = [build for build in builds if build.sources_sha256 == wanted]
    build = next((build for build in reversed(same) if _answers(build, task)), None)
    if build is None:
        reason = "no build of these exact bytes has been pulled"
        if same:
            reason = f"build {same[-1].build_id} used other settings than the task's"
        return GateResult("tapeout", Status.SKIPPED, reason=reason)
    warnings = tuple(Finding("build", warning, "warning") for warning in build.warnings)
    if build.label is None:
        reason = f"build {build.build_id} passed"
        return GateResult("tapeout", Status.PASS, reason=reason, findings=warnings)
    reason = f"Build {build.build_id} failed. {build.reason}"
    return GateResult("tapeout", Status.FAIL, build.label, reason, warnings)


def _answers(build: Built, task: Task) -> bool:
    """A failure at a faster clock than the task's proves nothing, nor a pass at a slower one."""
    if task.tapeout is None or build.clock_period_ns is None or build.tiles != task.tapeout.tiles:
        return False
    period = clock_period_ns(task.tapeout.clock_hz)
    if build.label is None:
        return build.clock_period_ns <= period
    return build.clock_period_ns >= period and build.booth == task.tapeout.booth
