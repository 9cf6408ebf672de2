"""Where Tecpatl keeps what it downloads."""

import os
from functools import lru_cache
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    """The user's cache folder for Tecpatl, or `TECPATL_CACHE_DIR`. It may not exist yet."""
    if chosen := os.environ.get("TECPATL_CACHE_DIR"):
        return Path(chosen).absolute()
    return _users(os.environ.get("HOME"), os.environ.get("XDG_CACHE_HOME")).absolute()


@lru_cache(maxsize=1)
def _users(*settings: str | None) -> Path:
    """Each run of a tool asks, and the answer changes only with these settings."""
    return user_cache_path("tecpatl")
