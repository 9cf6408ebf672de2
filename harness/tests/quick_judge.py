"""A stand-in for the gates, so that the tournament's logic runs in moments on real git.

Its cores are no Verilog. They state their own figures, a line each: `mhz 50`, `fails cosim`.
"""

import os
import re
import signal
import subprocess
from pathlib import Path

from tecpatl.cpu import toolchain
from tecpatl.cpu.evaluation import conclude
from tecpatl.cpu.judge import GATES
from tecpatl.cpu.progress import Progress
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.tools.eda import tool_versions
from tecpatl.tournament import referee

CORE = "mhz 50\nper_mhz 2\nlut4 2000\nunseen 1000\nstalled 1000\n"
REBUILDS = [(48.0, 1990), (50.0, 2000), (52.0, 2010)]
"""A margin of 7.42% on fitness, and of 1.16% on LUT4."""
HYPOTHESIS = """\
```yaml
title: {title}
category: micro_opt
motivation: The core is slower than it could be.
hypothesis: This change makes it faster than it is.
expected_impact: {{fitness_delta_pct: 5, confidence: low}}
changes: [{{file: rtl/core.sv, description: The change.}}]
```
"""
asked = []
"""The gates of each evaluation."""
proven = []
"""The MHz of each core that went to the formal gate."""


def stated(core):
    return dict(re.findall(r"(?m)^(\w+) (\S+)$", core.source))


def evaluate(core, *, gates, solver_seconds, on_gate, on_progress):
    asked.append(tuple(gates))
    facts, results = stated(core), []
    if facts.get("kills") and os.environ.get("KILL_WHEN_JUDGING"):
        os.kill(os.getpid(), signal.SIGKILL)
    path = [{"cell_type": "ALU", "cells": 9, "near": "execute.sum", "arrival_ns": 17.5}]
    stalls = {"after_jal": {"instructions": 7, "idle_cycles": 14}}
    mhz, per_mhz = float(facts["mhz"]), float(facts["per_mhz"])
    figures = {
        "synth": {name: int(facts.get(name, 0)) for name in ("lut4", "ff", "block_ram", "dsp")},
        "coremark": {"coremark_per_mhz": per_mhz, "cycles": int(1e7 / per_mhz), "stalls": stalls},
        "pnr": {"fmax_mhz": mhz, "seed_fmax_mhz": [mhz] * 3, "critical_path": path},
        "formal": {"depths": {"alu": 17}, "cpu_seconds": {"alu": int(facts.get("proof", 60))}},
    }
    for name in (name for name in GATES if name in gates):
        if name in (facts.get("fails"), facts.get("crashes")):
            results.append(failure(name, facts))
            break
        if name == "formal":
            proven.append(facts["mhz"])
            on_progress(Progress(name, "alu", 1.5))
            if int(facts.get("proof", 0)) > solver_seconds:
                results.append(GateResult(name, Status.UNDECIDED, Label.TIMEOUT, "Out of time."))
                break
        results.append(GateResult(name, Status.PASS, figures=figures.get(name)))
        on_gate(results[-1])
    return conclude(core, results, tool_versions() | toolchain.versions(), 0, "formal" in gates)


def failure(gate, facts):
    if "crashes" in facts:
        return GateResult(gate, Status.ERROR, Label.HARNESS_ERROR, "The tool crashed.")
    label = Label.PLACEMENT_FAILED if gate == "pnr" else Label.LOGIC_BUG
    return GateResult(gate, Status.FAIL, label, findings=(Finding("wrong", f"Wrong in {gate}."),))


def timings(facts, seed):
    if facts.get("fails") == "recheck":
        return failure("cosim", facts)
    cycles = int(1e4 * int(facts["stalled"]) / float(facts["per_mhz"]))
    figures = {"cycles": cycles, "unseen_cycles": int(facts["unseen"])}
    return GateResult("recheck", Status.PASS, figures=figures)


def install(patch=setattr):
    asked.clear()
    proven.clear()
    patch(referee, "evaluate", evaluate)
    patch(referee, "rebuilds", lambda design: REBUILDS)
    patch(referee, "design_of", stated)
    patch(referee, "bench_of", stated)
    patch(referee.recheck, "check", timings)
    patch(referee.recheck, "timings", timings)


def block(old, new, path="rtl/core.sv"):
    lines = [path, "<<<<<<< SEARCH", old, "=======", new, ">>>>>>> REPLACE"]
    return "".join(f"{line}\n" for line in lines if line)


def write_proposals(folder, *proposals):
    """Each is the reply that implements it, or a list of that and its repairs."""
    for number, replies in enumerate(proposals, len([*folder.glob("*")])):
        (script := folder / f"{number:02}").mkdir(parents=True)
        replies = [replies] if isinstance(replies, str) else replies
        for turn, reply in enumerate([HYPOTHESIS.format(title=f"Change {number}"), *replies]):
            (script / f"{turn}.md").write_text(reply)
    return f"scripted:{folder}"


def write_core(folder):
    (folder / "rtl").mkdir(parents=True)
    (folder / "rtl/core.sv").write_text(CORE)
    (folder / "test").mkdir()
    (folder / "test/helpers.py").write_text("WIDTH = 32\n")


def git(*arguments):
    return subprocess.check_output(["git", *arguments], text=True).strip()


def program(python, *lines):
    """The text of a `tecpatl` that has this judge."""
    start = [f"#!{python}", "import sys", f"sys.path.insert(0, {str(Path(__file__).parent)!r})"]
    start += ["import quick_judge", "quick_judge.install()", "from tecpatl.cli import main"]
    return "\n".join([*start, *(lines or ["main()"]), ""])
