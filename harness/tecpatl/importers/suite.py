"""Import a whole suite into a folder of tasks."""

import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from tecpatl.errors import InputError
from tecpatl.gates.sim import simulate_reference
from tecpatl.importers import cvdp, rtllm, verilog_eval
from tecpatl.importers.draft import Draft, LeftOut
from tecpatl.importers.trial import make_task
from tecpatl.tasks.files import read_document
from tecpatl.tasks.suite import bundled_tasks, folders_in, load_task
from tecpatl.tools.limits import Limits, portable
from tecpatl.tools.parallel import in_parallel

READERS = {
    "verilog-eval": verilog_eval.problems,
    "chipbench": verilog_eval.problems,
    "rtllm": rtllm.problems,
    "cvdp": cvdp.problems,
}
STATUSES = ("usable", "weak", "broken", "left_out")
KEPT_BESIDE = ("traces", "strength")


@dataclass(frozen=True)
class Report:
    name: str
    status: str
    reason: str | None = None
    skipped: Mapping[str, str] = field(default_factory=dict)
    waived: tuple[str, ...] = ()


def import_suite(
    suite: str,
    path: Path,
    into: Path,
    *,
    replace: bool = False,
    jobs: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Report]:
    """Usable and weak problems become folders in `into`. Each appears whole, or not at all."""
    problems = READERS[suite](path)
    if not problems:
        raise InputError(f"{path} lists no problem.")
    _check_destination(suite, into, [*problems], replace)
    # A broken tool must not be reported as a broken suite.
    simulate_reference(load_task(bundled_tasks() / "counter_4bit"), Limits())
    prepare_destination(into)
    reports = []
    for report in in_parallel(lambda item: _import(suite, into, *item), problems.items(), jobs):
        reports.append(report)
        on_progress(len(reports), len(problems))
    return reports


def prepare_destination(into: Path) -> None:
    into.mkdir(parents=True, exist_ok=True)
    if not any(into.iterdir()):
        (into / ".gitignore").write_text("# Other people's work, and traces that quote it.\n*\n")


def _check_destination(suite: str, into: Path, names: list[str], replace: bool) -> None:
    if odd := [n for n in names if not re.fullmatch(r"[\w-]+", n) or n in KEPT_BESIDE]:
        raise InputError(f"The problem {odd[0]!r} has a name that no task's folder can have.")
    for folder in folders_in(into):
        if read_document(folder / "task.json", "task").get("suite") != suite:
            raise InputError(
                f"{into} holds tasks of another suite. Give --into a folder of its own."
            )
    for folder in (into / name for name in names if (into / name).exists()):
        if not (folder / "task.json").exists():
            raise InputError(f"{folder} is in the way, and is no task. Move it.")
        if not replace:
            raise InputError(f"{folder} exists. --replace imports it again, and keeps the traces.")


def _import(suite: str, into: Path, name: str, read: Callable[[], Draft]) -> Report:
    with TemporaryDirectory(prefix=".importing-", dir=into) as staging:
        folder = Path(staging) / name
        try:
            imported = make_task(suite, read(), folder).imported
        except InputError as error:
            status = "left_out" if isinstance(error, LeftOut) else "broken"
            report = Report(name, status, portable(str(error)))
        else:
            assert imported is not None
            report = Report(
                name, imported.status, imported.reason, imported.skipped, imported.waived
            )
        if (into / name).exists():
            shutil.move(into / name, Path(staging) / ".replaced")
        if report.status in ("usable", "weak"):
            folder.rename(into / name)
    return report
