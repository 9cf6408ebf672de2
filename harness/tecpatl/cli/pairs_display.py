"""Show `import pairs` as it goes, holding no more than a row at a time."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import click

from tecpatl.cli.output import progress_bar, say
from tecpatl.reference_only.pairs import REPORT, SUITE, RowReport, read_report


def show_import(rows: Iterable[RowReport], total: int, into: Path, *, as_json: bool) -> int:
    """Returns how many tasks there are."""
    counts = dict.fromkeys(("usable", "weak", "broken", "overlapping"), 0)
    with progress_bar("Importing") as advance:
        for done, row in enumerate(rows, 1):
            counts[row.status] += 1
            counts["overlapping"] += bool(row.overlaps)
            advance(done, total)
            if not as_json and (row.reason or row.overlaps):
                say(_line(row))
    made = counts["usable"] + counts["weak"]
    if as_json:
        head = json.dumps({"suite": SUITE, **counts}).removesuffix("}")
        click.echo(f'{head}, "tasks": [', nl=False)
        for number, row in enumerate(read_report(into)):
            click.echo(f"{',' * bool(number)}\n  {json.dumps(asdict(row))}", nl=False)
        click.echo("\n]}")
        return made
    overlapping = counts.pop("overlapping")
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    say(f"{statuses}; {overlapping:,} equivalent to a task of a test set")
    say(f"Every row is in {into / REPORT}")
    if made:
        say(f"List the tasks with: tecpatl tasks --tasks {into}")
    return made


def _line(row: RowReport) -> str:
    notes = [f"{row.status}: {row.reason}" if row.reason else row.status]
    notes += [
        f"{'equivalent' if each.proven else 'probably equivalent'} to {each.task}"
        for each in row.overlaps
    ]
    return f"{row.name}: {'; '.join(notes)}"
