from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from tecpatl.cli.model_options import model_options, model_settings
from tecpatl.cli.output import json_option, say, say_json


@click.command()
@click.argument("idea", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@model_options
@click.option(
    "--into",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The draft's folder. Default: drafts/NAME, for NAME.md.",
)
@click.option("--author", help="For the datasheet. Default: the one last given, or Tecpatl.")
@click.option("--review", is_flag=True, help="Stop once the spec is written, so you can edit it.")
@click.option(
    "--amendments",
    type=click.IntRange(min=0),
    default=2,
    show_default=True,
    help="How often the model may settle a disagreement, in a spec that you have not edited.",
)
@click.option(
    "--agent",
    is_flag=True,
    help="Call no model: make a request and workspaces for an agent, which --model names.",
)
@json_option
def command(
    idea: Path,
    model: str,
    into: Path | None,
    author: str | None,
    review: bool,
    amendments: int,
    agent: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Take IDEA, a paragraph of English, to a Tiny Tapeout project.

    A model writes a spec and then two designs, which must agree. The same command goes on from
    where it stopped. The exit status is 1 for a question about the spec or if no design passes,
    and 3 while it waits for an agent.
    """
    from tecpatl.agent.plan import Named
    from tecpatl.cli.transcript import Transcript
    from tecpatl.draft.steps import Draft
    from tecpatl.models.registry import open_model
    from tecpatl.tasks.files import read_text

    text, folder = read_text(idea), into or Path("drafts", idea.stem)
    if author is not None and not author.strip():
        raise click.UsageError("Tiny Tapeout refuses a project with no author.")
    transcript = Transcript(err=True)
    settings = replace(model_settings(model, **options), on_break=transcript.broken_off)
    with nullcontext(Named.of(model)) if agent else open_model(model, settings) as writer:
        draft = Draft(folder, writer, author, transcript, partial(say, err=True))
        outcome = draft.advance(text, review=review, amendments=amendments)
    if as_json:
        say_json({"state": outcome.state, "folder": str(folder), "text": outcome.text})
    else:
        say(f"\n{outcome.text.rstrip()}\n\nThe draft is in {folder}.")
    raise SystemExit(outcome.exit_status)
