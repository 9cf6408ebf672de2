"""Drive a run with a model that submits through tool calls, and keep account of each call."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import msgspec

from tecpatl.agent import tools
from tecpatl.agent.episode import Watcher
from tecpatl.agent.loop import purpose_of
from tecpatl.agent.plan import seed_of
from tecpatl.agent.prompts import History
from tecpatl.agent.standing import Standing
from tecpatl.agent.submissions import AgentRun, Calls
from tecpatl.dataset.run import Run
from tecpatl.dataset.spending import Ledger, new_ledger
from tecpatl.errors import InputError
from tecpatl.models.protocol import Message, Model, ProviderError, Reply, ToolCall, ToolMessage
from tecpatl.tasks.task import Task

CALLS_FOR_AN_ATTEMPT = 3
"""On average. Slips use no attempt, so without this a model could call for ever."""

_REMINDER = Message("user", "Only `submit` hands in a design. Call it, or call `finish` to stop.")


class _Submission(msgspec.Struct):
    design: str | None = None
    files: dict[str, str] | None = None


def resume(run: Run, task: Task, model: Model, watcher: Watcher | None = None) -> Run:
    """Take an unfinished run to its end. Its conversation begins anew, from the last design."""
    agent_run, head = AgentRun(run.path, task, watcher or Watcher()), run.head
    standing = agent_run.catch_up()
    history: History = [*([head.start] if head.start else []), *agent_run.read().attempts]
    messages = tools.briefing(task, head.spec_level, standing.attempts_left, history)
    with new_ledger(run.path.parent) as ledger:
        conversation, ended_by = _Conversation(agent_run, ledger), "call_limit"
        for number in range(CALLS_FOR_AN_ATTEMPT * standing.attempts_left):
            agent_run.watcher.asking(agent_run.read())
            seed = seed_of(head.seed, len(history), number)
            try:
                reply, call_id = ledger.ask(model, messages, seed, purpose_of(head))
            except ProviderError as error:
                return agent_run.break_off(str(error))
            conversation.unrecorded.append(_Call(reply, call_id, model.worst_case_usd(messages)))
            if not reply.calls and messages[-1] is _REMINDER:
                ended_by = "agent"
                break
            answers = [conversation.answer(call) for call in reply.calls] or [_REMINDER]
            messages += [reply.turn or Message("assistant", reply.text), *answers]
            if agent_run.status().is_over:
                break
        conversation.spend(partial(agent_run.finish, ended_by))
    return agent_run.read()


@dataclass(frozen=True)
class _Call:
    reply: Reply
    charge_id: str | None
    worst_case_usd: float | None


@dataclass
class _Conversation:
    run: AgentRun
    ledger: Ledger
    unrecorded: list[_Call] = field(default_factory=list)
    """The calls since the last attempt. Their charges stand until an attempt holds their cost."""

    def answer(self, call: ToolCall) -> Message:
        try:
            text = str(self._carry_out(call))
        except InputError as error:
            text = f"error: {error}"
        return ToolMessage("tool", text, {"tool_call_id": call.id})

    def spend(self, step: Callable[[Calls], Standing]) -> Standing:
        """Take a step that may record an attempt."""
        before = len(self.run.status().history)
        standing = step(_total(self.unrecorded))
        if len(standing.history) > before:
            while self.unrecorded:
                self.ledger.clear(self.unrecorded.pop().charge_id)
        return standing

    def _carry_out(self, call: ToolCall) -> Standing:
        if call.name == "status":
            return self.run.status()
        if call.name == "finish":
            return self.spend(partial(self.run.finish, "agent"))
        if call.name != "submit":
            raise InputError(f"There is no such tool. The tools: {', '.join(tools.DESCRIPTIONS)}.")
        try:
            if call.arguments is None:
                raise InputError("The arguments are cut off, or not JSON. No attempt was used.")
            given = msgspec.convert(call.arguments, _Submission)
        except msgspec.ValidationError as error:
            raise InputError(f"{error}. No attempt was used.") from error
        return self.spend(partial(self.run.submit, tools.design_of(given.design, given.files)))


def _total(calls: Sequence[_Call]) -> Calls:
    """Where one call's figure is unknown, so is their sum."""

    def summed(name: str) -> Any:
        figures = [getattr(call.reply, name) for call in calls]
        return None if None in figures else sum(figures)

    total = replace(
        calls[-1].reply if calls else Reply(""),
        reasoning="\n\n".join(filter(None, (call.reply.reasoning for call in calls))) or None,
        **{n: summed(n) for n in ("prompt_tokens", "completion_tokens", "cost_usd", "seconds")},
    )
    bounds = [c.worst_case_usd if c.reply.cost_usd is None else c.reply.cost_usd for c in calls]
    is_bounded = total.billed and total.cost_usd is None and None not in bounds
    return Calls(total, math.fsum(filter(None, bounds)) if is_bounded else None)
