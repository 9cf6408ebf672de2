from typing import Any

import click

from tecpatl.cli.commands.core._options import fork_options, progress, take_goals
from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.tables import say_titled
from tecpatl.errors import InputError


@click.command()
@click.argument("name")
@fork_options
@json_option
def command(name: str, base: str | None, solver_seconds: int, as_json: bool, **goals: Any) -> None:
    """Fork a core onto the new branch core-NAME, and measure it and its noise."""
    import msgspec

    from tecpatl.cli.core_display import shown_judging
    from tecpatl.cpu.core import load_core
    from tecpatl.reports.cores import winners
    from tecpatl.tournament import champion, forecast
    from tecpatl.tournament.branch import branch_of, workspace
    from tecpatl.tournament.log import read_log

    with workspace(name) as space:
        if space.core.exists():
            raise InputError(f"There is a core {name} already. `tecpatl core loop` evolves it.")
        champion.fork(space, base)
        targets = champion.set_targets(space.core, take_goals(goals), progress)
        for line in forecast.of_measuring(load_core(str(space.core))).lines():
            progress(line)
        champion.measure(space, targets, shown_judging(solver_seconds))
        log = read_log(space.core)
    if as_json:
        say_json({"core": name, "branch": branch_of(name), "entries": msgspec.to_builtins(log)})
    else:
        say_titled(winners(name, log))
        say(f"It is on the branch {branch_of(name)}. Next: tecpatl core loop {name} --model MODEL")
