"""A task's designs with known verdicts: its named mutants, and other right designs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tecpatl.errors import InputError
from tecpatl.tasks.design import Design
from tecpatl.tasks.files import field_error, read_document
from tecpatl.tasks.parameters import spelled
from tecpatl.tasks.task import FULL, Task


@dataclass(frozen=True)
class KnownDesign:
    name: str
    description: str
    source: str
    spec_level: str
    verdict: str
    label: str | None
    kind: str | None
    """The kind of finding that must be among those that reject it."""
    test: str | None
    """The directed test that must be among the failures."""
    undecided: str | None
    """Why the prover cannot close this right design."""
    setting: Mapping[str, int] | None = None
    """The first setting of the parameters at which it must be rejected."""

    @property
    def is_right(self) -> bool:
        return self.verdict == "PASS"


def manifest_path(task: Task) -> Path:
    """`mutants/NAME/` lies beside `tasks/`."""
    return task.folder.parent.parent / "mutants" / task.name / "manifest.json"


def load_manifest(task: Task) -> tuple[KnownDesign, ...]:
    path = manifest_path(task)
    designs: dict[str, KnownDesign] = {}
    for index, entry in enumerate(read_document(path, "manifest")["designs"]):

        def fault(key: str, problem: str, index: int = index) -> InputError:
            return field_error(path, f"designs[{index}].{key}", problem)

        if entry["name"] in designs:
            raise fault("name", f"{entry['name']!r} is used twice")
        _check_expectation(task, entry, fault)
        designs[entry["name"]] = KnownDesign(
            name=entry["name"],
            description=entry["description"],
            source=_source(task, path.parent, entry, fault),
            spec_level=entry.get("spec_level", FULL),
            verdict=entry["verdict"],
            label=entry.get("label"),
            kind=entry.get("kind"),
            test=entry.get("test"),
            undecided=entry.get("undecided"),
            setting={**task.defaults, **entry["setting"]} if "setting" in entry else None,
        )
    return tuple(designs.values())


def undecided_mutants(task: Task) -> Mapping[str, str]:
    """By the name of an automatic mutant: why it is thought harmless, though that is not proven."""
    path = manifest_path(task)
    reasons: Mapping[str, str] = {}
    if task.kind.maintained_here and path.exists():
        reasons = read_document(path, "manifest").get("undecided_mutants", {})
    return reasons


Fault = Callable[[str, str], InputError]


def _check_expectation(task: Task, entry: Mapping[str, Any], fault: Fault) -> None:
    verdict = entry["verdict"]
    if verdict != "PASS" and "label" not in entry:
        raise fault("label", f"a design whose verdict is {verdict} must name its label")
    if verdict == "SIM_FAIL" and entry["label"] != "timeout" and "test" not in entry:
        raise fault("test", "a SIM_FAIL design must name the directed test that fails")
    if entry.get("label") == "synth_fail" and "kind" not in entry:
        raise fault("kind", "a synth_fail design must name the kind of its defect")
    for key in ["label", "kind", "test", "setting"] if verdict == "PASS" else ["undecided"]:
        if key in entry:
            raise fault(key, f"does not apply to a design whose verdict is {verdict}")
    if "test" in entry and entry["test"] not in task.tests:
        raise fault("test", f"{entry['test']!r} is not a test ({', '.join(task.tests)})")
    settings = [setting.values for setting in task.settings]
    if "setting" in entry and {**task.defaults, **entry["setting"]} not in settings:
        known = "; ".join(map(spelled, settings)) or "there is none"
        raise fault("setting", f"it is not one of the task's settings ({known})")
    if entry.get("spec_level", FULL) not in task.specs:
        raise fault("spec_level", f"the task's levels are {', '.join(task.specs)}")


def _source(task: Task, folder: Path, entry: Mapping[str, Any], fault: Fault) -> str:
    if "file" not in entry and "edits" not in entry:
        raise fault("edits", "give edits of the reference, or a file")
    if "file" in entry and not (folder / entry["file"]).exists():
        raise fault("file", f"there is no {entry['file']} beside the manifest")
    source = Design.read(folder / entry["file"]).text if "file" in entry else task.reference
    for index, edit in enumerate(entry.get("edits", ())):
        if (count := source.count(edit["find"])) != 1:
            problem = f"{edit['find']!r} must occur once in the design, and occurs {count} times"
            raise fault(f"edits[{index}].find", problem)
        source = source.replace(edit["find"], edit["replace"])
    return source
