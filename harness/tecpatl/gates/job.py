"""What every gate is given."""

from dataclasses import dataclass, replace
from pathlib import Path

from tecpatl.gates.result import Label
from tecpatl.gates.slang.client import Parser, parse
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
        """What the tools read: the design at the task's setting, then the given modules."""
        return self.unit_by(parse)

    def unit_by(self, parser: Parser) -> str:
        task = self.task
        if task.given and not task.kind.must_use_given:  # some designs then include them
            own = parser(self.linked.text, task.module, self.limits).modules
            task = replace(task, given={n: text for n, text in task.given.items() if n not in own})
        unit = task.with_given(self.source)
        if task.has_default_setting:
            return unit
        return parser(unit, task.module, self.limits).header.overridden(task.setting) or unit
