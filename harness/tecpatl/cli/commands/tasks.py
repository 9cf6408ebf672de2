import json
from pathlib import Path
from typing import Any

import click

from tecpatl.cli.output import json_option, say_json, say_table
from tecpatl.cli.task_options import tasks_option


@click.command()
@click.option(
    "--kind",
    type=click.Choice(["design", "challenge"]),
    help="Only tasks of this kind. With --prompts, the default is design.",
)
@click.option("--prompts", is_flag=True, help="Print each task's prompt, as a line of JSON.")
@click.option("--spec-level", metavar="LEVEL", help="With --prompts. Default: full.")
@click.option("--samples", type=click.IntRange(min=1), help="With --prompts: lines for each task.")
@click.option("--batch", metavar="MODEL", help="With --prompts: as a batch for OpenAI or vLLM.")
@tasks_option
@json_option
def command(
    kind: str | None,
    prompts: bool,
    spec_level: str | None,
    samples: int | None,
    batch: str | None,
    tasks_folder: Path | None,
    as_json: bool,
) -> None:
    """List the tasks in ./tasks and in the bundled suite."""
    from tecpatl.tasks.suite import load_tasks

    if not prompts and (spec_level or samples or batch):
        raise click.UsageError("--spec-level, --samples and --batch need --prompts.")
    kind = kind or ("design" if prompts else None)
    tasks = [task for task in load_tasks(tasks_folder) if kind in (None, task.kind.name)]
    if prompts:
        from tecpatl.training.prompt_rows import prompt_rows

        lines = prompt_rows(tasks, spec_level, samples or 1, batch)
        if as_json:
            say_json(lines)
        else:
            click.echo("\n".join(map(json.dumps, lines)))
        return
    rows: list[dict[str, Any]] = [
        {"name": t.name, "difficulty": t.difficulty, "spec_levels": t.spec_levels, "title": t.title}
        | {"parameters": {name: each.to_json() for name, each in t.parameters.items()}}
        | {"settings": [setting.values for setting in t.settings]}
        | {"kind": t.kind.name}
        | t.kind.provenance
        for t in tasks
    ]
    if as_json:
        say_json(rows)
    elif rows and all("status" in row for row in rows):
        say_table(
            ["Task", "Status", "Reason"],
            [(r["name"], r["status"], r["reason"] or "") for r in rows],
        )
    else:
        say_table(
            ["Task", "Difficulty", "Spec levels", "Title"],
            [
                (
                    t.name,
                    t.kind.name if t.challenge else t.difficulty,
                    ", ".join(t.spec_levels),
                    t.title,
                )
                for t in tasks
            ],
        )
