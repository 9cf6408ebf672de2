"""What every gate is given."""

from dataclasses import dataclass, replace
from pathlib import Path

from tecpatl.gates.result import Label
from tecpatl.gates.slang.client import parse
from tecpatl.tasks.linking import Linked
from tecpatl.tasks.task import Task
from tecpatl.tools.limits import Limits


@dataclass(frozen=True)
class Built:
    """A build that reached a verdict on its design."""

    build_id: str
    sources_sha256: str
    tiles: str | None
    clock_period_ns: float | None
    booth: bool | None
    label: Label | None
    """None where it passed."""
    reason: str | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Job:
    task: Task
    source: str
    """The `text` of a `Design`. Gates read `linked` or `unit`, and count lines as those do."""
    spec_level: str
    limits: Limits
    keep: Path | None = None
    """Where gates leave their files for a person to look at."""
    builds: tuple[Built, ...] = ()

    @property
    def linked(self) -> Linked:
        return self.task.link(self.source)

    @property
    def unit(self) -> str:
        """What the tools read: the design, then the task's given modules."""
        task = self.task
        if task.given and not task.kind.must_use_given:  # some designs then include them
            own = parse(self.linked.text, task.module, self.limits).modules
            task = replace(task, given={n: text for n, text in task.given.items() if n not in own})
        return task.with_given(self.source)
