"""The time and memory of `tecpatl import pairs` on small rows, all of them sound. Linux only.

python benchmarks/pairs.py [ROWS [JOBS]]

The baseline only cleans such a set: one `iverilog` and one Yosys `synth` for each row.
"""

import json
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from cpu_time import adopt_orphans, cpu_so_far, family
from jinja2 import Template

from tecpatl.tools.eda import toolchain

KINDS = ("counter", "alu", "detector", "clamp", "lfsr", "job")
BASELINE_ROWS = 30
TARGET_MINUTES = 15


def references(count: int) -> list[str]:
    rng = random.Random(1)
    template = Template((Path(__file__).with_suffix("") / "row.v.j2").read_text(), trim_blocks=True)
    widths = (rng.randint(3, 8) for _ in range(count))
    return [
        template.render(
            row=row, kind=KINDS[row % len(KINDS)], width=w, value=rng.randrange(2, 1 << w)
        )
        for row, w in enumerate(widths)
    ]


def baseline(folder: Path, sources: list[str]) -> float:
    before = cpu_so_far()
    for source in sources:
        (folder / "row.v").write_text(source)
        for command in (
            [toolchain().iverilog, "-g2012", "row.v"],
            [toolchain().yosys, "-q", "-p", "read_verilog -sv row.v; synth"],
        ):
            subprocess.run(command, cwd=folder, check=True)
    return (cpu_so_far() - before) / len(sources)


def resident_mib() -> float:
    """Of the import's own Python processes. Each tool ends with its row."""
    total = 0
    for process in family()[1:]:
        with suppress(psutil.Error):
            total += process.memory_info().rss * process.name().startswith("python")
    return total / (1 << 20)


def main(rows: int = 1000, jobs: int = 2) -> None:
    adopt_orphans()
    sources = references(rows)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lines = (json.dumps({"spec": "A small design.", "verilog": source}) for source in sources)
        (folder / "rows.jsonl").write_text("\n".join(lines))
        plain = baseline(folder, sources[:BASELINE_ROWS])
        report = folder / "tasks" / "report.jsonl"
        words = ["import", "pairs", "rows.jsonl", "--into", "tasks", "--jobs", str(jobs)]
        peaks = [0.0] * 4
        before, started = cpu_so_far(), time.monotonic()
        with subprocess.Popen([sys.executable, "-m", "tecpatl", *words], cwd=folder) as process:
            while process.poll() is None:
                done = report.read_bytes().count(b"\n") if report.exists() else 0
                quarter = min(3, 4 * done // rows)
                peaks[quarter] = max(peaks[quarter], resident_mib())
                time.sleep(2)
        wall, cpu = time.monotonic() - started, (cpu_so_far() - before) / rows
    if process.returncode:
        raise SystemExit("The import failed.")
    print(f"{rows:,} rows in {wall / 60:.1f} minutes, with {jobs} at once")
    print(f"CPU for a row: {cpu:.2f} s; baseline {plain:.2f} s; ratio {cpu / plain:.1f}")
    print(f"So 1,000 rows on two cores: {1000 * cpu / 120:.1f} minutes; target {TARGET_MINUTES}")
    print(f"Peak MiB in each quarter of the rows: {', '.join(f'{peak:.0f}' for peak in peaks)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
