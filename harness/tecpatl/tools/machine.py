"""Notice when the machine, and not its input, decided how a tool ended.

Tools seldom say so. On a full disk Yosys, ABC and Icarus write half a file and exit with 0, and
under the user's own `ulimit` they die just as they do under ours.
"""

import os
import re
import resource
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from tecpatl.errors import HarnessError
from tecpatl.tools.deadline import check_deadline
from tecpatl.tools.limits import MEBIBYTE, OUT_OF_MEMORY, Completed, Limits, conclude

SPARE_MIB = 8
"""Kept free, so that a disk is seen to fill even if a tool then deletes what filled it."""
SPARE_FILES = 32
LOOK_SECONDS = 0.02

# Below these, a tool may fail as it starts, in any words. Python would also save half its bytecode.
_LEAST = (
    (resource.RLIMIT_AS, "-v", 512 * MEBIBYTE, 1024),
    (resource.RLIMIT_DATA, "-d", 512 * MEBIBYTE, 1024),
    (resource.RLIMIT_STACK, "-s", MEBIBYTE, 1024),
    (resource.RLIMIT_FSIZE, "-f", MEBIBYTE, 1024),
    (resource.RLIMIT_NOFILE, "-n", 32, 1),
    (resource.RLIMIT_CPU, "-t", 2, 1),
)
_USUAL_STACK_MIB = 7  # macOS gives a little under Linux's 8
_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM)
# How iverilog's shell and Yosys report a child that died of a signal.
_CHILD_DIED = re.compile(r"Segmentation fault|Aborted|File size limit exceeded|ABC.* failed")
_CANNOT_FORK = re.compile(r"^\S*sh: (\d+: Cannot fork|fork: )", re.M)
_SIX_PROCESSES = "( ( ( ( ( : ) && : ) && : ) && : ) && : ) && :"
_NO_PROCESSES = (
    "The machine will start no more processes or threads.\n"
    "Run fewer jobs at once, or raise `ulimit -u`."
)

# Tools that run side by side share the machine, so what one of them finds counts for all.
_latest_shortage: HarnessError | None = None


class Watch:
    """One run of a tool. Raises `HarnessError` wherever the result could be the machine's doing."""

    def __init__(self, name: str, folder: Path, wanted: Limits) -> None:
        check_deadline()
        self._name, self._folder, self._wanted = name, folder, wanted
        self.limits = _granted(wanted)
        """What the tool is to run under: no more than the machine allows us."""
        self._earlier = _latest_shortage
        require_room(folder)

    def look(self) -> None:
        """To be called every `LOOK_SECONDS` while the tool runs: room can go and come back."""
        note_room(self._folder)

    def conclude(self, status: int, cpu_seconds: float, log: str) -> Completed:
        check_deadline()
        require_room(self._folder)
        _try_writing(self._folder)
        completed = conclude(status, cpu_seconds, self._folder / log, self.limits)
        if status and (_CANNOT_FORK.search(completed.output) or not _can_start_processes()):
            raise _shortage(_NO_PROCESSES)
        if _latest_shortage is not self._earlier:
            raise HarnessError(str(_latest_shortage))
        if option := self._lower_limit_met(completed):
            raise HarnessError(
                f"{self._name} failed under this machine's `ulimit {option}`, which is lower than "
                "Tecpatl's own limit.\nRaise it, and try again."
            )
        if -status in _OUTSIDE and completed.exceeded is None:
            raise HarnessError(
                f"{self._name} was stopped by {signal.Signals(-status).name} within its limits: "
                "it stalled, or the machine ran out of memory. Try again."
            )
        return completed

    def _lower_limit_met(self, completed: Completed) -> str | None:
        """A tool that stays within a lower limit ends as it would have under ours."""
        wanted, limits = self._wanted, self.limits
        if (completed.exceeded or "").endswith("CPU time"):
            return "-t" if limits.cpu_seconds < wanted.cpu_seconds else None
        crashed = not 0 <= completed.status < 126 or bool(_CHILD_DIED.search(completed.output))
        if crashed or OUT_OF_MEMORY.search(completed.output):
            memory = (wanted.memory_mib or float("inf")) * MEBIBYTE
            if _allowed(resource.RLIMIT_AS) < memory:
                return "-v"
            if _allowed(resource.RLIMIT_DATA) < memory:
                return "-d"
            if _allowed(resource.RLIMIT_STACK) < _USUAL_STACK_MIB * MEBIBYTE:
                return "-s"
        if limits.output_mib < wanted.output_mib:
            sizes = (file.lstat().st_size for file in self._folder.rglob("*"))
            if crashed or max(sizes) >= limits.output_mib * MEBIBYTE:
                return "-f"
        return None


def _allowed(kind: int) -> float:
    """For the limits that we set, the hard one. A tool inherits the soft one of the others."""
    soft, hard = resource.getrlimit(kind)
    ours = kind in (resource.RLIMIT_CPU, resource.RLIMIT_AS, resource.RLIMIT_FSIZE)
    limit = hard if ours else soft
    return float("inf") if limit == resource.RLIM_INFINITY else limit


def _granted(wanted: Limits) -> Limits:
    for kind, option, least, unit in _LEAST:
        if (allowed := _allowed(kind)) < least:
            raise HarnessError(
                f"This machine's `ulimit {option}` is {allowed // unit}, and the tools need at "
                f"least {least // unit}.\nRaise it, and try again."
            )
    memory = wanted.memory_mib
    return replace(
        wanted,
        # The hard limit lies a second after the one that we give.
        cpu_seconds=int(min(wanted.cpu_seconds, _allowed(resource.RLIMIT_CPU) - 1)),
        memory_mib=memory and int(min(memory, _allowed(resource.RLIMIT_AS) / MEBIBYTE)),
        output_mib=int(min(wanted.output_mib, _allowed(resource.RLIMIT_FSIZE) / MEBIBYTE)),
    )


def has_room(folder: Path) -> bool:
    disk = os.statvfs(folder)
    # A file system that does not count its blocks, or its files, reports a total of 0.
    return (not disk.f_blocks or disk.f_bavail * disk.f_frsize >= SPARE_MIB * MEBIBYTE) and (
        not disk.f_files or disk.f_favail >= SPARE_FILES
    )


def require_room(folder: Path) -> None:
    if not has_room(folder):
        raise no_room()


def note_room(folder: Path) -> None:
    """If there is none, no tool that is running now will be believed."""
    with suppress(HarnessError, OSError):
        require_room(folder)


def no_room() -> HarnessError:
    # The folder is not named: this goes into traces, and a path can name the user.
    return _shortage(
        f"The disk of the tools' folder is full, or nearly: they need {SPARE_MIB} MiB and "
        f"{SPARE_FILES} files to spare.\nMake room, or set TMPDIR to a folder on another disk."
    )


def _try_writing(folder: Path) -> None:
    """A quota does not show in the disk's free space."""
    try:
        with TemporaryFile(dir=folder) as probe:
            probe.write(bytes(64 * 1024))
    except OSError as error:
        raise _shortage(f"The tools cannot write to their folder: {error.strerror}.") from error


def _can_start_processes() -> bool:
    """iverilog fails without a word when it cannot start one of its stages."""
    try:
        probe = os.posix_spawn("/bin/sh", ["sh", "-c", f"exec 2>&-; {_SIX_PROCESSES}"], {})
    except BlockingIOError:
        return False
    return os.waitpid(probe, 0)[1] == 0


def _shortage(message: str) -> HarnessError:
    global _latest_shortage
    _latest_shortage = HarnessError(message)
    return HarnessError(message)


@contextmanager
def own_shortages() -> Iterator[None]:
    """Python itself can be refused memory, a thread or a process."""
    try:
        yield
    except (MemoryError, ImportError) as error:
        if isinstance(error, ImportError) and "failed to map segment" not in str(error):
            raise
        raise HarnessError(
            "Tecpatl ran out of memory.\nRun fewer jobs at once, or raise `ulimit -v` or `-d`."
        ) from error
    except RuntimeError as error:
        if "can't start new thread" not in str(error):
            raise
        raise _shortage(f"{_NO_PROCESSES[:-1]} or `ulimit -v`.") from error
