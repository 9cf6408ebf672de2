"""Collect findings at slang's source locations."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

from tecpatl.gates.result import Finding


class Findings:
    def __init__(self, text: bytes, sources: Any) -> None:
        self.sources = sources
        self._text = text
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split(b"\n"))]
        self._found: dict[Finding, None] = {}

    def offset(self, location: Any) -> int:
        """In the file. What came out of a macro lies where the macro was used."""
        return int(self.sources.getFullyExpandedLoc(location).offset)

    def line(self, location: Any) -> int:
        # Not slang's own line number, which a `line directive can move.
        return bisect_right(self._line_starts, self.offset(location))

    def place(self, location: Any) -> tuple[int | None, int | None]:
        if not location or location.offset > 1 << 30:  # slang's "no location"
            return None, None
        return self.place_at(self.offset(location))

    def place_at(self, offset: int) -> tuple[int, int]:
        offset = max(0, min(offset, len(self._text.rstrip())))
        line = bisect_right(self._line_starts, offset)
        in_front = self._text[self._line_starts[line - 1] : offset]
        return line, len(in_front.decode(errors="ignore")) + 1

    def add(
        self,
        kind: str,
        message: str,
        location: Any,
        *,
        severity: str = "error",
        signal: str | None = None,
    ) -> None:
        self.keep(Finding(kind, message, severity, *self.place(location), signal))

    def keep(self, finding: Finding) -> None:
        self._found[finding] = None  # each instance of a module repeats its findings

    def of_kind(self, *kinds: str) -> list[Finding]:
        return [finding for finding in self._found if finding.kind in kinds]

    def in_order(self) -> list[Finding]:
        return sorted(self._found, key=lambda f: (f.line or 0, f.column or 0))
