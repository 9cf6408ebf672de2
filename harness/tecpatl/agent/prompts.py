"""What the model is shown: the spec, its own design and what went wrong, and nothing else."""

from collections.abc import Sequence

from tecpatl.dataset.costs import cheapest
from tecpatl.dataset.records import Attempt, Start
from tecpatl.models.protocol import Message
from tecpatl.tasks import challenge
from tecpatl.tasks.design import Design
from tecpatl.tasks.task import Task
from tecpatl.templating import render

History = Sequence[Start | Attempt]


def last_design(history: History) -> Start | Attempt | None:
    return next((step for step in reversed(history) if step.verilog is not None), None)


def spec_of(task: Task, spec_level: str) -> str:
    """A challenge's spec is followed by its cost, and the rules of the recipe."""
    spec = task.spec(spec_level)
    if task.challenge is None:
        return spec
    return spec.rstrip() + "\n" + render("tecpatl.agent", "cost.md.j2", task=task, rules=challenge)


def prompt(task: Task, spec_level: str, history: History = ()) -> list[Message]:
    """Always one fresh turn. Its size does not grow, and it can be rebuilt from the trace."""
    last = last_design(history)
    best = cheapest(step for step in history if isinstance(step, Attempt))
    rejected = None if last is best else last
    design = Design.of(last.verilog or "") if last else None
    request = render(
        "tecpatl.agent",
        "request.md.j2",
        task=task,
        spec=spec_of(task, spec_level).strip(),
        best=best,
        best_blocks=best and Design.of(best.verilog or "").markdown,
        rejected=rejected,
        rejected_blocks=design and design.markdown,
        has_names=design and design.has_names,
        no_code=history[-1] if history and history[-1] is not last else None,
    )
    system = render("tecpatl.agent", "system.md.j2", files=Design.of(task.reference).has_names)
    return [Message("system", system.strip()), Message("user", request.strip())]
