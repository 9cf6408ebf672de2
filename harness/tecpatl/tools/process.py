"""Run a program so that it sees no secrets, keeps to its limits and cannot outlive us."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from tecpatl.errors import HarnessError
from tecpatl.tools.limits import Completed, Limits, conclude

Argv = Sequence[str | Path]

# The program gets a process group of its own, and a watcher in it that reads a pipe from us.
# However we end, even by SIGKILL, the pipe closes and the watcher kills the whole group.
_TETHER = """\
exec 9<&0 <"$1"; shift
( read -r _ <&9; kill -s KILL 0 ) >/dev/null 2>&1 &
exec 9<&-
ulimit -c 0
{ulimits}
exec "$@"
"""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tecpatl-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


def bare_environment(folder: Path) -> dict[str, str]:
    """An environment built from nothing, so that no key can be in it."""
    return {"PATH": os.defpath, "HOME": str(folder), "TMPDIR": str(folder), "LC_ALL": "C"}


@contextmanager
def tethered(
    argv: Argv,
    folder: Path,
    *,
    env: Mapping[str, str],
    stdout: IO[bytes],
    stderr: IO[bytes] | None = None,
    stdin: Path | None = None,
    limits: Limits | None = None,
    pass_fds: Sequence[int] = (),
) -> Iterator[subprocess.Popen[bytes]]:
    """Start a program with exactly `env`. It and its children die when the block or we end."""
    script = _TETHER.format(ulimits=_ulimits(limits) if limits else "")
    process = subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", stdin or os.devnull, *argv],
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr or stdout,
        pass_fds=pass_fds,
        start_new_session=True,
    )
    with process:
        try:
            yield process
        finally:
            _kill_group(process)


def run(
    argv: Argv,
    folder: Path,
    limits: Limits | None = None,
    *,
    env: Mapping[str, str] | None = None,
    log: str = "tool.log",
) -> Completed:
    """Run a tool to its end in `folder`, with a bare environment plus `env`."""
    limits = limits or Limits()
    name = Path(argv[0]).name
    environment = {**bare_environment(folder), **(env or {})}
    with (
        (folder / log).open("wb") as sink,
        tethered(argv, folder, env=environment, stdout=sink, limits=limits) as process,
    ):
        watchdog = threading.Timer(limits.stall_seconds, _kill_group, [process])
        watchdog.daemon = True
        watchdog.start()
        try:
            _, wait_status, usage = os.wait4(process.pid, 0)
        finally:
            watchdog.cancel()
        process.returncode = os.waitstatus_to_exitcode(wait_status)
    completed = conclude(process.returncode, usage.ru_utime + usage.ru_stime, folder / log, limits)
    return blame_outsiders(completed, name)


def blame_outsiders(completed: Completed, name: str) -> Completed:
    """A tool that was killed from outside says nothing about its input."""
    outside = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP, -signal.SIGALRM)
    if completed.status in outside and completed.exceeded is None:
        raise HarnessError(
            f"{name} was stopped by {signal.Signals(-completed.status).name} within its limits: "
            "it stalled, or the machine ran out of memory. Try again."
        )
    return completed


def _ulimits(limits: Limits) -> str:
    # The soft limit's signal names the cause. The hard one, a second later, cannot be ignored.
    lines = [
        f"ulimit -t {limits.cpu_seconds + 1}",
        f"ulimit -S -t {limits.cpu_seconds}",
        f"ulimit -f {limits.output_mib * 2048}",
    ]
    if limits.memory_mib:
        lines.append(f"ulimit -v {limits.memory_mib * 1024} 2>/dev/null")
    return "\n".join(lines)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
