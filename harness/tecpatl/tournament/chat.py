"""Drive a slot with a model or a coding agent that Tecpatl calls."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from tecpatl.harvest.meter import Stopped
from tecpatl.models.protocol import Message, ProviderError
from tecpatl.models.scripted import ScriptedModel
from tecpatl.tournament import sandbox
from tecpatl.tournament.calls import Call, Caller
from tecpatl.tournament.hypothesis import Hypothesis, HypothesisError, read_hypothesis
from tecpatl.tournament.log import SlotOutcome
from tecpatl.tournament.referee import Ruling
from tecpatl.tournament.slot import Slot, Turn, no_verdict, refusal

Number = TypeVar("Number", int, float)


@dataclass
class Chat:
    slot: Slot
    caller: Caller
    traced: list[Call] = field(default_factory=list)
    """The calls whose cost is in the slot's trace."""
    _hypothesis: Hypothesis | None = None
    _calls: list[Call] = field(default_factory=list)
    """Since the last attempt: the first implementation carries the hypothesis's call too."""

    def play(self) -> None:
        outage = None
        try:
            if conversation := self._hypothesise():
                self._implement(conversation)
        except (Stopped, ProviderError) as error:
            outage = str(error) or None
            if self._calls:
                stopped = self.caller.meter.stopped.get(self.caller.model.name)
                self._record(no_verdict(outage or f"Not implemented: {stopped}."))
        if outage or self.slot.run.attempts:
            self.slot.end(outage)

    def _hypothesise(self) -> list[Message] | None:
        while not self.slot.is_over:
            call = self._ask(self.slot.hypothesis_prompt())
            try:
                self._hypothesis = read_hypothesis(call.reply.text)
            except HypothesisError as error:
                self._record(refusal("hypothesis", str(error), call.reply))
            else:
                self.slot.judging.say(f"proposes: {self._hypothesis.title}")
                return [*call.prompt, Message("assistant", call.reply.text)]
        return None

    def _implement(self, conversation: list[Message]) -> None:
        slot, model = self.slot, self.caller.model
        while not slot.is_over:
            prompt = slot.implementation_prompt(conversation, has_tools=bool(self.caller.agent))
            call, started = self._ask(prompt, slot.files), time.monotonic()
            if call.violation:
                ruling = refusal("sandbox", call.violation, call.reply)
            else:
                ruling = slot.judge(call.reply, call.files)
            self._record(ruling, time.monotonic() - started)
            has_run_out = isinstance(model, ScriptedModel) and model.has_run_out
            if has_run_out and ruling.outcome == SlotOutcome.REGRESSION:
                return

    def _ask(self, prompt: list[Message], files: sandbox.Files | None = None) -> Call:
        self._calls.append(self.caller.ask(prompt, files))
        return self._calls[-1]

    def _record(self, ruling: Ruling, judge_seconds: float = 0.0) -> None:
        calls, self._calls = self._calls, []
        replies = [call.reply for call in calls]
        total = replace(
            replies[-1],
            prompt_tokens=_total(reply.prompt_tokens for reply in replies),
            completion_tokens=_total(reply.completion_tokens for reply in replies),
            cost_usd=_total(reply.cost_usd for reply in replies),
            seconds=sum(reply.seconds for reply in replies),
        )
        is_uncounted = any(reply.billed and reply.cost_usd is None for reply in replies)
        worst_case_usd = _total(call.usd for call in calls) if is_uncounted else None
        slot, turn = self.slot, Turn(ruling, self._hypothesis)
        slot.record(
            slot.attempt(
                calls[-1].prompt, total, turn, calls[0].time, judge_seconds, worst_case_usd
            )
        )
        self.traced += calls
        slot.judging.say(f"{ruling.verdict}: {ruling.feedback.splitlines()[0]}")


def _total(values: Iterable[Number | None]) -> Number | None:
    parts = list(values)
    return None if None in parts else sum(part for part in parts if part is not None)
