"""A round that agents play. It waits in the cache until its last slot ends, and is then recorded.

No process owns it: whichever command finds every slot over makes the commit.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from tecpatl.cpu.core import load_core
from tecpatl.dataset.records import Mode
from tecpatl.dataset.writer import new_id
from tecpatl.errors import InputError
from tecpatl.models.protocol import Author
from tecpatl.tournament import champion, forecast
from tecpatl.tournament.agent_slot import AgentSlot, Seat, seat_file
from tecpatl.tournament.branch import branch_of, home_of, workspace
from tecpatl.tournament.log import Entry, read_log
from tecpatl.tournament.record import record_round
from tecpatl.tournament.referee import Judging
from tecpatl.tournament.round import TRACE, Round, keep, kept
from tecpatl.tournament.slot import new_slot
from tecpatl.vcs.git import repository

_RECORDED = "recorded.json"


def join(name: str, author: Author, max_attempts: int, folder: Path, judging: Judging) -> AgentSlot:
    """Take the next slot of the open round, or of a new one. `folder` is the agent's workspace."""
    rounds = _rounds_of(name)
    with _one_at_a_time(rounds):
        if round_ := _open(rounds):
            _record_if_over(round_, Path.cwd())
        round_ = _open(rounds) or _begin(name, rounds / new_id(), judging)
        number = len(round_.traces) + 1
        seat = Seat(Path.cwd(), folder.resolve(), judging.solver_seconds)
        keep(seat_file(round_.folder_of(number)), seat)
        return AgentSlot.at(new_slot(round_, number, author, Mode.AGENT, max_attempts).path)


def record_if_over(round_: Round, project: Path) -> None:
    with _one_at_a_time(round_.folder.parent):
        _record_if_over(round_, project)


def finish(name: str, judging: Judging) -> list[Entry]:
    """End each slot of the open round as it stands, and record the round."""
    if not (round_ := _open(_rounds_of(name))):
        raise InputError(f"{name} has no open round.")
    while (entries := recorded(round_)) is None:  # a slot may begin meanwhile
        for trace in round_.traces:
            AgentSlot.at(trace, judging).finish("round")
        record_if_over(round_, Path.cwd())
    return entries


def recorded(round_: Round) -> list[Entry] | None:
    """None while it is open."""
    path = round_.folder / _RECORDED
    return kept(path, list[Entry]) if path.exists() else None


def require_none_open(name: str) -> None:
    if round_ := _open(_rounds_of(name)):
        folders = ", ".join(str(AgentSlot.at(trace).seat.workspace) for trace in round_.traces)
        raise InputError(
            f"Agents are playing round {round_.number} of {name}, in {folders}.\n"
            f"Wait for them, or end it with `tecpatl core finish {name}`."
        )


def _rounds_of(name: str) -> Path:
    branch_of(name)  # or a name could be a path
    return home_of(name, repository()) / "rounds"


@contextmanager
def _one_at_a_time(rounds: Path) -> Iterator[None]:
    rounds.mkdir(exist_ok=True)
    with FileLock(rounds / "lock"):
        yield


def _open(rounds: Path) -> Round | None:
    begun = (trace.parents[1] for trace in rounds.glob(f"*/s1/{TRACE}"))
    return next((Round.read(each) for each in begun if not (each / _RECORDED).exists()), None)


def _begin(name: str, folder: Path, judging: Judging) -> Round:
    with workspace(name) as space:
        if not space.core.exists():
            raise InputError(f"There is no core {name}. `tecpatl core new {name}` forks one.")
        targets = champion.set_targets(space.core, {}, judging.say)
        if not (best := champion.current(space.core)):
            judging.say(f"{name} must be measured first.")
            for line in forecast.of_measuring(load_core(str(space.core))).lines():
                judging.say(line)
            best = champion.measure(space, targets, judging)
        return Round.begin(folder, best, targets)


def _record_if_over(round_: Round, project: Path) -> None:
    players = [AgentSlot.at(trace) for trace in round_.traces]
    if recorded(round_) is not None or not all(each.status().is_over for each in players):
        return
    if not project.is_dir():
        raise InputError(f"{project} is gone.")
    ids = {each.finish().run_id for each in players}  # a kill can leave a trace without its end
    with workspace(round_.champion.core.name, project) as space:
        if not space.core.exists():
            raise InputError(f"There is no longer a core {space.name}. Restore its branch.")
        # They are there already if a kill came just after the commit.
        entries = [entry for entry in read_log(space.core) if entry.run_id in ids]
        entries = entries or record_round(space, round_, [each.slot for each in players])
        keep(round_.folder / _RECORDED, entries)
