"""Rejected designs for a run to start from: a task's mutants, and other models' last tries."""

import re

from tecpatl.dataset.records import Start
from tecpatl.dataset.run import Run
from tecpatl.errors import HarnessError
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Verdict
from tecpatl.tasks.design import Design
from tecpatl.tasks.manifest import load_manifest, manifest_path
from tecpatl.tasks.task import Task

MUTANT = "mutant"
ESCALATION = "escalation"

# Strings and escaped names come first, since `//` inside them starts no comment.
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*"|\\\S+)|//[^\n]*|/\*.*?\*/', re.DOTALL)


def is_rejection(verdict: str) -> bool:
    """A gate proved the design wrong."""
    return verdict.endswith("_FAIL")


def wrong_designs(task: Task) -> dict[str, str]:
    """By name, and without the comments, which could give the fault away."""
    designs = load_manifest(task) if manifest_path(task).exists() else ()
    return {d.name: without_comments(d.source) for d in designs if is_rejection(d.verdict)}


def without_comments(verilog: str) -> str:
    """A line that held only a comment goes with it."""
    if (design := Design.of(verilog)).has_names:
        return Design.of((name or "", without_comments(text)) for name, text in design.files).text
    marked = _COMMENT.sub(lambda found: found[1] or "\0", verilog)
    kept = [line for line in marked.split("\n") if "\0" not in line or line.strip("\0 \t")]
    return "\n".join(line.replace("\0", " ").rstrip() for line in kept)


def mutant_start(task: Task, name: str, spec_level: str) -> Start | None:
    """None where the gates do not reject it, as when this spec level allows what it does."""
    verilog = wrong_designs(task)[name]
    judged = judge(task, verilog, spec_level=spec_level).to_json()
    if judged["verdict"] == Verdict.ERROR:
        raise HarnessError(judged["feedback"])
    if not is_rejection(judged["verdict"]):
        return None
    judged["gates"] = tuple(judged["gates"])
    return Start(source=name, verilog=verilog, **judged)


def escalation_start(run: Run) -> Start | None:
    """The last design of the model's own that a gate rejected, if the run ended stuck."""
    rejected = [attempt for attempt in run.attempts if is_rejection(attempt.verdict)]
    if run.verdict in (None, Verdict.PASS, Verdict.ERROR) or not rejected:
        return None
    last = rejected[-1]
    assert last.verilog is not None
    return Start(
        source=run.head.run_id,
        verilog=last.verilog,
        verdict=last.verdict,
        label=last.label,
        feedback=last.feedback,
        gates=last.gates,
    )
