"""The tables of the challenges: who scores what, and what the records are."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import geometric_mean
from typing import Any, Self

from tecpatl.dataset.paired import FEWEST_UNITS
from tecpatl.dataset.ranking import FLOOR, MEASURES, Entrant, Mean, PairedScores, Ranking, Rankings
from tecpatl.reports.table import Cell, Name, Table, count
from tecpatl.reports.tables import LEFT_OUT, about_mode, in_mode
from tecpatl.tasks.record import FirstTry, Record, first_tries, headroom, standing_record
from tecpatl.tasks.task import Task

_LEFT_OUT = {str(reason): words for reason, words in LEFT_OUT.items()} | {
    "unfinished": "with no verdict yet",
    "other_start": "not begun from the full spec alone",
    "no_edition": "with no edition to score them against",
    "not_in_edition": "on a challenge, or a version of one, that the edition lacks",
    "other_recipe": "with costs of another recipe than the edition's",
}


@dataclass(frozen=True)
class OnFile:
    """What `records/` holds of a challenge."""

    name: str
    record: Record | None
    tries: tuple[FirstTry, ...]
    ratio: float | None

    @classmethod
    def read(cls, task: Task) -> Self:
        record = standing_record(task)
        return cls(task.name, record, first_tries(task), headroom(task, record) if record else None)


def leaderboards(rankings: Rankings) -> dict[str, Table]:
    """By mode. Where no run can be ranked, one with no rows says why."""
    reasons = ", ".join(f"{n:,} {_LEFT_OUT[reason]}" for reason, n in rankings.left_out.items())
    left_out = f"Runs on challenges that no ranking counts: {reasons}." if reasons else ""
    if left_out and not rankings.modes:
        return {"none": Table("Challenges", [], [], [left_out], empty="No run can be ranked yet.")}
    last = next(reversed([*rankings.modes]), None)
    return {
        mode: _leaderboard(rankings, mode, left_out * (mode == last)) for mode in rankings.modes
    }


def _leaderboard(rankings: Rankings, mode: str, left_out: str) -> Table:
    ranking, challenges = rankings.modes[mode], len(rankings.challenges)
    fewest, most = ranking.attempts_allowed
    rows: list[list[Cell]] = [
        [
            *(ranking.rank(e, "first_try"), Name(e.model), _words(e.first_try), _words(e.best)),
            *(ranking.rank(e, "best"), f"{len(e.by_challenge)} of {challenges}"),
            *(e.total(field) for field in ("runs", "right_at_first_try", "right")),
        ]
        for e in ranking.entrants
    ]
    scores = ["Rank", "Model", "First try", "Best", "Rank at best"]
    return Table(
        in_mode(f"Challenges, edition {rankings.edition}", mode),
        [*scores, "Played", "Runs", "Right at first try", "Right in the end"],
        rows,
        [
            about_mode(mode, ranking.model_called),
            "A score is the record's cost over the design's, so 1 ties the record. These are "
            f"geometric means over {count(challenges, 'challenge')}. {_intervals(challenges)} "
            f"A run with no right design counts as {FLOOR}, as do a wrong first try and a "
            "challenge that was not played. A right design never counts as less.",
            *(_on_played(e) for e in ranking.entrants if len(e.by_challenge) < challenges),
            f"Runs were allowed from {fewest} to {most} attempts, so the best scores are not on "
            "equal terms." * (fewest != most),
            left_out,
        ],
        scope="A score is the record's cost over the design's, so 1 ties the record.",
    )


def _on_played(entrant: Entrant) -> list[str | Name]:
    """Without this, a model that is half way through the challenges would look weak on them."""
    played = entrant.by_challenge.values()
    first_try, best = (geometric_mean(getattr(p, measure) for p in played) for measure in MEASURES)
    return [
        f"On the {count(len(played), 'challenge')} that it played, ",
        Name(entrant.model),
        f" scores {first_try:.2f} at the first try and {best:.2f} at best.",
    ]


def by_challenge(ranking: Ranking, mode: str) -> Table:
    cells = sorted(
        (name, e.model, p) for e in ranking.entrants for name, p in e.by_challenge.items()
    )
    return Table(
        in_mode("Scores by challenge", mode),
        [
            "Challenge",
            "Model",
            "First try",
            "Best",
            "Runs",
            "Right at first try",
            "Right in the end",
        ],
        [
            [
                *(Name(name, task=True), Name(model), f"{p.first_try:.2f}", f"{p.best:.2f}"),
                *(p.runs, p.right_at_first_try, p.right),
            ]
            for name, model, p in cells
        ],
        [f"Geometric means over the runs. A wrong design counts as {FLOOR}."],
    )


def records(challenges: Iterable[OnFile]) -> Table:
    rows: list[list[Cell]] = []
    for each in challenges:
        if record := each.record:
            right = [t.cost for t in each.tries if t.cost]
            first_try: list[Cell] = ["none right" if each.tries and not right else None, None]
            if each.ratio:
                first_try = [f"{min(right):,.10g}", f"{each.ratio:.2f}"]
            costs = f"{record.cost:,.10g}", f"{record.noise:.1%}"
            rows.append([Name(each.name, task=True), *costs, *first_try])
    method = (
        "Costs of the standing records, which may be newer than an edition's. A first try is by a "
        "model that saw only the prompt, and the ratio is the best one's cost over the record's."
    )
    return Table(
        "Records", ["Challenge", "Record", "Noise", "Best first try", "Ratio"], rows, [method]
    )


def paired_scores(paired: PairedScores, a: str, b: str) -> Table:
    ratios = {"First try": paired.first_try, "Best": paired.best}
    challenges = len(paired.challenges)
    return Table(
        f"A against B, on {count(challenges, 'challenge')} of edition {paired.edition}",
        ["Score", "A", "B", "A over B", "p"],
        [
            [
                *(Name(name), f"{r.a:.2f}", f"{r.b:.2f}", _words(r.ratio)),
                f"{r.p_value:.3f}" if r.p_value >= 0.001 else "<0.001",
            ]
            for name, r in ratios.items()
        ],
        [
            ["A is ", Name(a), ", B is ", Name(b), ", and the mode is ", Name(paired.mode), "."],
            f"Geometric means over the challenges that both have played. {_intervals(challenges)}",
        ],
    )


def rankings_json(rankings: Rankings) -> dict[str, Any]:
    data: dict[str, Any] = asdict(rankings) | {"floor": FLOOR}
    for mode, ranking in rankings.modes.items():
        for row, entrant in zip(data["modes"][mode]["entrants"], ranking.entrants, strict=True):
            row["ranks"] = {measure: ranking.rank(entrant, measure) for measure in MEASURES}
    return data


def _intervals(challenges: int) -> str:
    if challenges < FEWEST_UNITS:
        return f"An interval needs at least {FEWEST_UNITS}."
    return "The 95% intervals take challenges as the units."


def _words(mean: Mean) -> str:
    return f"{mean.value:.2f}" + (f" ({mean.low:.2f}–{mean.high:.2f})" if mean.low else "")
