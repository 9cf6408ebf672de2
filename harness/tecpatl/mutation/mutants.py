"""Make every single-fault mutant of a task's reference."""

import difflib
import random
from dataclasses import dataclass
from typing import Any

from pyslang import SourceManager
from pyslang.parsing import Token
from pyslang.syntax import SyntaxTree

from tecpatl.mutation.operators import Edit, node_edits, token_edits
from tecpatl.tasks.design import Design, Place
from tecpatl.tasks.task import Task


@dataclass(frozen=True)
class Mutant:
    name: str
    """Such as `operator@10:37#2`: the kind, the line and column, and which edit at that place.

    In a reference of several files, the file's name comes before the line.
    """
    kind: str
    line: int
    """In `source`, which holds all the files."""
    source: str


def generate(task: Task, seed: int | None = None) -> list[Mutant]:
    """The same mutants in the same order for the same seed, which by default is the task's."""
    rng = random.Random(task.seed if seed is None else seed)
    resets = {reset.port for reset in task.interface.resets}
    design, linked, sources = Design.of(task.reference), task.link(task.reference), SourceManager()
    tree = SyntaxTree.fromText(linked.text, sources)
    edits: list[Edit] = []

    def visit(node: Any) -> None:
        edits.extend(
            token_edits(node) if isinstance(node, Token) else node_edits(node, resets, rng)
        )

    tree.root.visit(visit)

    text = linked.text.encode()
    lines = {place: number for number, place in enumerate(design.places(), 1)}

    def locate(location: Any) -> tuple[Place | None, int]:
        """The place in the reference's own files, and the column there, in bytes from 0."""
        before = text[: location.offset]
        return linked.place(before.count(b"\n") + 1), len(before.rpartition(b"\n")[2])

    mutants: dict[str, Mutant] = {}
    places: list[str] = []
    for edit in edits:
        part = edit.part or edit.span
        if not all(map(sources.isFileLoc, (edit.span.start, edit.span.end, part.start, part.end))):
            continue  # it came out of a macro, so there is no one place to edit
        (first, column), (last, end_column) = locate(edit.span.start), locate(edit.span.end)
        if not first or not last or first.file != last.file:
            continue  # it is in a given package, or runs into an included file
        own = design.source_of(first.file).encode()
        start, end = _line_start(own, first.line) + column, _line_start(own, last.line) + end_column
        new = edit.template.encode().replace(b"{}", text[part.start.offset : part.end.offset])
        source = design.with_file(first.file, (own[:start] + new + own[end:]).decode()).text
        if source != task.reference and source not in mutants:
            places.append(f"{edit.kind}@{first if first.file else first.line}:{column + 1}")
            name = f"{places[-1]}#{places.count(places[-1])}"
            mutants[source] = Mutant(name, edit.kind, lines[first], source)
    return list(mutants.values())


def _line_start(text: bytes, line: int) -> int:
    return sum(len(earlier) + 1 for earlier in text.split(b"\n")[: line - 1])


def diff(task: Task, mutant: Mutant) -> str:
    pairs = zip(Design.of(task.reference).files, Design.of(mutant.source).files, strict=True)
    return "\n".join(
        line
        for (name, before), (_, after) in pairs
        for line in difflib.unified_diff(
            before.splitlines(),
            after.splitlines(),
            f"reference/{name}" if name else "reference.v",
            mutant.name,
            n=1,
            lineterm="",
        )
    )
