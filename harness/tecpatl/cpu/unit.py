"""Run a core's own cocotb tests: test/test_NAME.py tests the module NAME."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from tecpatl.cpu import toolchain
from tecpatl.cpu.core import Core
from tecpatl.cpu.elaborate import first_match
from tecpatl.cpu.lint import parsed
from tecpatl.gates.result import Finding, GateResult, Label, Status, TestResult
from tecpatl.gates.simulator.icarus import compile_design, simulate
from tecpatl.gates.simulator.testbench import outcome_of
from tecpatl.tools.limits import Limits, portable
from tecpatl.tools.parallel import in_parallel
from tecpatl.tools.process import scratch_folder

_LIMITS = Limits(cpu_seconds=120)


def check(core: Core) -> GateResult:
    unreviewed = [file for file in core.tests if file in core.settings.unreviewed_tests]
    core = replace(core, tests={f: text for f, text in core.tests.items() if f not in unreviewed})
    files = {Path(f).stem.removeprefix("test_"): f for f in core.tests if Path(f).match("test_*")}
    modules = [name for name in files if name in parsed(core).modules]
    warnings = tuple(
        Finding("not_run", f"there is no module {name} for it to test", "warning", file=file)
        for name, file in files.items()
        if name not in modules
    )
    advice = "a model wrote it or broke it; read it, then take it off unreviewed_tests in core.yaml"
    warnings += tuple(Finding("not_run", advice, "warning", file=file) for file in unreviewed)
    outcomes = list(in_parallel(lambda module: _run(core, module), modules))
    warnings += tuple(each for each in outcomes if isinstance(each, Finding))
    tests = tuple(test for some in outcomes if isinstance(some, list) for test in some)
    if not tests:
        return GateResult("unit", Status.SKIPPED, reason="it has no test to run", findings=warnings)
    passed = all(test.passed for test in tests)
    status, label = (Status.PASS, None) if passed else (Status.FAIL, Label.LOGIC_BUG)
    return GateResult("unit", status, label, findings=warnings, tests=tests)


def _run(core: Core, module: str) -> list[TestResult] | Finding:
    name, design = f"test_{module}", {"design.sv": first_match(parsed(core).for_synthesis)}
    lowered = toolchain.yosys(__package__, "unit.ys.j2", design, top=module)
    with scratch_folder() as folder:
        if lowered.error or compile_design(
            folder, {"unit.v": lowered.text("unit.v")}, [module], _LIMITS
        ):
            why = f"{module} cannot be built alone. Does each of its parameters have a default?"
            return Finding("not_run", why, "warning", file=f"test/{name}.py")
        for file, text in core.tests.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text, "utf-8")
        env = {
            "COCOTB_TOPLEVEL": module,
            "COCOTB_TEST_MODULES": name,
            "COCOTB_RANDOM_SEED": "1",
            "TECPATL_TEST_FOLDER": str(folder / "test"),
            "TECPATL_BYTECODE": str(folder / "bytecode"),
        }
        completed = simulate(folder, _LIMITS, env)
        results = folder / "results.xml"
        cases = [*ElementTree.parse(results).iter("testcase")] if results.exists() else []
    if not completed.ok or not cases:
        last_words = portable(completed.output.strip().rpartition("\n")[2]) or "it has no test"
        why = f"it needs more than {completed.exceeded}" if completed.exceeded else last_words
        return [TestResult(name, False, why)]
    outcomes = [outcome_of(case.attrib["name"], case, {}) for case in cases]
    return [replace(test, name=f"{name}.{test.name}") for test in outcomes]
