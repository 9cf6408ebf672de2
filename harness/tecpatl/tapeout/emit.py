"""Write a Tiny Tapeout project: our files only, to be laid over the official template."""

import dataclasses
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import yaml

from tecpatl import testbench
from tecpatl.dataset.records import Design
from tecpatl.errors import InputError
from tecpatl.gates.tapeout.build import clock_period_ns
from tecpatl.gates.tapeout.info import is_placeholder
from tecpatl.gates.tapeout.own_test import wrapper
from tecpatl.tapeout.project import (
    DESIGN_FILE,
    TOP_FILE,
    Manifest,
    edited_files,
    provenance,
    read_manifest,
    write_project,
)
from tecpatl.tasks import shuttle
from tecpatl.tasks.files import read_text
from tecpatl.tasks.task import Task
from tecpatl.templating import render

_IMPORTED = re.compile(r"(?:from |tecpatl\.testbench)\.(\w+)")
_RENDERED = ("README.md", "docs/info.md", "test/Makefile")
_LONGEST_WORDS = 50


def shuttle_metadata(task: Task) -> shuttle.Tapeout:
    if task.tapeout is None:
        raise InputError(
            f"{task.name} is no Tiny Tapeout task: its task.json has no `tapeout` section. "
            "tt_wrapper is one."
        )
    texts = (task.tapeout.description, task.tapeout.how_it_works, task.tapeout.how_to_test)
    if any(map(is_placeholder, texts)):
        raise InputError(
            f"The datasheet of {task.name} is still the one that `tecpatl new` wrote. Describe "
            "your design in the `tapeout` section of its task.json."
        )
    return task.tapeout


def unique_name(author: str, title: str, content: str) -> str:
    """For a top module. No two projects of a shuttle may share one."""
    words = re.findall(r"[a-z0-9]+", f"{author} {title}".lower())
    digest = hashlib.sha256("\n".join((author, title, content)).encode()).hexdigest()[:6]
    return shuttle.PREFIX + f"{'_'.join(words[:5])[:_LONGEST_WORDS]}_{digest}".lstrip("_")


def emit(
    task: Task,
    design: Design,
    folder: Path,
    *,
    author: str,
    period_ns: float | None = None,
    booth: bool | None = None,
    top: str | None = None,
    replace: bool = False,
    cure: str = "Emit to another folder with --out, or give --replace.",
) -> Manifest:
    """Settings that are None are the task's.

    Without `replace`, no edit in `folder` is lost: the error then ends with `cure`.
    """
    tapeout = shuttle_metadata(task)
    if not author.strip():
        raise InputError("Tiny Tapeout refuses a project with no author. Give one with --author.")
    # Several files go out joined, as they were judged. The flow has its own rules for includes.
    sources = {DESIGN_FILE: task.link(design.verilog).text}
    sources |= {f"{n}.v": text for n, text in task.given.items()}
    if top and top != task.module:
        _require_free(top, sources.values())
        pins = {"inputs": shuttle.INPUTS, "outputs": shuttle.OUTPUTS}
        sources[TOP_FILE] = render(__package__, "top.v.j2", top=top, module=task.module, **pins)
        task = dataclasses.replace(task, module=top)
    manifest = Manifest(
        schema_version=1,
        design=design,
        top_module=task.module,
        tiles=tapeout.tiles,
        clock_period_ns=period_ns or clock_period_ns(tapeout.clock_hz),
        booth=tapeout.booth if booth is None else booth,
        sources=tuple(sources),
        files={},
    )
    clock_hz = round(1e9 / period_ns) if period_ns else tapeout.clock_hz
    values = {"task": task, "manifest": manifest, "provenance": provenance(design)}
    contents = {
        "info.yaml": _info(task, manifest, author.strip(), clock_hz),
        **{f"src/{name}": text for name, text in sources.items()},
        **{f"test/{name}": text for name, text in _test_files(task).items()},
        **{n: render("tecpatl.tapeout", f"{Path(n).name}.j2", **values) for n in _RENDERED},
    }
    if not replace:
        _protect(folder, contents, cure)
    return write_project(folder, manifest, contents)


def _require_free(top: str, sources: Iterable[str]) -> None:
    if not re.fullmatch(rf"{shuttle.PREFIX}\w{{1,80}}", top, re.A):
        raise InputError(f"A top module's name is {shuttle.PREFIX} and then letters, digits and _.")
    if any(re.search(rf"\b{top}\b", source) for source in sources):
        raise InputError(f"The design already uses the name {top}. Choose another with --top.")


def _protect(folder: Path, contents: dict[str, str], cure: str) -> None:
    if (earlier := read_manifest(folder)) is None:
        if folder.is_dir() and any(folder.iterdir()):
            raise InputError(f"{folder} holds files that Tecpatl did not emit. {cure}")
    elif edited := edited_files(folder, earlier, contents):
        raise InputError(f"This would lose the edits to {', '.join(edited)} in {folder}.\n{cure}")


def _info(task: Task, manifest: Manifest, author: str, clock_hz: int) -> str:
    tapeout = shuttle_metadata(task)
    project = {
        "title": task.title,
        "author": author,
        "description": tapeout.description,
        "language": "Verilog",
        "clock_hz": clock_hz,
        "tiles": manifest.tiles,
        "top_module": manifest.top_module,
        "source_files": list(manifest.sources),
    }
    info = {"yaml_version": 6, "project": project, "pinout": dict(tapeout.pinout)}
    return yaml.safe_dump(info, sort_keys=False, allow_unicode=True, width=100)


def _test_files(task: Task) -> dict[str, str]:
    """The testbench that judged the design, unchanged, with all that it reads."""
    beside = [*sorted(task.folder.glob("*.py")), task.folder / "task.json"]
    own = {"test.py" if p == task.testbench else p.name: read_text(p) for p in beside}
    helpers = _helpers("".join(own.values()))
    # A test may read the spec's examples itself, or through a helper.
    if any("spec.md" in source for source in (*own.values(), *helpers.values())):
        own["spec.md"] = read_text(task.folder / "spec.md")
    return {
        **own,
        "tb.v": wrapper(task),
        "tecpatl/__init__.py": '''"""The part of Tecpatl that test.py imports."""\n''',
        **{f"tecpatl/testbench/{name}.py": text for name, text in helpers.items()},
    }


def _helpers(source: str) -> dict[str, str]:
    """The modules of `tecpatl.testbench` that a source imports, directly or not."""
    folder = Path(testbench.__file__).parent
    found: dict[str, str] = {}
    waiting = ["__init__", *_IMPORTED.findall(source)]
    while waiting:
        if (name := waiting.pop()) not in found and (path := folder / f"{name}.py").exists():
            found[name] = read_text(path)
            waiting += _IMPORTED.findall(found[name])
    return found
