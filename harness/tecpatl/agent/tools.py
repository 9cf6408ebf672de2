"""The tools of an agent that has no workspace: the same over MCP and in a model's tool calls."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from tecpatl.agent.plan import RunPlan
from tecpatl.agent.prompts import History, prompt
from tecpatl.dataset.records import Mode
from tecpatl.errors import InputError
from tecpatl.models.protocol import Message
from tecpatl.tasks.design import Design
from tecpatl.tasks.task import Task
from tecpatl.templating import render

DESCRIPTIONS = {
    "submit": "Have real tools judge a design, and get their report. It uses an attempt.",
    "status": "Show the last report, and how many attempts are left.",
    "finish": "End the run with what you have submitted. It cannot be undone.",
}
DESIGN = "The whole design, as Verilog with no Markdown around it."
FILES = "In place of `design`, for a design of several files: each one's text, by its name."

_SUBMISSION = {
    "design": {"type": "string", "description": DESIGN},
    "files": {"type": "object", "additionalProperties": {"type": "string"}, "description": FILES},
}
FUNCTIONS = tuple(
    {
        "name": name,
        "description": description,
        "parameters": {"type": "object", "properties": _SUBMISSION if name == "submit" else {}},
    }
    for name, description in DESCRIPTIONS.items()
)
"""For an API model, whose run is begun for it."""


def briefing(task: Task, spec_level: str, attempts: int, history: History = ()) -> list[Message]:
    """How to use the tools, then the request that a chat model gets."""
    system = render("tecpatl.agent", "tools.md.j2", task=task, attempts=attempts, files=True)
    return [Message("system", system.strip()), *prompt(task, spec_level, history)[1:]]


def first_prompt(plan: RunPlan) -> list[Message]:
    """What a budget must have room for before a run of a model, with tools or without, begins."""
    history = [plan.start] if plan.start else []
    if plan.mode == Mode.TOOLS:
        return briefing(plan.task, plan.spec_level, plan.attempts, history)
    return prompt(plan.task, plan.spec_level, history)


def design_of(design: str | None, files: Mapping[str, str] | None) -> str:
    if bool(design) == bool(files):
        raise InputError("Give either `design` or `files`. No attempt was used.")
    for name in files or ():
        if name.startswith(("/", "~")) or ".." in PurePosixPath(name).parts:
            raise InputError("A file's name is relative, such as alu.v. No attempt was used.")
    return Design.of(files or design or "").text
