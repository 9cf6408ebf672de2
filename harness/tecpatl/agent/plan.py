"""What identifies a run, and the first line of its trace."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from tecpatl import __version__
from tecpatl.dataset.records import Mode, RunStart, Start, now
from tecpatl.dataset.writer import new_id
from tecpatl.errors import InputError
from tecpatl.gates.digest import judge_digest
from tecpatl.models.protocol import Author
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.eda import tool_versions

SCRATCH = "scratch"
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Named:
    """An author that Tecpatl does not call. Its name is the caller's word."""

    name: str
    scripted: bool = False
    identity: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str) -> Self:
        """A name that begins `scripted:` marks a stand-in, as it does a scripted model."""
        return cls(name.strip(), scripted=name.strip().startswith("scripted:"))

    def __post_init__(self) -> None:
        if not (self.name.strip() and self.name.isprintable() and len(self.name) <= _LONGEST_NAME):
            raise InputError(f"A model's name is one line of 1 to {_LONGEST_NAME} characters.")
        if re.search(r"(?:^|[:/=\s])\.{0,2}/|^~", self.name):
            raise InputError(
                f"{self.name} is a path, and a trace holds none. Give the model a name, such as "
                f"{Path(self.name).name or 'my-model'}."
            )


@dataclass(frozen=True)
class RunPlan:
    task: Task
    spec_level: str = FULL
    max_attempts: int | None = None
    """By default, as many as the kind of task allows."""
    sweep_id: str | None = None
    sample: int = 0
    origin: str = SCRATCH
    """`scratch`, or where `start` came from: `mutant`, `escalation` or `build`."""
    start: Start | None = None
    mode: Mode = Mode.CHAT

    @property
    def attempts(self) -> int:
        return self.task.kind.attempts if self.max_attempts is None else self.max_attempts

    def head(self, model: Author) -> RunStart:
        self.task.spec(self.spec_level)
        source = self.start and self.start.source
        identity = [self.task.content_hash, model.name, self.spec_level, self.sweep_id]
        return RunStart(
            schema_version=1,
            run_id=new_id(),
            time=now(),
            kind="task",
            suite=self.task.suite,
            task=self.task.name,
            task_hash=self.task.content_hash,
            spec_level=self.spec_level,
            model=model.name,
            scripted=model.scripted,
            sweep_id=self.sweep_id,
            sample=self.sample,
            origin=self.origin,
            start=self.start,
            seed=seed_of(*identity, self.sample, self.origin, source),
            max_attempts=self.attempts,
            model_identity=dict(model.identity),
            tools=tool_versions(),
            tecpatl_version=__version__,
            judge_digest=judge_digest(),
            recipe=self.task.kind.recipe,
            mode=self.mode.value,
            model_called=not isinstance(model, Named),
        )


def seed_of(*parts: object) -> int:
    """31 bits, which every provider accepts."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:4]) >> 1
