"""Make every single-fault mutant of a task's reference."""

import difflib
import random
from dataclasses import dataclass
from typing import Any

from pyslang import SourceManager
from pyslang.parsing import Token
from pyslang.syntax import SyntaxTree

from tecpatl.mutation.operators import Edit, node_edits, token_edits
from tecpatl.tasks.task import Task


@dataclass(frozen=True)
class Mutant:
    name: str
    """Such as `operator@10:37#2`: the kind, the line and column, and which edit at that place."""
    kind: str
    line: int
    source: str


def generate(task: Task, seed: int | None = None) -> list[Mutant]:
    """The same mutants in the same order for the same seed, which by default is the task's."""
    rng = random.Random(task.seed if seed is None else seed)
    reset = task.reset.port if task.reset else None
    sources = SourceManager()
    tree = SyntaxTree.fromText(task.reference, sources)
    edits: list[Edit] = []

    def visit(node: Any) -> None:
        edits.extend(token_edits(node) if isinstance(node, Token) else node_edits(node, reset, rng))

    tree.root.visit(visit)

    text = task.reference.encode()
    mutants: dict[str, Mutant] = {}
    places: list[str] = []
    for edit in edits:
        part = edit.part or edit.span
        if not all(map(sources.isFileLoc, (edit.span.start, edit.span.end, part.start, part.end))):
            continue  # it came out of a macro, so there is no one place to edit
        start, end = edit.span.start.offset, edit.span.end.offset
        new = edit.template.encode().replace(b"{}", text[part.start.offset : part.end.offset])
        source = (text[:start] + new + text[end:]).decode()
        if source != task.reference and source not in mutants:
            line = sources.getLineNumber(edit.span.start)
            places.append(f"{edit.kind}@{line}:{sources.getColumnNumber(edit.span.start)}")
            name = f"{places[-1]}#{places.count(places[-1])}"
            mutants[source] = Mutant(name, edit.kind, line, source)
    return list(mutants.values())


def diff(task: Task, mutant: Mutant) -> str:
    before, after = task.reference.splitlines(), mutant.source.splitlines()
    return "\n".join(
        difflib.unified_diff(before, after, "reference.v", mutant.name, n=1, lineterm="")
    )
