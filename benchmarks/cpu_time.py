"""Count the CPU time of a benchmark and of all that it starts. Linux only."""

import ctypes
import os
import resource
from contextlib import suppress

import psutil

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)


def cpu_so_far() -> float:
    """Of this process and all that it has started: ended, orphaned, or still serving."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    ended = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(sum(usage[:2]) for usage in ended) + sum(
        sum(p.cpu_times()[:4]) for p in family()[1:]
    )


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]
