"""The CPU cost of a reward on the committed attempts, beside plain iverilog and vvp. Linux only.

python benchmarks/reward.py
python benchmarks/reward.py --memory 10000
"""

import argparse
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import psutil
from cpu_time import adopt_orphans, cpu_so_far, family
from jinja2 import Template

import tecpatl
from tecpatl.dataset.reader import read_runs
from tecpatl.gates.sim import simulate_reference
from tecpatl.tasks.task import Task
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits

T = TypeVar("T")
ROOT = Path(__file__).parents[1]
TARGET_RATIO, TARGET_RATE = 2, 10


@dataclass(frozen=True)
class Sample:
    reply: str
    verilog: str
    passed: bool


def committed_attempts() -> dict[str, list[Sample]]:
    """By task, each design once: no cache can answer for any."""
    found: defaultdict[str, dict[str, Sample]] = defaultdict(dict)
    for run in read_runs([ROOT / "traces"], sys.exit):
        for attempt in run.attempts if run.head.kind == "task" else ():
            if attempt.verilog and attempt.verdict != "NO_PROGRESS":
                sample = Sample(attempt.reply, attempt.verilog, attempt.verdict == "PASS")
                found[run.head.task][attempt.verilog] = sample
    return {task: list(samples.values()) for task, samples in found.items()}


class Plain:
    """Compile each design with a Verilog testbench of the same cycles as ours, and run that."""

    def __init__(self, task: Task) -> None:
        rows = [
            row for test in simulate_reference(task, Limits()).recording.values() for row in test
        ]
        inputs, outputs = task.interface.driven_inputs, task.outputs.items()
        vectors = (
            [row.inputs[name] for name in inputs]
            + ["01"[name in row.before] * width for name, width in outputs]
            + [row.before.get(name, "0" * width) for name, width in outputs]
            for row in rows
        )
        template = Template(Path(__file__).with_name("plain_testbench.v.j2").read_text())
        bits = sum(task.outputs.values())
        self._task, self._tools = task, toolchain()
        self._files = {
            "tb.v": template.render(task=task, inputs=inputs, output_bits=bits, cycles=len(rows)),
            "vectors.txt": "\n".join(map("".join, vectors)),
        }

    def passes(self, verilog: str) -> bool:
        with TemporaryDirectory() as folder:
            for name, text in {**self._files, "design.v": self._task.with_given(verilog)}.items():
                Path(folder, name).write_text(text)
            run = partial(subprocess.run, cwd=folder, capture_output=True, text=True)
            if run(
                [self._tools.iverilog, "-g2012", "-o", "sim.vvp", "tb.v", "design.v"]
            ).returncode:
                return False
            return "Mismatches: 0\n" in run([self._tools.vvp, "-n", "sim.vvp"]).stdout


def speed() -> None:
    cpu: defaultdict[str, float] = defaultdict(float)
    samples: Counter[str] = Counter()

    def timed(account: str, work: Callable[[], list[T]]) -> list[T]:
        before, done = cpu_so_far(), work()
        cpu[account] += cpu_so_far() - before
        samples[account] += len(done)
        return done

    def compare(task: Task, attempts: list[Sample]) -> None:
        # The first call on a task records its testbench, as the baseline's is written beforehand.
        first = task.reference.replace("endmodule", "wire spare;\nendmodule")
        timed("first", lambda: [tecpatl.reward(task, first, gates="sim")])
        plain = Plain(task)
        if not plain.passes(task.reference):
            sys.exit(f"The plain testbench of {task.name} fails the reference.")
        for group, passed in {"fail": False, "pass": True}.items():
            if chosen := [sample for sample in attempts if sample.passed == passed]:
                timed(f"plain {group}", lambda c=chosen: [plain.passes(s.verilog) for s in c])
                rewards = timed(group, lambda c=chosen: [tecpatl.reward(task, s.reply) for s in c])
                if any(reward.judgement.verdict == "ERROR" for reward in rewards):
                    sys.exit(f"A design for {task.name} has the verdict ERROR.")

    for name, attempts in committed_attempts().items():
        compare(tecpatl.load_task(name), attempts)
    print("| Designs | Samples | `reward` | Plain | Ratio | Samples a CPU second |")
    print("|---|--:|--:|--:|--:|--:|")
    for title, groups in {"Fail": ["fail"], "Pass": ["pass"], "All": ["fail", "pass"]}.items():
        count, ours = sum(samples[g] for g in groups), sum(cpu[g] for g in groups)
        theirs = sum(cpu[f"plain {group}"] for group in groups)
        each = " | ".join(f"{1000 * seconds / count:.1f} ms" for seconds in (ours, theirs))
        print(f"| {title} | {count} | {each} | {ours / theirs:.2f}× | {count / ours:.1f} |")
    print(f"\nTargets: at most {TARGET_RATIO}× where designs fail; {TARGET_RATE} samples a second.")
    print(f"Starting up, and first calls on {samples['first']} tasks: {cpu['first']:.1f} s more.")


def memory(calls: int) -> None:
    """Every fourth design is new, so the caches fill and must then forget."""
    failing = [
        (task, sample.verilog)
        for task, samples in committed_attempts().items()
        for sample in samples
        if not sample.passed
    ]
    print("| Calls | Resident, with servers | Open files | Processes |\n|--:|--:|--:|--:|")
    for call in range(1, calls + 1):
        task, verilog = failing[call // 4 % len(failing)]
        design = verilog.replace("endmodule", f"/* {call // 4} */ endmodule")
        tecpatl.reward(task, f"Reply {call}.\n```verilog\n{design}\n```")
        if call % max(1, calls // 10) == 0:
            cpu_so_far()  # which reaps the orphans
            mebibytes = sum(process.memory_info().rss for process in family()) / 2**20
            files = psutil.Process().num_fds()
            print(f"| {call:,} | {mebibytes:.1f} MiB | {files} | {len(family())} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, metavar="CALLS", help="follow the memory instead")
    arguments = parser.parse_args()
    adopt_orphans()
    memory(arguments.memory) if arguments.memory else speed()
