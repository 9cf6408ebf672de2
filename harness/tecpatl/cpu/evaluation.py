"""What `tecpatl core eval` reports. docs/core-result.schema.json is generated from it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec

from tecpatl.cpu.core import Core
from tecpatl.dataset.records import Gate
from tecpatl.gates.feedback import SHOWN_FINDINGS, SHOWN_TESTS, diagnostic
from tecpatl.gates.result import GateResult, Label, Status, Verdict
from tecpatl.gates.runner import verdict_of


class Figures(msgspec.Struct, frozen=True, kw_only=True):
    """Each is null where its gate did not pass. CoreMark is simulated, and Fmax is calculated."""

    fitness: float | None = None
    """CoreMark iterations per second at the median Fmax. Only a core that passes all has one."""
    coremark_per_mhz: float | None = None
    cycles: int | None = None
    fmax_mhz: float | None = None
    lut4: int | None = None
    ff: int | None = None
    lut_ram: int | None = None
    block_ram: int | None = None
    dsp: int | None = None

    @property
    def fitness_if_proven(self) -> float | None:
        """What `fitness` will be if the other gates pass. It is known once the core is routed."""
        if self.coremark_per_mhz is None or self.fmax_mhz is None:
            return None
        return round(self.coremark_per_mhz * self.fmax_mhz, 2)


class Evaluation(msgspec.Struct, frozen=True, kw_only=True):
    """The judgement of one RV32IM core."""

    schema_version: Literal[1]
    core: str
    content_hash: str
    seed: int
    complete: bool
    """Every gate and check was asked for, `unit` aside. Otherwise a PASS is of the rest alone."""
    verdict: str
    label: str | None
    feedback: str
    figures: Figures
    gates: tuple[Gate, ...]
    tools: Mapping[str, str]

    @property
    def exit_status(self) -> int:
        return 1 if self.verdict.endswith("_FAIL") else Verdict(self.verdict).exit_status


def conclude(
    core: Core, gates: Sequence[GateResult], tools: Mapping[str, str], seed: int, complete: bool
) -> Evaluation:
    deciding = next((gate for gate in gates if gate.label), None)
    # Whichever gate first needed the netlist finds that there is none.
    rejections = {
        gate.name: f"{'synth' if gate.label == Label.SYNTH_FAIL else gate.name}_FAIL".upper()
        for gate in gates
    }
    return Evaluation(
        schema_version=1,
        core=core.name,
        content_hash=core.content_hash,
        seed=seed,
        complete=complete,
        verdict=str(verdict_of(deciding, rejections)),
        label=deciding.label.value if deciding and deciding.label else None,
        feedback=_feedback(core, deciding, gates),
        figures=_figures(gates, scored=complete and deciding is None),
        gates=tuple(gate.to_json() for gate in gates),
        tools=tools,
    )


def _figures(gates: Sequence[GateResult], scored: bool) -> Figures:
    measured: dict[str, Any] = {}
    for gate in gates:
        measured |= gate.figures or {} if gate.status == Status.PASS else {}
    figures = msgspec.convert(measured, Figures)
    return msgspec.structs.replace(figures, fitness=figures.fitness_if_proven if scored else None)


def _feedback(core: Core, deciding: GateResult | None, gates: Sequence[GateResult]) -> str:
    findings = sorted((f for g in gates for f in g.findings), key=lambda f: f.severity != "error")
    lines = [
        diagnostic(f, core.rtl.get(f.file, ""), f.file) if f.file else f.message
        for f in findings[:SHOWN_FINDINGS]
    ]
    if more := len(findings[SHOWN_FINDINGS:]):
        lines.append(f"({more} more not shown)")
    if deciding is None:
        passed = ", ".join(gate.name for gate in gates if gate.status == Status.PASS)
        return "\n".join([*lines, f"The core passed {passed}."])
    failures = [test for test in deciding.tests if not test.passed]
    lines += [f"Test {test.name} failed: {test.message}" for test in failures[:SHOWN_TESTS]]
    if deciding.status == Status.ERROR:
        return f"There is no verdict, and the core is not at fault. {deciding.reason}"
    return "\n\n".join(filter(None, ["\n".join(lines), deciding.reason]))


def schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | msgspec.json.schema(Evaluation)


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))
