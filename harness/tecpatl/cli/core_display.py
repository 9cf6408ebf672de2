"""A core's evaluation, for people."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tecpatl.cli.output import say, say_gate, say_table
from tecpatl.cpu.evaluation import Evaluation
from tecpatl.cpu.judge import SOLVER_SECONDS
from tecpatl.cpu.progress import Progress
from tecpatl.gates.result import GateResult, Status
from tecpatl.tournament.progress import step_line
from tecpatl.tournament.referee import Judging
from tecpatl.tournament.rule import goals_of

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
        took = f" ({gate.seconds:.0f} s)" * (gate.seconds >= 1)
        gate = replace(gate, cells=None, reason=_measured(gate.name, gate.figures) + took)
    say_gate(gate, err=err, prefix=slot)


def say_core_step(progress: Progress) -> None:
    if line := step_line(progress):
        say(line, err=True)


def shown_judging(solver_seconds: int = SOLVER_SECONDS, slot: str = "") -> Judging:
    """It tells of each gate and step on stderr, after the slot's name if it has one."""
    return Judging(
        lambda words: say(f"{slot}{' ' * bool(slot and words[:1] != ' ')}{words}", err=True),
        lambda gate: say_core_gate(gate, err=True, slot=slot),
        solver_seconds,
    )


def _measured(gate: str, figures: Mapping[str, Any]) -> str:
    if gate == "formal":
        words = f"bounded checks that hold: {len(figures['depths'])}"
        if (proven := figures.get("proven_on_all_operands")) is None:
            return words
        return f"{words}; on all operands: {', '.join(proven) or 'none within the limit'}"
    if gate == "pnr":
        return f"{', '.join(map(str, figures['seed_fmax_mhz']))} MHz"
    return {
        "synth": "{lut4:,} LUT4, {block_ram} block RAMs, {dsp} DSPs, {ff:,} flip-flops",
        "cosim": "{instructions:,} instructions in {runs} runs match",
        "coremark": "{cycles:,} cycles; all five CRCs are right",
    }[gate].format_map(figures)


def _say_reports(figures: Mapping[str, Any]) -> None:
    if modules := figures.get("modules"):
        rows = [(name, *used.values()) for name, used in modules.items()]
        say_table(["Module", "LUT4, estimated", "Flip-flops", "LUT-RAM", "Block RAM", "DSP"], rows)
        say()
    if causes := figures.get("cycles_per_1000_instructions"):
        say_table(["CoreMark's cycles go to", "Per 1,000 instructions"], [*causes.items()])
        say()
    for path in figures.get("worst_paths", ())[:1]:
        rows = [
            (s["arrival_ns"], s["cells"], s["cell_type"], s["near"], " ".join(s["lines"]))
            for s in path["steps"]
        ]
        say_table(["At ns", "Cells", "Of type", "The critical path is near", "Lines"], rows)
        scaled = figures["fmax_by_multiplier_delay"].items()
        others = ", ".join(f"{mhz} MHz at {scale}" for scale, mhz in scaled)
        say(f"\nA multiplier's delay is our estimate. Fmax would be {others} that delay.\n")


def say_evaluation(result: Evaluation, targets: Mapping[str, float | None]) -> None:
    say(f"\n{result.feedback}\n")
    for gate in result.gates:
        _say_reports(gate.get("figures", {}))
    goals = goals_of(targets)
    figures = [
        (words, f"{value:,}", f"{goals[name]:,g}" if name in goals else "")
        for name, words in _FIGURES.items()
        if (value := getattr(result.figures, name)) is not None
    ]
    for gate in result.gates:
        if gcc := gate.get("figures", {}).get("gcc"):
            words = f"CoreMark/MHz by GCC {gcc['version']}, simulated, not scored"
            figures.append((words, f"{gcc['coremark_per_mhz']:,}", ""))
    if figures:
        say_table(["Figure", "Value", "Target"], figures)
        say()
    if result.label:
        say(f"{result.verdict} ({result.label})")
    else:
        say("PASS" if result.complete else "PASS, of only what was asked for")
