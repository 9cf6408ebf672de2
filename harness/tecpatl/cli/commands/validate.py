import textwrap
from pathlib import Path

import click

from tecpatl.cli.output import jobs_option, json_option, say, say_json
from tecpatl.cli.task_options import tasks_option


@click.command()
@click.argument("tasks", metavar="[TASK]...", nargs=-1)
@click.option("--quick", is_flag=True, help="Leave out the slow checks, such as mutation.")
@tasks_option
@jobs_option
@json_option
def command(
    tasks: tuple[str, ...], quick: bool, tasks_folder: Path | None, jobs: int | None, as_json: bool
) -> None:
    """Check that tasks can be trusted, as pytest does. By default, all of them."""
    from dataclasses import asdict

    from tecpatl.tasks.suite import load_task, load_tasks
    from tecpatl.tools.eda import tool_versions
    from tecpatl.tools.parallel import in_parallel
    from tecpatl.validation.checks import Check, checks_of

    chosen = [load_task(task, tasks_folder) for task in tasks] or load_tasks(tasks_folder)
    checks = [c for task in chosen for c in checks_of(task) if not (quick and c.exhaustive)]
    tool_versions()  # a missing tool is no fault of a task
    results = []
    for result in in_parallel(Check.run, checks, jobs):
        results.append(result)
        if not as_json:
            word, colour = ("ok  ", None) if result.passed else ("FAIL", "red")
            note = f"  ({result.note})" if result.note else ""
            say(f"{word} {result.task}::{result.check}{note}", colour=colour)
            if result.message:
                say(textwrap.indent(result.message, "     "))
    failed = sum(not result.passed for result in results)
    passed = len(results) - failed
    if as_json:
        say_json({"passed": passed, "failed": failed, "checks": [*map(asdict, results)]})
    else:
        say(f"{passed} passed, {failed} failed")
    raise SystemExit(1 if failed else 0)
