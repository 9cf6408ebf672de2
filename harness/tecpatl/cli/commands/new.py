from pathlib import Path

import click

from tecpatl.cli.output import json_option, say, say_json

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("name")
@click.option("--tapeout", is_flag=True, help="Put it on the pins of a Tiny Tapeout chip.")
@click.option(
    "--files", "several", is_flag=True, help="Give it a package, and a reference of several files."
)
@click.option("--stream", is_flag=True, help="Leave its timing open, under a checker.")
@click.option("--parameters", is_flag=True, help="Make its width a parameter.")
@click.option("--clocks", is_flag=True, help="Give it two clocks, with a crossing between them.")
@click.option("--challenge", is_flag=True, help="Score right designs by their cost.")
@click.option("--spec", type=_FILE, help="With --reference: make a task of these two files alone.")
@click.option("--reference", type=_FILE, help="Its stimulus is derived from this Verilog.")
@json_option
def command(
    name: str,
    tapeout: bool,
    several: bool,
    stream: bool,
    parameters: bool,
    clocks: bool,
    challenge: bool,
    spec: Path | None,
    reference: Path | None,
    as_json: bool,
) -> None:
    """Start the task NAME in ./tasks, from one that already validates."""
    from tecpatl.validation.scaffold import start_task

    if spec or reference:
        if not (spec and reference) or any(
            (tapeout, several, stream, parameters, clocks, challenge)
        ):
            raise click.UsageError("--spec and --reference go together, and with no other option.")
        return _reference_only(name, spec, reference, as_json)
    paths = start_task(
        name,
        tapeout=tapeout,
        several_files=several,
        stream=stream,
        parameters=parameters,
        clocks=clocks,
        challenge=challenge,
    )
    files = [path.as_posix() for path in paths]
    if as_json:
        say_json({"task": name, "files": files})
    else:
        say("\n".join(files))
        example = "a stream of sums" if stream or (challenge and not tapeout) else "a running total"
        example = "a pulse that crosses between clocks" if clocks else example
        say(f"\nThese describe {example}. Make them yours, beginning with spec.md.")
        say(f"Check each step with: tecpatl validate {name}")


def _reference_only(name: str, spec: Path, reference: Path, as_json: bool) -> None:
    from tecpatl.errors import InputError
    from tecpatl.reference_only.make import make_task
    from tecpatl.tasks.files import read_text
    from tecpatl.tasks.suite import task_folders

    folder = Path("tasks", name)
    if name in task_folders() and not folder.exists():
        raise InputError(f"The bundled suite has a task {name}. Choose another name.")
    made = make_task(folder.parent, name, read_text(spec), read_text(reference))
    is_refused = made.status == "broken"
    files = [] if is_refused else sorted(path.as_posix() for path in folder.iterdir())
    if as_json:
        say_json({"task": name, "files": files, **made.to_json()})
    else:
        say("\n".join([*files, f"{name}: {made.summary}"]))
    raise SystemExit(int(is_refused))
