"""Believe a counterexample only when the simulator shows it, on the design's own source."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.miter import Register, Witness, oracle
from tecpatl.gates.imported.ports import differs
from tecpatl.gates.job import Job
from tecpatl.gates.sim import compile_rtl
from tecpatl.gates.simulator.icarus import compile_design, simulate
from tecpatl.tasks.task import Contract, Task
from tecpatl.templating import render
from tecpatl.testbench.table import SHOWN_CYCLES, CycleTable, Mismatch, Row
from tecpatl.tools.process import scratch_folder

_FIRST_REGISTER_LINE = 2


def replay(job: Job, contract: Contract, witness: Witness) -> CycleTable | None:
    """The cycles up to the first difference that the spec cares about, if there is one."""
    task = job.task
    with scratch_folder() as folder:
        compiled = compile_rtl(job, folder)
        if isinstance(compiled, str):
            return None
        if witness.power_up and not _power_up(job, folder, compiled.verilog, witness.power_up):
            return None
        actual = _play(job, folder, task.module, task.outputs, witness)
    if actual is None:
        return None
    expected = _expected(job, contract, witness)
    for index, mismatches in _differences(task, expected, actual):
        rows = actual[: index + 1][-SHOWN_CYCLES:]
        if mismatches[0].moment == "before":
            rows[-1] = replace(rows[-1], after={})
        return CycleTable(tuple(rows), mismatches)
    return None


def _expected(job: Job, contract: Contract, witness: Witness) -> list[Row]:
    task = job.task
    flags = ["tecpatl_legal", *(f"tecpatl_care_{name}" for name in task.outputs)]
    with scratch_folder() as folder:
        reference = compile_rtl(replace(job, source=task.reference), folder)
        if isinstance(reference, str):
            raise HarnessError(f"The reference of {task.name} does not compile.")
        files = {"design.v": reference.verilog, "oracle.v": oracle(task, contract, task.module)}
        if errors := compile_design(folder, files, ["tecpatl_oracle"], job.limits):
            problem = errors.splitlines()[0]
            raise HarnessError(f"`formal` in the task.json of {task.name} is wrong: {problem}")
        outputs = {**task.outputs, **dict.fromkeys(flags, 1)}
        if (rows := _play(job, folder, "tecpatl_oracle", outputs, witness)) is None:
            raise HarnessError(f"The reference of {task.name} does not simulate.")
    return rows


def _power_up(job: Job, folder: Path, verilog: str, registers: Sequence[Register]) -> bool:
    """Compile the design with a module that sets its registers.

    Yosys gives a flip-flop every name that its output has, and some are wires. Icarus refuses
    to assign those, which tells us to leave them out.
    """
    top = job.task.module
    while True:
        text = render("tecpatl.gates", "power_up.v.j2", top=top, registers=registers)
        files = {"design.v": verilog, "power_up.v": text}
        if (errors := compile_design(folder, files, [top, "tecpatl_power_up"], job.limits)) is None:
            return True
        refused = {int(line) for line in re.findall(r"^power_up\.v:(\d+):", errors, re.M)}
        kept = [r for line, r in enumerate(registers, _FIRST_REGISTER_LINE) if line not in refused]
        if len(kept) == len(registers):
            return False
        registers = kept


def _play(
    job: Job, folder: Path, top: str, outputs: Mapping[str, int], witness: Witness
) -> list[Row] | None:
    task = job.task
    script = {"clock": task.clock, "inputs": task.inputs, "outputs": outputs}
    stimulus = {"cycles": witness.cycles, "early": witness.early}
    (folder / "stimulus.json").write_text(json.dumps(script | stimulus))
    env = {"COCOTB_TOPLEVEL": top, "COCOTB_TEST_MODULES": "tecpatl.testbench.replay"}
    simulate(folder, job.limits, env)
    rows = folder / "rows.json"
    return [Row(**row) for row in json.loads(rows.read_text())] if rows.exists() else None


def _differences(
    task: Task, expected: Sequence[Row], actual: Sequence[Row]
) -> Iterator[tuple[int, tuple[Mismatch, ...]]]:
    reset_cycles = task.reset.cycles if task.reset else 0
    for index, (wanted, got) in enumerate(zip(expected, actual, strict=True)):
        if index < reset_cycles:
            continue
        if wanted.before["tecpatl_legal"] != "1":
            return
        samples = [("before" if task.clock else "settled", wanted.before, got.before)]
        if wanted.after.get("tecpatl_legal") == "1":
            samples.append(("after", wanted.after, got.after))
        for moment, want, have in samples:
            if mismatches := tuple(
                Mismatch(name, want[name], have[name], got.cycle, moment)
                for name in task.outputs
                if want[f"tecpatl_care_{name}"] == "1"
                # An unknown reference is no evidence. In another suite's, that goes bit by bit.
                and (task.imported or set(want[name]) <= set("01"))
                and differs(want[name], have[name])
            ):
                yield index, mismatches
