"""The formal gate: every check must hold, and must be shown to check something."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from threading import Event

from tecpatl.cpu.cosim import run_program
from tecpatl.cpu.elaborate import Design
from tecpatl.cpu.formal import counterexample
from tecpatl.cpu.formal.checks import Check, checks, deep_checks, second_channel
from tecpatl.cpu.formal.depths import RESET_CYCLES, depths_of
from tecpatl.cpu.formal.sby import Answer, solve
from tecpatl.cpu.programs import directed
from tecpatl.cpu.progress import OnProgress, reported
from tecpatl.cpu.simulator import NO_STALLS
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.tools.limits import Limits
from tecpatl.tools.parallel import in_parallel

LIMITS = Limits(cpu_seconds=900, memory_mib=6144, output_mib=256)
DEEP_LIMITS = Limits(cpu_seconds=300, memory_mib=6144, output_mib=256)
MOST_CYCLES = 250

_MEANINGS = {
    "wrong_bus_store": "the data bus carried another store than RVFI reports",
    "wrong_insn": "rvfi_insn is not the word that the instruction bus gave for that pc",
    "wrong_mem_rdata": "a load does not give what memory holds",
    "wrong_order": "rvfi_order does not rise by one",
    "wrong_pc_rdata": "an instruction's pc is not the next pc of the one before",
    "wrong_rs1_rdata": "rs1 does not hold what was last written to it or read from it",
    "wrong_rs2_rdata": "rs2 does not hold what was last written to it or read from it",
    "wrong_halt": "rvfi_halt is set, on neither a trap nor EBREAK",
    "wrong_privilege": "rvfi_intr, rvfi_mode and rvfi_ixl are not 0, 3 and 1",
    "lost_store": "RVFI reported a store that the data bus never carries",
    "no_retirement": "nothing retires, although both buses stay ready",
    "unreported_store": "the data bus carried a store that RVFI has still not reported",
}


def check(
    design: Design,
    channels: int,
    bench: Path,
    only: Collection[str],
    deep: bool,
    solver_seconds: int,
    on_progress: OnProgress,
) -> GateResult:
    def solver(limits: Limits) -> Callable[[Check, str], Answer]:
        def answer(check: Check, mode: str) -> Answer:
            with reported(on_progress, "formal", check.name + " (cover)" * (mode == "cover")):
                return solve(design.rtlil, channels, check, mode, limits)

        return answer

    recordings = []
    for program in (directed.self_test(), directed.edge_values()):
        recording, failure = run_program("formal", bench, program, NO_STALLS)
        if failure:
            return failure
        recordings.append(recording)
    depths = depths_of(recordings)
    chosen = [each for each in checks(depths) if each.name in only]
    if (deepest := max(each.depth for each in chosen)) > MOST_CYCLES:
        return _undecided(f"The core is so slow that a proof would need {deepest:,} cycles.")
    jobs = [(each, mode) for mode in ("bmc", "cover") for each in chosen]
    solving = solver(replace(LIMITS, cpu_seconds=solver_seconds))
    spent: defaultdict[str, float] = defaultdict(float)
    for (each, mode), answer in _answers(solving, jobs):
        spent[each.name] += answer.cpu_seconds
        if answer.status != "PASS":
            return explain(each, mode, answer, channels)
    figures: dict[str, object] = {"depths": {each.name: each.depth for each in chosen}}
    figures["cpu_seconds"] = {name: round(seconds, 1) for name, seconds in spent.items()}
    findings = []
    if channels == 2:
        figures["reaches_second_channel"] = (
            solving(second_channel(depths), "cover").status == "PASS"
        )
        if not figures["reaches_second_channel"]:
            message = "No proof is deep enough to meet a pair, so channel 1 is only simulated."
            findings.append(Finding("unproven_channel", message, "warning"))
    if deep:
        proven = []
        jobs = [(each, "bmc") for each in deep_checks(chosen)]
        for (each, mode), answer in _answers(solver(DEEP_LIMITS), jobs, "FAIL"):
            if answer.status == "FAIL":
                return explain(each, mode, answer, channels)
            proven += [each.name] * (answer.status == "PASS")
        figures["proven_on_all_operands"] = proven
    return GateResult("formal", Status.PASS, findings=tuple(findings), figures=figures)


def _answers(
    solver: Callable[[Check, str], Answer], jobs: list[tuple[Check, str]], *last: str
) -> Iterator[tuple[tuple[Check, str], Answer]]:
    """In order. No job begins after an answer of `last`: by default, any but a pass."""
    decided = Event()

    def answer(job: tuple[Check, str]) -> Answer | None:
        if decided.is_set():
            return None
        result = solver(*job)
        if result.status in (last or ("FAIL", "LIMIT")):
            decided.set()
        return result

    results = list(in_parallel(answer, jobs))
    return ((job, result) for job, result in zip(jobs, results, strict=True) if result)


def explain(check: Check, mode: str, answer: Answer, channels: int) -> GateResult:
    """Neither a solver's limit nor a check that reaches nothing is a pass."""
    if answer.status == "LIMIT":
        return _undecided(
            f"The solver met its limit on the check {check.name}. --solver-seconds gives it longer."
        )
    if mode == "cover":
        unreached = ", ".join(label.removeprefix("reach_") for label in answer.labels)
        return _undecided(
            f"The check {check.name} would prove nothing of this core: "
            f"in {check.depth - RESET_CYCLES} cycles it cannot reach {unreached}."
        )
    kinds = dict.fromkeys(label.rpartition("_")[0] for label in answer.labels)
    findings = tuple(
        Finding(
            check.name, f"The check {check.name} fails in the last cycle below: {_words(kind)}."
        )
        for kind in kinds
    )
    table = counterexample.table(counterexample.read_cycles(answer.trace), channels)
    return GateResult("formal", Status.FAIL, Label.LOGIC_BUG, table, findings)


def _words(kind: str) -> str:
    return _MEANINGS.get(kind, f"rvfi_{kind.removeprefix('wrong_')} is not what the manual says")


def _undecided(reason: str) -> GateResult:
    return GateResult("formal", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
