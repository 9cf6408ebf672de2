"""A core's own branch and worktree. A round is one commit, so no merge is ever half made."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from tecpatl.cpu.core import load_core
from tecpatl.cpu.store import digest
from tecpatl.dataset.reader import SPENDING
from tecpatl.errors import InputError
from tecpatl.models.progress import announce
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.process import scratch_folder
from tecpatl.vcs.git import UNATTENDED, Git, repository

NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")


def branch_of(name: str) -> str:
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a core. Use a-z, 0-9, - and _, after a letter.")
    return f"core-{name}"


def own_paths(name: str) -> tuple[str, str]:
    return f"cores/{name}", f"traces/cores/{name}"


def tip_of(git: Git, name: str) -> str | None:
    """Where the core's history goes on: its branch, or the remote's or HEAD if they are further."""
    tip = None
    for ref in (f"refs/heads/{branch_of(name)}", f"refs/remotes/origin/{branch_of(name)}"):
        found = git.tries("rev-parse", "-q", "--verify", ref).stdout.strip()
        if found and git.tries("cat-file", "-e", f"{found}:cores/{name}").returncode:
            raise InputError(f"{ref} is not a core's: it has no cores/{name}. Choose another name.")
        tip = found if found and (tip is None or git.is_ancestor(tip, found)) else tip
    return "HEAD" if tip and git.is_ancestor(tip, "HEAD") else tip


def _mention_what_is_passed_over(git: Git, name: str, tip: str) -> None:
    """The user may have changed their own copy of the core since it parted from `tip`."""
    git, folder = _at_top(git), f"cores/{name}"

    def differs(ref: str) -> bool:
        return git.tries("diff", "--quiet", ref, "--", folder).returncode == 1

    is_new = git("ls-files", "--others", "--exclude-standard", "--", folder)
    parting = git.tries("merge-base", tip, "HEAD").stdout.strip() or tip
    if is_new or (differs(parting) and differs(tip)):
        announce(
            f"Your changes in {folder} are not used. Commit them, and merge {branch_of(name)} if "
            f"it has rounds that you lack. `core eval {folder}` judges your copy."
        )


def _at_top(git: Git) -> Git:
    return replace(git, folder=Path(git("rev-parse", "--show-toplevel")))


@dataclass(frozen=True)
class Workspace:
    name: str
    git: Git
    """In the worktree."""

    @property
    def core(self) -> Path:
        return self.git.folder / "cores" / self.name

    @property
    def traces(self) -> Path:
        return self.git.folder / "traces"

    @property
    def replies(self) -> Path:
        """The replies of the round in progress."""
        return self.git.folder.with_name("answers")

    @property
    def spending(self) -> Path:
        """The charges of the round in progress. They outlast the worktree, as its replies do."""
        return self.git.folder.with_name(f"round{SPENDING}")

    def commit(self, message: str) -> None:
        git, branch = self.git, branch_of(self.name)
        paths = [path for path in own_paths(self.name) if (git.folder / path).exists()]
        git("add", "--all", "--force", "--", *paths)
        git("commit", "--quiet", "--message", message)
        if git.tries("symbolic-ref", "-q", "HEAD").returncode:
            git("switch", "--quiet", "--create", branch)
        shutil.rmtree(self.replies, ignore_errors=True)


def home_of(name: str, git: Git) -> Path:
    """The folder in the cache for this core of this repository."""
    shared = (git.folder / git("rev-parse", "--git-common-dir")).resolve()
    home = cache_dir() / "tournament" / f"{name}-{digest(str(shared))[:12]}"
    home.mkdir(parents=True, exist_ok=True)
    return home


@contextmanager
def workspace(name: str, project: Path | None = None) -> Iterator[Workspace]:
    """A fresh worktree of the core's branch, or of HEAD until a commit makes that branch.

    `project` is a folder of the repository: by default, the current one.
    """
    branch, git = branch_of(name), repository(folder=project).configured(UNATTENDED)
    home = home_of(name, git)
    tree, lock = home.resolve() / "tree", FileLock(home / "lock")

    def remove() -> None:
        shutil.rmtree(tree, ignore_errors=True)
        git.tries("worktree", "remove", "--force", "--force", tree)

    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another loop is evolving {name}. Wait for it to end.") from None
    try:
        remove()
        if user := git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}"):
            raise InputError(
                f"{branch} is checked out in {user}, and the loop needs it.\n"
                "Switch away from it there, or `git worktree remove --force` that folder."
            )
        tip = tip_of(git, name)
        git("worktree", "add", *(["-B", branch] if tip else ["--detach"]), tree, tip or "HEAD")
        if (tree / "cores" / name).exists():
            _mention_what_is_passed_over(git, name, tip or "HEAD")
        yield Workspace(name, replace(git, folder=tree))
    finally:
        remove()
        lock.release()


@contextmanager
def core_folder(name: str) -> Iterator[Path]:
    """A core to read: a copy of the one on its branch, if it has one, or else its folder."""
    try:
        git = repository()
        tip = tip_of(git, name)
    except (InputError, FileNotFoundError):  # no repository, no name of a core, or no git
        tip = None
    if tip is None or tip == "HEAD":
        yield load_core(name).folder
        return
    announce(f"Reading {name} from its branch, {branch_of(name)}, which is not merged.")
    _mention_what_is_passed_over(git, name, tip)
    with scratch_folder() as folder:
        _at_top(git)("archive", "--output", folder / "core.zip", tip, f"cores/{name}")
        shutil.unpack_archive(folder / "core.zip", folder)
        yield folder / "cores" / name
