"""A scratch clone of the repository that builds a project."""

import base64
import os
import subprocess
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.models.redaction import quote


class Clone:
    def __init__(self, url: str, folder: Path, token: str) -> None:
        self.folder, self._url, self._token = folder, url, token
        secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        # Through the environment, the token is in no file and on no command line.
        settings = {
            f"http.{url}.extraHeader": f"Authorization: Basic {secret}",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": "120",
            "credential.helper": "",
            "core.autocrlf": "false",
            "core.hooksPath": os.devnull,
            "commit.gpgSign": "false",
        }
        # In a git hook, these would lead to the user's own repository.
        elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        self._env = {name: value for name, value in os.environ.items() if name not in elsewhere}
        first = int(self._env.get("GIT_CONFIG_COUNT") or 0)
        for index, (key, value) in enumerate(settings.items(), first):
            self._env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        self._env |= {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_TERMINAL_PROMPT": "0"}
        self._git("init", "--quiet")

    def tip(self, branch: str) -> str | None:
        """The remote branch's commit. None while it has none."""
        return self._git("ls-remote", "--", self._url, f"refs/heads/{branch}")[:40] or None

    def check_out(self, branch: str) -> str:
        self._git("fetch", "--", self._url, f"refs/heads/{branch}")
        self._git("checkout", "--force", "--detach", "FETCH_HEAD")
        return self._git("rev-parse", "HEAD")

    def changed_since_creation(self) -> list[str]:
        """A repository made from a template begins with one commit, which holds the template."""
        first = self._git("rev-list", "--max-parents=0", "HEAD").split()[-1]
        return self._git("diff", "--name-only", "--no-renames", "-z", first, "HEAD").split("\0")

    def commit(self, message: str) -> str:
        """Commit every change, if there is one. Returns the commit that is then checked out."""
        self._git("add", "--all", "--force")
        if self._git("status", "--porcelain"):
            known = self._git("config", "--default=", "user.email")
            identity = ["-c", "user.name=Tecpatl", "-c", "user.email=tecpatl@localhost"]
            self._git("commit", "--message", message, options=[] if known else identity)
        return self._git("rev-parse", "HEAD")

    def push(self, branch: str) -> None:
        """Never forced: git refuses it if the branch has moved."""
        self._git("push", "--", self._url, f"HEAD:refs/heads/{branch}")

    def _git(self, *words: str, options: list[str] | None = None) -> str:
        done = subprocess.run(
            ["git", *(options or []), *words],
            cwd=self.folder,
            env=self._env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise HarnessError(f"git {words[0]} failed: {quote(done.stderr, self._token)}")
        return done.stdout.strip()
