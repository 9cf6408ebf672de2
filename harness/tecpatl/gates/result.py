"""What the gates return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from typing import Any

from tecpatl.gates.assurance import Assurance, assurance_of
from tecpatl.tasks.challenge import score_of
from tecpatl.testbench.table import CycleTable


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    SKIPPED = "skipped"
    UNDECIDED = "undecided"
    ERROR = "error"


class Verdict(StrEnum):
    PASS = "PASS"
    LINT_FAIL = "LINT_FAIL"
    SIM_FAIL = "SIM_FAIL"
    SYNTH_FAIL = "SYNTH_FAIL"
    NETLIST_FAIL = "NETLIST_FAIL"
    CROSSING_FAIL = "CROSSING_FAIL"
    FORMAL_FAIL = "FORMAL_FAIL"
    TT_FAIL = "TT_FAIL"
    SCORE_FAIL = "SCORE_FAIL"
    UNDECIDED = "UNDECIDED"
    NO_CODE = "NO_CODE"
    NO_PROGRESS = "NO_PROGRESS"
    ERROR = "ERROR"

    @property
    def exit_status(self) -> int:
        """0 passed, 1 rejected, 3 no verdict."""
        return {Verdict.PASS: 0, Verdict.UNDECIDED: 3, Verdict.ERROR: 3}.get(self, 1)


class Label(StrEnum):
    SYNTAX_ERROR = "syntax_error"
    INTERFACE_MISMATCH = "interface_mismatch"
    FORBIDDEN_CONSTRUCT = "forbidden_construct"
    LOGIC_BUG = "logic_bug"
    ASSUMPTION_MISMATCH = "assumption_mismatch"
    REFERENCE_MISMATCH = "reference_mismatch"
    """It differs from an imported reference, perhaps only where the spec is silent."""
    TIMEOUT = "timeout"
    SYNTH_FAIL = "synth_fail"
    SIM_SYNTH_MISMATCH = "sim_synth_mismatch"
    UNSAFE_CROSSING = "unsafe_crossing"
    TT_CONTRACT = "tt_contract"
    TT_AREA = "tt_area"
    TT_BUILD = "tt_build"
    TT_TIMING = "tt_timing"
    PLACEMENT_FAILED = "placement_failed"
    UNTIMED_LOGIC = "untimed_logic"
    """In a challenge: state that does not change on the rising edge of the clock alone."""
    OVER_LIMIT = "over_limit"
    UNSUPPORTED_CONSTRUCT = "unsupported_construct"
    NO_CODE = "no_code"
    TRUNCATED = "truncated"
    NO_SELF_CORRECTION = "no_self_correction"
    HARNESS_ERROR = "harness_error"
    PROVIDER_ERROR = "provider_error"


@dataclass(frozen=True)
class Finding:
    """One diagnostic. Lines and columns count from 1, in the design as it was given."""

    kind: str
    message: str
    severity: str = "error"
    """`error` rejects the design; `warning` never does."""
    line: int | None = None
    column: int | None = None
    signal: str | None = None
    file: str | None = None
    """Only where the design is several files."""


@dataclass(frozen=True)
class TestResult:
    __test__ = False  # not a pytest class

    name: str
    passed: bool
    message: str | None = None
    table: CycleTable | None = None


@dataclass(frozen=True)
class Proof:
    outcome: str
    """`proven`, `refuted` or `undecided`."""
    depth: int | None = None
    """Where undecided: no difference exists within this many cycles after reset."""
    open_outputs: tuple[str, ...] = ()
    """Where undecided: the outputs that were not proven."""
    counterexample: CycleTable | None = None
    """The last cycles before the difference."""
    inputs: tuple[Mapping[str, int], ...] = ()
    """Where refuted within 5,000 cycles: the inputs of each, from power-up."""
    power_up: Mapping[str, int] | None = None
    """Where refuted only from some power-up states: the design's registers in one of them."""
    testbench_hole: bool = False
    """The design passed `sim` and is refuted here."""
    searched_cycles: int | None = None
    """Where undecided: how many cycles the search simulated without finding a difference."""
    lead_up: tuple[str, ...] = ()
    """Where refuted: the changes of input before the cycles of `counterexample`, a line each."""
    transactions: int | None = None
    """Where undecided under a checker: how many the search completed on fresh random data."""
    memory_words: int | None = None
    """Where undecided: the search saw each large memory as a model of only so many words."""


@dataclass(frozen=True)
class Tier:
    """One of the tapeout gate's: `contract`, `area` or `build`."""

    name: str
    status: Status
    reason: str | None = None


@dataclass(frozen=True)
class LogicPath:
    cells: int
    start: str
    end: str


@dataclass(frozen=True)
class Area:
    """The design in standard cells. Storage is flip-flops and latches, and is part of the whole."""

    mapped_um2: float
    storage_um2: float
    cells: int
    storage_cells: int
    tiles: str
    core_um2: int
    budget_um2: int | None
    built_um2: tuple[int, int]
    """An estimate of the least and the most that a finished build's cells would take."""
    longest_path: LogicPath | None
    liberty_sha256: str


@dataclass(frozen=True)
class Share:
    name: str
    area_um2: float


@dataclass(frozen=True)
class PathStep:
    """Cells in a row that come from one line."""

    arrival_ns: float
    cells: tuple[str, ...]
    fanout: int
    place: str
    signal: str | None = None


@dataclass(frozen=True)
class TimedPath:
    ns: float
    start: str
    end: str
    steps: tuple[PathStep, ...]


@dataclass(frozen=True)
class Traffic:
    """The cycles of a workload, by what one valid/ready stream did in them."""

    valid: str
    is_input: bool
    moved: int
    refused: int
    idle: int


@dataclass(frozen=True)
class Cost:
    """What a design costs in a challenge. Of each kind of share, only the largest are kept."""

    value: float
    factors: tuple[str, ...]
    """Those of area, period and cycles whose product `value` is."""
    recipe: str
    area_um2: float
    period_ns: float
    cycles: int
    stated_cycles: int
    unseen_cycles: int
    """Of the workload with the task's seed, and with one that follows from the design."""
    cells: int
    flip_flops: int
    flip_flop_um2: float
    modules: tuple[Share, ...] = ()
    registers: tuple[Share, ...] = ()
    lines: tuple[Share, ...] = ()
    paths: tuple[TimedPath, ...] = ()
    streams: tuple[Traffic, ...] = ()
    record: float | None = None
    noise: float | None = None
    """The cost and the noise of the record that stood when this was measured."""


@dataclass(frozen=True)
class GateResult:
    name: str
    status: Status
    label: Label | None = None
    reason: str | None = None
    """Why it was skipped, is undecided or is in error; or a failure that has no finding."""
    findings: tuple[Finding, ...] = ()
    tests: tuple[TestResult, ...] = ()
    cells: Mapping[str, int] | None = None
    """The synthesised cells, counted by type."""
    proof: Proof | None = None
    tier: str | None = None
    """The one of `tiers` whose answer this is."""
    tiers: tuple[Tier, ...] = ()
    area: Area | None = None
    cost: Cost | None = None
    figures: Mapping[str, Any] | None = None
    """What a gate measured of a core."""
    suite_verdict: str | None = None
    """On `sim`, for an imported task: `pass` or `fail`, by the rule of its own suite."""
    lowered: bool = False
    """The tool's own parser refused the design, so it went through Yosys's `read_slang`."""
    setting: Mapping[str, int] | None = None
    """With parameters: the values that the fields above describe, where it failed or is weakest."""
    settings: tuple[Mapping[str, int], ...] = ()
    """All that it ran at, in order."""
    seconds: float = 0.0

    def to_json(self) -> dict[str, Any]:
        return dict(plain(self))


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    label: Label | None
    feedback: str
    """What a designer needs in order to repair it: no path, traceback or testbench source."""
    gates: tuple[GateResult, ...] = ()

    def gate(self, name: str) -> GateResult:
        return {gate.name: gate for gate in self.gates}[name]

    @property
    def suite_verdict(self) -> str | None:
        """None for our own tasks, and for a design that was stopped before `sim`."""
        return next((gate.suite_verdict for gate in self.gates if gate.suite_verdict), None)

    @property
    def assurance(self) -> Assurance | None:
        """How strong a pass is. None for any other verdict."""
        return assurance_of(plain(self.gates)) if self.verdict == Verdict.PASS else None

    @property
    def cost(self) -> Cost | None:
        """Of a design that passed every gate of a challenge."""
        return earned_cost(self.gates)

    @property
    def score(self) -> float | None:
        """The record's cost over this design's, so 1.0 ties the record."""
        cost = self.cost
        return score_of(cost.record, cost.value) if cost and cost.record else None

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict.value,
            **({"score": self.score} if self.score is not None else {}),
            **({"assurance": assurance.to_json()} if (assurance := self.assurance) else {}),
            **({"suite_verdict": self.suite_verdict} if self.suite_verdict else {}),
            "label": plain(self.label),
            "feedback": self.feedback,
            "gates": plain(self.gates),
        }


def earned_cost(gates: Sequence[GateResult]) -> Cost | None:
    """A design that failed a gate, or was spared one, has a report but no cost that counts."""
    cost = next((gate.cost for gate in gates if gate.cost), None)
    if cost is None or any(gate.label for gate in gates):
        return None
    return None if assurance_of(plain(tuple(gates))).skipped_gates else cost


def plain(value: Any) -> Any:
    """Results as JSON values. A field that is None, false or empty by default is left out."""
    if is_dataclass(value):
        items = ((f, getattr(value, f.name)) for f in fields(value))
        return {f.name: plain(item) for f, item in items if item or item != f.default}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return value.value if isinstance(value, StrEnum) else value
