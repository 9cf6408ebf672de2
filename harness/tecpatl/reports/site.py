"""The static site: an overview, and a page for each task, model, class of failure, core and run."""

import gzip
import hashlib
import re
import shlex
from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files
from operator import attrgetter
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from tecpatl.dataset.estimates import Estimate
from tecpatl.dataset.failures import steps
from tecpatl.dataset.folder import regenerating
from tecpatl.dataset.reader import read_runs
from tecpatl.dataset.stats import grouped
from tecpatl.gates.feedback import summary
from tecpatl.inert import inert
from tecpatl.reports import charts, cores, glossary, listing, plots, story, table, tables, waveform
from tecpatl.reports.entries import Entry, Failed, entry_of
from tecpatl.reports.markdown import safe_url
from tecpatl.reports.report import Report
from tecpatl.tasks.record import history

_FEATURED = 6
_OURS = ["runs/*.*", *(f"{kind}/*.html" for kind in ("tasks", "cores", "models", "labels"))]


def build_site(
    report: Report, traces: Sequence[Path], folder: Path, repository: str | None = None
) -> Path:
    """Returns the front page. It reads the runs again, and their damage is already reported."""
    slots = {slot.run_id: (name, slot) for name, log in report.cores.items() for slot in log}
    with regenerating(folder, "site", _OURS) as draft:
        write = partial(_write, draft, repository=repository, report=report)
        entries = []
        for run in read_runs(traces, lambda _: None):
            entries.append(entry := entry_of(run, told := steps(run), report))
            stem = f"runs/{slug(entry.run_id)}"
            write(stem, "run", run=run, entry=entry, steps=told, slot=slots.get(entry.run_id))
            (draft / f"{stem}.jsonl.gz").write_bytes(gzip.compress(run.path.read_bytes(), mtime=0))
            for step in told:
                if (design := step.record.verilog) is not None:
                    (draft / f"{stem}-{step.number}.v").write_bytes(design.encode(errors="replace"))
        entries.sort(key=attrgetter("time", "run_id"), reverse=True)
        built = {build.design.task for build in report.builds if build.design}
        by_task: dict[str, list[Entry]] = {name: [] for name in (*report.tasks, *built)}
        by_task = dict(sorted((by_task | grouped(entries, attrgetter("task"))).items()))
        by_model, by_label = grouped(entries, attrgetter("model")), _by_label(entries)
        for name, own in by_task.items():
            task = report.tasks.get(name)
            has_records = any(each.name == name for each in report.records)
            records = history(task) if task and has_records else ()
            write(f"tasks/{slug(name)}", "task", name=name, task=task, entries=own, records=records)
        for name, own in by_model.items():
            write(f"models/{slug(name)}", "model", name=name, entries=own)
        for name, found in by_label.items():
            write(f"labels/{slug(name)}", "label", name=name, found=found)
        traced = {entry.run_id for entry in entries}
        for name, log in report.cores.items():
            write(f"cores/{slug(name)}", "core", name=name, log=log, traced=traced)
        write("browse", "browse", by_task=by_task, by_model=by_model, by_label=by_label)
        write("data", "data")
        write("index", "index", featured=_featured(entries))
        for name in ("style.css", "search.js"):
            (draft / name).write_bytes((files(__package__) / "templates" / name).read_bytes())
    return folder / "index.html"


def slug(name: str) -> str:
    """A name for a file or an anchor. Names come from traces, so one could hold a path."""
    if re.fullmatch("[a-z0-9_]{1,64}", name):
        return name
    plain = re.sub("[^a-z0-9]+", "_", name.lower())[:40]
    return f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _by_label(entries: Sequence[Entry]) -> dict[str, list[tuple[Entry, Failed]]]:
    """The commonest first."""
    found = grouped([(e, f) for e in entries for f in e.failures], lambda pair: pair[1].label)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def _featured(entries: Sequence[Entry]) -> list[Entry]:
    """The latest repair of each task, newest first."""
    newest = attrgetter("time", "run_id")
    repairs = sorted(
        (entry for entry in entries if entry.repaired and not entry.left_out), key=newest
    )
    return sorted({e.task: e for e in repairs}.values(), key=newest, reverse=True)[:_FEATURED]


def _write(site: Path, page: str, template: str, /, **values: object) -> None:
    (path := site / f"{page}.html").parent.mkdir(exist_ok=True)
    root = "../" * page.count("/")
    path.write_text(
        _environment().get_template(f"{template}.html.j2").render(values, root=root), "utf-8"
    )


def _rendered(spec: str) -> Markup:
    """A spec may be anyone's text, so it gets no HTML, link or image, and no page's heading."""
    parser = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    tokens = parser.parse(inert(spec))
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = "h3" if token.tag == "h1" else "h4"
    return Markup(parser.renderer.render(tokens, parser.options, {}))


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
        charts=charts,
        cores=cores,
        glossary=glossary,
        listing=listing,
        plots=plots,
        story=story,
        tables=tables,
        waveform=waveform,
    )
    environment.filters.update(
        slug=slug,
        text=table.text,
        percent=table.percent,
        interval=table.interval,
        counted=table.count,
        safe_url=safe_url,
        summary=summary,
        rendered=_rendered,
        quoted=shlex.quote,
    )
    environment.tests.update(
        name=lambda cell: isinstance(cell, table.Name),
        estimate=lambda cell: isinstance(cell, Estimate),
    )
    return environment
