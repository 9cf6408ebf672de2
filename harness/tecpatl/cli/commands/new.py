import click

from tecpatl.cli.output import json_option, say, say_json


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
@json_option
def command(
    name: str,
    tapeout: bool,
    several: bool,
    stream: bool,
    parameters: bool,
    clocks: bool,
    challenge: bool,
    as_json: bool,
) -> None:
    """Start the task NAME in ./tasks, from one that already validates."""
    from tecpatl.validation.scaffold import start_task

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
