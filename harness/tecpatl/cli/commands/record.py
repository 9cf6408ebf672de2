from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tecpatl.cli.output import json_option, say, say_json, say_table

if TYPE_CHECKING:
    from tecpatl.validation.records import Entry


@click.group()
def command() -> None:
    """The records of the challenges: list them, beat one, publish an edition."""


@command.command("list")
@click.option("--edition", type=int, help="Those of this edition, and not the standing ones.")
@json_option
def list_records(edition: int | None, as_json: bool) -> None:
    """List each challenge's record."""
    from tecpatl.tasks.record import editions_folder, headroom, read_edition, standing_record
    from tecpatl.tasks.suite import load_challenges

    tasks = load_challenges()
    if edition is None:
        records = {t.name: record for t in tasks if (record := standing_record(t))}
    else:
        records = dict(read_edition(editions_folder(), edition).records)
    ratios = {t.name: headroom(t, records[t.name]) for t in tasks if t.name in records}
    if as_json:
        say_json({n: asdict(r) | {"first_try_ratio": ratios.get(n)} for n, r in records.items()})
        return
    rows = []
    for name, r in records.items():
        figures = f"{r.cost:,.10g}", r.area_um2, r.period_ns, r.cycles, f"{r.noise:.1%}"
        rows.append((name, *figures, f"{x:.2f}×" if (x := ratios.get(name)) else "-", r.date))
    measures = "Cost", "Area, µm²", "Period, ns", "Cycles", "Noise"
    say_table(["Challenge", *measures, "Best first try", "Since"], rows)


@command.command("first-tries")
@click.argument("name", metavar="TASK")
@click.argument("designs", metavar="[DESIGN]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--origin",
    default="A fresh model that saw only the prompt",
    show_default=True,
    help="Who or what made the designs.",
)
@json_option
def first_tries(name: str, designs: tuple[Path, ...], origin: str, as_json: bool) -> None:
    """Judge and store first tries at TASK, and say whether its record is far enough ahead.

    Each DESIGN is a file or a folder. With none, those on file are judged again.
    """
    from tecpatl.tasks import record
    from tecpatl.tasks.design import Design
    from tecpatl.tasks.suite import load_challenge
    from tecpatl.validation import admission
    from tecpatl.validation.checks import Check

    task = load_challenge(name)
    if designs or not record.first_tries(task):
        admission.add_first_tries(task, [Design.read(path) for path in designs], origin)
    admission.rescore_first_tries(task, only_stale=bool(designs))
    tries, standing = record.first_tries(task), record.standing_record(task)
    check = Check(task.name, "admitted", lambda: admission.is_admitted(task)).run()
    if as_json:
        say_json(
            {
                "first_tries": [*map(asdict, tries)],
                "first_try_ratio": standing and record.headroom(task, standing),
                "admitted": check.passed if standing else None,
            }
        )
    else:
        say_table(
            ["Design", "Verdict", "Cost"],
            [(t.design, t.verdict, f"{t.cost:,.10g}" if t.cost else "-") for t in tries],
        )
        admitted = "Admitted" if check.passed else "Not admitted"
        say(f"{admitted}: {check.note or check.message}" if standing else "There is no record yet.")
    raise SystemExit(int(not check.passed))


@command.command()
@click.argument("task")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--origin", required=True, help="Who or what made the design, and how.")
@json_option
def enter(task: str, files: tuple[Path, ...], origin: str, as_json: bool) -> None:
    """Judge a design, and make it the record of TASK if it gains more than the noise."""
    from tecpatl.tasks.design import Design
    from tecpatl.tasks.suite import load_challenge
    from tecpatl.validation import records

    entry = records.enter(load_challenge(task), Design.read(*files), origin)
    if as_json:
        say_json(_to_json(entry))
    else:
        say(_in_words(entry))
    raise SystemExit(entry.judgement.verdict.exit_status or int(entry.entered is None))


@command.command()
@click.argument("tasks", metavar="[TASK]...", nargs=-1)
@json_option
def rescore(tasks: tuple[str, ...], as_json: bool) -> None:
    """Measure a record and the first tries again, where the task or the recipe has changed."""
    from tecpatl.tasks.suite import load_challenge, load_challenges
    from tecpatl.validation import admission, records

    entries = {}
    for task in [*map(load_challenge, tasks)] or load_challenges():
        if entry := records.rescore(task):
            entries[task.name] = entry
        tries = admission.rescore_first_tries(task)
        if not as_json:
            words = [_in_words(entry)] if entry else []
            words += [f"{tries} first tries were judged again."] if tries else []
            say(f"{task.name}: {' '.join(words) or 'nothing has changed.'}")
    if as_json:
        say_json({name: _to_json(entry) for name, entry in entries.items()})
    raise SystemExit(max((e.judgement.verdict.exit_status for e in entries.values()), default=0))


@command.command()
@json_option
def publish(as_json: bool) -> None:
    """Freeze the standing records as the next numbered edition: those of ./tasks, if any."""
    from tecpatl.tasks.suite import load_challenges
    from tecpatl.validation import records

    tasks = load_challenges()
    own = [task for task in tasks if task.folder.parent == Path("tasks").resolve()]
    path = records.publish(own or tasks)
    if as_json:
        say_json({"edition": str(path)})
    else:
        say(f"Wrote {path}")


def _in_words(entry: "Entry") -> str:
    judgement, standing = entry.judgement, entry.standing
    if record := entry.entered:
        return f"The record is now {record.cost:,.10g}, with {record.noise:.1%} of noise."
    if not (judgement.cost and standing):
        return f"{judgement.feedback}\n\n{judgement.verdict}: only a pass can hold a record."
    noise = max(standing.noise, entry.noise.spread if entry.noise else 0)
    return (
        f"The record of {standing.cost:,.10g} stands. This costs {judgement.cost.value:,.10g}, "
        f"and with {noise:.1%} of noise it must be under {standing.cost / (1 + noise):,.7g}."
    )


def _to_json(entry: "Entry") -> dict[str, Any]:
    return {
        "entered": entry.entered and asdict(entry.entered),
        "previous": entry.standing and asdict(entry.standing),
        "noise": entry.noise and entry.noise.to_json(),
        "judgement": entry.judgement.to_json(),
    }
