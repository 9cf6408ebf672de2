"""What one run of a tool may use, and how it ended."""

import re
import signal
from dataclasses import dataclass, replace
from pathlib import Path

MEBIBYTE = 1 << 20

# How C++, C, Icarus and Python report a refused allocation.
OUT_OF_MEMORY = re.compile(r"bad_alloc|out of memory|Cannot allocate memory|MemoryError", re.I)
_OUT_OF_TIME = re.compile(r"cpu ?time limit exceeded", re.I)


@dataclass(frozen=True)
class Limits:
    """Time is CPU time, so a busy machine cannot turn a pass into a time-out."""

    cpu_seconds: int = 30
    memory_mib: int | None = 2048
    """Address space. macOS does not enforce it."""
    output_mib: int = 64
    """The size of any one file written, the tool's log included."""
    proof_effort: int = 1
    """Multiplies the formal gate's search, and each engine's time up to `cpu_seconds`."""
    signal_bits: int = 65_536
    """Of all the signals that a design declares. Its arrays may go beyond, up to `array_bits`."""
    array_bits: int = 1 << 20
    """Of its signals and its arrays together."""

    def times(self, factor: int) -> "Limits":
        """With so many times the CPU time."""
        return replace(self, cpu_seconds=self.cpu_seconds * factor)

    @property
    def stall_seconds(self) -> float:
        """Only a tool that is blocked lasts this long. That is our fault, never a verdict."""
        return max(600, 60 * self.cpu_seconds)


@dataclass(frozen=True)
class Completed:
    status: int
    """The exit status, or minus the signal that ended it."""
    output: str
    """Standard output and standard error, in order."""
    cpu_seconds: float
    exceeded: str | None
    """The limit that stopped it, in words, such as "30 s of CPU time"."""

    @property
    def ok(self) -> bool:
        return self.status == 0 and self.exceeded is None


def conclude(status: int, cpu_seconds: float, log: Path, limits: Limits) -> Completed:
    """Read the log of an ended tool, and tell which limit stopped it, if any."""
    output = log.read_text("utf-8", errors="replace")
    largest = max(f.stat().st_size for f in log.parent.iterdir())
    exceeded = None
    if status == -signal.SIGXFSZ or (status and largest >= limits.output_mib * MEBIBYTE):
        exceeded = f"{limits.output_mib} MiB of output"
    # A driver such as iverilog hides the signal that its child died of. Its shell names it, and
    # the time used shows it, though on a busy machine that can read a tenth low.
    elif status == -signal.SIGXCPU or (
        status and (_OUT_OF_TIME.search(output[-4000:]) or cpu_seconds >= 0.95 * limits.cpu_seconds)
    ):
        exceeded = f"{limits.cpu_seconds} s of CPU time"
    elif status and limits.memory_mib and OUT_OF_MEMORY.search(output[-4000:]):
        exceeded = f"{limits.memory_mib} MiB of memory"
    return Completed(status, output, cpu_seconds, exceeded)


def portable(message: str) -> str:
    """A tool's words, without folders or addresses: they vary, and a folder can name the user."""
    return re.sub(r"(?<![\w.)\]])/(?:[^\s/'\"]+/)+|=0x[0-9a-f]{8,}", "", message)[:300]
