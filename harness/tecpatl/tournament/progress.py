"""Say what the gates are doing, so that a slow one is never silent for long."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tecpatl.cpu.progress import OnProgress, Progress

QUIET_SECONDS = 60.0


def step_line(progress: Progress) -> str | None:
    """Of a formal check or a routing that has ended."""
    if not progress.step or progress.seconds is None:
        return None
    return f"  {progress.gate:<8} {progress.step:<20} {progress.seconds:6.1f} s"


@contextmanager
def narrated(say: Callable[[str], None], waiting_for: str = "the tools") -> Iterator[OnProgress]:
    """Says each step as it ends, and every minute which ones are still running."""
    running: dict[tuple[str, str | None], float] = {}
    ended = threading.Event()

    def on_progress(progress: Progress) -> None:
        if progress.seconds is None:
            running[progress.gate, progress.step] = time.monotonic()
        else:
            running.pop((progress.gate, progress.step), None)
        if line := step_line(progress):
            say(line)

    def remind() -> None:
        while not ended.wait(QUIET_SECONDS):
            steps = [
                f"{step or gate} ({(time.monotonic() - since) / 60:.0f} min)"
                for (gate, step), since in running.copy().items()
            ]
            say(f"  still running: {', '.join(steps)}" if steps else f"  waiting for {waiting_for}")

    threading.Thread(target=remind, daemon=True).start()
    try:
        yield on_progress
    finally:
        ended.set()
