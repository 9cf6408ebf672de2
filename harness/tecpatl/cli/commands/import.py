from pathlib import Path

import click

from tecpatl.cli.output import jobs_option, json_option, progress_bar, say, say_json


@click.command("import")
@click.argument("suite", type=click.Choice(["verilog-eval", "chipbench", "rtllm", "cvdp", "pairs"]))
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--into",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to make the tasks in. Other commands take it as --tasks.",
)
@click.option("--replace", is_flag=True, help="Import again the tasks that are there already.")
@click.option("--spec-column", metavar="NAME", help="For pairs: the column of specs.")
@click.option("--verilog-column", metavar="NAME", help="For pairs: the column of Verilog.")
@click.option("--name-column", metavar="NAME", help="For pairs: the column of task names.")
@click.option(
    "--against",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="For pairs: flag rows equivalent to a task in this folder, as well as to one of ours.",
)
@jobs_option
@json_option
def command(
    suite: str,
    path: Path,
    into: Path,
    replace: bool,
    spec_column: str | None,
    verilog_column: str | None,
    name_column: str | None,
    against: tuple[Path, ...],
    jobs: int | None,
    as_json: bool,
) -> None:
    """Make tasks of your copy of another benchmark, or of a training set.

    PATH is its checkout, one of ChipBench's dataset folders, or one of CVDP's .jsonl files,
    whose Python this runs. For pairs it is a JSONL or Parquet file of specs and Verilog, and
    the same command resumes an import that was stopped.
    The exit status is 1 if no problem became a task.
    """
    if suite == "pairs":
        from tecpatl.cli.pairs_display import show_import
        from tecpatl.reference_only.pair_file import Columns
        from tecpatl.reference_only.pairs import count_rows, import_pairs

        columns = Columns(spec_column, verilog_column, name_column)
        total = count_rows(path, columns)
        rows = import_pairs(
            path, into, columns=columns, against=against, restart=replace, jobs=jobs
        )
        raise SystemExit(0 if show_import(rows, total, into, as_json=as_json) else 1)
    if spec_column or verilog_column or name_column or against:
        raise click.UsageError("--against and the names of columns are for `import pairs`.")

    from dataclasses import asdict

    from tecpatl.importers.suite import STATUSES, import_suite

    with progress_bar("Importing") as advance:
        reports = import_suite(suite, path, into, replace=replace, jobs=jobs, on_progress=advance)
    counts = {status: sum(r.status == status for r in reports) for status in STATUSES}
    made = counts["usable"] + counts["weak"]
    if as_json:
        say_json({"suite": suite, **counts, "tasks": [*map(asdict, reports)]})
    else:
        for report in reports:
            notes = [
                f"skips {', '.join(g for g in report.skipped if report.skipped[g] == why)}: {why}"
                for why in dict.fromkeys(report.skipped.values())
            ]
            notes += [
                f"lint only warns of {kind}, as the reference has one" for kind in report.waived
            ]
            if report.reason or notes:
                head = f"{report.name}: {report.status.replace('_', ' ')}"
                say(f"{head}: {report.reason}" if report.reason else head)
            for note in notes:
                say(f"  {note}")
        say(", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.items()))
        if made:
            say(f"List them with: tecpatl tasks --tasks {into}")
    raise SystemExit(0 if made else 1)
