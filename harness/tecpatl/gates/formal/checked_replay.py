"""Simulate a design under its task's checker, which shapes its inputs and judges its outputs."""

import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from tecpatl.errors import HarnessError
from tecpatl.gates.formal.checker import read_checker
from tecpatl.gates.formal.miter import Register, Stretch, Witness
from tecpatl.gates.formal.replay import Difference, play, simulated_text, split_ports
from tecpatl.gates.job import Job
from tecpatl.gates.sim import simulate_reference
from tecpatl.tasks.task import FULL, Contract, Task
from tecpatl.templating import render
from tecpatl.testbench.table import SHOWN_CYCLES, UNKNOWN_OUTPUT, BrokenRule, CycleTable, Row

_BROKEN = re.compile(r"^broken (\S+) (\S+) (\w) (\w+) (\w+) (\w+) (\w+) (\S+) (.*)$", re.M)
_UNNAMED = BrokenRule("contract", "the outputs must do what the spec says")


@dataclass(frozen=True)
class CheckedRun:
    table: CycleTable
    """Its last cycles, with the rule that was broken there, if one was."""
    changes: Sequence[tuple[int, str]]
    """Each cycle in which the design's inputs changed, and their bits."""
    transactions: int
    rules: Mapping[str, str]
    """The name of each `tecpatl_rule`, by its path."""
    broken: frozenset[str]
    """The paths of those that were broken, and not merely unknown."""


def run_checked(
    job: Job,
    contract: Contract,
    verilog: str,
    witness: Witness,
    *,
    to_the_end: bool = False,
) -> CheckedRun | str:
    """Up to the first broken rule or assumption; or why it could not be simulated."""
    task, checker = job.task, read_checker(job.task)
    values = {"task": task, "checker": checker, "shown": SHOWN_CYCLES, "to_the_end": to_the_end}
    files = checker.files(task, contract)
    files["checkers.v"] = f"`define TECPATL_REPLAY\n{files['checkers.v']}"
    files["replay.v"] = render("tecpatl.gates", "checked_replay.v.j2", **values)
    played = play({"design.v": verilog, **files}, witness, checker.free, job.limits)
    if isinstance(played, str):
        return played
    output = played.output
    changes = [(int(cycle), bits) for cycle, bits in map(str.split, played.changes.splitlines())]
    rows = []
    for cycle, bits in re.findall(r"^cycle (\d+) (\w+)$", output, re.M):
        inputs = changes[bisect_right(changes, int(cycle), key=lambda change: change[0]) - 1][1]
        driven = split_ports(inputs, task.interface.cycle_inputs)
        rows.append(Row(int(cycle), driven, split_ports(bits, task.outputs), {}))
    bad = re.search(r"^bad \d+ (\w)$", output, re.M)
    rule = _first_broken(task, output[: bad.start()], bad[1]) if bad else None
    interface = task.interface
    clocks = interface.clocks if interface.has_several_clocks else ()
    return CheckedRun(
        CycleTable(tuple(map(task.signals.shown, rows)), (), interface.reset_cycles, rule, clocks),
        changes,
        int(output.split()[-1]),
        dict(re.findall(r"^rule (\S+) (\S+)$", output, re.M)),
        frozenset(match[1] for match in _BROKEN.finditer(output) if match[3] == "1"),
    )


def _first_broken(task: Task, reports: str, bad: str) -> BrokenRule:
    if bad != "1":
        return BrokenRule("known", UNKNOWN_OUTPUT)
    # The one with the most to say. The order of the reports is the simulator's choice.
    found = sorted(
        (match for match in _BROKEN.findall(reports) if match[2] == "1"),
        key=lambda match: (match[1] != "hold", "z" in match[5], match[0]),
    )
    if not found:
        return _UNNAMED
    _, name, _, transaction, request, expected, actual, limit, words = found[0]
    asked, answered, text = words.split("|", 2)
    values = (
        _by_port(task, asked, request),
        *(_by_port(task, answered, b) for b in (expected, actual)),
    )
    number = int(transaction, 2) if set(transaction) <= set("01") else None
    return BrokenRule(name, text.replace("{}", limit), number, *values)


def _by_port(task: Task, names: str, bits: str) -> dict[str, str]:
    """Nothing for an input of the rule that was left open."""
    ports = {**task.inputs, **task.outputs, **task.signals.widths}
    widths = {name: ports.get(name, 0) for name in names.split()}
    if set(bits) == {"z"}:
        return {}
    return split_ports(bits, widths) if sum(widths.values()) == len(bits) else {"": bits}


def recorded_inputs(job: Job) -> Witness:
    """What the testbench gave the reference, test after test. Other free inputs are 0."""
    zeros = dict.fromkeys(read_checker(job.task).free, 0)
    recording = simulate_reference(job.task, job.limits).recording
    stretches = (
        Stretch(zeros | {name: int(bits, 2) for name, bits in row.inputs.items()})
        for rows in recording.values()
        for row in rows
    )
    return Witness((), tuple(stretches))


def run_reference(job: Job, contract: Contract, witness: Witness) -> CheckedRun:
    """If the checker fails the reference, the task is broken and no verdict can stand."""
    task = job.task
    if (reference := simulated_text(replace(job, source=task.reference))) is None:
        raise HarnessError(f"The reference of {task.name} does not compile.")
    run = run_checked(job, contract, reference, replace(witness, power_up=()))
    if isinstance(run, str):
        raise HarnessError(f"The checker.v of {task.name} does not simulate: {run}")
    if run.table.broken:
        raise HarnessError(
            f"The checker.v of {task.name} fails its own reference: {run.table.summary}.\n"
            f"{run.table}"
        )
    return run


def refuse_a_lax_checker(job: Job) -> None:
    """It must let the tests' inputs through, pass the reference, and fail an idle design."""
    task, inputs = job.task, recorded_inputs(job)
    contract, blamed = task.formal.contracts[FULL], f"The checker.v of {task.name}"
    run = run_reference(job, contract, inputs)
    if run.table.rows[-1].cycle < inputs.cycles:
        raise HarnessError(f"The tests of {task.name} break formal.assume.\n{run.table}")
    # A proof covers only the inputs that the checker can give.
    widths, changes, given = task.interface.cycle_inputs, dict(run.changes), ""
    for cycle, stretch in enumerate(inputs.stretches, 1):
        given = changes.get(cycle, given)
        for name, bits in split_ports(given, widths).items():
            if bits != f"{stretch.inputs[name]:0{widths[name]}b}":
                raise HarnessError(
                    f"{blamed} changes {name} in cycle {cycle} of the tests, taken end to end. "
                    "Either a test breaks the protocol, or the checker cannot give a legal input."
                )
    if read_checker(task).counts and not run.transactions:
        raise HarnessError(f"{blamed} never raises `done` in the tests of the reference.")
    idle = run_checked(job, contract, constant_design(task, ()), inputs)
    if isinstance(idle, str) or not idle.table.broken:
        raise HarnessError(
            f"A proof would be vacuous. {blamed} passes a design whose outputs are all 0: "
            "give it a limit on waiting, and a test that runs longer than that with no reset."
        )


def constant_design(task: Task, ones: Collection[str]) -> str:
    """These outputs are all ones, and the others 0."""
    values = {name: "01"[name in ones] * width for name, width in task.outputs.items()}
    return render("tecpatl.gates", "constant.v.j2", task=replace(task, given={}), values=values)


class CheckedReplay:
    """One counterexample's free inputs. What the design is given depends on what it does."""

    def __init__(self, job: Job, contract: Contract, witness: Witness) -> None:
        self._job, self._contract, self.witness = job, contract, witness
        run_reference(job, contract, witness)

    def difference(self, verilog: str, power_up: Sequence[Register] = ()) -> Difference | None:
        witness = replace(self.witness, power_up=tuple(power_up))
        run = run_checked(self._job, self._contract, verilog, witness)
        if isinstance(run, str) or not run.table.broken:
            return None
        widths = self._job.task.interface.cycle_inputs
        known = [(cycle, bits) for cycle, bits in run.changes if set(bits) <= set("01")]
        ends = [*(cycle for cycle, _ in known[1:]), run.table.rows[-1].cycle + 1]
        stretches = (
            Stretch({n: int(b, 2) for n, b in split_ports(bits, widths).items()}, end - start)
            for (start, bits), end in zip(known, ends, strict=False)
        )
        return Difference(run.table, Witness(witness.power_up, tuple(stretches)))
