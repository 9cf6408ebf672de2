from pathlib import Path

import click

from tecpatl.cli.output import jobs_option, json_option, progress_bar, say, say_json
from tecpatl.cli.trace_options import DamageLog, split_names


@click.command()
@click.option("--count", type=click.IntRange(min=1), help="How many tasks.")
@click.option("--seed", metavar="TEXT", help="Any text. The same one gives the same tasks.")
@click.option(
    "--into",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to make the tasks in. Other commands take it as --tasks.",
)
@click.option(
    "--level", "levels", multiple=True, callback=split_names, help="1 to 4. Default: all."
)
@click.option(
    "--family", "families", metavar="NAMES", multiple=True, callback=split_names, help="Only these."
)
@click.option(
    "--without", metavar="NAMES", multiple=True, callback=split_names, help="Hold these out."
)
@click.option(
    "--for-traces",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Make instead the generated tasks that these traces were run on.",
)
@jobs_option
@json_option
def command(
    count: int | None,
    seed: str | None,
    into: Path,
    levels: tuple[str, ...],
    families: tuple[str, ...],
    without: tuple[str, ...],
    for_traces: Path | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Make fresh tasks from a seed, each with a behaviour of its own.

    NAMES are families, separated by commas. The same command resumes one that was stopped.
    """
    from tecpatl.dataset.reader import read_runs
    from tecpatl.generator.families import family_names
    from tecpatl.generator.generate import SUITE, Name, choose, require_families, write_tasks
    from tecpatl.tasks.task import read_task

    if for_traces:
        if count or seed is not None or levels or families or without:
            raise click.UsageError("--for-traces chooses the tasks, so it goes with --into alone.")
        heads = (run.head for run in read_runs([for_traces], DamageLog()))
        played = sorted({head.task for head in heads if head.suite == SUITE})
        if not (names := [*filter(None, map(Name.parse, played))]):
            raise click.UsageError(f"No run in {for_traces} is of a generated task.")
    elif count is None or not seed:
        raise click.UsageError("Give --count and --seed.")
    else:
        require_families(without)
        if not (allowed := [name for name in families or family_names() if name not in without]):
            raise click.UsageError("--without leaves no family.")
        names = choose(count, seed, allowed, levels)
    made = []
    with progress_bar("Generating") as advance:
        for name, folder in zip(names, write_tasks(names, into, jobs), strict=True):
            status = read_task(folder).kind.provenance["status"]
            made.append(
                {"name": str(name), "family": name.family, "level": name.level, "status": status}
            )
            advance(len(made), len(names))
    weak = sum(task["status"] == "weak" for task in made)
    if as_json:
        say_json({"suite": SUITE, "usable": len(made) - weak, "weak": weak, "tasks": made})
    else:
        say(f"{len(made) - weak:,} usable, {weak:,} weak")
        say(f"List them with: tecpatl tasks --tasks {into}")
