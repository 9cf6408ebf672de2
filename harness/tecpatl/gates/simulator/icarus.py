"""The two halves of Icarus Verilog: the compiler, and vvp with cocotb inside it."""

import re
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.tools.eda import toolchain
from tecpatl.tools.forkserver import Program, python_environment
from tecpatl.tools.limits import Completed, Limits, portable
from tecpatl.tools.process import run

TIMESCALE = "`timescale 1ns/1ps "
"""Goes in front of a file's first line, so that no line moves."""


def compile_command(files: Sequence[str], tops: Sequence[str]) -> list[str]:
    roots = [word for top in tops for word in ("-s", top)]
    return [str(toolchain().iverilog), "-g2012", "-o", "sim.vvp", *roots, *files]


def compile_design(
    folder: Path, files: Mapping[str, str], tops: Sequence[str], limits: Limits
) -> str | None:
    """Write the files and compile them to `sim.vvp`. Returns the compiler's errors, if any."""
    for name, text in files.items():
        (folder / name).write_text(TIMESCALE + text, "utf-8")
    completed = run(compile_command(list(files), tops), folder, limits, log="compile.log")
    if completed.exceeded:
        return f"Icarus needs more than {completed.exceeded}"
    # For some constructs Icarus prints an error, leaves the code out, and exits with 0.
    if completed.ok and not re.search(r"\berror:", completed.output):
        return None
    errors = [portable(line) for line in completed.output.split("\n") if "warning:" not in line]
    return "\n".join(errors).strip() or f"Icarus crashed (status {completed.status})"


def simulate(folder: Path, limits: Limits, env: Mapping[str, str]) -> Completed:
    """Run the `sim.vvp` in `folder`."""
    startup = Path(__file__).with_name("startup")
    server_env = cocotb_environment() | python_environment(startup) | {"GPI_LOG_LEVEL": "ERROR"}
    server = Program("The simulator", (*vvp_command(), "-none"), tuple(server_env.items()))
    return server.run(folder, limits, {"COCOTB_LOG_LEVEL": "CRITICAL", **env}, log="sim.log")


def vvp_command() -> tuple[str, ...]:
    from cocotb_tools.config import lib_entry

    # Without -n, $stop would wait at a prompt.
    return str(toolchain().vvp), "-n", "-m", lib_entry("vpi", "icarus"), "sim.vvp"


@cache
def cocotb_environment() -> dict[str, str]:
    from find_libpython import find_libpython

    if (libpython := find_libpython()) is None:
        raise HarnessError(
            "cocotb needs Python's shared library, and this Python has none.\nInstall it (on "
            "Debian or Ubuntu: apt install libpython3-dev), or use a Python built with one."
        )
    # cocotb's own function for this imports all of cocotb, which takes a quarter of a second.
    spec = find_spec("cocotb")
    assert spec is not None and spec.origin is not None
    entry = next(Path(spec.origin).parent.glob("simulator.*.so")).resolve()
    return {
        "GPI_USERS": f"{libpython};{entry},initialize",
        "PYGPI_PYTHON_BIN": sys.executable,
        "COCOTB_REWRITE_ASSERTION_FILES": "",
    }
