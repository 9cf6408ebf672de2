"""A folder from which anything that has a shell can play one run. It holds no answer."""

import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import msgspec

from tecpatl.agent.prompts import spec_of
from tecpatl.agent.submissions import AgentRun
from tecpatl.dataset.run import Run
from tecpatl.errors import InputError
from tecpatl.tasks import challenge
from tecpatl.tasks.design import Design
from tecpatl.tasks.files import read_text
from tecpatl.tasks.suite import bundled_tasks
from tecpatl.tasks.task import Task, read_task
from tecpatl.templating import render
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.eda import toolchain

MARK = ".tecpatl-workspace.json"
INSTRUCTIONS = "README.md"
DESIGN, DESIGN_FOLDER = "design.v", "design"


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    """It only points to the trace, so a copy of a workspace gives no further attempts."""

    schema_version: Literal[1]
    trace: str
    task: str
    """The name of a bundled task, or else its folder."""
    kind: Literal["task", "core"] = "task"


def find_mark(*places: Path) -> tuple[Path, Mark]:
    """Of the first workspace that one of `places` is, or is in."""
    upwards = (f for place in places for f in (place.resolve(), *place.resolve().parents))
    folder = next((f for f in upwards if (f / MARK).is_file()), None)
    if folder is None:
        raise InputError(
            f"{places[0].resolve()} is in no workspace. Name one with --workspace, or make one "
            "with `tecpatl agent start TASK`."
        )
    try:
        return folder, msgspec.json.decode(read_text(folder / MARK), type=Mark)
    except msgspec.DecodeError as error:
        raise InputError(f"{folder / MARK} is damaged: {error}") from error


@dataclass(frozen=True)
class Workspace:
    folder: Path
    run: AgentRun

    @classmethod
    def find(cls, *places: Path) -> Self:
        folder, mark = find_mark(*places)
        task = read_task(bundled_tasks() / mark.task)
        return cls(folder, AgentRun(Path(mark.trace), task, private_folders=(folder,)))

    def design(self, files: Sequence[Path] = ()) -> str:
        """What is in the files and folders named, or else in the workspace's own."""
        usual = [self.folder / DESIGN, self.folder / DESIGN_FOLDER]
        files = files or [place for place in usual if place.exists()] or usual[:1]
        try:
            if files == usual:
                raise InputError(f"There are both {DESIGN} and {DESIGN_FOLDER}/. Name one.")
            # The trace has their names, from the folder that holds them all.
            places = [file.parent.resolve() / file.name for file in files]
            if len(files) > 1 and not all(place.is_relative_to(self.folder) for place in places):
                raise InputError("The files of a design must all be in the workspace.")
            return Design.read(*places).text
        except InputError as error:
            raise InputError(f"{error} No attempt was used.") from error


@contextmanager
def claiming(folder: Path) -> Iterator[None]:
    """Hold an empty folder while its run is made, so that a refusal leaves no trace."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new folder for the workspace.")
        (folder / "bin").mkdir()  # of two starts at once, only one gets past this
    except OSError as error:
        raise InputError(f"Cannot make a workspace in {folder}: {error.strerror}.") from error
    try:
        yield
    except BaseException:
        (folder / "bin").rmdir()
        raise


def furnish(folder: Path, run: Run, task: Task) -> Workspace:
    """Write all that is ours in a workspace. The agent's own files stay as they are."""
    folder, head = folder.resolve(), run.head
    is_bundled = task.folder.parent == bundled_tasks().resolve()
    mark = Mark(1, str(run.path.resolve()), task.name if is_bundled else str(task.folder))
    files = {
        INSTRUCTIONS: render(
            "tecpatl.agent", "workspace.md.j2", task=task, head=head, rules=challenge
        ),
        "spec.md": spec_of(task, head.spec_level),
        **{f"given/{name}.v": source for name, source in task.given.items()},
        **{f"given/{name}": source for name, source in task.packages},
        **({"rejected.v": head.start.verilog} if head.start else {}),
    }
    write_workspace(folder, files, mark)
    return Workspace.find(folder)


def write_workspace(folder: Path, files: Mapping[str, str], mark: Mark, *commands: str) -> None:
    """`commands` are those of `tecpatl agent` that it has beyond the usual three."""
    scripts = _scripts("submit", "status", "finish", *commands)
    for name, text in {**files, **scripts, MARK: msgspec.json.encode(mark).decode() + "\n"}.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # or we would write through a link
        path.write_text(text, "utf-8")
        if name in scripts:
            path.chmod(0o755)


def _scripts(*commands: str) -> dict[str, str]:
    """They work whatever the agent's PATH and HOME are."""

    def script(*argv: str | Path, env: Mapping[str, str] | None = None) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in (env or {}).items()]
        command = shlex.join(map(str, argv))
        return render("tecpatl.agent", "command.sh.j2", command=command, settings=settings)

    env = {"TECPATL_CACHE_DIR": str(cache_dir())}
    for name in ("TECPATL_OSS_CAD_ROOT", "PYTHONPATH"):
        if places := os.environ.get(name):
            env[name] = os.pathsep.join(str(Path(p).absolute()) for p in places.split(os.pathsep))
    tools = toolchain()
    return {
        # With -P, a file of the agent's such as random.py cannot stand in for a module of ours.
        f"bin/{name}": script(sys.executable, "-P", "-m", "tecpatl", "agent", name, env=env)
        for name in commands
    } | {f"bin/{name}": script(getattr(tools, name)) for name in ("iverilog", "vvp", "yosys")}
