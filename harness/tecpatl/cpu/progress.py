"""What an evaluation says of itself while it runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """Each gate, and each step of a slow one, reports as it begins and again as it ends."""

    gate: str
    step: str | None = None
    """A formal check, such as `alu` or `alu (cover)`, or a routing, such as `seed 1`."""
    seconds: float | None = None
    """How long it took, by the clock. None as it begins."""


OnProgress = Callable[[Progress], None]
"""Steps run in parallel, so it is called from several threads."""


def silent(progress: Progress) -> None:
    pass


@contextmanager
def reported(on_progress: OnProgress, gate: str, step: str | None = None) -> Iterator[None]:
    on_progress(Progress(gate, step))
    started = time.monotonic()
    yield
    on_progress(Progress(gate, step, round(time.monotonic() - started, 3)))
