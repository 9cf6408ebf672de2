"""End a round: the best acceptable slot merges, and all are recorded in one commit."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from tecpatl.cpu.core import load_core
from tecpatl.dataset.writer import trace_path
from tecpatl.tournament import core_files
from tecpatl.tournament.branch import Workspace
from tecpatl.tournament.log import Entry, SlotOutcome, read_log
from tecpatl.tournament.referee import gate_figures, score
from tecpatl.tournament.round import Round
from tecpatl.tournament.slot import Slot, Turn

_OVERTAKEN = "It beat the champion, but the core was changed while the round was open."


def record_round(space: Workspace, round_: Round, slots: Sequence[Slot]) -> list[Entry]:
    """Nothing is committed if no slot came to anything."""
    core, number = load_core(str(space.core)), read_log(space.core)[-1].round + 1
    ended = [(slot, turn) for slot in slots if (turn := slot.result)]
    if core.files != round_.champion.core.files:
        ended = [(slot, _overtaken(turn)) for slot, turn in ended]
    acceptable = [t.ruling for _, t in ended if t.ruling.outcome == SlotOutcome.IMPROVEMENT]
    winner = min(acceptable, key=lambda r: round_.rule.rank(score(r.figures)), default=None)
    entries = [_entry(number, slot, turn, turn.ruling is winner) for slot, turn in ended]
    if not entries:
        return []
    for slot, _ in ended:
        (path := trace_path(space.traces, slot.run.head)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(slot.run.path, path)
    if winner and winner.core and winner.result:
        core_files.replace_champion(core, winner.core, winner.result)
    core_files.add_to_log(space.core, entries)
    space.commit(_message(space.name, entries))
    return entries


def _overtaken(turn: Turn) -> Turn:
    """To merge a winner now would undo the user's edit."""
    if turn.ruling.outcome != SlotOutcome.IMPROVEMENT:
        return turn
    ruling = replace(turn.ruling, outcome=SlotOutcome.NO_VERDICT, feedback=_OVERTAKEN)
    return replace(turn, ruling=ruling)


def _entry(round_: int, slot: Slot, turn: Turn, won: bool) -> Entry:
    ruling, rule, head, end = turn.ruling, slot.round.rule, slot.run.head, slot.run.end
    assert end is not None
    fitness = ruling.figures.fitness
    is_outdone = ruling.outcome == SlotOutcome.IMPROVEMENT and not won
    return Entry(
        schema_version=1,
        round=round_,
        slot=head.sample,
        time=end.time,
        outcome=SlotOutcome.OUTDONE if is_outdone else ruling.outcome,
        step=ruling.step,
        reason=core_files.one_line(ruling.feedback.partition("\n")[0]),
        model=head.model,
        scripted=head.scripted,
        run_id=end.run_id,
        attempts=end.attempts,
        cost_usd=end.cost_usd,
        hypothesis=turn.hypothesis,
        parent_hash=head.task_hash,
        content_hash=ruling.core.content_hash if ruling.core else None,
        figures=ruling.figures,
        seed_fmax_mhz=tuple(gate_figures(ruling.result).get("seed_fmax_mhz", ())),
        delta_pct=fitness and round(100 * (fitness / rule.champion.fitness - 1), 2),
        targets=rule.targets,
        margin=rule.margin,
        recheck=ruling.recheck,
        unproven=ruling.assurance is not None,
    )


def _message(name: str, entries: Sequence[Entry]) -> str:
    """It has none of a model's words, since GitHub obeys some of those in a commit message."""
    subject = f"Record round {entries[0].round} of the core {name}"
    for entry in entries:
        if entry.is_champion:
            subject = f"Merge {entry.name} into the core {name}: fitness {entry.figures.fitness}"
    lines = [f"{entry.name}{' (scripted)' * entry.scripted}: {entry.outcome}" for entry in entries]
    return "\n".join([subject, "", *lines])
