"""Where Tecpatl keeps what it downloads."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    """The user's cache folder for Tecpatl, or `TECPATL_CACHE_DIR`. It may not exist yet."""
    return Path(os.environ.get("TECPATL_CACHE_DIR") or user_cache_path("tecpatl")).absolute()
