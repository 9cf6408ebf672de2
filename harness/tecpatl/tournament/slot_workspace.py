"""A folder from which an agent plays one slot. It holds the core, and what any model is told."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from tecpatl.agent.standing import Standing
from tecpatl.agent.submissions import without_folders
from tecpatl.agent.workspace import INSTRUCTIONS, Mark, write_workspace
from tecpatl.cpu.core import Core
from tecpatl.cpu.evaluation import Evaluation, Figures
from tecpatl.errors import InputError, TecpatlError
from tecpatl.tasks.files import read_text
from tecpatl.tournament import open_round, referee, sandbox
from tecpatl.tournament.agent_slot import AgentSlot, Proposal
from tecpatl.tournament.edits import EditError
from tecpatl.tournament.hypothesis import HypothesisError, read_hypothesis
from tecpatl.tournament.prompts import figures_of
from tecpatl.tournament.slot import clean_copy

HYPOTHESIS = "hypothesis.yaml"
_FREE = "No attempt was used."


@dataclass(frozen=True)
class SlotStanding:
    run: Standing
    slot: str
    outcome: str | None
    """Of the design shown. Once the round is recorded, that of the slot in the log."""
    figures: Figures
    is_recorded: bool

    @property
    def exit_status(self) -> int:
        return self.run.exit_status

    def __str__(self) -> str:
        if self.is_recorded:
            return f"{self.run}\nThe round is recorded, with {self.slot} as {self.outcome}."
        waiting = "\nThe round is recorded when its last slot ends."
        return f"{self.run}{waiting * self.run.is_over}"

    def to_json(self) -> dict[str, Any]:
        own = {key: value for key, value in vars(self).items() if key != "run"}
        return self.run.to_json() | dict(msgspec.to_builtins(own))


@dataclass(frozen=True)
class SlotWorkspace:
    folder: Path
    run: AgentSlot

    def furnish(self) -> None:
        slot, round_ = self.run.slot, self.run.round
        head, briefing = slot.run.head, round_.briefing
        files = {
            INSTRUCTIONS: briefing.instructions(slot.proposal, head.max_attempts),
            HYPOTHESIS: briefing.outline(slot.proposal),
            **briefing.core.files,
        }
        mark = Mark(1, str(self.run.trace.resolve()), head.task, "core")
        write_workspace(self.folder, files, mark, "check")

    def check(self, gates: Iterable[str] | None) -> tuple[Evaluation, str]:
        """The quick gates' result, and a report. It is recorded nowhere."""
        round_ = self.run.round
        result = referee.check(self._core(), gates, self.run.judging)
        if result.label:
            return result, f"{result.feedback}\n\n{result.verdict} ({result.label})"
        outlook = referee.outlook(result.figures, round_.champion, round_.rule)
        return result, "\n\n".join(filter(None, [figures_of(result), result.feedback, outlook]))

    def submit(self) -> SlotStanding:
        standing = self.run.submit(Proposal(self._hypothesis(), self._core().files).text)
        self._record_if_over()
        return self._with_the_round(standing)

    def status(self) -> SlotStanding:
        return self._with_the_round(self.run.status())

    def finish(self) -> SlotStanding:
        standing = self.run.finish()
        self._record_if_over()
        return self._with_the_round(standing)

    def _record_if_over(self) -> None:
        """The verdict stands, and is shown, whatever keeps the commit from being made."""
        round_ = self.run.round
        try:
            open_round.record_if_over(round_, self.run.seat.project)
        except TecpatlError as error:
            self.run.judging.say(
                f"The round cannot be recorded yet. {error}\n"
                f"Then run `tecpatl core finish {round_.champion.core.name}` in the repository."
            )

    def _with_the_round(self, standing: Standing) -> SlotStanding:
        slot = self.run.slot
        for entry in open_round.recorded(self.run.round) or ():
            if entry.run_id == standing.run_id:
                return SlotStanding(standing, entry.name, entry.outcome, entry.figures, True)
        turns = dict(enumerate(slot.turns, 1))
        if standing.shown and (turn := turns.get(standing.shown.attempt)):
            return SlotStanding(
                standing, slot.name, turn.ruling.outcome, turn.ruling.figures, False
            )
        return SlotStanding(standing, slot.name, None, Figures(), False)

    def _hypothesis(self) -> str:
        try:
            text = read_text(self.folder / HYPOTHESIS).replace(f"{self.folder}/", "").strip("\n")
            reply = text if text.startswith("```") else f"```yaml\n{text}\n```"
            read_hypothesis(reply)
        except (HypothesisError, InputError) as error:
            raise InputError(f"{HYPOTHESIS}: {error}\n{_FREE}") from error
        return reply

    def _core(self) -> Core:
        """Here a file that may not change is only a slip, since no tool ever reads it."""
        champion, private = self.run.round.champion.core, (self.folder, Path.home())
        try:
            files = sandbox.read_back(self.folder, champion.files, _is_the_cores)
            for path in sandbox.changed(champion.files, files):
                if path in files:
                    files[path] = without_folders(files[path], private)
            return clean_copy(champion, files)
        except (sandbox.Violation, EditError) as error:
            raise InputError(f"{error} {_FREE}") from error


def _is_the_cores(path: Path) -> bool:
    """The rest is the agent's own, or was left by an editor or by Python."""
    is_litter = path.name.startswith((".", "__pycache__")) or path.name.endswith("~")
    return path.parts[0] in ("rtl", "test") and not is_litter
