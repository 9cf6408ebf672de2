"""The tables of results, and the sentences that say what each one counts."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from tecpatl.dataset.records import Build, Mode
from tecpatl.dataset.stats import Comparison, Results, Score, grouped
from tecpatl.dataset.strength import Counts
from tecpatl.dataset.summary import SCRATCH, LeftOut, RunSummary
from tecpatl.gates.assurance import Level
from tecpatl.gates.result import Label, Verdict
from tecpatl.reports.table import Cell, Name, Sentence, Table, count, dollars, listed, percent
from tecpatl.tapeout.summary import headline

HEADINGS = {"model": "Model", "task": "Task", "spec_level": "Spec level"}
LEFT_OUT = {
    LeftOut.SCRIPTED: "scripted",
    LeftOut.CORE: "from the CPU tournament",
    LeftOut.ERROR: "ended by a harness or provider error",
    LeftOut.UNFINISHED: "unfinished",
    LeftOut.DAMAGED: "damaged",
    LeftOut.UNDECIDED: "on a design that the tools cannot judge",
    LeftOut.OLDER_TASK: "on an older version of the task",
    LeftOut.DUPLICATE: "repeating a sample that is already counted",
}
STAGES: dict[str | None, str] = {
    Label.TRUNCATED: "Truncated",
    Verdict.NO_CODE: "No code",
    Verdict.NO_PROGRESS: "No progress",
    Verdict.LINT_FAIL: "Lint",
    Verdict.SIM_FAIL: "Sim",
    Verdict.SYNTH_FAIL: "Synth",
    Verdict.NETLIST_FAIL: "Netlist",
    Verdict.CROSSING_FAIL: "Crossing",
    Verdict.FORMAL_FAIL: "Formal",
    Verdict.TT_FAIL: "Tapeout",
    Verdict.SCORE_FAIL: "Score",
    None: "Other",
    Verdict.PASS: "Passed",
}
_LEVELS = {
    Level.PROVEN: "Proven",
    Level.SEARCHED: "Searched",
    Level.UNSEARCHED: "Open, not searched",
    Level.PARTIAL: "Only some gates run",
}
_MODES: dict[str, str] = {
    Mode.CHAT: "One reply to each prompt, with no tools.",
    Mode.SAMPLES: "Replies that were made elsewhere.",
    Mode.AGENT: "Agents with a shell, which can test a design before they submit it.",
    Mode.MCP: "Agents that submit over MCP, and may have tools of their own.",
    Mode.TOOLS: "Models that submit through tool calls.",
}
_INTERVALS = "Each rate has its 95% interval; where two overlap, their order may be chance."


def left_out(results: Results) -> str:
    counts = dict(results.left_out)
    apart = counts.pop(LeftOut.CHALLENGE)
    reasons = [f"{n:,} {LEFT_OUT[reason]}" for reason, n in counts.items() if n]
    unscored = f"Runs left out of every score: {', '.join(reasons)}." * bool(reasons)
    challenges = f"Pass rates leave out {count(apart, 'run')} on challenges." * bool(apart)
    return f"{unscored} {challenges}".strip()


def of_mode(table: Table, results: Results, *, explained: bool = False) -> Table:
    """Says which mode a table covers, unless every run is a chat."""
    if results.modes == [Mode.CHAT]:
        return table
    notes = [about_mode(results.mode, all(r.model_called for r in results.counted))] * explained
    return replace(table, title=in_mode(table.title, results.mode), notes=[*notes, *table.notes])


def in_mode(title: str, mode: str) -> str:
    mode = re.sub(r"[^\w-]", "_", mode)  # it comes from a trace, and titles are not escaped
    return f"{title}: {mode} mode"


def about_mode(mode: str, model_called: bool) -> str:
    told = " Tecpatl did not call these models: it was only told their names." * (not model_called)
    return (_MODES.get(mode, "") + told).strip()


def leaderboard(comparison: Comparison) -> Table:
    unopposed = len(comparison.scores) == 1 and comparison.unranked
    rows = [
        [None if unopposed else comparison.ranks[s.name], Name(s.name), *_figures(s)]
        for s in comparison.scores
    ]
    tasks = count(len(comparison.tasks), "task")
    scope = f"Ranked by pass@1 on the {tasks} that all of these models have run."
    alone = f"On {tasks}. Each rate has its 95% interval."
    notes = [f"{scope} {_INTERVALS}" if len(rows) > 1 else alone] if rows else []
    columns = ["Rank", "Model", *_columns(comparison.scores)]
    return Table("Leaderboard", columns, rows, [*notes, *_caveats(comparison)], scope=alone)


def spec_levels(comparison: Comparison) -> Table:
    scores = sorted(comparison.scores, key=attrgetter("name"))
    rows = [[Name(s.name), *_figures(s)] for s in scores]
    tasks = count(len(comparison.tasks), "task")
    notes = [f"On the same models and {tasks} at each level."] if len(rows) > 1 else []
    columns = ["Spec level", *_columns(comparison.scores)]
    return Table("Spec levels", columns, rows, [*notes, *_caveats(comparison)])


def all_runs(results: Results, by: str, k: int | None = None) -> Table:
    _, scores = results.scores(by, k)
    return Table(
        f"{HEADINGS[by]}s, on all their runs",
        [HEADINGS[by], "Tasks", *_columns(scores)],
        [[Name(s.name), s.tasks, *_figures(s)] for s in scores],
        ["These rows cover different problems, so they are no ranking.", *_uneven(scores)],
    )


def tasks(results: Results, k: int | None = None, today: Mapping[str, str] | None = None) -> Table:
    """`today` has the hash that each task has now."""
    _, scores = results.scores("task", k)
    versions = results.versions
    changed = [task for task, now in (today or {}).items() if versions.get(task, now) != now]
    return Table(
        "Tasks",
        ["Task", "Version", *_columns(scores)],
        [[Name(s.name, task=True), Name(versions[s.name]), *_figures(s)] for s in scores],
        [
            changed and ["Changed since their latest run: ", *listed(changed), "."],
            *_uneven(scores),
        ],
    )


def assurance(results: Results, by: str = "model") -> Table:
    passes = results.passes(by)
    # Only traces from before the search can have an open proof with none.
    shown = [n for n in Level if n != Level.UNSEARCHED or any(p.levels[n] for p in passes)]
    searches = [p.fewest_searched_cycles for p in passes if p.fewest_searched_cycles]
    method = "Every verified run, those that began from a rejected design too."
    fewest = f" Each search ran for at least {min(searches):,} cycles." if searches else ""
    return Table(
        "How strong the passes are",
        [HEADINGS[by], "Verified", *(_LEVELS[level] for level in shown)],
        [
            [Name(p.name, task=by == "task"), p.verified, *(p.levels[level] for level in shown)]
            for p in passes
        ],
        [method + fewest] if passes else [],
        empty="No run that the pass rates count has passed yet.",
    )


def stage_counts(runs: Iterable[RunSummary]) -> Counter[str]:
    """How many attempts ended at each stage."""
    stages: Counter[str] = Counter()
    for (verdict, label), n in Counter(v for run in runs for v in run.verdicts).items():
        stages[STAGES.get(label if label == Label.TRUNCATED else verdict, STAGES[None])] += n
    return stages


def stages(results: Results) -> Table:
    by_model = {m: stage_counts(r) for m, r in grouped(results.scored, attrgetter("model")).items()}
    reached = [stage for stage in STAGES.values() if any(n[stage] for n in by_model.values())]
    return Table(
        "Where attempts died",
        ["Model", "Attempts", *reached],
        [[Name(m), n.total(), *(n[stage] for stage in reached)] for m, n in by_model.items()],
        ["Each attempt counts once, at the gate that stopped it."] if by_model else [],
    )


def repairs(results: Results) -> Table:
    rates = results.repair_rates()
    mixed = any(rate.origin != SCRATCH for rate in rates)
    return Table(
        "Repairs",
        ["Label", *["Origin"] * mixed, "Failures", "Repaired", "Rate"],
        [[Name(r.label), *[Name(r.origin)] * mixed, r.failures, r.repaired, r.rate] for r in rates],
        ["Of the failures that got another attempt, those where it passed."] if rates else [],
        empty="No failure has had another attempt yet.",
    )


def other_origins(results: Results) -> Table:
    origins = results.other_origins()
    return Table(
        "Runs that began from a rejected design",
        ["Origin", "Model", "Runs", "Verified", "Rate", "Cost per verified"],
        [
            [Name(origin), Name(s.name), s.runs, s.verified, s.pass_after_repair, _unit_cost(s)]
            for origin, s in origins
        ],
        [
            "These began from a known mutant, another model's design or a build, "
            "and are not ranked.",
            *_uneven([score for _, score in origins]),
        ],
    )


def strength(measured: Mapping[str, Counts | None]) -> Table:
    rows: list[list[Cell]] = []
    for task, n in measured.items():
        if n:
            wrong = n.killed + n.survived + n.undecided
            share = percent(n.killed / wrong) if wrong else None
            rows.append(
                [Name(task, task=True), n.killed, n.survived, n.undecided, n.equivalent, share]
            )
    missing = [task for task, counts in measured.items() if counts is None]
    method = (
        "Mutants of the reference, run against the testbench alone. "
        "Strength is the share killed, of those not proven equivalent to the reference."
    )
    return Table(
        "Testbench strength",
        ["Task", "Killed", "Survived", "Undecided", "Equivalent", "Strength"],
        rows,
        [method, missing and ["Not measured at this version: ", *listed(missing), "."]]
        if rows
        else [],
        empty="No testbench has been measured at its present version.",
    )


def silicon(builds: Sequence[Build]) -> Table:
    columns = ["Date", "Task", "Design", "Result", "Tiles", "Cells", "Area (µm²)", "Utilisation"]
    method = "Runs of Tiny Tapeout's GDS flow. Slack is the worst over all corners."
    reasons: list[Sentence] = [
        ["Build ", Name(build.build_id, url=build.url), ": ", Name(build.reason)]
        for build in reversed(builds)
        if build.reason
    ]
    return Table(
        "Silicon builds",
        [*columns, "Clock period (ns)", "Setup slack (ns)"],
        [_build(build) for build in reversed(builds)],
        [method, *reasons] if builds else [],
        empty="No build has been recorded yet.",
    )


def _build(build: Build) -> list[Cell]:
    design = build.design
    author = design and (design.model or design.origin) + " (scripted)" * design.scripted
    if design and design.mutant:
        author = f"{author}, repairing a planted bug"
    return [
        build.time[:10],
        Name(design.task, task=True) if design else Name(build.top_module or "unknown"),
        Name(author) if author else None,
        Name(headline(build), url=build.url),
        Name(build.tiles) if build.tiles else None,
        build.cells,
        None if build.area_um2 is None else round(build.area_um2),
        None if build.utilisation is None else percent(build.utilisation),
        None if build.clock_period_ns is None else f"{build.clock_period_ns:g}",
        None if build.setup_slack_ns is None else f"{build.setup_slack_ns:+.2f}",
    ]


def _columns(scores: Sequence[Score]) -> list[str]:
    rates = [*(f"pass@{k}" for k in (scores[0].pass_at if scores else [1])), "After repair"]
    return ["Runs", "Verified", *rates, "Truncated", "Cost per verified"]


def _figures(s: Score) -> list[Cell]:
    rates = [*s.pass_at.values(), s.pass_after_repair]
    return [s.runs, s.verified, *rates, s.truncated, _unit_cost(s)]


def _unit_cost(score: Score) -> str | None:
    return dollars(score.cost_per_verified_usd) if score.verified else None


def _uneven(scores: Sequence[Score]) -> list[str]:
    """Without these, a rate beside its counts can look like a mistake."""
    notes = []
    if cut := sum(s.cut_short for s in scores):
        notes.append(
            f"Cut short after a failure: {count(cut, 'run')}. Every judged attempt counts. "
            "The rate after repair estimates the rest, and its interval allows for either ending."
        )
    if any(
        s.pass_after_repair
        and not s.cut_short
        and percent(s.pass_after_repair.value) != percent(round(s.verified / s.runs, 6))
        for s in scores
    ):
        notes.append(
            "Each model, task and spec level weighs the same however many runs it has, "
            "so a rate can differ from the plain share of runs."
        )
    for k in sorted({k for s in scores for k, rate in s.pass_at.items() if rate is None}):
        notes.append(f"pass@{k} is blank where a model has fewer than {k} runs of some problem.")
    return notes


def _caveats(comparison: Comparison) -> list[str | Sentence]:
    limits = {run.max_attempts for runs in comparison.runs.values() for run in runs}
    notes: list[str | Sentence] = [*_uneven(comparison.scores)]
    if len(limits) > 1:
        notes.append(
            f"Runs were allowed from {min(limits)} to {max(limits)} attempts, "
            "so the rates after repair are not on equal terms."
        )
    if names := comparison.unranked:
        notes.append(
            ["Not compared, for sharing too few tasks with the rest: ", *listed(names), "."]
        )
    return notes
