"""How near a sweep comes to the time that its model, or its gates, would need alone. Linux only.

python benchmarks/sweep.py --runs 200
"""

import argparse
import json
import math
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

from cpu_time import adopt_orphans, cpu_so_far

from tecpatl.gates.judge import judge
from tecpatl.gates.result import Verdict
from tecpatl.tasks.suite import load_task
from tecpatl.tasks.task import Task
from tecpatl.tools.parallel import cores, in_parallel
from tecpatl.tools.process import scratch_folder

sys.path.append(str(Path(__file__).parents[1] / "harness" / "tests"))
from loopback import Provider

TARGET = 1.25


def design(task: Task, number: int) -> str:
    """The reference with a wire of its own, so that no cache can answer for the gates."""
    body, end, rest = task.reference.rpartition("endmodule")
    return f"{body}  wire [31:0] serial_{number} = {number};\n{end}{rest}"


def gates_alone(task: Task, runs: int) -> tuple[float, float]:
    """Wall time and CPU time."""
    judge(task, task.reference)  # the baseline pays for no start-up; the sweep does
    started, cpu = time.monotonic(), cpu_so_far()
    verdicts = set(in_parallel(lambda n: judge(task, design(task, n)).verdict, range(runs)))
    assert verdicts == {Verdict.PASS}, verdicts
    return time.monotonic() - started, cpu_so_far() - cpu


def sweep(task: Task, runs: int, delay: float, concurrency: int) -> tuple[float, float]:
    """The whole command, from the start of Python to its exit, without the provider's CPU time."""
    numbers = count()
    with (
        scratch_folder() as traces,
        Provider(lambda _: design(task, next(numbers)), delay=delay) as provider,
    ):
        flags = {"model": "openai/stand-in", "api-base": provider.url, "task": task.folder}
        options = flags | {"samples": runs, "concurrency": concurrency, "traces": traces}
        command = [sys.executable, "-m", "tecpatl", "sweep", "--json"]
        command += [f"--{name}={value}" for name, value in options.items()]
        started, cpu = time.monotonic(), cpu_so_far() - time.process_time()
        done = subprocess.run(command, capture_output=True, text=True)
        seconds = time.monotonic() - started
        cpu = cpu_so_far() - time.process_time() - cpu
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["tallies"][0]["passed"] == len(provider.requests) == runs
    return seconds, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--task", default="counter_4bit")
    parser.add_argument("--delay", type=float, default=2, help="seconds for each reply")
    parser.add_argument("--concurrency", type=int, nargs="+", default=[4, 16, 64])
    args = parser.parse_args()
    task = load_task(args.task)
    adopt_orphans()
    cpu_bound, gates_cpu = gates_alone(task, args.runs)
    print(f"{args.runs} runs of {task.name}, {args.delay:g} s a reply, {cores()} cores.")
    print(f"The gates alone take {gates_cpu:.0f} s of CPU time. The target is {TARGET}.\n")
    print(
        "| Calls at once | Model alone | Gates alone | Sweep | Ratio | CPU time over the gates' |"
    )
    print("|--:|--:|--:|--:|--:|--:|")
    for concurrency in args.concurrency:
        model_bound = math.ceil(args.runs / concurrency) * args.delay
        seconds, cpu = sweep(task, args.runs, args.delay, concurrency)
        times = " | ".join(f"{figure:.0f} s" for figure in (model_bound, cpu_bound, seconds))
        ratio = seconds / max(model_bound, cpu_bound)
        print(f"| {concurrency} | {times} | {ratio:.2f} | {cpu / gates_cpu:.2f} |")


if __name__ == "__main__":
    main()
