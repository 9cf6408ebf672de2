import click

from tecpatl.cli.output import json_option, say_json, say_table


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List the tasks in ./tasks and in the bundled suite."""
    from tecpatl.tasks.suite import load_tasks

    rows = [
        {"name": t.name, "difficulty": t.difficulty, "spec_levels": t.spec_levels, "title": t.title}
        for t in load_tasks()
    ]
    if as_json:
        say_json(rows)
    else:
        say_table(
            ["Task", "Difficulty", "Spec levels", "Title"],
            [(r["name"], r["difficulty"], ", ".join(r["spec_levels"]), r["title"]) for r in rows],
        )
