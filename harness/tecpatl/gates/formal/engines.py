"""Ask ABC whether any output of a graph can ever be 1."""

import re
from dataclasses import dataclass, replace

from tecpatl.errors import HarnessError
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import run, scratch_folder


@dataclass(frozen=True)
class Engine:
    """Its command bounds conflicts and frames, which count the same on every machine.

    No ABC option bounds an engine's whole work, so CPU time is the backstop.
    """

    command: str
    cpu_seconds: int


@dataclass(frozen=True)
class Answer:
    proven: bool = False
    witness: tuple[str, ...] = ()
    """The input bits of each step, up to the one in which an output is 1."""
    clear_steps: int = 0
    """No output can be 1 in this many steps."""
    cpu_seconds: float = 0.0

    @property
    def decided(self) -> bool:
        return self.proven or bool(self.witness)


def ask(aiger: bytes, engine: Engine, limits: Limits) -> Answer:
    limits = replace(limits, cpu_seconds=min(limits.cpu_seconds, engine.cpu_seconds))
    script = f"read_aiger miter.aig; {engine.command}; write_status status.txt"
    with scratch_folder() as folder:
        (folder / "miter.aig").write_bytes(aiger)
        completed = run([toolchain().abc, "-s", "-q", script], folder, limits)
        status = folder / "status.txt"
        lines = status.read_text().split("\n") if status.exists() else None
    if completed.exceeded:
        # bmc3 reports each frame as it clears it.
        cleared = re.findall(r"^ *(\d+) \+ :", completed.output, re.M)
        return Answer(clear_steps=len(cleared), cpu_seconds=completed.cpu_seconds)
    if not completed.ok or lines is None:
        last_words = completed.output.strip().rpartition("\n")[2]
        raise HarnessError(f"ABC failed (status {completed.status}): {last_words}")
    outcome, frames, *_ = lines[0].split()
    answer = Answer(cpu_seconds=completed.cpu_seconds)
    if outcome == "snl_UNSAT":
        return replace(answer, proven=True)
    if outcome == "snl_SAT":
        inputs, bits = int(aiger.split(maxsplit=3)[2]), lines[2]
        steps = tuple(bits[start : start + inputs] for start in range(0, len(bits), inputs))
        return replace(answer, witness=steps)
    return replace(answer, clear_steps=max(0, int(frames)))
