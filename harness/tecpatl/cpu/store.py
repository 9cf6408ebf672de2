"""Folders in the cache, each named after everything that went into it."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from tecpatl.tools.cache import cache_dir


def digest(*parts: str | bytes) -> str:
    hashes = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()


def stored(kind: str, key: str, fill: Callable[[Path], object]) -> Path:
    """The folder that `fill` made for this key, made now if need be. Safe in parallel.

    A `fill` that raises, or is killed, stores nothing.
    """
    folder = cache_dir() / "cpu" / kind / key[:24]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                unfinished = folder.with_suffix(".incomplete")
                shutil.rmtree(unfinished, ignore_errors=True)
                unfinished.mkdir()
                try:
                    fill(unfinished)
                    unfinished.rename(folder)
                finally:
                    shutil.rmtree(unfinished, ignore_errors=True)
    return folder
