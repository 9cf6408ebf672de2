"""The static site: an overview, and a page for each task, core and run. It has no scripts."""

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from operator import attrgetter
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tecpatl.dataset.estimates import Estimate
from tecpatl.dataset.failures import steps
from tecpatl.dataset.folder import regenerating
from tecpatl.dataset.reader import read_runs
from tecpatl.dataset.run import Run
from tecpatl.dataset.summary import summary_of, task_name
from tecpatl.gates.feedback import summary
from tecpatl.inert import inert
from tecpatl.reports import charts, cores, listing, story, table, tables, waveform
from tecpatl.reports.markdown import safe_url
from tecpatl.reports.report import Report
from tecpatl.tournament.chart import draw

_FEATURED = 6


@dataclass(frozen=True, slots=True)
class Entry:
    """A run, as the lists show it."""

    run_id: str
    task: str
    model: str
    spec_level: str
    origin: str
    time: str
    ending: str
    verdicts: tuple[str, ...]
    left_out: str | None
    repaired: str | None
    """The label of the failure that the passing design mended."""
    mode: str


def build_site(report: Report, traces: Sequence[Path], folder: Path) -> Path:
    """Returns the front page. It reads the runs again, and their damage is already reported."""
    by_task: defaultdict[str, list[Entry]] = defaultdict(list, {name: [] for name in report.tasks})
    for build in report.builds:
        by_task.update({build.design.task: []} if build.design else {})
    with regenerating(folder, "site", ["runs/*.html", "tasks/*.html", "cores/*.html"]) as draft:
        for run in read_runs(traces, lambda _: None):
            by_task[task_name(run)].append(entry := _entry(run, report))
            _write(
                draft / "runs" / f"{slug(entry.run_id)}.html",
                "run",
                run=run,
                entry=entry,
                steps=steps(run),
            )
        for name, entries in by_task.items():
            entries.sort(key=attrgetter("time", "run_id"), reverse=True)
            page = draft / "tasks" / f"{slug(name)}.html"
            _write(
                page,
                "task",
                name=name,
                task=report.tasks.get(name),
                entries=entries,
                strength=report.strength.get(name),
            )
        traced = {entry.run_id for entries in by_task.values() for entry in entries}
        for name, log in report.cores.items():
            chart = base64.b64encode(draw(name, log)).decode()
            page = draft / "cores" / f"{slug(name)}.html"
            _write(page, "core", name=name, log=log, chart=chart, traced=traced)
        _write(
            draft / "index.html",
            "index",
            report=report,
            by_task=dict(sorted(by_task.items())),
            featured=_featured([entry for entries in by_task.values() for entry in entries]),
        )
        (draft / "style.css").write_bytes((files(__package__) / "templates/style.css").read_bytes())
    return folder / "index.html"


def slug(name: str) -> str:
    """A name for a file or an anchor. Names come from traces, so one could hold a path."""
    if re.fullmatch("[a-z0-9_]{1,64}", name):
        return name
    plain = re.sub("[^a-z0-9]+", "_", name.lower())[:40]
    return f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _entry(run: Run, report: Report) -> Entry:
    brief, told = summary_of(run), steps(run)
    left_out = report.results.why_left_out(brief)
    mended = next((step.before for step in told if step.passed and step.number), None)
    return Entry(
        run.head.run_id,
        brief.task,
        brief.model,
        brief.spec_level,
        brief.origin,
        brief.time,
        story.ending(run),
        tuple(step.record.verdict for step in told),
        tables.LEFT_OUT.get(left_out) if left_out else None,
        mended.record.label if mended and mended.failed else None,
        brief.mode,
    )


def _featured(entries: Sequence[Entry]) -> list[Entry]:
    """The latest repair of each task, newest first."""
    newest = attrgetter("time", "run_id")
    repairs = sorted(
        (entry for entry in entries if entry.repaired and not entry.left_out), key=newest
    )
    return sorted({e.task: e for e in repairs}.values(), key=newest, reverse=True)[:_FEATURED]


def _write(path: Path, template: str, **values: object) -> None:
    path.parent.mkdir(exist_ok=True)
    root = "" if template == "index" else "../"
    path.write_text(
        _environment().get_template(f"{template}.html.j2").render(values, root=root), "utf-8"
    )


def _shown(value: object) -> object:
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return inert(value.replace("\r\n", "\n"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tecpatl.reports"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        charts=charts, cores=cores, listing=listing, story=story, tables=tables, waveform=waveform
    )
    environment.filters.update(
        slug=slug,
        text=table.text,
        percent=table.percent,
        interval=table.interval,
        counted=table.count,
        safe_url=safe_url,
        summary=summary,
    )
    environment.tests.update(
        name=lambda cell: isinstance(cell, table.Name),
        estimate=lambda cell: isinstance(cell, Estimate),
    )
    return environment
