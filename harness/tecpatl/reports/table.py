"""A table as data. The terminal, Markdown and the site each print it their own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from tecpatl.dataset.estimates import Estimate

NOTHING = "–"


@dataclass(frozen=True)
class Name:
    """Text from a trace, which nothing may interpret."""

    text: str
    task: bool = False
    """It names a task, so the site can link to it."""
    url: str | None = None
    core: bool = False

    def __str__(self) -> str:
        return self.text


Cell = str | int | Name | Estimate | None
Sentence = Sequence[str | Name]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str | Sentence] = ()
    empty: str = "No runs yet."
    scope: str = ""
    """What the figures are. The README prints this in place of the notes."""

    @property
    def sentences(self) -> list[Sentence]:
        return [[note] if isinstance(note, str) else note for note in self.notes if note]

    @property
    def holds_names(self) -> list[bool]:
        """For each column. Names are aligned left, and figures right."""
        cells = zip(*self.rows, strict=True)
        return [any(isinstance(cell, Name) for cell in column) for column in cells]


def text(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        return f"{percent(cell.value)} ({interval(cell)})"
    if isinstance(cell, int):
        return f"{cell:,}"
    return NOTHING if cell is None else str(cell)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def interval(estimate: Estimate) -> str:
    return f"{estimate.low * 100:.0f}–{estimate.high * 100:.0f}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str]) -> list[str | Name]:
    return [part for name in names for part in (", ", Name(name))][1:]
