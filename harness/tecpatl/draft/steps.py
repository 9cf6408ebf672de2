"""Take a draft as far as it can go. Its folder is all its state, so the same call resumes it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tecpatl.agent.episode import Watcher, new_run
from tecpatl.agent.loop import resume
from tecpatl.agent.plan import Named, RunPlan
from tecpatl.agent.submissions import require_sound
from tecpatl.agent.workspace import INSTRUCTIONS, claiming, furnish
from tecpatl.dataset.reader import read_runs
from tecpatl.dataset.records import Mode
from tecpatl.dataset.run import Run
from tecpatl.draft import spec
from tecpatl.draft.spec import SPEC
from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.judge import judge
from tecpatl.gates.result import Verdict
from tecpatl.gates.sim import simulate_reference
from tecpatl.models.protocol import Model
from tecpatl.tapeout import designs
from tecpatl.tapeout.datasheet import EXAMPLE_TEST, Datasheet, task_of
from tecpatl.tapeout.emit import emit, unique_name
from tecpatl.tapeout.project import holds_its_design, read_manifest
from tecpatl.tasks.files import read_text
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.tools.limits import Limits

IDEA, REQUEST, RESULT, PROJECT = "idea.md", "spec-request.md", "result.md", "project"
AUTHOR = "author.txt"
_PORT_OF = {"ui": "ui_in", "uo": "uo_out"}


@dataclass(frozen=True)
class Outcome:
    state: Literal["done", "review", "question", "no_design", "waiting"]
    text: str
    """For the user: what came of it, and what to do next."""

    @property
    def exit_status(self) -> int:
        return {"done": 0, "review": 0, "waiting": 3}.get(self.state, 1)


@dataclass(frozen=True)
class Draft:
    folder: Path
    writer: Model | Named
    """An agent is only named. It gets a request or a workspace, and the draft waits."""
    author: str | None
    """None for the one that was last given."""
    watcher: Watcher
    say: Callable[[str], None]

    def advance(self, idea: str, *, review: bool, amendments: int) -> Outcome:
        self._claim(idea)
        writer, path = self.writer, self.folder / SPEC
        if not path.exists():
            if isinstance(writer, Named):
                (self.folder / REQUEST).write_text(spec.request(idea), "utf-8")
                ask = (
                    f"Have the agent answer {self.folder / REQUEST} in {path}, and run this again."
                )
                return Outcome("waiting", ask)
            self.say(f"Asking {writer.name} for a spec")
            spec.write_spec(self.folder, writer, spec.request(idea))
        sheet = self._sheet()
        if review:
            return Outcome(
                "review", f"Read and edit {path}. Then run this again, with no --review."
            )
        (self.folder / RESULT).unlink(missing_ok=True)
        outcome = self._build(sheet, idea)
        for _ in range(amendments):
            is_ours = spec.is_the_models_own(self.folder)
            if outcome.state != "question" or isinstance(writer, Named) or not is_ours:
                break
            self.say(f"The two designs disagree. Asking {writer.name} to settle that in the spec")
            spec.write_spec(self.folder, writer, spec.request(idea, sheet.text, outcome.text))
            outcome = self._build(sheet := self._sheet(), idea)
        if outcome.state != "done" and (self.folder / PROJECT).exists():
            stale = f"The folder `{PROJECT}/` still holds the chip of an earlier spec."
            outcome = Outcome(outcome.state, f"{stale}\n\n{outcome.text}")
        if outcome.state != "waiting":
            (self.folder / RESULT).write_text(outcome.text, "utf-8")
        return outcome

    def _claim(self, idea: str) -> None:
        kept = self.folder / IDEA
        if not idea.strip():
            raise InputError("The idea is empty. Say in a paragraph what the chip is to do.")
        if kept.exists() and read_text(kept).split() != idea.split():
            raise InputError(f"{self.folder} is the draft of another idea. Name a new one: --into.")
        if not kept.exists():
            if self.folder.is_dir() and {p.name for p in self.folder.iterdir()} - {SPEC}:
                raise InputError(f"{self.folder} holds other files. Name a new folder: --into.")
            self.folder.mkdir(parents=True, exist_ok=True)
            kept.write_text(idea, "utf-8")
        if self.author:
            (self.folder / AUTHOR).write_text(f"{self.author}\n", "utf-8")

    def _sheet(self) -> Datasheet:
        try:
            return spec.read_spec(read_text(self.folder / SPEC))
        except InputError as error:
            raise InputError(f"{self.folder / SPEC}: {error}") from error

    def _build(self, sheet: Datasheet, idea: str) -> Outcome:
        """Each version of the spec has a folder of its own, so an edit loses no work."""
        named = self.folder / AUTHOR
        author = read_text(named).strip() if named.exists() else "Tecpatl"
        module = unique_name(author, sheet.title, " ".join(idea.split()))
        version = hashlib.sha256((module + sheet.text).encode()).hexdigest()[:8]
        place = self.folder / "designs" / version
        task = task_of(sheet, module, place / "example" / module)
        if isinstance(passes := self._two_passes(task, place), Outcome):
            return passes
        first, second = (run.best_pass.verilog or "" for run in passes if run.best_pass)
        task = task_of(sheet, module, place / "compared" / module, reference=first)
        self.say("Comparing the two designs")
        judgement = judge(task, second)
        proof = judgement.gate("formal").proof
        values = {"sheet": sheet, "folder": self.folder, "proof": proof}
        if judgement.verdict == Verdict.FORMAL_FAIL and proof and proof.counterexample:
            question = render(__package__, "question.md.j2", **values)
            (place / "question.md").write_text(question, "utf-8")
            return Outcome("question", question)
        if judgement.verdict != Verdict.PASS:
            raise HarnessError(f"The two designs cannot be compared. {judgement.feedback}")
        self._emit(task, first, author)
        result = render(
            __package__,
            "result.md.j2",
            **values,
            module=module,
            scripted=any(run.head.scripted for run in passes),
            assurance=judgement.assurance,
            is_one_text=first.split() == second.split(),
            settled=sorted({*self.folder.glob("designs/*/question.md")} - {place / "question.md"}),
            waves=_waves(task, sheet),
        )
        return Outcome("done", result)

    def _emit(self, task: Task, source: str, author: str) -> None:
        """A project of this very spec and design is left as it is, with any edits to its words."""
        folder = self.folder / PROJECT
        earlier = read_manifest(folder)
        if earlier and earlier.design.task_hash == task.content_hash:
            whole = all((folder / name).exists() for name in earlier.files)
            if whole and holds_its_design(folder, earlier):
                return
        cure = "Move that folder away, and run this again. The designs are kept."
        emit(task, designs.from_text(task, source), folder, author=author, cure=cure)

    def _two_passes(self, task: Task, place: Path) -> list[Run] | Outcome:
        """A run that has failed is reported once. The next call begins another."""
        traces = place / "traces"
        found = read_runs([traces] if traces.exists() else [], lambda damage: self.say(str(damage)))
        runs = sorted(found, key=lambda run: (not run.best_pass, run.head.sample))
        live = [run for run in runs if run.best_pass or self._can_go_on(run)][:2]
        if len(live) < 2:
            require_sound(task)
        live += [self._begin(task, place, len(runs) + more) for more in range(2 - len(live))]
        if not isinstance(self.writer, Named):
            for number, run in enumerate(live):
                if not run.best_pass:
                    self.say(f"\nDesign {number + 1} of 2")
                    live[number] = run = resume(run, task, self.writer, self.watcher)
                if run.end and run.verdict == Verdict.ERROR:
                    raise HarnessError(run.end.reason)
                if not run.best_pass:
                    failure = render(__package__, "no_design.md.j2", run=run, folder=self.folder)
                    return Outcome("no_design", failure)
        if folders := [str(_workspace(place, r.head.sample)) for r in live if not r.best_pass]:
            ask = (
                f"In each of these, have a fresh agent follow {INSTRUCTIONS}. Then run this again."
            )
            return Outcome("waiting", "\n".join([ask, *folders]))
        return sorted(live, key=lambda run: run.head.sample)

    def _can_go_on(self, run: Run) -> bool:
        """A trace names one writer, so no other may finish it."""
        if isinstance(self.writer, Named):
            return not run.end and run.head.mode == Mode.AGENT
        return not run.end and run.head.mode != Mode.AGENT and run.head.model == self.writer.name

    def _begin(self, task: Task, place: Path, sample: int) -> Run:
        if not isinstance(self.writer, Named):
            return new_run(RunPlan(task, sample=sample), self.writer, place / "traces")
        with claiming(folder := _workspace(place, sample)):
            plan = RunPlan(task, sample=sample, mode=Mode.AGENT)
            run = new_run(plan, self.writer, place / "traces")
        furnish(folder, run, task)
        return run


def _workspace(place: Path, sample: int) -> Path:
    return place / f"workspace-{sample + 1}"


def _waves(task: Task, sheet: Datasheet) -> dict[str, str]:
    """For each named pin, its level in each cycle of the first design's run of the example."""
    rows = simulate_reference(task, Limits()).recording[EXAMPLE_TEST][task.interface.reset_cycles :]
    waves = {}
    for pin, name in sheet.tapeout["pinout"].items():
        group, place = pin[:-3], 7 - int(pin[-2])
        levels = ""
        for row in rows:
            ports = {**row.inputs, **row.before}
            bidirectional = "uio_out" if ports["uio_oe"][place] == "1" else "uio_in"
            levels += ports[_PORT_OF.get(group, bidirectional)][place]
        waves[f"{pin} {name}"] = levels
    return waves
