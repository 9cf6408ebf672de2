from pathlib import Path

import click

from tecpatl.cli.output import json_option, say, say_json


@click.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--tiles", metavar="T", help="Such as 1x2. Default: the project's own, or 1x1.")
@click.option(
    "--liberty",
    type=click.Path(path_type=Path),
    help="The SKY130 liberty file. Default: the one that `tecpatl tt liberty` shows.",
)
@json_option
def command(
    files: tuple[Path, ...], tiles: str | None, liberty: Path | None, as_json: bool
) -> None:
    """Would the shuttle take this design? Checks its sources, ports and area.

    FILE... are Verilog files, or one project's folder or info.yaml.
    """
    from tecpatl.gates.result import plain
    from tecpatl.gates.tapeout.project import check_files
    from tecpatl.gates.tapeout.report import describe

    report = check_files(files, tiles=tiles, liberty=liberty)
    if as_json:
        result = report.result.to_json()
        say_json(
            {
                "verdict": report.verdict.value,
                "label": plain(report.result.label),
                "top_module": report.top,
                "feedback": describe(report),
                "gates": [result],
            }
        )
    else:
        say(describe(report))
    raise SystemExit(report.verdict.exit_status)
