import time
from functools import partial
from pathlib import Path
from typing import Any

import click

from tecpatl.cli.commands.core._options import fork_options, option, progress, take_goals
from tecpatl.cli.model_options import dollar_amount, duration, model_options, model_settings
from tecpatl.cli.output import json_option, say, say_json
from tecpatl.cli.tables import add_to_summary, say_titled, summary_option

_POSITIVE = click.IntRange(min=1)


@click.command()
@click.argument("name")
@option("--rounds", type=_POSITIVE, default=1, show_default=True, help="How many more to play.")
@option("--slots", type=_POSITIVE, default=3, show_default=True, help="Proposals in each round.")
@option(
    "--repairs",
    type=click.IntRange(min=0),
    default=2,
    show_default=True,
    help="Further turns for a slot that is rejected, or does not win.",
)
@fork_options
@model_options
@click.option(
    "--agent", metavar="claude|codex[/MODEL]", help="A coding agent, in place of --model."
)
@option(
    "--budget-usd", type=dollar_amount, metavar="USD", help="The most that this command spends."
)
@click.option(
    "--deadline", metavar="DURATION", callback=duration, help="Begin no call after 45m, 5h..."
)
@click.option("--dry-run", is_flag=True, help="Show the likely time and cost, and stop.")
@summary_option
@json_option
def command(
    name: str,
    rounds: int,
    slots: int,
    repairs: int,
    base: str | None,
    solver_seconds: int,
    model: str,
    agent: str | None,
    budget_usd: float | None,
    deadline: float,
    dry_run: bool,
    summary: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Let a model evolve the core NAME, on the branch core-NAME. A new NAME is forked first.

    Your branch and your files stay as they are, and nothing is pushed. After an interruption, run
    it again. The exit status is 3 if a provider or a tool stopped it.
    """
    deadline += time.monotonic()

    import msgspec

    from tecpatl.cli.core_display import shown_judging
    from tecpatl.cpu.core import load_core
    from tecpatl.reports.cores import winners
    from tecpatl.reports.table import dollars
    from tecpatl.tournament import champion, forecast, open_round
    from tecpatl.tournament.branch import branch_of, workspace
    from tecpatl.tournament.log import read_log
    from tecpatl.tournament.loop import Tournament, TournamentPlan
    from tecpatl.tournament.proposer import find_agent, open_proposer

    goals, judging = take_goals(options), partial(shown_judging, solver_seconds)
    given = click.get_current_context().get_parameter_source("model")
    if agent and given == click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("Give --model or --agent, not both. An agent's model: claude/opus.")
    settings = model_settings(agent or model, **options)
    share = budget_usd and budget_usd / (2 * slots)
    program = find_agent(agent, settings, share if budget_usd != 0 else None) if agent else None
    with workspace(name) as space:
        open_round.require_none_open(name)
        if not space.core.exists():
            champion.fork(space, base)
            progress(f"{name} is forked from {base or 'baseline'}.")
        else:
            progress(f"{name} goes on." + " It exists, so --base has no effect." * bool(base))
        targets = champion.set_targets(space.core, goals, progress)
        plan = TournamentPlan(rounds, slots, repairs, targets, budget_usd, deadline)
        core, best = load_core(str(space.core)), champion.current(space.core)
        likely = forecast.of_loop(core, best, model, program, settings, plan)
        for line in likely.lines():
            progress(line)
        if dry_run:
            return say_json(msgspec.to_builtins(likely)) if as_json else None
        with open_proposer(model, program, settings) as proposer:
            best = best or champion.measure(space, targets, judging())
            result = Tournament(space, best, proposer, plan, progress, judging).run()
        table = winners(name, read_log(space.core))
    if result.stopped:
        progress(f"Stopped early: {result.stopped}")
    if as_json:
        say_json({"core": name, "branch": branch_of(name), **msgspec.to_builtins(result)})
    else:
        say_titled(table)
        say(f"Billed: {dollars(result.spent_usd)}. The core is on the branch {branch_of(name)}.")
    add_to_summary(summary, table)
    raise SystemExit(3 if result.fell_short else 0)
