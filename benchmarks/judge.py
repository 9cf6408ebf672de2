"""The CPU cost of judging and of mutation, each beside plain cocotb runner calls. Linux only.

python benchmarks/judge.py
"""

import json
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from cpu_time import adopt_orphans

from tecpatl.mutation.mutants import generate
from tecpatl.tasks.suite import load_task
from tecpatl.tasks.task import Task
from tecpatl.tools.eda import toolchain

ROUNDS = 9
TECPATL = Path(sys.executable).with_name("tecpatl")
PLAIN_RUNNER = Path(__file__).with_name("plain_runner.py")


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    status: int
    output: str


def cost(*argv: str | Path) -> Cost:
    """User and system time of a command and all its descendants, orphans included."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(argv, capture_output=True, text=True)
    wall = time.monotonic() - started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(sum(after[:2]) - sum(before[:2]), wall, done.returncode, done.stdout)


def plain(task: Task, design: Path) -> Cost:
    return cost(sys.executable, PLAIN_RUNNER, task.folder, task.module, design)


def start_up() -> None:
    pairs = [(cost(TECPATL, "--help"), cost(sys.executable, "-c", "")) for _ in range(ROUNDS)]
    ours, bare = (median(run.wall for run in side) for side in zip(*pairs, strict=True))
    print(f"tecpatl --help: {ours:.3f} s, {ours / bare:.1f} x an empty Python ({bare:.3f} s)")


def judging() -> None:
    task = load_task("counter_4bit")
    design = task.folder / "reference.v"
    pairs = [
        (cost(TECPATL, "judge", task.name, design), plain(task, design)) for _ in range(1 + ROUNDS)
    ][1:]  # the first round warms the caches
    if any(run.status for pair in pairs for run in pair):
        sys.exit("The reference did not pass.")
    ours, theirs = (median(run.cpu for run in side) for side in zip(*pairs, strict=True))
    print(f"judge, every gate: {ours:.2f} s of CPU, {ours / theirs:.2f} x plain ({theirs:.2f} s)")


def mutation() -> None:
    task = load_task("fifo_8x8")
    cost(TECPATL, "judge", task.name, task.folder / "reference.v")
    ours = cost(TECPATL, "mutate", task.name, "--json")
    fates = {trial["name"]: trial["fate"] for trial in json.loads(ours.output)["mutants"]}
    theirs, disagreements = 0.0, []
    with TemporaryDirectory() as folder:
        for mutant in generate(task):
            (design := Path(folder, "mutant.v")).write_text(mutant.source)
            run = plain(task, design)
            theirs += run.cpu
            if run.status != {"killed": 1, "invalid": 2}.get(fates[mutant.name], 0):
                disagreements.append(mutant.name)
    each = 1000 / len(fates)
    print(
        f"mutate, {len(fates)} mutants, proofs included: {ours.cpu * each:.0f} ms of CPU each, "
        f"{theirs / ours.cpu:.1f} x less than plain ({theirs * each:.0f} ms); "
        f"{ours.wall:.1f} s in all, on {ours.cpu / ours.wall:.1f} cores"
    )
    if disagreements:
        sys.exit(f"The verdicts differ on {', '.join(disagreements)}.")


if __name__ == "__main__":
    adopt_orphans()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = f"{toolchain().iverilog.parent}{os.pathsep}{os.environ['PATH']}"
    start_up()
    judging()
    mutation()
