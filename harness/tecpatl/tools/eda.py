"""Find Icarus Verilog and Yosys."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.tools import conda
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.process import run, scratch_folder

PROGRAMS = ("iverilog", "vvp", "yosys", "yosys-abc")
TESTED_VERSIONS = {"iverilog": "13.0", "yosys": "0.69"}


@dataclass(frozen=True)
class Toolchain:
    origin: str
    """`pinned`, `TECPATL_OSS_CAD_ROOT` or `PATH`."""
    iverilog: Path
    vvp: Path
    yosys: Path
    abc: Path


def install_command() -> str:
    """How to get the tools on a platform with no pinned build."""
    if sys.platform == "darwin":
        return "brew install icarus-verilog yosys"
    return "unpack YosysHQ's OSS CAD Suite and set TECPATL_OSS_CAD_ROOT to its folder"


def toolchain() -> Toolchain:
    """The user's chosen tools, else the pinned ones (installed on first use), else PATH's."""
    variables = (os.environ.get(name) for name in ("TECPATL_OSS_CAD_ROOT", "PATH"))
    settings = (*variables, cache_dir(), conda.load_pin("eda"))
    tools = _found.get(settings)
    if not (tools and all(map(Path.exists, (tools.iverilog, tools.vvp, tools.yosys, tools.abc)))):
        tools = _found[settings] = _search()
    return tools


_found: dict[object, Toolchain] = {}
"""Every gate and every run of a tool asks, and a search takes half a millisecond."""


def _search() -> Toolchain:
    if root := os.environ.get("TECPATL_OSS_CAD_ROOT"):
        cure = "Point it at the folder that holds bin/, or unset it to use the pinned tools."
        _check_folder(Path(root).absolute(), "TECPATL_OSS_CAD_ROOT")
        return _find("TECPATL_OSS_CAD_ROOT", str(Path(root).absolute() / "bin"), cure)
    if pin := conda.load_pin("eda"):
        cure = f"Delete {pin.prefix} to have it installed again."
        _check_folder(pin.prefix, "TECPATL_CACHE_DIR")
        return _find("pinned", str(conda.install(pin) / "bin"), cure)
    return _find("PATH", None, f"This platform has no pinned build: {install_command()}")


def _check_folder(folder: Path, setting: str) -> None:
    """iverilog starts its own stages through a shell, and does not quote their path."""
    if odd := re.search(r"""[\s'"\\$`&;|<>()]""", str(folder)):
        raise HarnessError(
            f"Icarus Verilog cannot run from {folder}, which has {odd[0]!r} in it.\n"
            f"Set {setting} to a folder with a plainer path."
        )


def _find(origin: str, folder: str | None, cure: str) -> Toolchain:
    paths = []
    for program in PROGRAMS:
        if (path := shutil.which(program, path=folder)) is None:
            where = f"{folder} ({origin})" if folder else "PATH"
            raise HarnessError(f"There is no {program} in {where}.\n{cure}")
        paths.append(Path(path))
    return Toolchain(origin, *paths)


def tool_versions() -> dict[str, str]:
    """The version of everything that a verdict depends on."""
    tools = toolchain()
    return {
        "iverilog": _reported_version(tools.iverilog),
        "yosys": _reported_version(tools.yosys),
        "cocotb": version("cocotb"),
        "pyslang": version("pyslang"),
    }


@cache
def _reported_version(program: Path) -> str:
    with scratch_folder() as folder:
        completed = run([program, "-V"], folder)
    if not completed.ok or not (match := re.search(r"\d+\.\d+\S*", completed.output)):
        raise HarnessError(f"{program} does not run: {completed.output.strip()[:200]}")
    return match[0]
