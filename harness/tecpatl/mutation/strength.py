"""Run mutants against the testbench alone, and hand those that it misses to the prover."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from itertools import accumulate
from typing import Any

from tecpatl.errors import InputError
from tecpatl.gates import lint, netlist
from tecpatl.gates.crossing import gate as crossing
from tecpatl.gates.formal import gate as formal
from tecpatl.gates.job import Job
from tecpatl.gates.memories import has_large_memory
from tecpatl.gates.result import GateResult, Label, Proof, Status, plain
from tecpatl.gates.sim import compile_rtl, simulate_reference
from tecpatl.gates.simulator.testbench import Simulation
from tecpatl.gates.synth import elaborate_reference
from tecpatl.gates.testbenches import run_testbench
from tecpatl.mutation.mutants import Mutant, diff, generate
from tecpatl.mutation.playback import Follower, followers, play_back
from tecpatl.tasks.manifest import undecided_mutants
from tecpatl.tasks.parameters import spelled
from tecpatl.tasks.task import FULL, Task
from tecpatl.testbench.table import assignments
from tecpatl.tools.eda import tool_versions
from tecpatl.tools.limits import Limits
from tecpatl.tools.parallel import in_parallel
from tecpatl.tools.process import scratch_folder

EFFORT = 12
"""Of the formal gate, on a mutant that has no excuse."""
CHECKED_EFFORT = 2
"""Under a checker, where a proof that stays open seldom closes with more."""
NETLIST_CYCLES = 5_000
"""With a large memory, a mutant's netlist gets the first tests, up to so many cycles."""
_MAY_BE_ALLOWED = (
    "It differs from the reference. If the spec allows that, as formal.skip says it may, give the "
    "reason under `undecided_mutants` in the manifest."
)


class Fate(StrEnum):
    KILLED = "killed"
    SURVIVED = "survived"
    """The testbench passes it, and the formal gate shows that it differs from the reference."""
    EQUIVALENT = "equivalent"
    UNDECIDED = "undecided"
    INVALID = "invalid"
    """It does not pass lint or compile, so it says nothing about the testbench."""


_DECISIVE_FIRST = (Fate.KILLED, Fate.INVALID, Fate.SURVIVED, Fate.UNDECIDED, Fate.EQUIVALENT)


@dataclass(frozen=True)
class _Playback:
    task: Task
    """At one setting."""
    limits: Limits
    first_failures: Mapping[str, str | None]
    followers: Mapping[str, Follower]


@dataclass(frozen=True)
class Trial:
    name: str
    kind: str
    line: int
    fate: Fate
    killed_by: str | None = None
    reason: str | None = None
    diff: str | None = None
    proof: Proof | None = None
    excuse: str | None = None
    """The manifest's reason why it may stay undecided."""
    setting: Mapping[str, int] | None = None
    """With parameters: the values at which it met its fate, unless that is `equivalent`."""


@dataclass(frozen=True)
class Strength:
    task: str
    task_hash: str
    seed: int
    tools: dict[str, str]
    trials: tuple[Trial, ...]

    @property
    def counts(self) -> dict[str, int]:
        fates = Counter(trial.fate for trial in self.trials)
        return {fate.value: fates[fate] for fate in Fate}

    def to_json(self) -> dict[str, Any]:
        head = {"task": self.task, "task_hash": self.task_hash, "seed": self.seed}
        return {**head, "tools": self.tools, **self.counts, "mutants": plain(self.trials)}


def measure(
    task: Task,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    part: slice = slice(None),
) -> Strength:
    if not task.reference:
        raise InputError(f"{task.name} has no reference to mutate: its suite withholds it.")
    seed = task.seed if seed is None else seed
    mutants = generate(task, seed)[part]
    playbacks = _play_at_each_setting(task, mutants, jobs)
    # A mutant's name stands for another edit under another seed.
    excuses = undecided_mutants(task) if seed == task.seed else {}

    def try_one(mutant: Mutant) -> Trial:
        excuse = excuses.get(mutant.name)
        trial = _try_at_each_setting(mutant, playbacks, is_excused=bool(excuse))
        if trial.fate == Fate.SURVIVED and task.formal.skip:
            if task.kind.maintained_here and not excuse:
                return replace(trial, reason=_MAY_BE_ALLOWED)
            trial = replace(trial, fate=Fate.UNDECIDED)
        return replace(trial, excuse=excuse) if trial.fate == Fate.UNDECIDED else trial

    trials: list[Trial] = []
    for trial in in_parallel(try_one, mutants, jobs):
        trials.append(trial)
        if on_progress:
            on_progress(len(trials), len(mutants))
    return Strength(task.name, task.content_hash, seed, tool_versions(), tuple(trials))


def mutant_limits(task: Task) -> Limits:
    """A mutant that needs ten times the reference's CPU time has hung."""
    reference = simulate_reference(task, Limits())
    return Limits(cpu_seconds=1 + math.ceil(10 * reference.cpu_seconds / task.sim_time_factor))


def simulate_mutant(
    task: Task,
    source: str,
    limits: Limits,
    *,
    stop_at_failure: bool = True,
    follower: Follower | None = None,
) -> Simulation | None:
    """What the sim gate's own steps give, or None where the mutant is no legal design."""
    if follower and (simulation := follower.simulate(limits, stop_at_failure=stop_at_failure)):
        return simulation
    job = Job(task, source, FULL, limits)
    if lint.check(job).status != Status.PASS:
        return None
    with scratch_folder() as folder:
        if isinstance(compile_rtl(job, folder), str):
            return None
        simulation = run_testbench(task, folder, limits, stop_at_failure=stop_at_failure)
    return None if simulation.crash else simulation


def _play_at_each_setting(
    task: Task, mutants: Sequence[Mutant], jobs: int | None
) -> list[_Playback]:
    playbacks = []
    for each in task.at_each_setting():
        limits = mutant_limits(each)
        played = play_back(each, mutants, limits, jobs)
        ahead = {} if played else followers(each, mutants, limits, jobs)
        playbacks.append(_Playback(each, limits, played, ahead))
        mutants = [mutant for mutant in mutants if not played.get(mutant.name)]
    return playbacks


def _try_at_each_setting(
    mutant: Mutant, playbacks: Sequence[_Playback], *, is_excused: bool
) -> Trial:
    """Any setting can kill it, and it is equivalent only if it is so at all of them."""
    trials = []
    for each in [p for p in playbacks if p.first_failures.get(mutant.name)] or playbacks:
        trial = _try(mutant, each, is_excused=is_excused)
        if trial.fate != Fate.EQUIVALENT:
            trial = replace(trial, setting=each.task.setting or None)
        trials.append(trial)
        if trial.fate in (Fate.KILLED, Fate.INVALID):
            break
    return min(trials, key=lambda trial: _DECISIVE_FIRST.index(trial.fate))


def _try(mutant: Mutant, playback: _Playback, *, is_excused: bool) -> Trial:
    task, played = playback.task, playback.first_failures
    trial = Trial(mutant.name, mutant.kind, mutant.line, Fate.INVALID)
    if killer := played.get(mutant.name):
        return replace(trial, fate=Fate.KILLED, killed_by=killer)
    effort = 1 if is_excused else EFFORT if task.checker is None else CHECKED_EFFORT
    job = Job(task, mutant.source, FULL, Limits(proof_effort=effort))
    prove = cache(lambda: formal.check_edit(job, _before_the_search, only_if_provable=is_excused))
    # A test that drives pins itself is not in the recording, so passing that is not surviving.
    if mutant.name not in played or prove().status != Status.PASS:
        follower = playback.followers.get(mutant.name)
        simulation = simulate_mutant(task, mutant.source, playback.limits, follower=follower)
        if simulation is None:
            return trial
        # An imported testbench is audited by its suite's rule, which can be laxer than ours.
        if simulation.failures and not simulation.suite_passed:
            killer, reason = simulation.failures[0].name, simulation.exceeded and "it hangs"
            return replace(trial, fate=Fate.KILLED, killed_by=killer, reason=reason or None)
    if (result := prove()).label == Label.UNSAFE_CROSSING:
        kind = result.findings[0].kind
        return replace(trial, fate=Fate.KILLED, killed_by=result.name, reason=kind)
    # An x can hide a fault from the source's simulation, and the tests still see it once built.
    built = result.tests
    if result.label == Label.SIM_SYNTH_MISMATCH and result.name != "netlist":
        built = netlist.check(job).tests
    if failed := [test.name for test in built if not test.passed]:
        return replace(trial, fate=Fate.KILLED, killed_by=failed[0], reason="as a netlist")
    fate = {Status.PASS: Fate.EQUIVALENT, Status.FAIL: Fate.SURVIVED}.get(result.status)
    return replace(
        trial,
        fate=fate or Fate.UNDECIDED,
        reason=result.reason,
        diff=diff(task, mutant),
        proof=result.proof,
    )


def _before_the_search(job: Job) -> GateResult | None:
    """The gates that see what the prover would not, in a mutant that is not equal."""
    task = job.task
    if crossing.applies(task) and (result := crossing.check(job)).status == Status.FAIL:
        return result
    if "netlist" in task.kind.skipped or not has_large_memory(elaborate_reference(job).rtlil):
        return None
    recording = simulate_reference(task, Limits()).recording
    ends = accumulate(len(recording.get(test, ())) for test in task.tests)
    count = max(1, sum(end <= NETLIST_CYCLES for end in ends))
    return netlist.check(job, only=task.tests[:count])


def describe(trial: Trial) -> str:
    """A mutant that was not killed: its diff and, for a survivor, the inputs that expose it."""
    where = f", with {spelled(trial.setting)}" if trial.setting else ""
    lines = [f"{trial.fate}: {trial.name}{where}", trial.diff or "", trial.reason or ""]
    if trial.excuse:
        lines.append(f"The manifest says: {trial.excuse}")
    if trial.proof and (table := trial.proof.counterexample):
        if trial.proof.power_up:
            lines.append(f"From the power-up state {', '.join(assignments(trial.proof.power_up))}:")
        lines += [*trial.proof.lead_up, str(table)]
    return "\n".join(filter(None, lines))
