"""Everything that a report shows, and the two Markdown files that are generated from it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from tecpatl.dataset.builds import read_builds
from tecpatl.dataset.ranking import rank
from tecpatl.dataset.reader import OnDamage, read_runs
from tecpatl.dataset.records import Build, Mode
from tecpatl.dataset.stats import Comparison, Results
from tecpatl.dataset.strength import Counts, read_strength
from tecpatl.dataset.summary import qualified, summary_of
from tecpatl.errors import InputError
from tecpatl.reports import challenges, tables
from tecpatl.reports.cores import standings
from tecpatl.reports.markdown import markdown
from tecpatl.reports.table import Table
from tecpatl.tasks.files import read_text
from tecpatl.tasks.record import Edition, find_edition
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.tournament.log import LOG, Entry, read_log

README = Path("README.md")
RESULTS = Path("docs/results.md")
START, END = "<!-- results:start -->", "<!-- results:end -->"

_IN_THE_README = ("challenges-", "leaderboard")
_README_ROWS = 10
_README_OMITS = ("Verified", "Truncated")


@dataclass(frozen=True)
class Report:
    results: Results
    tasks: Mapping[str, Task]
    strength: Mapping[str, Counts | None]
    builds: Sequence[Build]
    cores: Mapping[str, Sequence[Entry]]
    """The log of each core that has been in a tournament."""
    edition: Edition | None = None
    records: Sequence[challenges.OnFile] = ()

    @classmethod
    def read(
        cls,
        traces: Sequence[Path],
        tasks: Sequence[Task],
        on_damage: OnDamage,
        warn: Callable[[str], None],
    ) -> Self:
        by_name = {qualified(task.suite, task.name): task for task in tasks}
        strength: dict[str, Counts | None] = dict.fromkeys(by_name)
        records = []
        for name, task in by_name.items():
            try:
                strength[name] = read_strength(task)
                records += [challenges.OnFile.read(task)] if task.challenge else []
            except InputError as error:
                warn(str(error))
        results = Results(map(summary_of, read_runs(traces, on_damage)))
        # The pass over the runs has read the builds' files too, and reported their damage.
        builds = read_builds(traces, lambda _: None)
        edition = find_edition() if results.challenges else None
        return cls(results, by_name, strength, builds, _logs(warn), edition, records)

    @cached_property
    def ranking(self) -> Comparison:
        return self.results.compare("model")

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By anchor, in the order of reading. One that would add nothing is absent."""
        first, *others = map(self._scores, self.results.by_mode.values())
        for mode, scores in zip(self.results.modes[1:], others, strict=True):
            first |= {f"{anchor}-{mode}": table for anchor, table in scores.items() if table.rows}
        rankings, records = (
            rank(self.results.challenges, self.edition),
            challenges.records(self.records),
        )
        return {
            **{f"challenges-{m}": table for m, table in challenges.leaderboards(rankings).items()},
            **first,
            **{f"scores-{m}": challenges.by_challenge(r, m) for m, r in rankings.modes.items()},
            **({"records": records} if records.rows else {}),
            "strength": tables.strength(self.strength),
            "silicon": tables.silicon(self.builds),
            **({"cores": standings(self.cores)} if self.cores else {}),
        }

    def _scores(self, results: Results) -> dict[str, Table]:
        """The tables of one mode."""
        ranking = results.compare("model")
        ranked_runs = sum(score.runs for score in ranking.scores)
        origins = tables.other_origins(results)
        today = {name: task.content_hash for name, task in self.tasks.items()}
        found = {
            "leaderboard": tables.leaderboard(ranking),
            "models": ranked_runs < len(results.scored) and tables.all_runs(results, "model"),
            "assurance": tables.assurance(results),
            "stages": tables.stages(results),
            "repairs": tables.repairs(results),
            "origins": bool(origins.rows) and origins,
            "levels": tables.spec_levels(results.compare("spec_level")),
            "tasks": tables.tasks(results, today=today),
        }
        return {
            anchor: tables.of_mode(table, results, explained=anchor == "leaderboard")
            for anchor, table in found.items()
            if isinstance(table, Table)
        }


def generated_files(report: Report) -> dict[Path, str]:
    """What each file should hold. The README takes part only where it has the two marks."""
    left_out = tables.left_out(report.results)
    sections = {table.title: markdown(table) for table in report.tables.values()}
    files = {
        RESULTS: render("tecpatl.reports", "results.md.j2", sections=sections, left_out=left_out)
    }
    if README.exists() and (around := _around_marks(read_text(README))):
        more = f"[All results, with the notes on each table]({RESULTS.as_posix()})"
        boards = [t for anchor, t in report.tables.items() if anchor.startswith(_IN_THE_README)]
        is_titled = report.results.modes != [Mode.CHAT] or len(boards) > 1
        parts = [f"**{t.title}**\n\n" * is_titled + markdown(_short(t)) for t in boards]
        files[README] = "\n\n".join([around[0], *parts, more, around[1]])
    return files


def stale(files: Mapping[Path, str]) -> list[Path]:
    return [path for path, text in files.items() if not path.exists() or read_text(path) != text]


def rewrite(path: Path, text: str) -> None:
    """In one step, and with the line endings that the file had."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    crlf = path.exists() and b"\r\n" in path.read_bytes()
    draft = path.with_name(f".{path.name}.part")
    draft.write_text(text, "utf-8", newline="\r\n" if crlf else "\n")
    draft.replace(path)


def _logs(warn: Callable[[str], None]) -> dict[str, list[Entry]]:
    logs = {}
    for path in sorted(Path("cores").glob(f"*/{LOG}")):
        try:
            logs[path.parents[1].name] = read_log(path.parents[1])
        except InputError as error:
            warn(str(error))
    return {name: log for name, log in logs.items() if any(entry.is_champion for entry in log)}


def _around_marks(readme: str) -> tuple[str, str] | None:
    marks = list(re.finditer(rf"^[ \t]*({START}|{END})[ \t]*$", readme, re.MULTILINE))
    if not marks:
        return None
    if [mark[1] for mark in marks] != [START, END]:
        raise InputError(f"{README} needs one line {START} and, after it, one line {END}.")
    return readme[: marks[0].end()], readme[marks[1].start() :]


def _short(table: Table) -> Table:
    kept = [i for i, column in enumerate(table.columns) if column not in _README_OMITS]
    rows = [[row[i] for i in kept] for row in table.rows[:_README_ROWS]]
    notes = [table.scope] if rows else table.notes  # those of an empty table say why it is empty
    return replace(table, columns=[table.columns[i] for i in kept], rows=rows, notes=notes)
