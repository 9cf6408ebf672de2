"""The verdict on a build. The design is blamed only where a report names its fault."""

import re
from collections.abc import Iterator, Mapping

import msgspec

from tecpatl.dataset.records import Build
from tecpatl.gates.result import Label, Verdict
from tecpatl.tapeout.reports import failed_step, plain
from tecpatl.tapeout.timing import misses, speed

JOBS = ("gds", "precheck", "gl_test")
"""The run's own conclusion also counts `viewer`, which fails wherever Pages is off."""
SUCCESS, FAILURE, UNKNOWN = "success", "failure", "unknown"

_FATAL = {
    "drc": "DRC errors",
    "routing_drc": "routing DRC errors",
    "overlap": "illegal overlaps",
    "lvs": "LVS errors",
    "power_grid": "power grid violations",
}
_TOLERATED = ("slew", "capacitance", "fanout", "antenna")
_FLOW_ERRORS = {
    Label.TT_AREA: r"\[(GPL-0301|GPL-0302|DPL-0036)\]",
    Label.TT_TIMING: r"\[RSZ-006[04]\]|^(Setup|Hold) violations found",
    Label.TT_BUILD: r"\[(GPL|DPL|GRT|DRT|CTS|RSZ)-\d+\]|Timing constructs found"
    r"|\d+ .*(errors|instances|pins|statements|violations).* found",
}
_REFUSED_SOURCE = re.compile(r" - ERROR +- (.*(?:\bports?\b|erilog module).*)")
_SHOWN_LINES = 5


def conclude(build: Build, error_log: str, job_logs: Mapping[str, str]) -> Build:
    """Fill in the verdict, its label and reason, and the warnings."""
    verdict, label, reason = Verdict.PASS, None, None
    faults = list(_faults(build, error_log, job_logs.get("gds", "")))
    broken = [job for job in JOBS if build.jobs[job] not in (SUCCESS, UNKNOWN)]
    if faults:
        verdict, label = Verdict.TT_FAIL, faults[0][0].value
        reason = "\n".join(words for _, words in faults)
    elif broken:
        verdict, label = Verdict.ERROR, Label.HARNESS_ERROR.value
        job = broken[0]
        lines = _lines(error_log) or failed_step(job_logs.get(job, ""))
        head = f"The {job} job ended as {build.jobs[job]}, and no report blames the design."
        reason = "\n".join([head, *lines[-_SHOWN_LINES:]])
    elif unseen := [job for job in JOBS if build.jobs[job] == UNKNOWN]:
        verdict, reason = Verdict.UNDECIDED, f"There is no result of {' or '.join(unseen)}."
    elif build.gate_level and not build.gate_level.passed:
        verdict, reason = Verdict.UNDECIDED, "The gl_test job ran no test."
    warnings = (*_warnings(build), *build.warnings)
    return msgspec.structs.replace(
        build, verdict=verdict.value, label=label, reason=reason, warnings=warnings
    )


def _faults(build: Build, error_log: str, job_log: str) -> Iterator[tuple[Label, str]]:
    signed_off = list(_sign_off_faults(build))
    yield from signed_off
    if build.jobs["gds"] == FAILURE and not signed_off:
        yield from _early_stop(_lines(error_log), failed_step(job_log))
    for kind, checks in [("Precheck", build.precheck), ("Gate-level test", build.gate_level)]:
        for name, message in checks.failed.items() if checks else ():
            yield Label.TT_BUILD, f"{kind} `{name}` failed: {message}"


def _sign_off_faults(build: Build) -> Iterator[tuple[Label, str]]:
    typical = {name: c for name, c in build.corners.items() if speed(name) == "typical"}
    for check, corners in [("setup", typical), ("hold", build.corners)]:
        if words := misses(check, corners, build.failing_paths):
            yield Label.TT_TIMING, words
    for key, what in _FATAL.items():
        if count := build.violations.get(key):
            yield Label.TT_BUILD, f"The layout has {what}: {count}."


def _early_stop(errors: list[str], step: list[str]) -> Iterator[tuple[Label, str]]:
    for label, pattern in _FLOW_ERRORS.items():
        if any(re.search(pattern, line) for line in errors):
            yield label, "\n".join(["The flow stopped:", *errors[:_SHOWN_LINES]])
            return
    # Before the flow starts there is no report, only the job's log.
    if refusals := [found[1] for line in step if (found := _REFUSED_SOURCE.search(line))]:
        yield Label.TT_CONTRACT, f"Tiny Tapeout's tools refused the sources: {refusals[0]}"


def _warnings(build: Build) -> Iterator[str]:
    others = {name: c for name, c in build.corners.items() if speed(name) != "typical"}
    if words := misses("setup", others, build.failing_paths):
        yield f"{words} The flow lets that pass, but some chips may not work at this clock."
    if counts := [f"{n} {key}" for key in _TOLERATED if (n := build.violations.get(key))]:
        yield f"Violations that the flow lets pass: {', '.join(counts)}."
    if build.jobs["gds"] == SUCCESS and not build.corners:
        yield "No timing figures were seen, so the slow corner may be missed."


def _lines(log: str) -> list[str]:
    return [words for line in log.splitlines() if (words := plain(line))]
