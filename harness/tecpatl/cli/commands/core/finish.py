import click

from tecpatl.cli.output import json_option, say, say_json


@click.command()
@click.argument("name")
@json_option
def command(name: str, as_json: bool) -> None:
    """End the round of the core NAME that agents are playing, and record it.

    Each slot ends as it stands. A round needs this only if an agent has walked away, or if its
    commit could not be made.
    """
    import msgspec

    from tecpatl.cli.core_display import shown_judging
    from tecpatl.tournament import open_round
    from tecpatl.tournament.branch import branch_of

    entries = open_round.finish(name, shown_judging())
    if as_json:
        say_json({"core": name, "branch": branch_of(name), "entries": msgspec.to_builtins(entries)})
    else:
        say("\n".join(map(str, entries)))
