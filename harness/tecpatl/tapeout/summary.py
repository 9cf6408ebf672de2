"""A build's record, for people: as text, and as Markdown for a job summary or a release."""

import re

from tabulate import tabulate

from tecpatl.dataset.records import Build, Checks
from tecpatl.gates.result import Verdict
from tecpatl.tapeout.project import provenance
from tecpatl.tapeout.timing import slack, speed

_UNKNOWN = "unknown"


def headline(build: Build) -> str:
    words = f"{build.verdict} ({build.label})" if build.label else build.verdict
    missed = [name for name, c in build.corners.items() if (c.setup_slack_ns or 0) < 0]
    if missed and build.verdict != Verdict.TT_FAIL:
        speeds = sorted({speed(name) or "other" for name in missed})
        words += f", but it misses timing at the {' and '.join(speeds)} corner"
    return words


def text(build: Build) -> str:
    count = {name: _UNKNOWN if n is None else n for name, n in build.violations.items()}
    booth = {True: "on", False: "off", None: _UNKNOWN}[build.booth]
    rows = [
        ("build", f"{build.build_id} of {build.top_module or 'an unknown module'}"),
        ("design", provenance(build.design) if build.design else "not one that Tecpatl emitted"),
        ("run", build.url or "not on GitHub, or not known"),
        ("jobs", ", ".join(f"{job} {conclusion}" for job, conclusion in build.jobs.items())),
        ("settings", f"clock period {_figure(build.clock_period_ns, '{:g} ns')}, Booth {booth}"),
        ("tiles", build.tiles or _UNKNOWN),
        ("cells", _figure(build.cells, "{:,}")),
        ("area", _figure(build.area_um2, "{:,g} µm²")),
        ("utilisation", _figure(build.utilisation, "{:.1%}")),
        ("setup slack", _slacks(build, "setup")),
        ("hold slack", _slacks(build, "hold")),
        ("DRC, LVS", "{drc} DRC, {routing_drc} routing, {lvs} LVS errors".format_map(count)),
        ("precheck", _checks(build.precheck)),
        ("gate level", _checks(build.gate_level)),
        ("versions", ", ".join(f"{k} {v[:12]}" for k, v in build.versions.items()) or _UNKNOWN),
    ]
    parts = [
        tabulate(rows, tablefmt="plain", disable_numparse=True),
        "\n".join(f"warning: {warning}" for warning in build.warnings),
        "\n".join(filter(None, [build.reason, headline(build)])),
    ]
    return "\n\n".join(filter(None, parts))


def markdown(build: Build) -> str:
    link = f"[The run that built it]({build.url})\n\n" if _is_plain_url(build.url) else ""
    return f"## GDS build: {headline(build)}\n\n{link}{fenced(text(build))}"


def fenced(words: str) -> str:
    """Logs and names stay text: no run of backticks in them can close the fence."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", words))])
    return f"{fence}text\n{words}\n{fence}\n"


def _is_plain_url(url: str | None) -> bool:
    return bool(url and re.fullmatch(r"https?://[\w.:/-]+", url))


def _figure(value: float | None, form: str) -> str:
    return _UNKNOWN if value is None else form.format(value)


def _slacks(build: Build, check: str) -> str:
    """The worst of each speed's three wire cases."""
    worst: dict[str, float] = {}
    for name, corner in build.corners.items():
        if (ns := slack(corner, check)) is not None:
            key = speed(name) or name
            worst[key] = min(ns, worst.get(key, ns))
    ranked = sorted(worst.items(), key=lambda item: item[1])
    return ", ".join(f"{ns:+.3f} ns {name}" for name, ns in ranked) or _UNKNOWN


def _checks(checks: Checks | None) -> str:
    if checks is None:
        return _UNKNOWN
    skipped = f", {checks.skipped} skipped" if checks.skipped else ""
    return f"{checks.passed} passed, {len(checks.failed)} failed{skipped}"
