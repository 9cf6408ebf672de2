"""Find the SKY130 liberty file, which gives each standard cell's area and function."""

import gzip
import hashlib
import os
import re
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.cells import download
from tecpatl.tools.cache import cache_dir

SETTING = "TECPATL_LIBERTY"
LIBRARY = "sky130_fd_sc_hd"
IN_PDK = Path("sky130A", "libs.ref", LIBRARY, "lib", f"{LIBRARY}__tt_025C_1v80.lib")
MISSING = (
    "There is no SKY130 liberty file. Fetch it with `tecpatl tt liberty`, "
    f"or set PDK_ROOT or {SETTING}."
)
NOT_PINNED = f"A cost needs the pinned SKY130 liberty file. {download.SETTING} can name a copy."


class NoLiberty(HarnessError):
    """There is no liberty file to use."""


@dataclass(frozen=True)
class Liberty:
    sha256: str
    """Of the text, so that compression and line endings do not change it."""
    text: str = field(compare=False, repr=False)


def cached_path() -> Path:
    return cache_dir() / "pdk" / download.SHA256[:12] / IN_PDK.name


def locate() -> Path | None:
    """The setting's file, else the PDK's, else the fetched one."""
    if setting := os.environ.get(SETTING):
        return Path(setting)
    # PDK_ROOT may well hold only another PDK.
    in_pdk = [Path(root) / IN_PDK] if (root := os.environ.get("PDK_ROOT")) else []
    return next((path for path in [*in_pdk, cached_path()] if path.is_file()), None)


def locate_or_fetch() -> Path:
    if path := locate():
        return path
    try:
        download.download(cached_path())
    except HarnessError as error:
        raise NoLiberty(f"{MISSING} {error}") from error
    return cached_path()


def find_liberty(*, fetch: bool = True) -> Liberty:
    if (path := locate_or_fetch() if fetch else locate()) is None:
        raise NoLiberty(MISSING)
    try:
        return read_liberty(path)
    except InputError as error:
        # This can reach a trace, which holds no path.
        problem = str(error).replace(str(path), path.name)
        raise NoLiberty(f"{problem} Check {SETTING} and PDK_ROOT.") from error


def pinned_liberty() -> Liberty:
    """The fetched file, whatever the settings say: a cost must be the same on every machine."""
    try:
        if not cached_path().is_file():
            download.download(cached_path())
        return read_liberty(cached_path())
    except (HarnessError, InputError) as error:
        problem = str(error).replace(str(cached_path()), cached_path().name)
        raise NoLiberty(f"{NOT_PINNED} {problem}") from error


def read_liberty(path: Path) -> Liberty:
    try:
        status = path.stat()
        return _read(path.absolute(), path, status.st_mtime_ns, status.st_size)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the liberty file {path}: {cause}.") from error


@lru_cache(maxsize=2)
def _read(path: Path, shown: Path, *version: int) -> Liberty:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        text = file.read()
    if not re.search(r"\bcell\s*\(", text) or not re.search(r"\barea\s*:", text):
        raise InputError(f"{shown} is no liberty file: it gives no cell an area.")
    if text.count("{") != text.count("}"):
        raise InputError(f"The liberty file {shown} is cut short or damaged.")
    return Liberty(hashlib.sha256(text.encode()).hexdigest(), text)
