"""Rounds for a model that Tecpatl calls, with the slots side by side, within a budget."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import msgspec

from tecpatl.agent.episode import open_trace
from tecpatl.agent.loop import purpose_of
from tecpatl.dataset.records import Charge, Mode
from tecpatl.dataset.spending import Ledger, read_charges, total_usd
from tecpatl.dataset.writer import write_addendum
from tecpatl.gates.result import Verdict
from tecpatl.harvest.meter import Budget, Meter, PrioritySemaphore
from tecpatl.models.providers import OLLAMA
from tecpatl.tools.parallel import in_parallel
from tecpatl.tools.process import scratch_folder
from tecpatl.tournament import champion
from tecpatl.tournament.branch import Workspace
from tecpatl.tournament.calls import Caller
from tecpatl.tournament.chat import Chat
from tecpatl.tournament.log import Entry
from tecpatl.tournament.prompts import Briefing
from tecpatl.tournament.proposer import Proposer
from tecpatl.tournament.record import record_round
from tecpatl.tournament.referee import Champion, Judging
from tecpatl.tournament.round import Round
from tecpatl.tournament.rule import Targets
from tecpatl.tournament.slot import Slot, new_slot


@dataclass(frozen=True)
class TournamentPlan:
    rounds: int
    slots: int
    repairs: int
    targets: Targets
    budget_usd: float | None = None
    deadline: float = math.inf
    """By `time.monotonic`."""


@dataclass
class TournamentResult:
    entries: list[Entry] = field(default_factory=list)
    spent_usd: float = 0.0
    stopped: str | None = None
    fell_short: bool = False
    """A provider or a tool failed."""
    earlier_usd: float = 0.0
    """What an interrupted start spent on the first round. It counts against the budget too."""


@dataclass
class Tournament:
    space: Workspace
    champion: Champion
    proposer: Proposer
    plan: TournamentPlan
    say: Callable[[str], None]
    judging: Callable[[str], Judging]
    """Given a slot's name."""

    def run(self) -> TournamentResult:
        plan, model, result, longest = self.plan, self.proposer.model, TournamentResult(), 0.0
        at_once = PrioritySemaphore(1 if model.provider == OLLAMA else plan.slots)
        earlier = read_charges([self.space.spending], lambda damage: self.say(str(damage)))
        ledger, result.earlier_usd = Ledger(self.space.spending, earlier), total_usd(earlier)
        if result.earlier_usd:
            self.say(f"An interrupted start spent ${result.earlier_usd:.2f} on this round.")
        budget = Budget(plan.budget_usd, result.earlier_usd)
        meter = Meter(budget, {model.provider: at_once}, plan.deadline)
        for _ in range(plan.rounds):
            if (started := time.monotonic()) + longest >= plan.deadline:
                result.stopped = "another round would not end before the deadline"
                break
            # A round that is resumed keeps the slots whose replies are paid for.
            spent_usd = budget.spent_usd + result.earlier_usd * bool(result.entries)
            entries, fault = self._round(meter, ledger, spent_usd)
            longest = max(longest, took := time.monotonic() - started)
            self.say(f"The round took {took / 60:.0f} minutes.")
            result.entries += entries
            result.stopped = meter.stopped.get(model.name) or fault
            if result.stopped:
                result.fell_short = meter.fell_short or model.name not in meter.stopped
                break
        result.spent_usd = meter.budget.spent_usd
        return result

    def _round(
        self, meter: Meter, ledger: Ledger, spent_usd: float
    ) -> tuple[list[Entry], str | None]:
        """Its entries, and the fault if every slot met one.

        Its folder is scratch: after a kill it is played again, from the replies that were kept.
        """
        space = self.space
        with scratch_folder() as folder:
            round_ = Round.begin(folder, self.champion, self.plan.targets)
            if round_.rule.freezes_area:
                self.say("The goals are met, so LUT4 may no longer grow. --coremark raises one.")
            numbers = range(1, self._affordable_slots(round_.briefing, spent_usd) + 1)
            play = partial(self._play, round_, meter, ledger)
            chats = list(in_parallel(play, numbers, len(numbers)))
            if charges := _in_no_trace(ledger.charges, chats):
                write_addendum(space.traces / "cores" / space.name, "spending", charges)
            entries = record_round(space, round_, [chat.slot for chat in chats])
            rulings = [turn.ruling for chat in chats if (turn := chat.slot.result)]
        if charges and not entries:
            space.commit(f"Record what calls for the core {space.name} may have cost")
        ledger.forget()
        for entry in entries:
            self.say(str(entry))
        self.champion = champion.current(space.core) or self.champion
        faults = [ruling.feedback for ruling in rulings if ruling.verdict == Verdict.ERROR]
        return entries, faults[0] if len(faults) == len(chats) else None

    def _affordable_slots(self, briefing: Briefing, spent_usd: float) -> int:
        """Fewer slots, rather than hypotheses that are paid for and never implemented."""
        slots, budget = self.plan.slots, self.plan.budget_usd
        worst = self.proposer.model.worst_case_usd(briefing.hypothesis(0))
        if budget is None or not worst:
            return slots
        return max(1, min(slots, int(round((budget - spent_usd) / (2 * worst), 6))))

    def _play(self, round_: Round, meter: Meter, ledger: Ledger, number: int) -> Chat:
        proposer = self.proposer
        model = proposer.for_proposal(round_.proposal(proposer.model.name, number))
        mode = Mode.AGENT if proposer.agent else Mode.CHAT
        run = new_slot(round_, number, model, mode, 1 + self.plan.repairs)
        # A round that is played again has other runs, so a charge names none.
        purpose = msgspec.structs.replace(purpose_of(run.head), budget_id=None, run_id=None)
        replies, seed = self.space.replies, run.head.seed
        caller = Caller(model, proposer.agent, meter, replies, seed, ledger, purpose)
        with open_trace(run) as (run, append):
            chat = Chat(
                Slot(run, append, round_, self.judging(f"r{round_.number}s{number}")), caller
            )
            chat.play()
        return chat


def _in_no_trace(charges: Sequence[Charge], chats: Sequence[Chat]) -> list[Charge]:
    traced = {call.call_id for chat in chats for call in chat.traced}
    return [charge for charge in charges if charge.call_id not in traced]
