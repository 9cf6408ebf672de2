from itertools import product
from pathlib import Path
from typing import Any

import click

from tecpatl.cli.output import json_option, say, say_gate, say_json, warn
from tecpatl.cli.task_options import tasks_option
from tecpatl.cli.trace_options import traces_folder_option


@click.command()
@click.argument("task")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--gates", metavar="A,B", help="Run only these gates. lint always runs.")
@click.option("--spec-level", default="full", show_default=True, help="The spec it was given.")
@click.option(
    "--effort",
    type=click.IntRange(1, 1000),
    default=1,
    show_default=True,
    help="Multiplies the work that the formal gate spends on a proof that stays open.",
)
@click.option("--reply", is_flag=True, help="FILE is a model's raw reply: extract the design.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Leave waveforms here, with scripts that repeat each simulation.",
)
@traces_folder_option("Where the tapeout gate looks for a GDS build of this design.")
@tasks_option
@json_option
def command(
    task: str,
    files: tuple[Path, ...],
    gates: str | None,
    spec_level: str,
    effort: int,
    reply: bool,
    keep: Path | None,
    traces: Path,
    tasks_folder: Path | None,
    as_json: bool,
) -> None:
    """Run a design through the gates of TASK: one FILE, several in any order, or a folder."""
    from tecpatl.gates.judge import judge
    from tecpatl.gates.settings import folder_for
    from tecpatl.tasks.design import Design
    from tecpatl.tasks.files import read_text
    from tecpatl.tasks.suite import load_task
    from tecpatl.tools.limits import Limits

    if reply and len(files) > 1:
        raise click.UsageError("With --reply, give one FILE: the reply.")
    loaded = load_task(task, tasks_folder)
    text = read_text(files[0]) if reply else Design.read(*files).text
    options: dict[str, Any] = {
        "gates": None if gates is None else [name.strip() for name in gates.split(",")],
        "spec_level": spec_level,
        "limits": Limits(proof_effort=effort),
        "keep": keep,
        "on_gate": None if as_json else say_gate,
    }
    if loaded.tapeout:
        from tecpatl.dataset.builds import builds_of, for_the_gate

        builds = builds_of(loaded.name, traces, warn)
        options["builds"] = for_the_gate(builds)
    if reply:
        from tecpatl.agent.reply import judge_reply

        _, judgement = judge_reply(loaded, text, **options)
    else:
        judgement = judge(loaded, text, **options)
    if as_json:
        say_json(judgement.to_json())
    else:
        say(f"\n{judgement.feedback}\n")
        settings = [each.setting for each in loaded.at_each_setting()]
        folders = [folder_for(keep, each, loaded.defaults) for each in settings] if keep else []
        for gate, folder in product(judgement.gates, folders):
            if (waves := folder / gate.name / "waves.vcd").exists():
                say(f"Waveform: {waves}; repeat it with {waves.with_name('rerun.sh')}")
        if loaded.kind.bench:
            say(f"By the rule of {loaded.suite}: {judgement.suite_verdict or 'not simulated'}")
        say(f"{judgement.verdict} ({judgement.label or judgement.assurance})")
    raise SystemExit(judgement.verdict.exit_status)
