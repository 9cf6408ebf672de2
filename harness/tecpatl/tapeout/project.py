"""An emitted project, and the manifest that says where its design came from."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from tecpatl.dataset.records import Design
from tecpatl.errors import InputError
from tecpatl.gates.tapeout.build import sources_sha256
from tecpatl.tasks.files import read_text

# Both artifacts of the flow carry src/, so every build says for itself whose design it holds.
MANIFEST = "src/tecpatl.json"
DESIGN_FILE = "project.v"
TOP_FILE = "top-module.v"
"""Holds a module that only gives the design another name. No given module is so named."""

Name = Annotated[str, Meta(pattern=r"^\w[\w.+ -]*$")]
InnerPath = Annotated[str, Meta(pattern=r"^\w[\w.+ -]*(/\w[\w.+ -]*)*$")]
"""No part begins with a dot, so it can name neither a parent folder nor git's own files."""
Document = TypeVar("Document", bound=Struct)


class Manifest(Struct, frozen=True, kw_only=True):
    schema_version: Literal[1]
    design: Design
    top_module: str
    tiles: str
    clock_period_ns: Annotated[float, Meta(gt=0)]
    booth: bool
    sources: tuple[Name, ...]
    """In src/: the design, then the given modules, and `TOP_FILE` if there is one."""
    files: dict[InnerPath, str]
    """The SHA-256 of every other file that was written, by which an edit is noticed."""

    def __post_init__(self) -> None:
        msgspec.convert(self.design.task, Name)  # it becomes a folder of the traces


def read_json(path: Path, kind: type[Document]) -> Document:
    try:
        return msgspec.json.decode(read_text(path), type=kind)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}. Tecpatl writes this file: restore it.") from error


def to_json(document: Struct) -> str:
    return msgspec.json.format(msgspec.json.encode(document).decode()) + "\n"


def read_manifest(project: Path) -> Manifest | None:
    return read_json(project / MANIFEST, Manifest) if (project / MANIFEST).exists() else None


def holds_its_design(project: Path, manifest: Manifest) -> bool:
    paths = {name: project / "src" / name for name in manifest.sources}
    if not all(path.is_file() for path in paths.values()):
        return False
    texts = {name: read_text(path) for name, path in paths.items()}
    if TOP_FILE in texts and _sha256(texts.pop(TOP_FILE)) != manifest.files.get(f"src/{TOP_FILE}"):
        return False
    return sources_sha256([*texts.values()]) == manifest.design.sources_sha256


def edited_files(project: Path, manifest: Manifest, wanted: Mapping[str, str]) -> list[str]:
    """Those that hold someone's work, which writing `wanted` over the project would lose."""
    present = {
        name: read_text(project / name)
        for name in {*manifest.files, *wanted}
        if (project / name).is_file()
    }
    return sorted(
        name
        for name, text in present.items()
        if text != wanted.get(name) and _sha256(text) != manifest.files.get(name)
    )


def write_project(project: Path, manifest: Manifest, files: Mapping[str, str]) -> Manifest:
    """Write `files`, and remove those that only an earlier manifest lists."""
    earlier = read_manifest(project)
    stale: Iterable[str] = earlier.files.keys() - files.keys() if earlier else ()
    hashes = {name: _sha256(text) for name, text in sorted(files.items())}
    manifest = msgspec.structs.replace(manifest, files=hashes)
    for name in stale:
        path_in(project, name).unlink(missing_ok=True)
    for name, text in {**files, MANIFEST: to_json(manifest)}.items():
        path = path_in(project, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return manifest


def path_in(project: Path, name: str) -> Path:
    if (project / name).resolve() != project.resolve() / name:
        raise InputError(f"{name} is a link, which is not written through. Make it a plain file.")
    return project / name


def provenance(design: Design) -> str:
    """Where a design came from, as a phrase."""
    if design.origin == "reference":
        return f"the reference design of the task {design.task}, not the result of a benchmark run"
    if design.origin == "record":
        return f"a record design of the challenge {design.task}"
    if design.origin != "trace":
        return f"a design file for the task {design.task}, not the result of a benchmark run"
    author = "a script, not a model" if design.scripted else design.model
    if design.mutant:
        author = f"{author}: a repair of {design.mutant}, one of the task's known wrong designs"
    return f"attempt {design.attempt} of run {design.run_id} on the task {design.task}, by {author}"


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
