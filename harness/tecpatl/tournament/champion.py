"""Fork a core, and make sure that the figures to beat are really its own."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from tecpatl.cpu import toolchain
from tecpatl.cpu.core import load_core
from tecpatl.cpu.evaluation import Evaluation
from tecpatl.dataset.records import now
from tecpatl.errors import HarnessError, InputError
from tecpatl.tools.eda import tool_versions
from tecpatl.tournament import core_files, referee, sandbox
from tecpatl.tournament.branch import Workspace, core_folder
from tecpatl.tournament.log import Entry, SlotOutcome, read_log
from tecpatl.tournament.prompts import PHILOSOPHY
from tecpatl.tournament.referee import Champion, Judging
from tecpatl.tournament.rule import Margin, Targets, goals_of


def fork(space: Workspace, base: str | None) -> None:
    if base is None and Path("cores", space.name, "rtl").is_dir():
        raise InputError(f"cores/{space.name} is not committed. Commit it, or name it with --base.")
    with core_folder(base or "baseline") as folder:
        sandbox.write(load_core(str(folder)).files, space.core)
        for name in ("core.yaml", PHILOSOPHY):
            if (folder / name).exists():
                shutil.copyfile(folder / name, space.core / name)


def set_targets(
    folder: Path, asked: Mapping[str, float | None], say: Callable[[str], None]
) -> Targets:
    """Those that were asked for replace those in core.yaml, for later loops too.

    None removes one. So does 0, but for block RAMs and DSPs.
    """
    targets = goals_of({**(load_core(str(folder)).settings.targets or {}), **asked})
    core_files.set_settings(folder, targets=targets)
    goals = msgspec.structs.asdict(in_force := msgspec.convert(targets, Targets))
    if others := [name for name in targets if name not in goals]:
        say(f"Only {', '.join(goals)} can be goals. These have no effect: {', '.join(others)}.")
    listed = ", ".join(f"{name} {goal:g}" for name, goal in goals.items() if goal is not None)
    say(f"Goals: {listed or 'none, so the faster core wins'}.")
    return in_force


def current(folder: Path) -> Champion | None:
    """None if it was never measured, or if its RTL or the tools have changed since."""
    core, winners = load_core(str(folder)), [e for e in read_log(folder) if e.is_champion]
    try:
        result = msgspec.json.decode((folder / core_files.RESULT).read_bytes(), type=Evaluation)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    if not winners or not core.content_hash == result.content_hash == winners[-1].content_hash:
        return None
    is_current = result.tools == tool_versions() | toolchain.versions()
    return Champion(core, result, winners[-1].name) if is_current else None


def measure(space: Workspace, targets: Targets, judging: Judging) -> Champion:
    core, log = load_core(str(space.core)), read_log(space.core)
    result = referee.measure(core, judging)
    if result.label:
        error = InputError if result.exit_status == 1 else HarnessError
        raise error(f"{space.name} cannot be the champion: {result.verdict}.\n{result.feedback}")
    judging.say("Building it again under other names, to measure the noise of place-and-route")
    rebuilds = referee.noise(core, judging)
    scored = tuple(referee.gate_figures(result)["seed_fmax_mhz"])
    fmax, lut4 = zip(*rebuilds, strict=True)
    entry = Entry(
        schema_version=1,
        round=log[-1].round + 1 if log else 0,
        slot=0,
        time=now(),
        outcome=SlotOutcome.BASELINE,
        reason="Measured again, since its RTL or the tools had changed." if log else "Measured.",
        content_hash=core.content_hash,
        figures=result.figures,
        seed_fmax_mhz=scored,
        targets=targets,
        margin=Margin.of([*scored, *fmax], [result.figures.lut4 or 0, *lut4]),
        rebuilds=tuple(rebuilds),
    )
    core_files.replace_champion(core, core, result)
    core_files.add_to_log(space.core, [entry])
    space.commit(f"Measure the core {space.name}: fitness {result.figures.fitness}")
    return Champion(load_core(str(space.core)), result, entry.name)
