import click

from tecpatl.cli.output import json_option, say_json


def _names(context: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",")]


@click.command()
@click.argument("core")
@click.option("--gates", metavar="A,B", callback=_names, help="Run only these. lint always runs.")
@click.option(
    "--checks", metavar="A,B", callback=_names, help="Of the formal gate's, run only these."
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="For co-simulation's random programs and stalls.",
)
@click.option("--deep", is_flag=True, help="Try to prove multiply and divide on all operands.")
@click.option(
    "--solver-seconds",
    type=click.IntRange(min=1),
    default=900,
    show_default=True,
    help="The CPU time that one formal check may take.",
)
@click.option("--gcc", is_flag=True, help="Also run CoreMark as the RISC-V GCC on PATH builds it.")
@json_option
def command(
    core: str,
    gates: list[str] | None,
    checks: list[str] | None,
    seed: int,
    deep: bool,
    solver_seconds: int,
    gcc: bool,
    as_json: bool,
) -> None:
    """Judge CORE, a name or a folder, and measure it.

    The gates: lint, unit, synth, cosim, coremark, pnr, formal. All of them take some minutes, and
    their tools are a download of 340 MB, once.
    """
    import msgspec

    from tecpatl.cli.core_display import say_core_gate, say_core_step, say_evaluation
    from tecpatl.cpu.core import load_core
    from tecpatl.cpu.judge import evaluate
    from tecpatl.tournament.branch import core_folder

    with core_folder(core) as folder:
        loaded = load_core(str(folder))
    result = evaluate(
        loaded,
        gates=gates,
        checks=checks,
        seed=seed,
        deep=deep,
        solver_seconds=solver_seconds,
        gcc=gcc,
        on_progress=say_core_step,
        on_gate=lambda gate: say_core_gate(gate, err=as_json),
    )
    if as_json:
        say_json(msgspec.to_builtins(result))
    else:
        say_evaluation(result, loaded.settings.targets or {})
    raise SystemExit(result.exit_status)
