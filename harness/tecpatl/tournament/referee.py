"""Judge a candidate against the champion, spending no more than the decision needs."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from filelock import FileLock

from tecpatl.cpu import recheck, unit
from tecpatl.cpu.core import Core
from tecpatl.cpu.evaluation import Evaluation, Figures, conclude
from tecpatl.cpu.fpga.gates import rebuilds
from tecpatl.cpu.judge import SOLVER_SECONDS, bench_of, design_of, evaluate
from tecpatl.errors import HarnessError
from tecpatl.gates.assurance import Assurance, Level
from tecpatl.gates.result import GateResult, Label, Status, Verdict
from tecpatl.gates.runner import choose
from tecpatl.tools.parallel import cores
from tecpatl.tournament.log import SlotOutcome
from tecpatl.tournament.progress import narrated
from tecpatl.tournament.rule import BOUNDED, Gains, Rule, Score

# Never `unit`: no score rests on a core's own tests.
_QUICK = ("lint", "synth", "cosim", "coremark")
_ROUTED = (*_QUICK, "pnr")
_ALL = (*_ROUTED, "formal")
# Routing and proof each fill the machine, and a solver can take 6 GB.
_HEAVY = threading.Semaphore(max(1, cores() // 4))
_UNPROVEN = "It was not proven, since it would not win."


@dataclass(frozen=True)
class Judging:
    """How the gates are run, and who hears of it."""

    say: Callable[[str], None] = lambda words: None
    on_gate: Callable[[GateResult], None] = lambda gate: None
    solver_seconds: int = SOLVER_SECONDS


@dataclass(frozen=True)
class Champion:
    core: Core
    result: Evaluation
    source: str
    """Its entry in the log."""


@dataclass(frozen=True)
class Ruling:
    """`verdict` says whether the design is right. `outcome` says whether it is better."""

    verdict: str
    label: str | None
    feedback: str
    outcome: SlotOutcome
    step: str | None = None
    core: Core | None = None
    result: Evaluation | None = None
    recheck: dict[str, int] | None = None

    @property
    def figures(self) -> Figures:
        """A right design has a fitness once it is routed, proven or not. A wrong one has none."""
        figures = self.result.figures if self.result else Figures()
        fitness = figures.fitness_if_proven if self.verdict == Verdict.PASS else None
        return msgspec.structs.replace(figures, fitness=fitness)

    @property
    def assurance(self) -> Assurance | None:
        """Only of a pass that stopped short of the last gate."""
        if self.verdict != Verdict.PASS or self.result is None:
            return None
        passed = {gate["name"] for gate in self.result.gates if gate["status"] == Status.PASS}
        skipped = tuple(name for name in _ALL if name not in passed)
        return Assurance(Level.PARTIAL.value, None, skipped) if skipped else None


@dataclass
class _Trial:
    """Takes one core through more and more gates. Those that it has passed come from the cache."""

    core: Core
    judging: Judging
    _seconds: dict[str, float] = field(default_factory=dict)

    def through(self, gates: Iterable[str]) -> Evaluation:
        def on_gate(gate: GateResult) -> None:
            if gate.status != Status.SKIPPED and (gate.label or gate.name not in self._seconds):
                self._seconds[gate.name] = gate.seconds
                self.judging.on_gate(gate)

        with narrated(self.judging.say) as on_progress:
            result = evaluate(
                self.core,
                gates=gates,
                solver_seconds=self.judging.solver_seconds,
                on_gate=on_gate,
                on_progress=on_progress,
            )
        first = self._seconds
        timed = (
            g | {"seconds": first[g["name"]]} if g["name"] in first else g for g in result.gates
        )
        return msgspec.structs.replace(result, gates=tuple(timed))

    @contextmanager
    def holding(self, lock: AbstractContextManager[object]) -> Iterator[None]:
        with ExitStack() as held:
            with narrated(self.judging.say, "another slot to be judged"):
                held.enter_context(lock)
            yield


def score(figures: Figures) -> Score:
    return Score(*(getattr(figures, name) or 0 for name in Score._fields))


def gate_figures(result: Evaluation | None) -> dict[str, Any]:
    gates = result.gates if result else ()
    return {key: value for gate in gates for key, value in gate.get("figures", {}).items()}


def measure(core: Core, judging: Judging) -> Evaluation:
    return _Trial(core, judging).through(_ALL)


def noise(core: Core, judging: Judging) -> list[tuple[float, int]]:
    with narrated(judging.say, "the builds"):
        return rebuilds(design_of(core))


def check(core: Core, gates: Iterable[str] | None, judging: Judging) -> Evaluation:
    """The quick gates, or some of them."""
    return _Trial(core, judging).through(choose("quick gate", gates, _QUICK))


def judge(candidate: Core, champion: Champion, rule: Rule, judging: Judging, lead: Path) -> Ruling:
    """Each step runs only if the design could still win, and the dearest comes last.

    `lead` is a file for the best score that any slot of the round has proven.
    """
    trial = _Trial(candidate, judging)
    if (quick := trial.through(_QUICK)).label:
        return _rejected(candidate, quick)
    ruling = Ruling(Verdict.PASS, None, "", SlotOutcome.REGRESSION, None, candidate, quick)
    if design_of(candidate) == design_of(champion.core):
        words = "The change has no effect: the netlist is the champion's."
        return replace(ruling, verdict=Verdict.NO_PROGRESS, label="no_effect", feedback=words)
    if _fmax_needed(quick.figures, rule) is None:
        words = f"Not routed. {outlook(quick.figures, champion, rule)} {_UNPROVEN}"
        return replace(ruling, feedback=words)
    with trial.holding(_HEAVY):
        if (routed := trial.through(_ROUTED)).label:
            return _rejected(candidate, routed)
    ruling = replace(ruling, result=routed)
    ruling = replace(ruling, feedback=_comparison(ruling.figures, champion.result.figures, rule))
    if not rule.accepts(score(ruling.figures)):
        return replace(ruling, feedback=f"{ruling.feedback} {_UNPROVEN}")
    try:
        with narrated(judging.say, "the recheck"):
            ruling = _rechecked(ruling, candidate, ruling.figures, champion)
    except HarnessError as error:
        ruling = replace(ruling, verdict=Verdict.ERROR, label=Label.HARNESS_ERROR, step="recheck")
        return replace(ruling, feedback=str(error), outcome=SlotOutcome.NO_VERDICT)
    return (
        _proven(ruling, trial, rule, lead) if ruling.outcome == SlotOutcome.IMPROVEMENT else ruling
    )


def outlook(figures: Figures, champion: Champion, rule: Rule) -> str:
    """What the quick gates say of a design's chances. Empty unless they all ran."""
    if figures.coremark_per_mhz is None or figures.lut4 is None:
        return ""
    old = champion.result.figures
    measured = _changes(figures, old)
    if needed := _fmax_needed(figures, rule):
        return f"It would win at {needed} MHz, and the champion has {old.fmax_mhz}: {measured}."
    over = " and ".join(BOUNDED[name] for name in rule.overruns(score(figures)))
    return f"At no Fmax could it win{f', with so many {over}' * bool(over)}: {measured}."


def _fmax_needed(figures: Figures, rule: Rule) -> float | None:
    return rule.fmax_needed(score(figures)._replace(fitness=figures.coremark_per_mhz or 0))


def _proven(ruling: Ruling, trial: _Trial, rule: Rule, lead: Path) -> Ruling:
    """A round proves one design at a time, so none is proven after a better one."""
    own = score(ruling.figures)
    with trial.holding(FileLock(lead.with_suffix(".lock"))):
        best = msgspec.json.decode(lead.read_bytes(), type=Score) if lead.exists() else own
        if rule.rank(best) < rule.rank(own):
            words = f"{ruling.feedback} It was not proven, since another slot has done better."
            return replace(ruling, outcome=SlotOutcome.OUTDONE, feedback=words)
        with trial.holding(_HEAVY):
            if (result := trial.through(_ALL)).label:
                return replace(_rejected(trial.core, result), recheck=ruling.recheck)
        (draft := lead.with_suffix(".draft")).write_bytes(msgspec.json.encode(own))
        draft.replace(lead)
    return replace(ruling, result=result, feedback=f"{ruling.feedback} It beats the champion.")


def _rejected(candidate: Core, result: Evaluation) -> Ruling:
    step = next(gate["name"] for gate in result.gates if gate.get("label"))
    outcome = SlotOutcome.BROKEN if result.verdict.endswith("_FAIL") else SlotOutcome.NO_VERDICT
    if result.label == Label.PLACEMENT_FAILED:
        outcome = SlotOutcome.PLACEMENT_FAILED
    return Ruling(result.verdict, result.label, result.feedback, outcome, step, candidate, result)


def _comparison(new: Figures, old: Figures, rule: Rule) -> str:
    fitness, fmax = (_change(new, old, name) for name in ("fitness", "fmax_mhz"))
    return (
        f"Fitness {fitness}, against a margin of {rule.margin.fitness_pct:.1f}%: "
        f"Fmax {fmax}, {_changes(new, old)}."
    )


def _changes(new: Figures, old: Figures) -> str:
    now, was = score(new)._asdict(), score(old)._asdict()
    counts = (f"{words} {now[k]} ({now[k] - was[k]:+})" for k, words in BOUNDED.items())
    speed, size = (_change(new, old, name) for name in ("coremark_per_mhz", "lut4"))
    return ", ".join([f"CoreMark/MHz {speed}", f"LUT4 {size}", *counts])


def _change(new: Figures, old: Figures, name: str) -> str:
    value = getattr(new, name)
    return f"{value:,} ({value / getattr(old, name) - 1:+.1%})"


def _rechecked(ruling: Ruling, candidate: Core, figures: Figures, champion: Champion) -> Ruling:
    """The seed is drawn after the design is final, so nothing can be tuned to it."""
    seed, old = secrets.randbits(31), champion.result.figures
    ruling = replace(ruling, recheck={"seed": seed})
    checked = recheck.check(bench_of(candidate), seed)
    if not checked.figures:
        evidence = conclude(candidate, [replace(checked, name="recheck")], {}, seed, complete=False)
        ruling = replace(ruling, verdict=evidence.verdict, label=evidence.label, step="recheck")
        return replace(ruling, feedback=evidence.feedback, outcome=SlotOutcome.BROKEN)
    theirs = recheck.timings(bench_of(champion.core), seed)
    if not theirs.figures:
        raise HarnessError(f"The champion fails with seed {seed}: {theirs.findings[0].message}")
    clock = (figures.fmax_mhz or 0) / (old.fmax_mhz or 1)
    gains = Gains(
        score(figures).fitness / score(old).fitness,
        *(
            clock * theirs.figures[key] / checked.figures[key]
            for key in ("cycles", "unseen_cycles")
        ),
    )
    cycles = {f"champion_{key}": value for key, value in theirs.figures.items()}
    ruling = replace(ruling, recheck={"seed": seed, **checked.figures, **cycles})
    if gains.objection:
        return replace(ruling, feedback=f"{gains.objection} {_UNPROVEN}", step="recheck")
    candidate, words = _with_tests_set_aside(candidate, champion.core)
    return replace(
        ruling, outcome=SlotOutcome.IMPROVEMENT, core=candidate, feedback=ruling.feedback + words
    )


def _with_tests_set_aside(winner: Core, champion: Core) -> tuple[Core, str]:
    """Those that the model wrote are never run. Those that it broke would fail `core eval`."""

    def listing(files: set[str]) -> Core:
        settings = msgspec.structs.replace(winner.settings, unreviewed_tests=tuple(sorted(files)))
        return replace(winner, settings=settings)

    written = {file for file, text in winner.tests.items() if champion.tests.get(file) != text}
    unread = written | (winner.tests.keys() & set(champion.settings.unreviewed_tests))
    failed = {t.name.partition(".")[0] for t in unit.check(listing(unread)).tests if not t.passed}
    broken = {file for file in winner.tests if PurePosixPath(file).stem in failed}
    deeds = {"writes": written, "breaks": broken, "deletes": champion.tests.keys() - winner.tests}
    words = (f" It {verb} {', '.join(sorted(files))}." for verb, files in deeds.items() if files)
    return listing(unread | broken), "".join(words)
