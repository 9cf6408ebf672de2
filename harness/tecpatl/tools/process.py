"""Run a program so that it sees no secrets, keeps to its limits and cannot outlive us."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from weakref import WeakSet

from tecpatl.tools.deadline import seconds_left
from tecpatl.tools.limits import Completed, Limits
from tecpatl.tools.machine import LOOK_SECONDS, Watch, own_shortages
from tecpatl.tools.scratch import scratch_folder as scratch_folder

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


# A tool or a server ends when its pipe from us closes, which a fork of ours must not prevent.
# No fork happens while a pipe is being made, and in the fork each is cut off.
starting = threading.RLock()
_private_pipes: WeakSet[IO[bytes]] = WeakSet()


def keep_from_forks(pipe: IO[bytes]) -> None:
    """Hold `starting` from before the pipe is made."""
    _private_pipes.add(pipe)


def _cut_pipes() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for pipe in _private_pipes:
        if not pipe.closed:
            os.dup2(nothing, pipe.fileno(), inheritable=False)
    os.close(nothing)


os.register_at_fork(
    before=starting.acquire, after_in_parent=starting.release, after_in_child=starting.release
)
os.register_at_fork(after_in_child=_cut_pipes)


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
    owner = os.getpid()
    with starting:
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
        assert process.stdin is not None
        keep_from_forks(process.stdin)
    with process:
        try:
            yield process
        finally:
            if os.getpid() == owner:  # a fork of ours leaves this block too, as it tidies up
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
    watch = Watch(Path(argv[0]).name, folder, limits or Limits())
    environment = {**bare_environment(folder), **(env or {})}
    ended = threading.Event()
    allowed = min(watch.limits.stall_seconds, seconds_left())
    deadline = time.monotonic() + allowed

    def supervise() -> None:
        while not ended.wait(LOOK_SECONDS):
            watch.look()
            if time.monotonic() > deadline:
                _kill_group(process)

    with (
        own_shortages(),
        (folder / log).open("wb") as sink,
        tethered(argv, folder, env=environment, stdout=sink, limits=watch.limits) as process,
    ):
        try:
            threading.Thread(target=supervise, daemon=True).start()
            _, wait_status, usage = os.wait4(process.pid, 0)
        finally:
            ended.set()
        process.returncode = os.waitstatus_to_exitcode(wait_status)
    return watch.conclude(process.returncode, usage.ru_utime + usage.ru_stime, log)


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
