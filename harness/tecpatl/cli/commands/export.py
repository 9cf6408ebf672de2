from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tecpatl.cli.output import json_option, say, say_json, say_table, warn
from tecpatl.cli.trace_options import (
    DamageLog,
    readable_tasks,
    scripted_option,
    selected_runs,
    selection_options,
    split_names,
)

if TYPE_CHECKING:
    from tecpatl.dataset.rows import PromptRow
    from tecpatl.tasks.task import Task


def _task_names(
    ctx: click.Context, param: click.Parameter, given: Sequence[str]
) -> list[str] | None:
    """White space parts them too, so that `--held-out "$(cat FILE)"` works."""
    names = " ".join(given).replace(",", " ").replace("\ufeff", "").split()
    if given and not names:
        raise click.BadParameter("It names no task.")
    return names or None


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="export")
@click.option("--version", help="A name for this version. Default: a digest of its rows.")
@selection_options
@click.option(
    "--judge-digest",
    multiple=True,
    callback=split_names,
    help="Only runs whose verdicts are all this judge's, or `unrecorded`. For several, use commas.",
)
@click.option(
    "--exclude-altered-server",
    is_flag=True,
    help="Leave out the committed runs that may have come from an altered Ollama.",
)
@scripted_option
@click.option(
    "--include-reference-mismatches",
    is_flag=True,
    help="Take repairs of designs that failed only by differing from an imported reference.",
)
@click.option(
    "--include-reasoning",
    is_flag=True,
    help="Keep a model's reasoning in the replies of `chat` and `pairs`, in <think> tags.",
)
@click.option(
    "--held-out",
    metavar="TASKS",
    multiple=True,
    callback=_task_names,
    help="The tasks of the test split, between commas. Default: one in five, by name.",
)
@json_option
def command(
    folder: Path,
    version: str | None,
    judge_digest: tuple[str, ...],
    exclude_altered_server: bool,
    include_scripted: bool,
    include_reference_mismatches: bool,
    include_reasoning: bool,
    held_out: list[str] | None,
    as_json: bool,
    **wanted: Any,
) -> None:
    """Write the dataset to FOLDER (by default ./export), as JSONL and Parquet."""
    from tecpatl.dataset.export import export
    from tecpatl.dataset.selection import judged_by
    from tecpatl.dataset.splits import SPLITS, TEST, split_by_name

    damage = DamageLog()
    runs = judged_by(selected_runs(damage, **wanted), judge_digest)
    tasks = readable_tasks()
    manifest = export(
        runs,
        tasks,
        folder,
        version=version,
        include_scripted=include_scripted,
        include_reference_mismatches=include_reference_mismatches,
        include_reasoning=include_reasoning,
        exclude_altered_server=exclude_altered_server,
        held_out=held_out,
        prompts=_prompts([t for t in tasks if not t.challenge or t.name in wanted["task"]], wanted),
    )
    tested = manifest["splits"][TEST]
    if held_out and (others := [t for t in tested if split_by_name(t, held_out) != TEST]):
        warn(f"held out too, because given modules tie them to those: {', '.join(others)}")
    if unknown := manifest["unknown_tasks"]:
        warn(f"split by name alone, because they cannot be read from ./tasks: {', '.join(unknown)}")
    if as_json:
        say_json({"folder": str(folder), **manifest, "damage": damage.to_json()})
        return
    say_table(
        ["Table", *SPLITS, "Duplicates dropped"],
        [
            (table, *(manifest["rows"].get(table, {}).get(split, 0) for split in SPLITS), dropped)
            for table, dropped in manifest["duplicates_dropped"].items()
        ],
    )
    say(f"\nHeld-out tasks: {', '.join(tested) or 'none'}")
    if left_out := [f"{runs:,} {why}" for why, runs in manifest["left_out"].items() if runs]:
        say(f"Runs left out: {', '.join(left_out)}")
    if (doubtful := manifest["reference_mismatch_repairs"]) and not include_reference_mismatches:
        say(
            f"Repairs of a reference_mismatch left out: {doubtful:,}. "
            "--include-reference-mismatches takes them."
        )
    if passes := [f"{n:,} {level}" for level, n in manifest["passes_by_assurance"].items()]:
        say(f"Passes, by assurance: {', '.join(passes)}")
    say(f"Wrote version {manifest['version']} to {folder}")


def _prompts(tasks: Sequence["Task"], wanted: dict[str, Any]) -> Iterator["PromptRow"]:
    """Of the tasks as they are today, whether or not any model has run them."""
    from tecpatl.agent.prompts import prompt
    from tecpatl.dataset.rows import Message, prompt_row
    from tecpatl.dataset.summary import qualified
    from tecpatl.tasks.task import FULL

    for task in tasks:
        names = {"task": {task.name, qualified(task.suite, task.name)}}
        names["task_hash"] = {task.content_hash}
        if all(own.intersection(wanted[field] or own) for field, own in names.items()):
            for level in task.spec_levels:
                if level in (wanted["spec_level"] or [FULL]):
                    messages = [Message(turn.role, turn.content) for turn in prompt(task, level)]
                    yield prompt_row(task, level, messages)
