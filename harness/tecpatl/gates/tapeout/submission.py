"""What is handed to the shuttle."""

from dataclasses import dataclass
from pathlib import Path

DESIGN_FILE = "design.v"


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    path: Path | None = None
    """Where it lies on disk, if it does. Files that it includes are found from there."""


@dataclass(frozen=True)
class Submission:
    top: str
    tiles: str
    sources: tuple[Source, ...]
    booth: bool = False
    analog: bool = False
    defines: tuple[str, ...] = ()
    custom_flow: str | None = None
    """A flow setting that we do not follow. With one, what our Yosys refuses proves nothing."""
