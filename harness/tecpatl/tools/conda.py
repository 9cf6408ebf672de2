"""Install pinned conda-forge packages into the user's cache, without root."""

import hashlib
import json
import os
import platform
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.tools.cache import cache_dir

_SUBDIRS = {
    ("linux", "x86_64"): "linux-64",
    ("linux", "aarch64"): "linux-aarch64",
    ("darwin", "x86_64"): "osx-64",
    ("darwin", "arm64"): "osx-arm64",
}


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    build: str
    subdir: str
    archive: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Pin:
    """An exact set of packages for one platform."""

    name: str
    packages: tuple[Package, ...]

    @property
    def prefix(self) -> Path:
        """Named after its content, so two releases of Tecpatl can share one cache."""
        digest = hashlib.sha256(" ".join(p.sha256 for p in self.packages).encode()).hexdigest()
        return cache_dir() / "tools" / f"{self.name}-{digest[:12]}"

    @property
    def receipt(self) -> Path:
        """Written last: a prefix without it is an interrupted install."""
        return self.prefix / ".complete"


def load_pin(name: str) -> Pin | None:
    """The pin `pins/NAME.json` for this platform, or None where it has no build."""
    return _pin(name, _SUBDIRS.get((sys.platform, platform.machine())))


@cache
def _pin(name: str, subdir: str | None) -> Pin | None:
    platforms = json.loads((files("tecpatl.tools") / "pins" / f"{name}.json").read_bytes())
    packages = platforms.get(subdir)
    return Pin(name, tuple(Package(**p) for p in packages)) if packages else None


def install(pin: Pin) -> Path:
    """Return the pin's prefix, installing it first if need be. Safe to call in parallel."""
    if pin.receipt.exists():
        return pin.prefix

    from filelock import FileLock

    try:
        pin.prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(pin.prefix.with_suffix(".lock")):
            if not pin.receipt.exists():
                # conda packages embed their prefix, so they cannot be built aside and renamed.
                shutil.rmtree(pin.prefix, ignore_errors=True)
                _download_and_link(pin)
                pin.receipt.touch()
    except OSError as error:
        raise HarnessError(
            f"Cannot install {pin.name} into {pin.prefix.parent}: {error.strerror}.\n"
            "Set TECPATL_CACHE_DIR to a folder that you can write."
        ) from error
    return pin.prefix


def _download_and_link(pin: Pin) -> None:
    import asyncio

    import rattler
    from rattler.exceptions import InstallerError

    channel = rattler.Channel(os.environ.get("TECPATL_CONDA_CHANNEL") or "conda-forge")
    records = [
        rattler.RepoDataRecord(
            rattler.PackageRecord(
                p.name,
                p.version,
                rattler.BuildString(p.build),
                0,
                p.subdir,
                sha256=bytes.fromhex(p.sha256),
                size=p.size,
            ),
            p.archive,
            f"{channel.base_url}{p.subdir}/{p.archive}",
            channel.base_url,
        )
        for p in pin.packages
    ]
    megabytes = sum(p.size for p in pin.packages) / 1e6
    print(
        f"Installing {pin.name} from conda-forge ({megabytes:.0f} MB, once) into {pin.prefix}",
        file=sys.stderr,
    )
    try:
        asyncio.run(
            rattler.install(
                records,
                pin.prefix,
                cache_dir=pin.prefix / ".packages",
                execute_link_scripts=False,
                show_progress=True,
            )
        )
    except InstallerError as error:
        raise HarnessError(
            f"Cannot install {pin.name}: {' '.join(str(error).split())}\n"
            "Check the network and try again, or set TECPATL_CONDA_CHANNEL to a conda-forge mirror."
        ) from error
    shutil.rmtree(pin.prefix / ".packages")
