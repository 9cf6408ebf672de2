import re
from pathlib import Path

import click

from tecpatl.cli.output import json_option, say, say_json, warn
from tecpatl.cli.trace_options import DamageLog, readable_tasks, traces_option


@click.command()
@traces_option
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a table is stale.")
@click.option(
    "--site",
    type=click.Path(file_okay=False, path_type=Path),
    default="_site",
    show_default=True,
    help="The folder to build the site in.",
)
@click.option("--no-site", is_flag=True, help="Rewrite the tables only.")
@click.option(
    "--repository",
    metavar="OWNER/NAME",
    envvar="GITHUB_REPOSITORY",
    help="On GitHub, for the site's links to it, its licence and its dataset.",
)
@json_option
def command(
    traces: list[Path],
    check: bool,
    site: Path,
    no_site: bool,
    repository: str | None,
    as_json: bool,
) -> None:
    """Rewrite the tables in README.md and docs/results.md, and build the site."""
    from tecpatl.reports.report import END, README, START, Report, generated_files, rewrite, stale
    from tecpatl.reports.site import build_site

    if repository and not re.fullmatch(r"[\w.-]+/[\w.-]+", repository, re.ASCII):
        source = click.get_current_context().get_parameter_source("repository")
        if source is not click.core.ParameterSource.ENVIRONMENT:
            raise click.UsageError("--repository is OWNER/NAME.")
        warn("GITHUB_REPOSITORY is not OWNER/NAME, so the site will not link to the repository.")
        repository = None
    damage = DamageLog()
    report = Report.read(traces, readable_tasks(), damage, warn)
    files = generated_files(report)
    behind = stale(files)
    if README.exists() and README not in files:
        warn(f"{README} gets no table: it lacks the lines {START} and {END}.")
    for path in [] if check else behind:
        rewrite(path, files[path])
    index = None if check or no_site else build_site(report, traces, site, repository)
    if as_json:
        key = "stale" if check else "rewritten"
        say_json(
            {key: [*map(str, behind)], "site": index and str(index), "damage": damage.to_json()}
        )
    else:
        for path in behind:
            say(f"{path} is stale. Run: tecpatl report" if check else f"Rewrote {path}")
        if not behind:
            say("The tables are up to date.")
        if index:
            say(f"Site: {index}")
    raise SystemExit(1 if check and behind else 0)
