from pathlib import Path

import click

from tecpatl.cli.output import json_option, say, say_json, say_table


@click.command()
@click.argument("task")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--noise", is_flag=True, help="Also measure how far harmless rewrites move the cost.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Leave the netlist and its timing constraints here.",
)
@json_option
def command(
    task: str, files: tuple[Path, ...], noise: bool, keep: Path | None, as_json: bool
) -> None:
    """Report what a design costs in the challenge TASK. It is quick, and gives no score.

    Only lint and the workload check the design, so it may be wrong. `judge` gives the score.
    """
    from tecpatl.gates.judge import judge
    from tecpatl.gates.result import plain
    from tecpatl.tasks.design import Design
    from tecpatl.tasks.suite import load_challenge
    from tecpatl.validation.noise import measure_noise

    loaded, design = load_challenge(task), Design.read(*files)
    judgement = judge(loaded, design, gates=["score"], keep=keep)
    cost = judgement.gate("score").cost
    if not as_json:
        say(judgement.feedback)
    measured = measure_noise(loaded, design.text, cost) if noise and cost else None
    if as_json:
        report = {"cost": plain(cost), "feedback": judgement.feedback}
        say_json(report | ({"noise": measured.to_json()} if measured else {}))
    elif measured:
        say()
        say_table(
            ["Copy", "Area, µm²", "Period, ns", "Cost"],
            [(s.change, s.area_um2, s.period_ns, f"{s.cost:,.10g}") for s in measured.samples],
        )
        say(f"\nNoise: {measured.spread:.1%}")
    raise SystemExit(judgement.verdict.exit_status)
