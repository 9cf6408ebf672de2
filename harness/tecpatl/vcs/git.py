"""Git, set up never to ask a question."""

import base64
import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from tecpatl.errors import HarnessError, InputError
from tecpatl.models.redaction import quote

_BOT = {"NAME": "github-actions[bot]", "EMAIL": "github-actions[bot]@users.noreply.github.com"}
UNATTENDED = {
    "commit.gpgSign": "false",
    "core.hooksPath": os.devnull,
    "core.autocrlf": "false",
    "core.fsmonitor": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}.items()
"""Nothing may wait for a person, run the user's hooks, alter the text, or stay on afterwards."""


@dataclass(frozen=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))

    def tries(self, *args: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["git", "--literal-pathspecs", *args],
            cwd=self.folder,
            env={**self.env, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )

    def __call__(self, *args: str | Path) -> str:
        if (done := self.tries(*args)).returncode:
            raise HarnessError(f"git {args[0]} failed: {quote(done.stderr)}")
        return done.stdout.strip()

    def configured(self, settings: Iterable[tuple[str, str]]) -> Self:
        """Through the environment, a setting is in no file and on no command line."""
        env = dict(self.env)
        for key, value in settings:
            index = int(env.get("GIT_CONFIG_COUNT") or 0)
            env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
            env["GIT_CONFIG_COUNT"] = str(index + 1)
        return replace(self, env=env)

    def with_token(self, url: str, token: str) -> Self:
        """Sends a GitHub token to addresses under `url`, and nowhere else."""
        key = f"http.{url}.extraHeader"
        secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        # The empty value drops a header that actions/checkout may have stored: two are refused.
        return self.configured([(key, ""), (key, f"Authorization: Basic {secret}")])

    def current_branch(self) -> str:
        """Empty where none is checked out."""
        return self.tries("symbolic-ref", "--short", "HEAD").stdout.strip()

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.tries("merge-base", "--is-ancestor", older, newer).returncode == 0


def repository(remote: str | None = None, folder: Path | None = None) -> Git:
    """The current folder's by default, ready to commit, and to push to `remote` if one is named."""
    git = Git(folder or Path.cwd())
    if git.tries("rev-parse", "--verify", "HEAD").returncode:
        raise InputError("This folder is not in a git repository that has a commit.")
    if remote is not None and remote not in git("remote").split():
        raise InputError(f"This repository has no remote {remote!r}. Name one with --remote.")
    if not git.tries("config", "user.email").stdout:
        roles = ("AUTHOR", "COMMITTER")
        who = {f"GIT_{role}_{key}": value for role in roles for key, value in _BOT.items()}
        git = replace(git, env={**who, **git.env})
    if remote is None or not (token := os.environ.get("GITHUB_TOKEN", "").strip()):
        return git
    return git.with_token(os.environ.get("GITHUB_SERVER_URL", "https://github.com") + "/", token)
