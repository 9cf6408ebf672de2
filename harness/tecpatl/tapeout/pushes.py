"""A note of each push, beside the traces, so that any machine can collect its build later."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tecpatl.dataset.records import Time
from tecpatl.tapeout.project import Manifest, read_json, to_json


class Push(Struct, frozen=True, kw_only=True):
    schema_version: Literal[1]
    time: Time
    repository: Annotated[str, Meta(pattern=r"^[\w-]+/[\w.-]+$")]
    commit: Annotated[str, Meta(pattern=r"^[0-9a-f]{40}$")]
    project: Manifest

    def __str__(self) -> str:
        return f"{self.repository}@{self.commit[:12]}"


def note_path(traces: Path, push: Push) -> Path:
    return traces / push.project.design.task / "pushes" / f"{push.commit[:12]}.json"


def write_push(traces: Path, push: Push) -> Path:
    path = note_path(traces, push)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(to_json(push), "utf-8")
    return draft.replace(path)


def read_pushes(traces: Path) -> list[Push]:
    """Oldest first."""
    pushes = [read_json(path, Push) for path in traces.glob("*/pushes/*.json")]
    return sorted(pushes, key=lambda push: push.time)
