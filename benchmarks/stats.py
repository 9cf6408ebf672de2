"""Time `tecpatl stats` on 100,000 attempts, beside only parsing the same lines with `json`.

The attempts are copies of one real scripted run, so their size is that of real ones.
It needs about 1 GB in the temporary folder. Run: .venv/bin/python benchmarks/stats.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from tecpatl.agent.loop import begin
from tecpatl.agent.plan import RunPlan
from tecpatl.dataset.records import Record
from tecpatl.dataset.run import Run
from tecpatl.dataset.writer import trace_path
from tecpatl.models.scripted import ScriptedModel
from tecpatl.tasks.manifest import load_manifest
from tecpatl.tasks.suite import load_task

PARSE_ONLY = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.read_bytes().splitlines():
        json.loads(line)
"""


def real_run(folder: Path) -> Run:
    """Three wrong ALUs, then the right one."""
    task = load_task("alu_8bit")
    wrong = {d.source: None for d in load_manifest(task) if d.verdict == "SIM_FAIL"}
    (script := folder / "script").mkdir()
    for number, source in enumerate([*islice(wrong, 3), task.reference]):
        (script / f"{number}.md").write_text(f"```verilog\n{source}```\n", "utf-8")
    run = begin(RunPlan(task), ScriptedModel(script), folder / "original")
    assert run.verdict == "PASS" and len(run.attempts) == 4, run.end
    return run


def copies(run: Run, attempts: int) -> Iterator[list[Record]]:
    """Runs of 8 models on 30 tasks, each with the last `attempts` attempts of `run`."""
    assert run.end is not None
    for n in count():
        run_id = f"{n:012x}"
        names = {"task": f"task_{n % 30}", "model": f"model_{n // 30 % 8}"}
        kept = enumerate(run.attempts[-attempts:], 1)
        yield [
            replace(run.head, run_id=run_id, scripted=False, **names),
            *(replace(a, run_id=run_id, attempt=i, billed=True, cost_usd=0.01) for i, a in kept),
            replace(run.end, run_id=run_id, attempts=attempts),
        ]


def measure(*arguments: str | Path) -> tuple[float, float, float, bytes]:
    """Wall seconds, CPU seconds, peak megabytes and the output of one Python process."""
    started = time.monotonic()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"{arguments} failed"
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, peak, output


@click.command(help=__doc__)
@click.option("--attempts", default=100_000, show_default=True)
@click.option("--per-run", type=click.IntRange(1, 4), default=4, show_default=True)
def main(attempts: int, per_run: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        traces = Path(name) / "traces"
        runs, written, size = copies(real_run(Path(name)), per_run), 0, 0
        print("attempts   files     MB | wall s  CPU s  peak MB | json CPU s  ratio")
        for share in (4, 2, 1):
            for records in islice(runs, attempts // share // per_run - written):
                path = trace_path(traces, records[0])
                path.parent.mkdir(parents=True, exist_ok=True)
                size += path.write_bytes(msgspec.json.Encoder().encode_lines(records))
                written += 1
            wall, cpu, peak, output = measure(
                "-m", "tecpatl", "stats", "--json", "--traces", traces
            )
            assert sum(row["attempts"] for row in json.loads(output)["rows"]) == written * per_run
            _, baseline, _, _ = measure("-c", PARSE_ONLY, traces)
            print(
                f"{written * per_run:8,} {written:7,} {size / 1e6:6.0f} | {wall:6.1f} {cpu:6.1f} "
                f"{peak:8.0f} | {baseline:10.1f} {cpu / baseline:6.2f}"
            )


if __name__ == "__main__":
    main()
