"""Drive a slot for an agent that submits when it likes, under the rules of any agent's run."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import msgspec

from tecpatl.agent.episode import Append, Watcher
from tecpatl.agent.submissions import Calls, Submissions
from tecpatl.cpu import toolchain
from tecpatl.dataset.records import Attempt
from tecpatl.dataset.run import Run
from tecpatl.errors import InputError
from tecpatl.gates.result import Label
from tecpatl.models.protocol import Message, Reply
from tecpatl.tools.eda import tool_versions
from tecpatl.tournament.edits import as_edits
from tecpatl.tournament.hypothesis import read_hypothesis
from tecpatl.tournament.referee import Judging
from tecpatl.tournament.round import Round, kept
from tecpatl.tournament.slot import Slot, Turn, no_verdict, refusal

_OTHER_TOOLS = (
    "The tools have changed since this round began, so its figures would not compare. "
    "Finish the slot, and start another."
)


class Seat(msgspec.Struct, frozen=True):
    """What `agent start` was told."""

    project: Path
    workspace: Path
    solver_seconds: int


class Proposal(msgspec.Struct, frozen=True):
    """One submission. It waits for its verdict as JSON, where a task's waits as Verilog."""

    hypothesis: str
    """As a chat model would have replied."""
    files: dict[str, str]

    @classmethod
    def of(cls, text: str) -> Self:
        return msgspec.json.decode(text, type=cls)

    @property
    def text(self) -> str:
        return msgspec.json.encode(self).decode()


@dataclass(frozen=True)
class AgentSlot(Submissions[Slot]):
    trace: Path
    round: Round
    seat: Seat
    judging: Judging
    watcher: Watcher = field(default_factory=Watcher)

    @classmethod
    def at(cls, trace: Path, judging: Judging | None = None) -> Self:
        seat = kept(seat_file(trace.parent), Seat)
        judging = replace(judging or Judging(), solver_seconds=seat.solver_seconds)
        return cls(trace, Round.read(trace.parents[1]), seat, judging)

    @property
    def slot(self) -> Slot:
        """As it stands, only to be read."""
        return self._episode(self.read(), lambda _: None)

    def _episode(self, run: Run, append: Append) -> Slot:
        return Slot(run, append, self.round, self.judging)

    def _checked(self, design: str) -> str:
        if Proposal.of(design).files == self.round.champion.core.files:
            raise InputError("The files are still the champion's. No attempt was used.")
        return design

    def _earlier(self, episode: Slot, design: str) -> Attempt | None:
        files = Proposal.of(design).files
        judged = zip(episode.run.attempts, episode.turns, strict=True)
        return next((a for a, t in judged if t.ruling.core and t.ruling.core.files == files), None)

    def _judge(self, episode: Slot, design: str | None, asked_at: str, calls: Calls) -> Attempt:
        """The trace reads as a chat would have, so that exports are the same in every mode."""
        request = episode.hypothesis_prompt()
        if design is None:
            nothing = Turn(refusal("hypothesis", "Nothing was submitted.", calls.total))
            return episode.attempt(request, calls.total, nothing, asked_at)
        proposal, started = Proposal.of(design), time.monotonic()
        so_far = [*request, Message("assistant", proposal.hypothesis)]
        prompt = episode.implementation_prompt(so_far, has_tools=False)
        reply = Reply(as_edits(episode.files, proposal.files))
        if episode.run.head.tools == tool_versions() | toolchain.versions():
            ruling = episode.judge(reply, proposal.files)
        else:
            ruling = no_verdict(_OTHER_TOOLS, Label.HARNESS_ERROR)
        turn = Turn(ruling, read_hypothesis(proposal.hypothesis))
        return episode.attempt(prompt, reply, turn, asked_at, time.monotonic() - started)


def seat_file(slot: Path) -> Path:
    return slot / "seat.json"
