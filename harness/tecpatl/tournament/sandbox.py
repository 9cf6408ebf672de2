"""What a slot may change. It is checked here, before any tool reads it."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from tecpatl.cpu.store import digest
from tecpatl.errors import InputError
from tecpatl.tasks.files import read_text

_NAME = "[A-Za-z0-9_][A-Za-z0-9_-]{0,63}"
MAY_CHANGE = re.compile(rf"rtl/(?:{_NAME}/){{0,3}}{_NAME}\.s?vh?|test/test_{_NAME}\.py")
WHAT_MAY_CHANGE = "Only .sv, .v, .svh and .vh files in rtl/ may change, and test/test_*.py."
LARGEST_BYTES = 1 << 20

Files = Mapping[str, str]
"""Text by path, within a core's folder."""


class Violation(Exception):
    """A slot changed what it may not."""


def require_allowed(path: str) -> None:
    if not MAY_CHANGE.fullmatch(path):
        raise Violation(f"{path[:200]!a} may not change. {WHAT_MAY_CHANGE}")


def changed(before: Files, after: Files) -> list[str]:
    """A rename is two changes, and both its names must be allowed."""
    paths = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
    for path in paths:
        require_allowed(path)
    return paths


def write(files: Files, folder: Path) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")


def read_back(
    folder: Path, before: Files, is_ours: Callable[[Path], bool] = lambda path: True
) -> dict[str, str]:
    """All that an agent left in its folder. Git is not asked, so no ignore rule can hide a file.

    A file or folder for which `is_ours` is false is passed over.
    """
    after = {}
    for entry in _entries(folder, lambda path: is_ours(path.relative_to(folder))):
        path, status = Path(entry).relative_to(folder).as_posix(), entry.stat(follow_symlinks=False)
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            raise Violation(f"{path!a} is a link or a device, and not a plain file.")
        if path not in before:
            require_allowed(path)
        if status.st_size > LARGEST_BYTES:
            raise Violation(f"{path} is larger than {LARGEST_BYTES >> 20} MiB.")
        try:
            after[path] = read_text(Path(entry))
        except InputError as error:
            raise Violation(f"{path} cannot be read as UTF-8 text.") from error
    changed(before, after)
    return after


def package_digest(package: Path = Path(__file__).parents[1]) -> str:
    """Of all Tecpatl's code and templates. An agent runs as the user, and so could reach them."""
    files = sorted(path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return digest(*(part for path in files for part in (str(path), path.read_bytes())))


def _entries(folder: Path, wanted: Callable[[Path], bool]) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        for entry in sorted((e for e in entries if wanted(Path(e))), key=lambda e: e.name):
            is_folder = entry.is_dir(follow_symlinks=False)
            yield from _entries(Path(entry), wanted) if is_folder else [entry]
