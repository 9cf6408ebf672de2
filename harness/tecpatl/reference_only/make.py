"""Make a task of a spec and a reference."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tecpatl.errors import InputError
from tecpatl.gates.imported.power_up import with_implied_zeros
from tecpatl.gates.slang.client import parse
from tecpatl.gates.yosys import Elaborated, Refusal, elaborate
from tecpatl.importers.clocking import Clocking, find_clocking
from tecpatl.importers.draft import Broken, Draft
from tecpatl.importers.ports import WAIVABLE, port_fields
from tecpatl.importers.relied_on import complete_spec
from tecpatl.importers.suite import KEPT_BESIDE
from tecpatl.importers.verilog import top_module
from tecpatl.reference_only import stimulus, validation
from tecpatl.reference_only.mutants import fates_of_mutants
from tecpatl.reference_only.stimulus import Cycle
from tecpatl.reference_only.validation import Validation
from tecpatl.tasks.design import Design
from tecpatl.tasks.interface import Reset
from tecpatl.tasks.linking import link
from tecpatl.tasks.reference_only import KEY, STIMULUS, SUITES
from tecpatl.tasks.stimulus import Recording
from tecpatl.tasks.task import Task, read_task
from tecpatl.testbench.table import show
from tecpatl.tools.limits import Limits, portable

Directed = Mapping[str, Sequence[Mapping[str, int | None]]]

STAGING = ".making-"
"""Begins the name of the folder that holds a task until it is whole."""
_OWN_TESTS = re.compile(rf"{stimulus.EVERY_INPUT}|random|corners|bursts|resets|long_run|rare_\d+")


def make_task(
    into: Path,
    name: str,
    spec: str,
    reference: str,
    *,
    module: str | None = None,
    inputs: Mapping[str, int] | None = None,
    outputs: Mapping[str, int] | None = None,
    clock: str | None = None,
    reset: Reset | None = None,
    directed: Directed | None = None,
    exact_spec: bool = True,
    suite: str = SUITES[0],
    title: str | None = None,
    difficulty: str = "unrated",
    origin: Mapping[str, str | int] | None = None,
    seed: int = 1,
) -> Validation:
    """Write the task `into/name`, whole or not at all. A `broken` one is not written.

    The same arguments give the same bytes. A reference-only task of that name is replaced.

    `module`, `inputs`, `outputs`, `clock` and `reset` are read from the reference unless given.
    Given ports must be the reference's, and a given `clock` with no `reset` means there is none.

    `directed` tests run first. Each is a list of cycles after reset, as port name to value. An
    input that is left out is 0 or does not reset, and one of None is all ones. An output is what
    the reference must show before that cycle's edge. `testbench.example.read_example` gives such
    a list for a spec's table.

    With `exact_spec`, the spec fixes every output, so any difference is a `logic_bug`. Without,
    it is a `reference_mismatch`, and the spec gains what the tests rely on.
    `origin` is kept in task.json, and shown by `tecpatl tasks --json`.
    """
    target = into / name
    if not re.fullmatch(r"[\w-]+", name) or name in KEPT_BESIDE:
        raise InputError(f"No task can be named {name!r}. Use letters, digits, _ and -.")
    if target.exists() and not (target / STIMULUS).exists():
        raise InputError(f"{target} is in the way, and is no reference-only task. Move it.")
    if reset and not clock:
        raise InputError("Give the clock with the reset.")
    into.mkdir(parents=True, exist_ok=True)
    buildable = None
    with TemporaryDirectory(prefix=STAGING, dir=into) as staging:
        try:
            draft = _draft(spec, reference, module)
            ports = port_fields(draft.unit, draft.module, () if exact_spec else WAIVABLE)
            _require_ports(ports, inputs=inputs, outputs=outputs)
            design = _elaborated(draft)
            clocking = (
                Clocking(clock, reset, not reset)
                if clock
                else _inferred(draft, design, ports, exact_spec)
            )
            if not exact_spec:
                parsed = parse(draft.unit, draft.module, Limits())
                draft = replace(draft, spec=complete_spec(draft, parsed.ports or (), clocking))
            head = {"schema_version": 1, "title": title or draft.module, "difficulty": difficulty}
            section = {"suite": suite, "exact_spec": exact_spec, "origin": dict(origin or {})}
            fields = {**head, "module": draft.module, **ports, **clocking.fields, "seed": seed}
            maker = _Maker(Path(staging) / name, draft, fields, section)
            cells = validation.require_buildable(maker.task)
            buildable = maker.task
            result = maker.derive(directed or {}, design, cells)
        except Broken as refusal:
            return Validation("broken", portable(str(refusal)), task=buildable)
        if target.exists():
            target.rename(Path(staging) / ".replaced")
        (Path(staging) / name).rename(target)
    return replace(result, task=read_task(target))


def _draft(spec: str, reference: str, module: str | None) -> Draft:
    spec = re.sub(r"\r\n?", "\n", spec.lstrip("\ufeff")).strip()
    if not spec:
        raise Broken("its spec is empty")
    reference = link(Design.of(reference).text, ()).text.strip() + "\n"
    # With no top, it is only parsed. That runs under limits, which finding the top does not.
    findings = parse(reference, module or "", Limits()).findings
    fatal = ("syntax", "too_large", "include")
    if fault := next((f for f in findings if f.kind in fatal and f.severity == "error"), None):
        where = f" at line {fault.line}" if fault.line else ""
        raise Broken(f"its reference fails lint{where}: {fault.message}")
    module = module or top_module(reference)
    return Draft(spec, module, with_implied_zeros(reference, module, Limits()), None, {})


def _require_ports(found: Mapping[str, Any], **given: Mapping[str, int] | None) -> None:
    if not found["inputs"]:
        raise Broken("its reference is idle: it has no input")
    for side, ports in given.items():
        if ports is not None and dict(ports) != found[side]:
            raise Broken(f"its reference's {side} are {found[side]}, and not {dict(ports)}")


def _elaborated(draft: Draft) -> Elaborated:
    if isinstance(design := elaborate(draft.unit, draft.module, Limits()), Refusal):
        raise Broken(f"its reference cannot be built: {design.message}")
    return design


def _inferred(draft: Draft, design: Elaborated, ports: Mapping[str, Any], exact: bool) -> Clocking:
    if not any(cell.is_storage for cell in design.circuit.cells):
        return Clocking(initial_values=False)  # a latch is left to the synth gate, which names it
    clocking = find_clocking(design, ports["inputs"], draft.module)
    if clocking.unclear:
        raise Broken(f"{clocking.unclear.replace('the reference', 'its reference')}, not one clock")
    if exact:  # as in a chip, and as prompts say
        return replace(clocking, initial_values=not clocking.reset, power_up=None)
    return clocking


class _Maker:
    """Keeps the task's folder in step with its tests."""

    def __init__(
        self, folder: Path, draft: Draft, fields: dict[str, Any], section: dict[str, Any]
    ) -> None:
        self._folder, self._fields, self._section = folder, fields, section
        for key in ("initial_values", "starts_at_zero", "waived"):
            section[key] = fields.pop(key, None)
        self._tests: dict[str, list[Cycle]] = {}
        self._recording: Recording = {}
        folder.mkdir()
        self._write("spec.md", draft.spec + "\n")
        self._write("reference.v", draft.reference)
        self._write(STIMULUS, "test none\n")
        self.task = self._saved()

    def derive(self, directed: Directed, design: Elaborated, cells: int) -> Validation:
        task = self.task
        self._tests = {name: _directed_inputs(task, name, rows) for name, rows in directed.items()}
        self._tests |= stimulus.first_tests(task, design.circuit.compared_constants())
        self._record()
        _require_outputs(task, directed, self._recording)
        validation.require_passing(first := self.task)
        validation.require_comparable(first)
        mutants = fates_of_mutants(first, cells, self._extend)
        if self.task is not first:
            validation.require_passing(self.task)
        result = validation.conclude(self._recording, mutants)
        self._section |= {key: result.to_json()[key] for key in ("status", "reason", "mutants")}
        self._saved()
        return result

    def _extend(self, tests: Sequence[Sequence[Cycle]]) -> Task:
        for cycles in tests:
            number = 1 + sum(name.startswith("rare_") for name in self._tests)
            self._tests[f"rare_{number}"] = [*cycles]
        self._record()
        return self.task

    def _record(self) -> None:
        task, tests = self.task, self._tests
        if task.clock and not task.reset:  # nothing would part one test from the next
            tests = {"from_power_up": [*chain(*tests.values())]}
        elif not task.clock:  # each that the prover finds is a single step
            rare = [name for name in tests if name.startswith("rare_")]
            joined = [cycle for name in rare for cycle in tests[name]]
            tests = {n: t for n, t in tests.items() if n not in rare} | (
                {"rare": joined} if rare else {}
            )
        self._recording = stimulus.record(task, tests)
        if not (task.reset or task.kind.has_contract):
            self._section["has_unknowns"] = validation.has_unknowns(self._recording)
        self._write(STIMULUS, stimulus.stored_form(task, self._recording))
        self.task = self._saved()
        validation.require_known(self.task, self._recording)

    def _saved(self) -> Task:
        section = {
            key: value for key, value in self._section.items() if value or key == "exact_spec"
        }
        self._write("task.json", json.dumps({**self._fields, KEY: section}, indent=2) + "\n")
        try:
            return read_task(self._folder)
        except InputError as error:  # such as a port with an escaped name
            raise Broken(f"it fits no task: {str(error).partition('task.json: ')[2]}") from error

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).write_bytes(text.encode(errors="replace"))


def _directed_inputs(
    task: Task, test: str, rows: Sequence[Mapping[str, int | None]]
) -> list[Cycle]:
    if not re.fullmatch(r"\w+", test) or _OWN_TESTS.fullmatch(test) or test.startswith("rare"):
        raise InputError(f"No directed test can be named {test!r}.")
    if not rows:
        raise InputError(f"The directed test {test} has no cycle.")
    driven = task.interface.driven_inputs
    widths = {**driven, **task.outputs}
    for number, row in enumerate(rows, 1):
        for port, value in row.items():
            if port not in widths:
                raise Broken(f"the test {test} has {port}, which is no driven input or output")
            if value is not None and not -(1 << widths[port] - 1) <= value < 1 << widths[port]:
                raise Broken(f"in cycle {number} of the test {test}, {value} does not fit {port}")
    cycles = (
        {n: (-1 if v is None else v) % (1 << driven[n]) for n, v in row.items() if n in driven}
        for row in rows
    )
    return stimulus.after_reset(task, cycles)


def _require_outputs(task: Task, directed: Directed, recording: Recording) -> None:
    """The directed tests come first in the recording, whether or not it keeps their names."""
    rows = chain(*recording.values())
    for test, cycles in directed.items():
        whole = [*[{}] * task.interface.reset_cycles, *cycles]
        for index, (cycle, row) in enumerate(zip(whole, rows, strict=False)):
            for name, width in task.outputs.items():
                value, actual = cycle.get(name), row.before.get(name, "")
                if value is not None and actual != (wanted := f"{value % (1 << width):0{width}b}"):
                    number = index + 1 - task.interface.reset_cycles
                    raise Broken(
                        f"in cycle {number} of the test {test}, its reference's {name} is "
                        f"{show(actual)}, and not {show(wanted)}"
                    )
