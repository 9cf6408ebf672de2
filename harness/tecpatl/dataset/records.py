"""The lines of a trace. docs/trace.schema.json is generated from these classes.

Released traces must always open, so a new field needs a default and no field is ever removed.
"""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tecpatl.gates.result import Status

SCHEMA_VERSION = 1

Time = Annotated[
    str, Meta(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$", description="In UTC.")
]
Count = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0)]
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


class RunEnd(Line, frozen=True, kw_only=True, tag="run_end"):
    """The last line of a run. A trace without one was interrupted."""

    run_id: str
    time: Time
    verdict: str
    label: str | None
    reason: str | None = None
    """Where the verdict is `ERROR`: what fell short."""
    attempts: Count
    stopped_early: bool
    attempts_saved: Count
    cost_usd: Amount | None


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


Record = RunStart | Attempt | RunEnd | Rejudgement
