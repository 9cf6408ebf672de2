"""From a model's raw reply to a verdict."""

from collections.abc import Callable, Sequence
from typing import Any

from tecpatl.agent.extraction import MAX_REPLY_CHARACTERS, extract
from tecpatl.agent.spacing import differs_only_in_white_space
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Judgement, Label, Verdict
from tecpatl.tasks.task import Task

_TRUNCATED = Judgement(
    Verdict.NO_CODE,
    Label.TRUNCATED,
    "The reply was cut off before the design was complete. Give the code first, and keep it short.",
)
_NO_CODE = Judgement(
    Verdict.NO_CODE, Label.NO_CODE, "The reply holds no Verilog module. Give the whole design."
)
_TOOL_CALL = Judgement(
    Verdict.NO_CODE,
    Label.NO_CODE,
    "The reply is only a tool call, and there are no tools. Write the design in the reply itself.",
)
_TOO_LONG = Judgement(
    Verdict.NO_CODE,
    Label.NO_CODE,
    f"The reply is too long to read: the limit is {MAX_REPLY_CHARACTERS:,} characters. "
    "Give the design alone.",
)
_NO_PROGRESS = Judgement(
    Verdict.NO_PROGRESS,
    Label.NO_SELF_CORRECTION,
    "The design is byte for byte the one that was rejected.",
)
_ONLY_WHITE_SPACE = Judgement(
    Verdict.NO_PROGRESS,
    Label.NO_SELF_CORRECTION,
    "The design differs only in white space from the one that was rejected.",
)
_PASSED_BEFORE = Judgement(Verdict.NO_PROGRESS, None, "This design has already passed in this run.")


def judge_reply(
    task: Task,
    reply: str,
    *,
    truncated: bool = False,
    rejected: str | None = None,
    passed: Sequence[str] = (),
    cached_judge: Callable[..., Judgement] | None = None,
    **options: Any,
) -> tuple[str | None, Judgement]:
    """The design in a reply, if it has one, and its judgement. `options` go to `judge`.

    `truncated` is the provider's word; a reply that is cut off after its design loses nothing.
    `rejected` is the design that the model was asked to repair.
    `passed` are the run's right designs, in a challenge.
    """
    task.spec(options.get("spec_level", "full"))
    found = extract(reply, task.module)
    if found.too_long or found.tool_call:
        return None, _TOO_LONG if found.too_long else _TOOL_CALL
    if found.verilog is None:
        return None, _TRUNCATED if truncated or found.cut_off else _NO_CODE
    if any(d == found.verilog or differs_only_in_white_space(d, found.verilog) for d in passed):
        return found.verilog, _PASSED_BEFORE
    if found.verilog == rejected:
        return found.verilog, _NO_PROGRESS
    if rejected and differs_only_in_white_space(rejected, found.verilog):
        return found.verilog, _ONLY_WHITE_SPACE
    judgement = (cached_judge or judge)(task, found.verilog, **options)
    if truncated and _lacks_a_module(judgement):
        return None, _TRUNCATED
    return found.verilog, judgement


def _lacks_a_module(judgement: Judgement) -> bool:
    missing = ("unknown module", "the top module must be named")
    return any(f.message.startswith(missing) for f in judgement.gate("lint").findings)


def storable(text: str) -> str:
    """A provider's JSON can hold half a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
