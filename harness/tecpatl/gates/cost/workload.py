"""Count the cycles of a challenge's workload, and repeat it on the netlist that is scored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tecpatl.gates.cost.netlist import Netlist
from tecpatl.gates.job import Job
from tecpatl.gates.result import GateResult, Label, Traffic
from tecpatl.gates.sim import compile_rtl, conclude, not_simulated
from tecpatl.gates.simulator.testbench import run_cocotb
from tecpatl.tasks.task import Task
from tecpatl.testbench.table import Row
from tecpatl.tools.process import scratch_folder

POWER_UPS = 8
"""Each run is repeated from all zeros, from all ones, and from mixtures."""


@dataclass(frozen=True)
class Run:
    rows: Sequence[Row]
    """From power-up. They hold only the outputs that the test looked at."""
    reset_cycles: int

    @property
    def cycles(self) -> int:
        return len(self.rows) - self.reset_cycles


@dataclass(frozen=True)
class Difference:
    output: str
    cycle: int
    from_every_state: bool


def run_workload(job: Job, seeds: Sequence[int]) -> list[Run] | GateResult:
    assert job.task.challenge is not None
    test, reset, runs = job.task.challenge.workload, job.task.reset, []
    with scratch_folder() as folder:
        if isinstance(why := compile_rtl(job, folder), str):
            return replace(not_simulated(job, why), name="score")
        for seed in seeds:
            task = replace(job.task, seed=seed)
            for left in ("evidence.jsonl", "results.xml"):
                (folder / left).unlink(missing_ok=True)
            simulation = run_cocotb(task, folder, job.limits, record=True, only=(test,))
            if not simulation.passed:
                return conclude("score", replace(job, task=task), simulation, Label.LOGIC_BUG)
            runs.append(Run(simulation.recording[test], reset.cycles if reset else 0))
    return runs


def first_difference(netlist: Netlist, runs: Sequence[Run]) -> Difference | None:
    """All runs and power-up states go side by side, each in one bit of the values."""
    lanes = [((1 << POWER_UPS) - 1) << POWER_UPS * number for number in range(len(runs))]
    settle, flip_flops = netlist.simulator(), netlist.flip_flops
    data = [netlist.nets[cell][1] for cell in flip_flops]
    values = [0] * len(netlist.types)
    for cell in flip_flops:
        mixture = (cell * 2654435761 >> 11) % (1 << POWER_UPS) & ~1 | 2
        values[cell] = sum(mixture << POWER_UPS * number for number in range(len(runs)))
    first, wrong = None, 0
    for cycle in range(max(len(run.rows) for run in runs)):
        going = [
            (run, mask) for run, mask in zip(runs, lanes, strict=True) if cycle < len(run.rows)
        ]
        for name, cells in netlist.inputs.items():
            for place, cell in enumerate(cells):
                values[cell] = sum(
                    m for run, m in going if run.rows[cycle].inputs[name][~place] == "1"
                )
        settle(values)
        for run, mask in going:
            for name, bits in run.rows[cycle].before.items():
                for cell, bit in zip(netlist.outputs[name], reversed(bits), strict=True):
                    if bit != "x":
                        wrong |= (values[netlist.nets[cell][0]] ^ -(bit == "1")) & mask
                if wrong and not first:
                    first = Difference(name, cycle + 1 - run.reset_cycles, False)
        for cell, value in zip(flip_flops, [values[net] for net in data], strict=True):
            values[cell] = value
    return first and replace(first, from_every_state=any(wrong & m == m for m in lanes))


def traffic(task: Task, run: Run) -> Iterator[Traffic]:
    """What each valid/ready stream did in each cycle after reset."""
    ports = {**task.inputs, **task.outputs, **task.signals.widths}
    inputs = (*task.inputs, *task.signals.within(task.inputs))
    rows = [task.signals.shown(row) for row in run.rows[run.reset_cycles :]]
    for valid in (name for name in ports if name.endswith("valid") and ports[name] == 1):
        prefix = valid.removesuffix("valid")
        seen = ({**row.inputs, **row.before} for row in rows)
        counts = Counter(
            (pins.get(valid) == "1", pins.get(f"{prefix}ready") != "0") for pins in seen
        )
        moved, refused = counts[True, True], counts[True, False]
        yield Traffic(valid, valid in inputs, moved, refused, run.cycles - moved - refused)
