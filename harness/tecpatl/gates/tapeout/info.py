"""The shuttle's rules for info.yaml."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tecpatl.gates.result import Finding
from tecpatl.tasks import shuttle

FILE = "info.yaml"
_VERSION = 6
_PLACEHOLDERS = (
    "Each rising clock edge adds `ui` to the total on `uo`, modulo 256.",
    "Hold `rst_n` low for one clock cycle: `uo` reads 0. Release it, set `ui` to 3 ",
)
_ANALOG_PINS = tuple(f"ua[{index}]" for index in range(6))


def is_placeholder(text: object) -> bool:
    """`tecpatl new --tapeout` writes these, and a chip must not be shipped under them."""
    words = " ".join(str(text).split())
    return words == "An 8-bit running total" or words.startswith(_PLACEHOLDERS)


def check_info(info: object, source_folder: Path) -> list[Finding]:
    """Everything that is wrong with it, as the shuttle too reports all at once."""
    if not isinstance(info, Mapping) or not isinstance(info.get("project"), Mapping):
        return [finding("it must have a `project` section")]
    problems = [*_project(info["project"], source_folder), *_pinout(info.get("pinout"))]
    if info.get("yaml_version") != _VERSION:
        problems.insert(
            0, _must("yaml_version", f"the number {_VERSION}", info.get("yaml_version"))
        )
    findings = [finding(problem) for problem in problems]
    if not findings and all(name == "" for name in info["pinout"].values()):
        findings.append(finding("no pin has a name, so the datasheet's job fails", "warning"))
    return findings


def finding(problem: str, severity: str = "error", line: int | None = None) -> Finding:
    return Finding("info", problem, severity, line, file=FILE)


def _must(key: str, rule: str, value: object) -> str:
    shown = "missing" if value is None else repr(value) if _is_scalar(value) else "not"
    return f"{key} must be {rule}, but is {shown}"


def _is_scalar(value: object) -> bool:
    """YAML's aliases can make a short file a list too long to print."""
    return not isinstance(value, list | dict)


def _project(project: Mapping[str, Any], source_folder: Path) -> Iterator[str]:
    for key in ("title", "author", "description", "language"):
        if project.get(key) in (None, ""):
            yield f"project.{key} must be filled in"
    if _is_scalar(words := project.get("description")) and is_placeholder(words):
        yield "project.description is still the example's: say what this design is"
    if not isinstance(clock := project.get("clock_hz"), int):
        yield _must("project.clock_hz", "a whole number, or 0", clock)
    if (tiles := project.get("tiles")) not in list(shuttle.CORE_AREAS):
        yield _must("project.tiles", f"one of {', '.join(shuttle.CORE_AREAS)}", tiles)
    analog = project.get("analog_pins", 0)
    if not isinstance(analog, int) or not 0 <= analog <= len(_ANALOG_PINS):
        yield _must("project.analog_pins", f"from 0 to {len(_ANALOG_PINS)}", analog)
    elif project.get("uses_3v3") and not analog:
        yield "project.uses_3v3 needs at least one analog pin"
    if project.get("language") == "Wokwi":
        if project.get("wokwi_id") in (None, "", "0"):
            yield "project.wokwi_id must be filled in"
        return
    top = project.get("top_module")
    if not isinstance(top, str) or not top.startswith(shuttle.PREFIX):
        yield _must("project.top_module", f"a name that begins with {shuttle.PREFIX}", top)
    files = project.get("source_files")
    if not isinstance(files, list) or not files or not all(isinstance(f, str) for f in files):
        yield _must("project.source_files", "a list of file names", files)
        return
    for name in files:
        if "*" in name:
            yield f"project.source_files must name each file, with no *, but has {name!r}"
        elif not _is_file(source_folder / name):
            yield f"project.source_files has {name!r}, but src/ has no such file"


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # such as a name that is too long
        return False


def _pinout(pinout: object) -> Iterator[str]:
    if not isinstance(pinout, Mapping):
        yield "it must have a `pinout` section"
        return
    wanted = shuttle.PINS + (_ANALOG_PINS if pinout.get("ua[0]") is not None else ())
    if missing := [pin for pin in wanted if pinout.get(pin) is None]:
        yield f'pinout lacks {", ".join(missing)}: an unused pin is ""'
    if unknown := [str(key) for key in pinout if key not in wanted]:
        yield f"pinout must not have {', '.join(unknown)}"
