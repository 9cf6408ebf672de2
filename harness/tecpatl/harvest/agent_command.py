"""Have any agent's command play a run, in a workspace and under a time limit."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tecpatl.agent.episode import Watcher
from tecpatl.agent.workspace import INSTRUCTIONS, Workspace, furnish
from tecpatl.dataset.run import Run
from tecpatl.errors import InputError
from tecpatl.gates.result import Verdict
from tecpatl.models.redaction import quote
from tecpatl.tasks.task import Task
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.process import tethered

TIME_LIMIT_SECONDS = 1800.0
LOG = "agent.log"
_LOOK_SECONDS = 0.2
_NOT_FOR_IT = ("GITHUB_TOKEN", "GH_TOKEN")


@dataclass(frozen=True)
class AgentCommand:
    line: str
    """For `sh -c`. It can hold paths and keys, so no trace records it."""
    seconds: float | None = None
    workspaces: Path | None = None
    """Where to keep them. Otherwise each is in the cache, until its run has ended well."""

    def play(self, run: Run, task: Task, watcher: Watcher, look: Callable[[], None]) -> Run:
        """Take an unfinished run to its end. Whatever `look` raises leaves it ready to resume."""
        home = self.workspaces or cache_dir() / "workspaces"
        workspace = furnish(home / f"{task.name}-{run.head.run_id}", run, task)
        agent_run = replace(workspace.run, watcher=watcher)
        status = None if agent_run.catch_up().is_over else self._run(workspace.folder, look)
        for attempt in agent_run.read().attempts[len(run.attempts) :]:
            watcher.recorded(attempt)
        if not agent_run.has_submitted():
            with suppress(InputError):
                agent_run.submit(workspace.design())  # not every agent can run a command
        if status and not agent_run.has_submitted():
            agent_run.break_off(_failure(status, workspace))
        else:
            # The status may be that of a last `submit`, so it cannot tell a crash from giving up.
            agent_run.finish({None: "time_limit", 0: "agent"}.get(status, "failed_command"))
        run = agent_run.read()
        if not self.workspaces and run.verdict != Verdict.ERROR:
            shutil.rmtree(workspace.folder, ignore_errors=True)
        return run

    def _run(self, folder: Path, look: Callable[[], None]) -> int | None:
        """Its exit status, or None at the time limit. Its process group ends with it."""
        env = {name: value for name, value in os.environ.items() if name not in _NOT_FOR_IT}
        env |= {"TECPATL_WORKSPACE": str(folder), "PWD": str(folder)}
        argv, prompt = ["/bin/sh", "-c", self.line], folder / INSTRUCTIONS
        limit = time.monotonic() + (self.seconds or TIME_LIMIT_SECONDS)
        with (
            (folder / LOG).open("ab") as log,
            tethered(argv, folder, env=env, stdin=prompt, stdout=log) as process,
        ):
            while time.monotonic() < limit:
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(_LOOK_SECONDS)
                look()
        return None


def _failure(status: int, workspace: Workspace) -> str:
    words = ""
    with suppress(OSError), (workspace.folder / LOG).open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - 4096))
        words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    cure = " It runs in the workspace, so give its files by full paths." * (status in (2, 126, 127))
    said = f" Its last line: {quote(words)}" * bool(words)
    return f"The agent's command exited with {status}, and submitted nothing.{cure}{said}"
