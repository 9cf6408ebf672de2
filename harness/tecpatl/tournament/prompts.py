"""What a slot is told. The hypothesis and its implementation are one conversation."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import msgspec

from tecpatl.cpu.core import Core
from tecpatl.cpu.evaluation import Evaluation
from tecpatl.cpu.fpga.report import CHIP
from tecpatl.models.protocol import Message
from tecpatl.tasks.files import read_text
from tecpatl.templating import render
from tecpatl.tournament.hypothesis import Category, Hypothesis
from tecpatl.tournament.log import Entry, SlotOutcome
from tecpatl.tournament.referee import Champion, Ruling, gate_figures
from tecpatl.tournament.rule import BOUNDED, Rule
from tecpatl.tournament.sandbox import WHAT_MAY_CHANGE, Files, changed

LESSONS, PHILOSOPHY = "LESSONS.md", "CORE_PHILOSOPHY.md"
_RECENT, _LESSON_LINES = 5, 60


@dataclass(frozen=True)
class Briefing:
    """`proposal`, a number, gives each slot another category to consider."""

    core: Core
    champion: Champion | None = None
    rule: Rule | None = None
    log: Sequence[Entry] = ()

    def hypothesis(self, proposal: int, complaint: str | None = None) -> list[Message]:
        values = self._state(proposal)
        request = _render("hypothesis", files=self.core.rtl, complaint=complaint, **values)
        return [Message("system", _render("system")), Message("user", request)]

    def implementation(
        self, so_far: Sequence[Message], files: Files, last: Ruling | None, *, has_tools: bool
    ) -> list[Message]:
        """A further turn is a fresh one, so a prompt does not grow with the number of them."""
        request = _render(
            "implement",
            files={path: files.get(path) for path in changed(self.core.files, files)},
            report=last and last.feedback,
            has_lost=last and last.outcome == SlotOutcome.REGRESSION,
            has_tools=has_tools,
        )
        return [*so_far, Message("user", request)]

    def instructions(self, proposal: int, attempts: int) -> str:
        """The same, for an agent that has the RTL in its workspace."""
        values = self._state(proposal)
        return _render("workspace", name=self.core.name, attempts=attempts, **values) + "\n"

    def outline(self, proposal: int) -> str:
        return _render("outline", **self._state(proposal)) + "\n"

    def _state(self, proposal: int) -> dict[str, object]:
        folder, categories = self.core.folder, get_args(Category)
        result = self.champion.result if self.champion else None
        notes = {name: _read(folder / name) for name in ("core.yaml", PHILOSOPHY)}
        return {
            "notes": {name: text for name, text in notes.items() if text},
            "figures": figures_of(result),
            "measured": gate_figures(result),
            "chip": CHIP,
            "lessons": _read(folder / LESSONS).splitlines()[-_LESSON_LINES:],
            "recent": [entry for entry in self.log if entry.hypothesis][-_RECENT:],
            "rule": self.rule,
            "bounded": BOUNDED,
            "schema": json.dumps(msgspec.json.schema(Hypothesis)),
            "category": categories[proposal % len(categories)],
        }


def figures_of(result: Evaluation | None) -> str:
    """Where a design's area, time and cycles go, as far as its gates measured them."""
    return _render("figures", **gate_figures(result))


def _read(path: Path) -> str:
    return read_text(path).strip() if path.exists() else ""


def _render(template: str, /, **values: object) -> str:
    values["may_change"] = WHAT_MAY_CHANGE
    return render("tecpatl.tournament", f"{template}.md.j2", **values).strip()
