"""Build a core into a program with Verilator, and run images on it."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tecpatl.cpu import toolchain
from tecpatl.cpu.contract import TOP
from tecpatl.cpu.programs.listing import Program
from tecpatl.cpu.store import digest, stored
from tecpatl.errors import HarnessError
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import run, scratch_folder

_BENCH = Path(__file__).with_name("templates") / "bench.cpp"
_RUNNING = Limits(cpu_seconds=900, output_mib=1024)

_WORDS = "insn pc_rdata pc_wdata rs1_rdata rs2_rdata rd_wdata mem_addr mem_rdata mem_wdata"
_BYTES = "trap halt intr mode ixl rs1_addr rs2_addr rd_addr mem_rmask mem_wmask"
RETIRED = np.dtype(
    [("cycle", "u4"), ("order", "u8")]
    + [(name, "u4") for name in _WORDS.split()]
    + [(name, "u1") for name in _BYTES.split()]
)
STORES = np.dtype([(name, "u4") for name in ("cycle", "address", "lanes", "data")])


class Stalls(NamedTuple):
    """How many cycles in 128 each bus stalls. Seed 0 never stalls."""

    seed: int
    fetch: int = 28
    data: int = 28

    def __str__(self) -> str:
        if not self.seed:
            return "no stalls"
        rates = f" (of 128 cycles, {self.fetch} on fetch and {self.data} on data)"
        return f"stall seed {self.seed:#x}{rates * (self != Stalls(self.seed))}"


NO_STALLS = Stalls(0)


class Start(NamedTuple):
    """The state that a program's reset finds. By default, that which synthesis builds: all 0."""

    scrambled: bool = False
    earlier: Program | None = None
    cycles: int = 0
    """For which the earlier program has run."""
    resets: int = 1
    """That follow it, a cycle apart."""
    wait: int = 0
    """Cycles before the instruction bus is first ready. A core can empty its caches meanwhile."""
    earlier_wait: int = 0

    def __str__(self) -> str:
        facts = ["random state at power-up"] * self.scrambled
        if self.earlier:
            resets = "a second reset" if self.resets == 1 else f"{self.resets} more resets"
            facts += [
                f"{resets} after {self.cycles:,} cycles of another program ({self.earlier.name})"
            ]
        facts += [f"the first fetch answered after {self.wait:,} cycles"] * bool(self.wait)
        return " and ".join(facts)


@dataclass(frozen=True)
class Recording:
    ending: str
    """`done`, or the bench's word for what cut the run short."""
    cycles: int
    address: int
    """Of a stray access."""
    retired: NDArray[np.void]
    stores: NDArray[np.void]
    """As the data bus carried them."""


def verilator(*arguments: str) -> tuple[list[str | Path], dict[str, str]]:
    """The command and its environment. Its usual wrapper would need Perl."""
    return [toolchain.program("verilator_bin"), *arguments], {"VERILATOR_ROOT": str(_root())}


def build(verilog: str, channels: int) -> Path:
    """`verilog` is what Yosys wrote of the elaborated core."""

    def fill(folder: Path) -> None:
        with scratch_folder() as work:
            (work / "core.v").write_text(verilog, "utf-8")
            options = "--cc -O3 -Wno-fatal -Wno-lint --no-timing --x-initial unique --Mdir ."
            command, env = verilator(*options.split(), "--top-module", TOP, "core.v")
            toolchain.must(command, work, env)
            # One unit, since the headers take longer to compile than the core does.
            parts = [*sorted(work.glob("*.cpp")), _BENCH]
            (work / "all.cpp").write_text("".join(f'#include "{part}"\n' for part in parts))
            _compile(work, f"-DCHANNELS={channels}", "all.cpp", _runtime(), "-o", "bench")
            shutil.move(work / "bench", folder)

    recipe = digest(verilog, str(channels), _BENCH.read_bytes(), str(_root()))
    return stored("simulators", recipe, fill) / "bench"


def simulate(
    bench: Path, image: bytes, stalls: Stalls, instructions: int, most_cycles: int, start: Start
) -> Recording:
    with scratch_folder() as folder:
        (folder / "image.bin").write_bytes(image)
        if start.earlier:
            (folder / "earlier.bin").write_bytes(start.earlier.image)
        numbers: tuple[int, ...] = (*stalls, instructions, most_cycles, start.scrambled, start.wait)
        numbers += (start.earlier_wait, start.cycles, start.resets)
        completed = run([bench, *(f"{number:d}" for number in numbers)], folder, _RUNNING)
        if not completed.ok:
            why = completed.exceeded or completed.output.strip()[:200] or "is the disk full?"
            raise HarnessError(f"The simulation of the core failed: {why}")
        ending, cycles, address = completed.output.split()
        retired = np.fromfile(folder / "retired.bin", RETIRED)
        stores = np.fromfile(folder / "stores.bin", STORES)
    return Recording(ending, int(cycles), int(address), retired, stores)


def _root() -> Path:
    return toolchain.program("verilator_bin").parent.parent / "share" / "verilator"


def _runtime() -> Path:
    def fill(folder: Path) -> None:
        source = '#include "verilated.cpp"\n#include "verilated_threads.cpp"\n'
        (folder / "runtime.cpp").write_text(source)
        _compile(folder, "-c", "runtime.cpp")

    return stored("runtime", digest(str(_root())), fill) / "runtime.o"


def _compile(folder: Path, *arguments: str | Path) -> None:
    include = _root() / "include"
    options = ["-O1", "-w", "-pthread", "-static-libstdc++", "-static-libgcc"]
    options += ["-DVL_TIME_CONTEXT", "-I.", f"-I{include}", f"-I{include}/vltstd"]
    toolchain.must([toolchain.program("x86_64-conda-linux-gnu-g++"), *options, *arguments], folder)
