from pathlib import Path
from typing import Any

import click

from tecpatl.cli.output import json_option, say_json, say_table
from tecpatl.cli.task_options import tasks_option


@click.command()
@tasks_option
@json_option
def command(tasks_folder: Path | None, as_json: bool) -> None:
    """List the tasks in ./tasks and in the bundled suite."""
    from tecpatl.tasks.suite import load_tasks

    tasks = load_tasks(tasks_folder)
    rows: list[dict[str, Any]] = [
        {"name": t.name, "difficulty": t.difficulty, "spec_levels": t.spec_levels, "title": t.title}
        | {"parameters": {name: each.to_json() for name, each in t.parameters.items()}}
        | {"settings": [setting.values for setting in t.settings]}
        | t.kind.provenance
        for t in tasks
    ]
    if as_json:
        say_json(rows)
    elif all("status" in row for row in rows):
        say_table(
            ["Task", "Status", "Reason"],
            [(r["name"], r["status"], r["reason"] or "") for r in rows],
        )
    else:
        say_table(
            ["Task", "Difficulty", "Spec levels", "Title"],
            [(r["name"], r["difficulty"], ", ".join(r["spec_levels"]), r["title"]) for r in rows],
        )
