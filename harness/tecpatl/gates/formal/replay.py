"""Believe a counterexample only when the simulator shows it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.miter import Register, Witness, driven_inputs, oracle
from tecpatl.gates.imported.ports import differs
from tecpatl.gates.job import Job
from tecpatl.gates.sim import compile_rtl
from tecpatl.gates.simulator.icarus import compile_design
from tecpatl.tasks.task import Contract, Task
from tecpatl.templating import render
from tecpatl.testbench.table import SHOWN_CYCLES, CycleTable, Mismatch, Row
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import run, scratch_folder

COMPARED_CYCLES = 5000
"""Of a longer counterexample, only the last are compared. The miter has compared the others."""
_FIRST_REGISTER_LINE = 2
_CYCLES_PER_CPU_SECOND = 10_000


@dataclass(frozen=True)
class Difference:
    table: CycleTable
    witness: Witness
    """What the design was given."""


@dataclass(frozen=True)
class Played:
    output: str
    changes: str
    """What the player wrote to changes.txt, if anything."""


class Replay:
    """One counterexample's inputs, and what the reference makes of them."""

    def __init__(self, job: Job, contract: Contract, witness: Witness) -> None:
        self._limits = job.limits
        self._task = task = job.task
        self.witness = witness
        if (reference := simulated_text(replace(job, source=task.reference))) is None:
            raise HarnessError(f"The reference of {task.name} does not compile.")
        flags = ["tecpatl_legal", *(f"tecpatl_care_{name}" for name in task.outputs)]
        outputs = {**task.outputs, **dict.fromkeys(flags, 1)}
        files = {"design.v": reference, "oracle.v": oracle(task, contract, task.module)}
        if isinstance(expected := self._play(files, "tecpatl_oracle", outputs), str):
            blamed = "`formal` in the task.json" if "oracle.v" in expected else "The reference"
            raise HarnessError(f"{blamed} of {task.name} does not simulate: {expected}")
        self._expected = expected

    def difference(self, verilog: str, power_up: Sequence[Register] = ()) -> Difference | None:
        """The cycles up to the first difference that the spec cares about, if there is one."""
        task = self._task
        actual = self._play({"design.v": verilog}, task.module, task.outputs, power_up)
        if isinstance(actual, str):
            return None
        for index, mismatches in _differences(task, self._expected, actual):
            rows = actual[: index + 1][-SHOWN_CYCLES:]
            if mismatches[0].moment == "before":
                rows[-1] = replace(rows[-1], after={})
            table = CycleTable(tuple(rows), mismatches, task.reset.cycles if task.reset else 0)
            return Difference(table, self.witness)
        return None

    def _play(
        self,
        files: Mapping[str, str],
        top: str,
        outputs: Mapping[str, int],
        power_up: Sequence[Register] = (),
    ) -> list[Row] | str:
        """The last cycles, or why there are none. They end where an assumption is broken."""
        task, inputs = self._task, driven_inputs(self._task)
        player = render(
            "tecpatl.gates",
            "replay.v.j2",
            top=top,
            clock=task.clock,
            inputs=inputs,
            outputs=outputs,
            reset_cycles=task.reset.cycles if task.reset else 0,
            first_shown=self.witness.cycles - COMPARED_CYCLES,
        )
        witness = replace(self.witness, power_up=tuple(power_up))
        played = play({**files, "replay.v": player}, witness, inputs, self._limits)
        if isinstance(played, str):
            return played
        return [
            Row(
                int(cycle),
                split_ports(driven, inputs),
                split_ports(before, outputs),
                split_ports(after, outputs) if task.clock else {},
            )
            for cycle, driven, before, after in re.findall(
                r"^cycle (\d+) (\w+) (\w+) (\w+)$", played.output, re.M
            )
        ]


def play(
    files: Mapping[str, str], witness: Witness, inputs: Mapping[str, int], limits: Limits
) -> Played | str:
    """Run the module `tecpatl_replay` on a witness; or say why it does not run to its end."""
    allowance = limits.cpu_seconds + witness.cycles // _CYCLES_PER_CPU_SECOND
    limits = replace(limits, cpu_seconds=allowance)
    with scratch_folder() as folder:
        if errors := _compile(folder, files, witness.power_up, limits):
            return errors.partition("\n")[0]
        with (folder / "stretches.txt").open("w") as file:
            for stretch in witness.stretches:
                bits = "".join(f"{stretch.inputs[n]:0{w}b}" for n, w in inputs.items())
                print(stretch.cycles, int(stretch.early), f"{bits}0", file=file)
        (changes := folder / "changes.txt").touch()
        completed = run([toolchain().vvp, "-n", "sim.vvp"], folder, limits)
        if re.search(r"^ended[ \d]*\n\Z", completed.output, re.M):
            return Played(completed.output, changes.read_text())
    return f"it needs more than {completed.exceeded}" if completed.exceeded else "it crashed"


def _compile(
    folder: Path, files: Mapping[str, str], registers: Sequence[Register], limits: Limits
) -> str | None:
    """With a module that sets the registers.

    Yosys gives a flip-flop every name that its output has, and some are wires. Icarus refuses
    to assign those, which tells us to leave them out.
    """
    tops = ["tecpatl_replay", "tecpatl_power_up"]
    while True:
        text = render(
            "tecpatl.gates", "power_up.v.j2", top="tecpatl_replay.dut", registers=registers
        )
        errors = compile_design(folder, {**files, "power_up.v": text}, tops, limits)
        refused = {int(n) for n in re.findall(r"^power_up\.v:(\d+):", errors or "", re.M)}
        kept = [r for n, r in enumerate(registers, _FIRST_REGISTER_LINE) if n not in refused]
        if len(kept) == len(registers):
            return errors
        registers = kept


def simulated_text(job: Job) -> str | None:
    """What the sim gate gives to Icarus."""
    with scratch_folder() as folder:
        compiled = compile_rtl(job, folder)
    return None if isinstance(compiled, str) else compiled.verilog


def split_ports(bits: str, widths: Mapping[str, int]) -> dict[str, str]:
    ports = {}
    for name, width in widths.items():
        ports[name], bits = bits[:width], bits[width:]
    return ports


def _differences(
    task: Task, expected: Sequence[Row], actual: Sequence[Row]
) -> Iterator[tuple[int, tuple[Mismatch, ...]]]:
    reset_cycles = task.reset.cycles if task.reset else 0
    for index, (wanted, got) in enumerate(zip(expected, actual, strict=False)):
        if got.cycle <= reset_cycles:
            continue
        samples = [("before" if task.clock else "settled", wanted.before, got.before)]
        if wanted.after.get("tecpatl_legal") == "1":
            samples.append(("after", wanted.after, got.after))
        for moment, want, have in samples:
            if mismatches := tuple(
                Mismatch(name, want[name], have[name], got.cycle, moment)
                for name in task.outputs
                if want[f"tecpatl_care_{name}"] == "1"
                # An unknown reference is no evidence. In another suite's, that goes bit by bit.
                and (task.kind.x_is_dont_care or set(want[name]) <= set("01"))
                and differs(want[name], have[name])
            ):
                yield index, mismatches
