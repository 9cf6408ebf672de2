"""Tell the user of waits and surprises, on standard error, which `--json` leaves free."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def announce(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total): a bar on a terminal, and a line per tenth in a log."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    said = 0

    def update(done: int, total: int) -> None:
        nonlocal said
        bar.update(line, completed=done, total=total)
        if not console.is_terminal and (tenths := 10 * done // total) > said:
            said = tenths
            announce(f"{title}: {10 * tenths}%")

    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        line = bar.add_task(title, total=None)
        yield update
