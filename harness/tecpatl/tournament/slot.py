"""One slot of a round, as an episode: a hypothesis, its implementation, and further turns.

`chat.py` drives it with a model that Tecpatl calls, and `agent_slot.py` for any other agent.
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tecpatl import __version__
from tecpatl.agent.episode import Episode
from tecpatl.agent.plan import Named, seed_of
from tecpatl.cpu.core import Core, load_core
from tecpatl.dataset.records import Attempt, Mode, RunStart, Start, now
from tecpatl.dataset.run import Run
from tecpatl.dataset.writer import new_id
from tecpatl.errors import InputError
from tecpatl.gates.digest import judge_digest
from tecpatl.gates.result import Label, Verdict
from tecpatl.models.protocol import Author, Message, Reply
from tecpatl.tasks.native import OWN_SUITE
from tecpatl.tasks.task import FULL
from tecpatl.tools.process import scratch_folder
from tecpatl.tournament import referee, sandbox
from tecpatl.tournament.edits import EditError, NoEditError, apply_edits
from tecpatl.tournament.hypothesis import Hypothesis
from tecpatl.tournament.log import SlotOutcome
from tecpatl.tournament.prompts import figures_of
from tecpatl.tournament.referee import Judging, Ruling
from tecpatl.tournament.round import TRACE, Round, keep, kept

_LABELS = {"hypothesis": "schema_error", "edit": "bad_edit", "sandbox": "sandbox_violation"}
_BEAT_THE_CHAMPION = (SlotOutcome.IMPROVEMENT, SlotOutcome.OUTDONE)


@dataclass(frozen=True)
class Turn:
    """What the round needs of an attempt, and its trace lacks. It is kept beside the trace."""

    ruling: Ruling
    hypothesis: Hypothesis | None = None


@dataclass
class Slot(Episode):
    round: Round
    judging: Judging

    @property
    def name(self) -> str:
        return f"r{self.round.number}s{self.run.head.sample}"

    @property
    def turns(self) -> list[Turn]:
        return [kept(self._file_of(attempt), Turn) for attempt in self.run.attempts]

    @property
    def last(self) -> Ruling | None:
        attempts = self.run.attempts
        return kept(self._file_of(attempts[-1]), Turn).ruling if attempts else None

    @property
    def is_decided(self) -> bool:
        return (last := self.last) is not None and (
            last.outcome in _BEAT_THE_CHAMPION
            or last.step == "sandbox"
            or last.verdict == Verdict.ERROR
            or (last.verdict, last.step) == (Verdict.NO_PROGRESS, "edit")
        )

    @property
    def files(self) -> sandbox.Files:
        """What the next edits apply to."""
        cores = [turn.ruling.core for turn in self.turns if turn.ruling.core]
        return (cores[-1] if cores else self.round.champion.core).files

    @property
    def proposal(self) -> int:
        return self.round.proposal(self.run.head.model, self.run.head.sample)

    @property
    def result(self) -> Turn | None:
        """What the slot comes to. A further turn that went badly hides no earlier one."""
        turns = self.turns
        judged = [turn for turn in turns if turn.ruling.result or turn.ruling.step == "sandbox"]
        if not judged:
            outage = self.run.end and self.run.end.reason
            return turns[-1] if turns else Turn(no_verdict(outage)) if outage else None
        last = judged[-1].ruling
        if last.outcome in (*_BEAT_THE_CHAMPION, SlotOutcome.NO_VERDICT) or last.step == "sandbox":
            return judged[-1]

        def rank(turn: Turn) -> tuple[float, ...]:
            figures = turn.ruling.figures
            return (0, *self.round.rule.rank(referee.score(figures))) if figures.fitness else (1,)

        right = [turn for turn in judged if turn.ruling.verdict == Verdict.PASS]
        return min(right, key=rank, default=judged[-1])

    def hypothesis_prompt(self) -> list[Message]:
        last = self.last
        complaint = last.feedback if last and last.step == "hypothesis" else None
        return self.round.briefing.hypothesis(self.proposal, complaint)

    def implementation_prompt(self, so_far: Sequence[Message], *, has_tools: bool) -> list[Message]:
        """`so_far` is the conversation up to the hypothesis."""
        last = self.last
        last = None if last and last.step == "hypothesis" else last
        return self.round.briefing.implementation(so_far, self.files, last, has_tools=has_tools)

    def judge(self, reply: Reply, edited: sandbox.Files | None = None) -> Ruling:
        """The reply's edits, or else the files as an agent left them."""
        files, champion, last = self.files, self.round.champion, self.last
        may_stop = last is not None and last.outcome == SlotOutcome.REGRESSION
        try:
            if reply.truncated and edited in (None, files):
                raise EditError("None of its edits was applied.")
            if edited is None:
                edited = apply_edits(reply.text, files, champion.core.name)
            candidate = clean_copy(champion.core, edited)
        except sandbox.Violation as violation:
            return refusal("sandbox", str(violation), reply)
        except EditError as error:
            has_stopped = may_stop and isinstance(error, NoEditError)
            return _no_change(may_stop) if has_stopped else refusal("edit", str(error), reply)
        if candidate.files == files and any(turn.ruling.core for turn in self.turns):
            return _no_change(may_stop)
        ruling = referee.judge(
            candidate, champion, self.round.rule, self.judging, self.round.folder / "lead.json"
        )
        if ruling.verdict == Verdict.PASS and ruling.outcome == SlotOutcome.REGRESSION:
            return replace(ruling, feedback=f"{ruling.feedback}\n\n{figures_of(ruling.result)}")
        return ruling

    def attempt(
        self,
        prompt: Sequence[Message],
        reply: Reply,
        turn: Turn,
        asked_at: str,
        judge_seconds: float = 0.0,
        worst_case_usd: float | None = None,
    ) -> Attempt:
        """The next one, ready to `record`."""
        ruling = turn.ruling
        attempt = self._attempt(
            prompt,
            reply,
            time=asked_at,
            verilog=_as_one_file(ruling.core) if ruling.core else None,
            verdict=str(ruling.verdict),
            label=ruling.label and str(ruling.label),
            feedback=ruling.feedback,
            gates=ruling.result.gates if ruling.result else (),
            judge_seconds=round(judge_seconds, 3),
            assurance=ruling.assurance,
            worst_case_usd=worst_case_usd,
        )
        keep(self._file_of(attempt), turn)
        return attempt

    def _file_of(self, attempt: Attempt) -> Path:
        return self.run.path.with_name(f"turn-{attempt.attempt}.json")


def new_slot(round_: Round, number: int, author: Author, mode: Mode, max_attempts: int) -> Run:
    """Write the first line of its trace."""
    core, result = round_.champion.core, round_.champion.result
    head = RunStart(
        schema_version=1,
        run_id=new_id(),
        time=now(),
        kind="core",
        suite=OWN_SUITE,
        task=f"cores/{core.name}",
        task_hash=core.content_hash,
        spec_level=FULL,
        model=author.name,
        scripted=author.scripted,
        sweep_id=f"round-{round_.number}",
        sample=number,
        origin="champion",
        start=Start(
            source=round_.champion.source,
            verilog=_as_one_file(core),
            verdict=result.verdict,
            label=result.label,
            feedback=result.feedback,
            gates=result.gates,
        ),
        seed=seed_of(core.name, author.name, round_.number, number),
        max_attempts=max_attempts,
        model_identity=dict(author.identity),
        tools=dict(result.tools),
        tecpatl_version=__version__,
        judge_digest=judge_digest("core"),
        mode=mode.value,
        model_called=not isinstance(author, Named),
    )
    keep(path := round_.folder_of(number) / TRACE, head)
    return Run(path, head)


def clean_copy(champion: Core, files: sandbox.Files) -> Core:
    """Read as it would be once merged, from a folder that holds only what the sandbox allows."""
    sandbox.changed(champion.files, files)
    with scratch_folder() as folder:
        sandbox.write(files, folder)
        (folder / "rtl").mkdir(exist_ok=True)
        shutil.copy(champion.folder / "core.yaml", folder)
        try:
            return replace(load_core(str(folder)), name=champion.name)
        except InputError as error:
            raise EditError("No RTL is left.") from error


def refusal(step: str, words: str, reply: Reply) -> Ruling:
    label = _LABELS[step]
    if reply.truncated and step != "sandbox":
        label, words = Label.TRUNCATED, f"The reply was cut off at its limit of tokens. {words}"
    return Ruling(f"{step.upper()}_FAIL", label, words, SlotOutcome.BROKEN, step)


def no_verdict(why: str, label: Label = Label.PROVIDER_ERROR) -> Ruling:
    return Ruling(Verdict.ERROR, label, why, SlotOutcome.NO_VERDICT)


def _no_change(was_right: bool) -> Ruling:
    """It is no fault to leave a right design as it is."""
    label = None if was_right else Label.NO_SELF_CORRECTION
    words = "No further change is proposed." if was_right else "The repair changes nothing."
    return Ruling(Verdict.NO_PROGRESS, label, words, SlotOutcome.BROKEN, "edit")


def _as_one_file(core: Core) -> str:
    return "".join(f"// ==== {path}\n{text}" for path, text in core.rtl.items())
