"""The lines of a trace. docs/trace.schema.json is generated from these classes.

Released traces must always open, so a new field needs a default and no field is ever removed.
"""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tecpatl.gates.assurance import Assurance
from tecpatl.gates.result import Status

SCHEMA_VERSION = 1

Time = Annotated[
    str, Meta(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$", description="In UTC.")
]
Count = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0)]
JudgeDigest = Annotated[
    str | None, Meta(description="Of the judge's own source. Null where none was recorded.")
]
Gate = Annotated[
    dict[str, Any],
    Meta(
        description="One gate's result, as `tecpatl judge --json` prints it.",
        extra_json_schema={
            "required": ["name", "status"],
            "properties": {"name": {"type": "string"}, "status": {"enum": [*map(str, Status)]}},
        },
    ),
]


class Mode(StrEnum):
    """How the replies of a run were had. Each gives a model other means, so none shares a rank."""

    CHAT = "chat"
    """Tecpatl's own loop: one prompt, and one reply."""
    SAMPLES = "samples"
    """Replies that were made elsewhere, and only scored here."""
    AGENT = "agent"
    """From a workspace, by anything that has a shell."""
    MCP = "mcp"
    TOOLS = "tools"
    """An API model, through tool calls."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Line(Struct, frozen=True, kw_only=True, tag_field="type"):
    schema_version: Literal[1]


class Start(Struct, frozen=True, kw_only=True):
    """The rejected design that a run began from, where its origin is not `scratch`."""

    source: str
    """A mutant's name, or the id of the run or build that it came from."""
    verilog: str
    verdict: str
    label: str | None
    feedback: str
    gates: tuple[Gate, ...] = ()
    assurance: Assurance | None = None


class RunStart(Line, frozen=True, kw_only=True, tag="run_start"):
    """The first line of a run: all that is needed to repeat it."""

    run_id: str
    time: Time
    kind: str
    suite: str
    task: str
    task_hash: str
    spec_level: str
    model: str
    scripted: bool
    sweep_id: str | None
    sample: Count
    origin: str
    start: Start | None = None
    seed: int
    max_attempts: Count
    model_identity: dict[str, str]
    tools: dict[str, str]
    tecpatl_version: str
    judge_digest: JudgeDigest = None
    mode: Annotated[str, Meta(description=f"An open set: {', '.join(Mode)}.")] = Mode.CHAT.value
    model_called: Annotated[
        bool, Meta(description="False where Tecpatl was only told the model's name.")
    ] = True
    recipe: Annotated[
        str | None, Meta(description="Of a challenge: the way that its costs are measured.")
    ] = None


class Attempt(Line, frozen=True, kw_only=True, tag="attempt"):
    """One reply of the model, and the verdict on it."""

    run_id: str
    attempt: Annotated[int, Meta(ge=1)]
    time: Time
    prompt: tuple[dict[str, str], ...]
    parameters: dict[str, Any]
    reply: str
    reasoning: str | None
    truncated: bool
    verilog: str | None
    verdict: str
    label: str | None
    feedback: str
    gates: tuple[Gate, ...]
    prompt_tokens: Count | None
    completion_tokens: Count | None
    cost_usd: Amount | None
    billed: bool
    model_seconds: Amount
    judge_seconds: Amount
    assurance: Assurance | None = None
    """Of a task's `PASS`. Where a trace has none, the reader derives it from `gates`."""
    judge_digest: JudgeDigest = None
    """It differs from the run's if the run was resumed under another judge."""
    worst_case_usd: Amount | None = None
    """Of a billed reply whose cost is unknown: what a budget counts in its place."""

    @property
    def usd(self) -> float | None:
        return self.worst_case_usd if self.cost_usd is None else self.cost_usd


class RunEnd(Line, frozen=True, kw_only=True, tag="run_end"):
    """The last line of a run. A trace without one was interrupted."""

    run_id: str
    time: Time
    verdict: str
    label: str | None
    reason: str | None = None
    """What fell short: where the verdict is `ERROR`, or after a pass of a challenge."""
    attempts: Count
    stopped_early: bool
    attempts_saved: Count
    cost_usd: Amount | None
    ended_by: Annotated[
        str | None,
        Meta(description="What ended an agent's run early, such as agent or time_limit."),
    ] = None


class Purpose(Struct, frozen=True, kw_only=True):
    """What a model was called for."""

    kind: str
    """`task`, `core` or `replay`."""
    suite: str
    task: str
    task_hash: str
    spec_level: str
    model: str
    budget_id: str | None = None
    """What several starts share a budget under: a sweep's id, or a digest of a replay's file."""
    run_id: str | None = None
    mode: str = Mode.CHAT.value


class Charge(Line, frozen=True, kw_only=True, tag="charge"):
    """A call that may be billed, and that no attempt records. A call's later line replaces it."""

    call_id: str
    time: Time
    purpose: Purpose
    worst_case_usd: Amount | None
    cost_usd: Amount | None = None
    """Null unless a reply came, and was counted."""
    cleared: bool = False
    """The provider refused the call, or an attempt now holds its cost."""

    @property
    def usd(self) -> float | None:
        return self.worst_case_usd if self.cost_usd is None else self.cost_usd


class Rejudgement(Line, frozen=True, kw_only=True, tag="rejudgement"):
    """A later verdict on a recorded design. Attempt 0 is the design that the run began from."""

    run_id: str
    attempt: Count
    time: Time
    task: str
    task_hash: str
    tools: dict[str, str]
    tecpatl_version: str
    previous_verdict: str
    previous_label: str | None
    verdict: str
    label: str | None
    feedback: str
    gates: tuple[Gate, ...]
    assurance: Assurance | None = None
    previous_assurance: Assurance | None = None
    judge_digest: JudgeDigest = None


class Design(Struct, frozen=True, kw_only=True):
    """What was sent to be built, and where it came from."""

    task: str
    task_hash: str
    origin: str
    """`trace`, `file`, `reference` or `record`. Only one from a trace has a run and a model."""
    run_id: str | None = None
    attempt: Count | None = None
    model: str | None = None
    scripted: bool = False
    mutant: str | None = None
    """The mutant that its run began from. Most of such a design is the reference's."""
    sources_sha256: str
    """Of the design together with the task's given modules."""
    verilog: str


class Corner(Struct, frozen=True, kw_only=True):
    """Sign-off timing at one corner. Slack is null where it is unknown, or there is no path."""

    setup_slack_ns: float | None
    hold_slack_ns: float | None
    setup_violations: Count | None
    hold_violations: Count | None
    setup_violations_between_registers: Count | None


class FailingPaths(Struct, frozen=True, kw_only=True):
    """The paths of one kind that miss timing at one corner."""

    check: str
    """`setup` or `hold`."""
    corner: str
    start: str
    """A port's name, or `registers`. `end` is the same."""
    end: str
    count: Count
    slack_ns: float


class Checks(Struct, frozen=True, kw_only=True):
    """The results of the precheck, or of the gate-level tests."""

    passed: Count
    skipped: Count
    failed: dict[str, str]
    """Each one's name and message."""


class KeptFile(Struct, frozen=True, kw_only=True):
    sha256: str
    size: Count


class Build(Line, frozen=True, kw_only=True, tag="build"):
    """One run of Tiny Tapeout's GDS flow. A figure that the flow did not report is null."""

    build_id: str
    time: Time
    design: Design | None
    top_module: str | None
    tiles: str | None
    clock_period_ns: Amount | None
    booth: bool | None
    repository: str | None
    commit: str | None
    url: str | None
    jobs: dict[str, str]
    """`gds`, `precheck` and `gl_test`, each with GitHub's conclusion or `unknown`."""
    verdict: str
    """`PASS`, `TT_FAIL`, `ERROR`, or `UNDECIDED` where a job's result was not seen."""
    label: str | None
    reason: str | None
    warnings: tuple[str, ...]
    area_um2: Amount | None
    """Standard cells, with taps and without filler. `cells` counts the same."""
    cells: Count | None
    utilisation: Amount | None
    """`area_um2` over the core's area."""
    setup_slack_ns: float | None
    """The worst over all corners. It can be negative in a build that passed."""
    hold_slack_ns: float | None
    corners: dict[str, Corner]
    failing_paths: tuple[FailingPaths, ...]
    violations: dict[str, Count | None]
    precheck: Checks | None
    gate_level: Checks | None
    versions: dict[str, str]
    files: dict[str, KeptFile]


Record = RunStart | Attempt | RunEnd | Charge | Rejudgement | Build
