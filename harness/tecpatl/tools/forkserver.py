"""Pay for a program's start once, and run each job in a fresh fork of it.

Starting Python and importing cocotb costs ten times as much as simulating a small design.
The program calls `forked.serve()` when it has done its imports; each child is a separate
process with its own folder and limits, so a job that hangs or crashes harms no other.
"""

import atexit
import fcntl
import json
import os
import select
import sys
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from tecpatl.errors import HarnessError
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.deadline import check_deadline
from tecpatl.tools.limits import MEBIBYTE, Completed, Limits
from tecpatl.tools.machine import LOOK_SECONDS, Watch, has_room
from tecpatl.tools.process import bare_environment, keep_from_forks, starting, tethered


@dataclass(frozen=True)
class Program:
    name: str
    argv: tuple[str, ...]
    env: tuple[tuple[str, str], ...] = ()

    def run(
        self, folder: Path, limits: Limits, env: Mapping[str, str], log: str = "tool.log"
    ) -> Completed:
        """Run one job in `folder`. Threads may call this at once: each gets a server."""
        watch = Watch(self.name, folder, limits)
        with _lock:
            server = _idle[self].pop() if _idle[self] else None
        if server and server.has_ended():
            server.kill()
            server = None
        server = server or _Server(self)
        try:
            status, cpu_seconds = server.ask(folder, watch, env, log)
        except BaseException:
            server.kill()
            raise
        with _lock:
            _idle[self].append(server)
        return watch.conclude(status, cpu_seconds, log)


def python_environment(*first: Path) -> dict[str, str]:
    """What a child Python needs to import this copy of Tecpatl, quickly and repeatably."""
    package_root = Path(__file__).parents[2]
    libraries = [
        p for p in sys.path if p.rstrip("/").endswith(("/site-packages", "/dist-packages"))
    ]
    env = {
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(map(str, [*first, package_root, *libraries]))),
        # Keeps bytecode out of task folders, and provides it where the installer wrote none.
        "PYTHONPYCACHEPREFIX": str(cache_dir() / "bytecode"),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }
    # On a full disk Python 3.11 saves half a file of bytecode, and fails on it ever after.
    if cache_dir().exists() and not has_room(cache_dir()):
        env["PYTHONDONTWRITEBYTECODE"] = "1"
    # Some Python builds, such as those on GitHub's runners, find libpython only through this.
    return env | {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}


class _Server:
    def __init__(self, program: Program) -> None:
        self._name = program.name
        # It has no folder, which would be left behind by a pool's worker: those skip `atexit`.
        root = Path("/")
        env = bare_environment(root) | {"PYTHONSAFEPATH": "1"} | dict(program.env)
        with starting, ExitStack() as stack, ExitStack() as theirs:
            self._log = stack.enter_context(TemporaryFile())
            their_requests, requests = os.pipe()
            theirs.callback(os.close, their_requests)
            self._requests = stack.enter_context(os.fdopen(requests, "wb", buffering=0))
            keep_from_forks(self._requests)
            replies, their_replies = os.pipe()
            theirs.callback(os.close, their_replies)
            self._replies = stack.enter_context(os.fdopen(replies, "rb", buffering=0))
            pipes = [_above_tether(end, theirs) for end in (their_requests, their_replies)]
            env["TECPATL_FORK_PIPES"] = ",".join(map(str, pipes))
            self._process = stack.enter_context(
                tethered(program.argv, root, env=env, stdout=self._log, pass_fds=pipes)
            )
            self._stack = stack.pop_all()

    def ask(
        self, folder: Path, watch: Watch, env: Mapping[str, str], log: str
    ) -> tuple[int, float]:
        limits = watch.limits
        rlimits = {
            "RLIMIT_CPU": [limits.cpu_seconds, limits.cpu_seconds + 1],
            "RLIMIT_FSIZE": [limits.output_mib * MEBIBYTE] * 2,
        }
        if limits.memory_mib:
            rlimits["RLIMIT_AS"] = [limits.memory_mib * MEBIBYTE] * 2
        request = {
            "folder": str(folder),
            "env": {**bare_environment(folder), **env},
            "log": log,
            "rlimits": rlimits,
            "stall_seconds": int(limits.stall_seconds),
        }
        try:
            self._requests.write(json.dumps(request).encode() + b"\n")
            status, cpu_seconds = json.loads(self._reply(watch))
        except (BrokenPipeError, ValueError):
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise HarnessError(
                f"{self._name} stopped unexpectedly: {last_words}\nRun `tecpatl doctor`."
            ) from None
        return status, cpu_seconds

    def _reply(self, watch: Watch) -> bytes:
        """The tether's watcher holds the pipe too, so a server that dies gives no end of file."""
        pipe = select.poll()
        pipe.register(self._replies, select.POLLIN)
        while not pipe.poll(1000 * LOOK_SECONDS):
            check_deadline()
            watch.look()
            if self.has_ended():
                return b""
        return self._replies.read(select.PIPE_BUF)

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def stop(self) -> None:
        """Let an idle server end by itself, so that its CPU time is counted as ours."""
        self._requests.close()
        self._process.wait()
        self.kill()

    def kill(self) -> None:
        self._stack.close()


def _above_tether(descriptor: int, closing: ExitStack) -> int:
    """A copy that lies above the tether's descriptor 9."""
    copy = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 10)
    closing.callback(os.close, copy)
    return copy


_lock = threading.Lock()
_idle: defaultdict[Program, list[_Server]] = defaultdict(list)


def _disown_servers() -> None:
    """A fork of ours starts servers of its own: two askers would get each other's answers."""
    global _lock
    _lock = threading.Lock()
    for pool in _idle.values():
        while pool:
            pool.pop().kill()  # which here only closes our copies of its files


os.register_at_fork(after_in_child=_disown_servers)


@atexit.register
def stop_servers() -> None:
    """Stop the idle servers. They start again when they are needed."""
    with _lock:
        servers = [server for pool in _idle.values() for server in pool]
        _idle.clear()
    for server in servers:
        server.stop()
