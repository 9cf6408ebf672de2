"""A core's evaluation, for people."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tecpatl.cli.output import say, say_gate, say_table
from tecpatl.cpu.evaluation import Evaluation
from tecpatl.gates.result import GateResult, Status

_FIGURES = {
    "fitness": "Fitness: CoreMark iterations/s, simulated",
    "coremark_per_mhz": "CoreMark/MHz, simulated",
    "fmax_mhz": "Fmax in MHz, median of three seeds",
    "lut4": "LUT4",
    "ff": "Flip-flops",
    "lut_ram": "LUT-RAMs",
    "block_ram": "Block RAMs",
    "dsp": "DSP, in 9-bit multipliers",
}


def say_core_gate(gate: GateResult, *, err: bool = False, slot: str = "") -> None:
    if gate.status == Status.PASS and gate.figures:
        gate = replace(gate, cells=None, reason=_measured(gate.name, gate.figures))
    say_gate(gate, err=err, prefix=slot)


def _measured(gate: str, figures: Mapping[str, Any]) -> str:
    if gate == "formal":
        words = f"bounded checks that hold: {len(figures['depths'])}"
        if (proven := figures.get("proven_on_all_operands")) is None:
            return words
        return f"{words}; on all operands: {', '.join(proven) or 'none within the limit'}"
    if gate == "pnr":
        return f"{', '.join(map(str, figures['seed_fmax_mhz']))} MHz"
    return {
        "synth": "{lut4:,} LUT4, {ff:,} flip-flops",
        "cosim": "{instructions:,} instructions in {runs} runs match",
        "coremark": "{cycles:,} cycles; all five CRCs are right",
    }[gate].format_map(figures)


def say_evaluation(result: Evaluation, targets: Mapping[str, float | None]) -> None:
    say(f"\n{result.feedback}\n")
    for gate in result.gates:
        if path := gate.get("figures", {}).get("critical_path"):
            rows = [(s["arrival_ns"], s["cells"], s["cell_type"], s["near"]) for s in path]
            say_table(["At ns", "Cells", "Of type", "The critical path is near"], rows)
            say()
    figures = [
        (words, f"{value:,}", f"{targets[name]:,g}" if targets.get(name) else "")
        for name, words in _FIGURES.items()
        if (value := getattr(result.figures, name)) is not None
    ]
    if figures:
        say_table(["Figure", "Value", "Target"], figures)
        say()
    if result.label:
        say(f"{result.verdict} ({result.label})")
    else:
        say("PASS" if result.complete else "PASS, of only what was asked for")
