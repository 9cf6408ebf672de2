import click

from tecpatl.cli.commands.core._options import fork_options, progress
from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.tables import say_titled
from tecpatl.errors import InputError


@click.command()
@click.argument("name")
@fork_options
@json_option
def command(
    name: str, base: str | None, lut: float | None, coremark: float | None, as_json: bool
) -> None:
    """Fork a core onto the new branch core-NAME, and measure it and its noise."""
    import msgspec

    from tecpatl.cli.core_display import say_core_gate
    from tecpatl.reports.cores import winners
    from tecpatl.tournament import champion, forecast
    from tecpatl.tournament.branch import branch_of, workspace
    from tecpatl.tournament.log import read_log
    from tecpatl.tournament.rule import Targets

    with workspace(name) as space:
        if space.core.exists():
            raise InputError(f"There is a core {name} already. `tecpatl core loop` evolves it.")
        champion.fork(space, base)
        targets = champion.set_targets(space.core, Targets(coremark, lut), progress)
        for line in forecast.of_measuring().lines():
            progress(line)
        champion.measure(space, targets, lambda gate: say_core_gate(gate, err=True), progress)
        log = read_log(space.core)
    if as_json:
        say_json({"core": name, "branch": branch_of(name), "entries": msgspec.to_builtins(log)})
    else:
        say_titled(winners(name, log))
        say(f"It is on the branch {branch_of(name)}. Next: tecpatl core loop {name} --model MODEL")
