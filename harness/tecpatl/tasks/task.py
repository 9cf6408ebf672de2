"""A task: its specs, ports, reference and testbench."""

import ast
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tecpatl.errors import InputError
from tecpatl.tasks import shuttle
from tecpatl.tasks.challenge import Challenge, read_challenge
from tecpatl.tasks.design import Design, File
from tecpatl.tasks.files import field_error, read_document, read_text
from tecpatl.tasks.imported import TESTBENCH, Imported, read_imported
from tecpatl.tasks.interface import Domain, Interface, read_domains
from tecpatl.tasks.interface import Reset as Reset
from tecpatl.tasks.linking import Linked, code_of, link, packages_in
from tecpatl.tasks.native import Native
from tecpatl.tasks.parameters import Parameter, Setting, read_parameters, read_settings
from tecpatl.tasks.reference_only import KEY, STIMULUS, ReferenceOnly, read_reference_only
from tecpatl.tasks.stimulus import names_of_tests
from tecpatl.testbench.signals import Signals

FULL = "full"
"""The spec level of spec.md. Each `spec_LEVEL.md` beside it adds another."""


@dataclass(frozen=True)
class Contract:
    """What a spec leaves open, as Verilog expressions of the inputs and the reference's outputs."""

    assume: tuple[str, ...] = ()
    compare_when: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Formal:
    skip: str | None
    monitor: tuple[str, ...]
    """Lines of Verilog that declare state for the contracts to use."""
    contracts: Mapping[str, Contract]
    """By spec level. Another level's contract includes the full one's."""
    transactions: int = 0
    """With a checker: how many the search must see, if the proof stays open."""
    beyond_checker: tuple[str, ...] = ()
    """The tests of limits that the checker does not state."""


@dataclass(frozen=True)
class Task:
    name: str
    folder: Path
    title: str
    difficulty: str
    module: str
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]
    clock: str | None
    reset: Reset | None
    """Like `clock`, None where there are several. `interface` describes any task."""
    seed: int
    specs: Mapping[str, str]
    reference: str
    """The `text` of its `Design`. Empty where an imported suite withholds it."""
    testbench: Path
    tests: tuple[str, ...]
    ambiguity: Mapping[str, tuple[str, ...]]
    formal: Formal
    content_hash: str
    """Changes whenever anything that a prompt or a verdict reads from the folder changes."""
    given: Mapping[str, str] = field(default_factory=dict)
    """The source of each module in `given/`, by name. A design uses them, and defines none."""
    tapeout: shuttle.Tapeout | None = None
    imported: Imported | None = None
    checker: str | None = None
    """The source of checker.v. The formal gate then asks that, and not the reference."""
    packages: tuple[File, ...] = ()
    """The files in `given/` that define packages. A design may import them, and defines none."""
    domains: tuple[Domain, ...] = ()
    """Those under `clocks` in task.json. Read `interface.domains`, which counts `clock` too."""
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    settings: tuple[Setting, ...] = ()
    """Those that a design is judged at. `inputs` and `outputs` are those of the first."""
    width_expressions: Mapping[str, str] = field(default_factory=dict)
    """Of the ports whose widths task.json does not give as numbers."""
    challenge: Challenge | None = None
    sim_time_factor: int = 1
    """For long tests: multiplies the CPU time that a run of the testbench may take."""
    signals: Signals = field(default_factory=Signals)
    """Names for some bits of the ports."""
    reference_only: ReferenceOnly | None = None

    @property
    def setting(self) -> Mapping[str, int]:
        """The value of each parameter: its default, but in a task from `at_each_setting`."""
        return self.settings[0].values if self.settings else {}

    @property
    def defaults(self) -> Mapping[str, int]:
        return {name: parameter.default for name, parameter in self.parameters.items()}

    @property
    def has_default_setting(self) -> bool:
        return self.setting == self.defaults

    def at_each_setting(self) -> tuple["Task", ...]:
        """Tasks that have one setting each. Their hashes differ, since caches are keyed by them."""
        if len(self.settings) < 2:
            return (self,)
        return tuple(
            replace(
                self,
                inputs=setting.inputs,
                outputs=setting.outputs,
                settings=(setting,),
                content_hash=f"{self.content_hash}-{number}",
            )
            for number, setting in enumerate(self.settings)
        )

    @property
    def interface(self) -> Interface:
        domains = self.domains
        if self.clock and not domains:
            own = (self.clock, self.reset and self.reset.port)
            ports = tuple(name for name in (*self.inputs, *self.outputs) if name not in own)
            domains = (Domain(self.clock, self.reset, ports),)
        return Interface(self.module, self.inputs, self.outputs, domains, self.setting)

    @property
    def kind(self) -> Native | Imported:
        """Ask it for the rule that you need, and never which kind it is."""
        return self.imported or self.reference_only or self.challenge or Native()

    @property
    def suite(self) -> str:
        return self.kind.suite

    @property
    def initial_values(self) -> bool:
        return self.kind.initial_values

    @property
    def spec_levels(self) -> tuple[str, ...]:
        return tuple(self.specs)

    @property
    def needs_liberty(self) -> bool:
        """It has an area budget, so no verdict on it stands without the cell library."""
        return self.tapeout is not None and self.tapeout.area_budget is not None

    def spec(self, level: str = FULL) -> str:
        if level not in self.specs:
            raise InputError(
                f"{self.name} has no spec level {level!r}. It has: {', '.join(self.specs)}."
            )
        return self.specs[level]

    def link(self, source: str) -> Linked:
        """A design's files as one text, after the given packages."""
        return link(source, self.packages)

    def with_given(self, source: str) -> str:
        """All that the tools read. Given modules come last, so `link` tells where a line is."""
        return "\n\n".join([self.link(source).text, *self.given.values()])


def read_task(folder: Path) -> Task:
    folder = folder.resolve()
    path = folder / "task.json"
    data = read_document(path, "task")
    if not re.fullmatch(r"[\w-]+", folder.name):
        raise InputError(f"{folder}: a task's folder is named with letters, digits, _ and - only.")
    specs = _specs(folder)
    imported = read_imported(folder, data) if "suite" in data else None
    derived = read_reference_only(folder, data) if KEY in data else None
    own = STIMULUS if derived else f"test_{folder.name}.py"
    testbench = folder / (TESTBENCH if imported else own)
    withheld = imported and not imported.has_reference
    reference = "" if withheld else _reference(folder)
    sources = {f.name: read_text(f) for f in sorted(folder.glob("[!.]*.py"))}
    given, packages = _given(folder)
    sources |= {f"given/{name}.v": text for name, text in given.items()}
    sources |= {f"given/{name}": text for name, text in packages}
    sources |= imported.files if imported else {}
    sources |= {STIMULUS: derived.stimulus} if derived else {}
    if not (imported or derived) and (folder / "checker.v").exists():
        sources["checker.v"] = read_text(folder / "checker.v")
    content = json.dumps([data, specs, reference, sources], sort_keys=True, default=float)
    parameters = read_parameters(path, data)
    settings = read_settings(path, data, parameters)
    widths = {**data["inputs"], **data["outputs"]}
    domains = read_domains(path, data)
    clock, reset = data.get("clock"), Reset(**data["reset"]) if "reset" in data else None
    if len(domains) == 1:
        clock, reset = domains[0].clock, domains[0].reset
    task = Task(
        name=folder.name,
        folder=folder,
        title=data["title"],
        difficulty=data["difficulty"],
        module=data["module"],
        inputs=settings[0].inputs,
        outputs=settings[0].outputs,
        clock=clock,
        reset=reset,
        seed=data["seed"],
        sim_time_factor=data.get("sim_time_factor", 1),
        specs=specs,
        reference=reference,
        testbench=testbench,
        tests=(TESTBENCH,) if imported else _test_names(testbench, derived),
        ambiguity={level: tuple(tests) for level, tests in data.get("ambiguity", {}).items()},
        formal=_formal(data.get("formal", {})),
        content_hash=hashlib.sha256(content.encode()).hexdigest()[:16],
        given=given,
        tapeout=shuttle.read_tapeout(data["tapeout"]) if "tapeout" in data else None,
        imported=imported,
        reference_only=derived,
        challenge=read_challenge(path, data),
        checker=None if imported else sources.get("checker.v"),
        packages=packages,
        domains=domains,
        parameters=parameters,
        settings=settings if parameters else (),
        width_expressions={name: width for name, width in widths.items() if isinstance(width, str)},
    )
    _check_references(task, path, data.get("formal", {}))
    return replace(task, signals=_signals(task, path, data.get("signals", {})))


def _signals(task: Task, path: Path, texts: Mapping[str, str]) -> Signals:
    if texts and (task.parameters or task.interface.has_several_clocks):
        raise field_error(path, "signals", "a task with parameters or several clocks has none")
    try:
        return Signals.parse(texts, task.inputs, task.outputs)
    except ValueError as error:
        raise field_error(path, "signals", str(error)) from None


def _reference(folder: Path) -> str:
    one, several = folder / "reference.v", folder / "reference"
    if one.exists() and several.is_dir():
        raise InputError(f"{folder} has both reference.v and reference/. Keep one.")
    return Design.read(several).text if several.is_dir() else read_text(one)


def _given(folder: Path) -> tuple[dict[str, str], tuple[File, ...]]:
    """The modules by name, and the files of packages."""
    modules, packages = {}, []
    for path in sorted([*folder.glob("given/[!.]*.v"), *folder.glob("given/[!.]*.sv")]):
        text = read_text(path)
        if re.search(rf"\bmodule\s+{re.escape(path.stem)}\b", code_of(text)):
            modules[path.stem] = text
        elif path.stem in packages_in(text):
            packages.append(File(path.name, text))
        else:
            raise InputError(f"{path} must define the module {path.stem}, or that package.")
    return modules, tuple(packages)


def _specs(folder: Path) -> dict[str, str]:
    paths = {FULL: folder / "spec.md"}
    for path in sorted(folder.glob("spec_*.md")):
        if paths.setdefault(path.stem.removeprefix("spec_"), path) != path:
            raise InputError(f"{path}: the full spec is spec.md. Give this level another name.")
    specs = {level: read_text(path) for level, path in paths.items()}
    for level, text in specs.items():
        if not text.strip():
            raise InputError(f"{paths[level]} is empty. It must say what to design.")
    return specs


def _test_names(testbench: Path, derived: ReferenceOnly | None) -> tuple[str, ...]:
    """The tests that must run, read from the source so that a crash cannot hide one."""
    if derived:
        return names_of_tests(testbench, derived.stimulus)
    try:
        tree = ast.parse(read_text(testbench))
    except SyntaxError as error:
        raise field_error(testbench, f"line {error.lineno}", error.msg) from error
    names = [
        node.name
        for node in tree.body
        if isinstance(node, ast.AsyncFunctionDef)
        for decorator in node.decorator_list
        if ast.unparse(getattr(decorator, "func", decorator)).endswith(".test")
    ]
    if not names:
        raise InputError(f"{testbench}: there is no test. Mark each one with @bench.test.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise field_error(testbench, repeated[0], "two tests have this name")
    return tuple(names)


def _formal(data: Mapping[str, Any]) -> Formal:
    full = Contract(tuple(data.get("assume", ())), data.get("compare_when", {}))
    contracts = {FULL: full}
    for level, extra in data.get("levels", {}).items():
        masks = dict(full.compare_when)
        for output, mask in extra.get("compare_when", {}).items():
            masks[output] = f"({masks[output]}) && ({mask})" if output in masks else mask
        contracts[level] = Contract((*full.assume, *extra.get("assume", ())), masks)
    monitor, beyond = (tuple(data.get(key, ())) for key in ("monitor", "beyond_checker"))
    return Formal(data.get("skip"), monitor, contracts, data.get("transactions", 0), beyond)


def _check_references(task: Task, path: Path, formal: Mapping[str, Any]) -> None:
    """Each name in task.json must stand for something that exists."""

    def require(where: str, name: str, known: list[str], what: str) -> None:
        if name not in known:
            problem = f"{name!r} is not {what} ({', '.join(known) or 'there is none'})"
            raise field_error(path, where, problem)

    if both := task.inputs.keys() & task.outputs.keys():
        raise field_error(path, "outputs", f"{min(both)!r} is an input too")
    if task.clock and task.reset:
        bits = [name for name, width in task.inputs.items() if width == 1]
        bits = [name for name in bits if name not in task.width_expressions]
        require("clock", task.clock, bits, "a one-bit input")
        bits.remove(task.clock)
        require("reset.port", task.reset.port, bits, "another one-bit input")
    if task.challenge:
        require("challenge.workload", task.challenge.workload, list(task.tests), "a test")
    if task.tapeout:
        require("tapeout.tiles", task.tapeout.tiles, list(shuttle.CORE_AREAS), "a tile size")
        if not task.module.startswith(shuttle.PREFIX):
            raise field_error(path, "module", f"with `tapeout`, it must begin {shuttle.PREFIX}")
        for key, ports in [("inputs", shuttle.INPUTS), ("outputs", shuttle.OUTPUTS)]:
            if getattr(task, key) != ports:
                raise field_error(path, key, f"with `tapeout`, they must be {json.dumps(ports)}")
    for key in ("transactions", "beyond_checker") if task.checker is None else ():
        if key in formal:
            raise field_error(path, f"formal.{key}", "this needs a checker.v beside task.json")
    if task.checker is not None and not task.interface.domains:
        raise field_error(path, "clock", "a task with a checker.v needs a clock and a reset")
    if task.interface.has_several_clocks and task.checker is None:
        raise field_error(path, "clocks", "several clocks need a checker.v beside task.json")
    for test in task.formal.beyond_checker:
        require("formal.beyond_checker", test, list(task.tests), "a test")
    other_levels = [level for level in task.specs if level != FULL]
    for level, tests in task.ambiguity.items():
        require("ambiguity", level, other_levels, "a level with a spec_LEVEL.md")
        for test in tests:
            require(f"ambiguity.{level}", test, list(task.tests), "a test")
    for level in formal.get("levels", {}):
        require("formal.levels", level, other_levels, "a level with a spec_LEVEL.md")
    for level, contract in task.formal.contracts.items():
        where = "formal" if level == FULL else f"formal.levels.{level}"
        for output in contract.compare_when:
            require(f"{where}.compare_when", output, list(task.outputs), "an output")
