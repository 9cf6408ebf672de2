"""The testbench of a reference-only task: its stored stimulus, played back."""

from dataclasses import replace
from functools import cache

from tecpatl.gates.simulator.playback import Playback
from tecpatl.gates.simulator.testbench import Check, Simulation, unfinished
from tecpatl.tasks.stimulus import read_recording
from tecpatl.tasks.task import Task
from tecpatl.tools.limits import Limits
from tecpatl.tools.memo import Memo

_stored: Memo[tuple[Simulation, Playback]] = Memo(16)


def stored_playback(task: Task) -> Playback:
    return _read(task)[1]


def simulate_stored(task: Task, verilog: str, limits: Limits, *, record: bool) -> Simulation:
    stored, playback = _read(task)
    if (simulation := playback.simulate(verilog, limits)) is None:
        tests = tuple(map(unfinished, task.tests))
        return Simulation(tests, 0.0, crash="the simulation did not reach its end")
    if not record:
        return simulation
    return replace(simulation, recording=stored.recording, checks=stored.checks)


def _read(task: Task) -> tuple[Simulation, Playback]:
    @cache
    def checks(before: tuple[str, ...], after: tuple[str, ...]) -> tuple[Check, ...]:
        if task.clock is None:
            return (Check("settled", False, before),)
        return Check("before", False, before), Check("after", True, after)

    def read() -> tuple[Simulation, Playback]:
        recording = read_recording(task.testbench, task.kind.stimulus, task.interface)
        by_test = {
            test: tuple(checks((*row.before,), (*row.after,)) for row in rows)
            for test, rows in recording.items()
        }
        stored = Simulation((), 0.0, recording=recording, checks=by_test)
        return stored, Playback(task, stored)

    return _stored.get(task.content_hash, read)
