"""Which tasks a change can affect."""

from collections.abc import Collection
from pathlib import Path

from tecpatl.errors import InputError
from tecpatl.vcs.git import Git

# Every task's verdicts and strength depend on these.
_SHARED = tuple(
    f"harness/tecpatl/{package}/"
    for package in ("gates", "mutation", "tasks", "testbench", "tools", "validation")
)


def changed_tasks(root: Path, base: str, names: Collection[str]) -> set[str]:
    """Among `names`, those touched since this branch left `base`, uncommitted work included."""
    paths = _paths(
        root, "diff", "--name-only", "--relative", "-z", "--merge-base", "--end-of-options", base
    )
    paths += _paths(root, "ls-files", "--others", "--exclude-standard", "-z")
    if any(path.startswith(_SHARED) or path == "requirements.txt" for path in paths):
        return set(names)
    folders = {tuple(path.split("/")[:2]) for path in paths}
    homes = ("tasks", "mutants", "records")
    return {name for name in names if any((home, name) in folders for home in homes)}


def _paths(root: Path, *arguments: str) -> list[str]:
    if (done := Git(root).tries(*arguments)).returncode:
        raise InputError(f"Cannot tell what changed. git says: {done.stderr.splitlines()[0]}")
    return done.stdout.split("\0")
