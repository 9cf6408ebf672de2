"""Several clocks, as a series of steps in each of which one or more of them rise.

A design has no delays, so only the order of the edges matters, and every step takes the same time
in the simulator. Inputs change between steps, and clocks that share a step rise in one instant.
"""

import random
from collections.abc import Collection, Iterator, Mapping
from itertools import permutations
from typing import Any

_RATIOS = ((10, 13), (4, 10), (3, 19))
"""Periods that drift past each other, and so meet in every phase."""


class Clocks:
    """They start with the same period and phase."""

    def __init__(self, domains: Mapping[str, Any], rng: random.Random) -> None:
        """`domains` is `clocks` in task.json."""
        self.names, self._rng = tuple(domains), rng
        self._resets = {clock: domain["reset"] for clock, domain in domains.items()}
        self._clock_of = {
            port: clock
            for clock, domain in domains.items()
            for port in (clock, domain["reset"]["port"], *domain["ports"])
        }
        self._inputs: dict[str, int] = {}
        self._rising: Collection[str] = self.names
        self._resetting: Collection[str] = ()
        self._history: list[Collection[str]] = []
        self.run(dict.fromkeys(self.names, 1))

    @property
    def now(self) -> int:
        """The number of the newest step."""
        return len(self._history)

    def run(self, periods: Mapping[str, int], phases: Mapping[str, int] | None = None) -> None:
        """From now on. A clock first rises after its phase, and one with no period stands still."""
        if not periods or periods.keys() - set(self.names) or min(periods.values()) < 1:
            raise ValueError(f"give a period of 1 or more to some of {', '.join(self.names)}")
        self._periods = dict(periods)
        self._due = {name: (phases or {}).get(name, 0) for name in periods}

    def sweep(self) -> Iterator[Mapping[str, int]]:
        """Run them together, then in turn, then with each faster than each other by some ratios.

        It yields the periods, once they are in force.
        """
        equal = dict.fromkeys(self.names, len(self.names))
        for phases in (None, {name: place for place, name in enumerate(self.names)}):
            self.run(equal, phases)
            yield equal
        for short, long in _RATIOS:
            for fast, slow in permutations(self.names, 2):
                periods = dict.fromkeys(self.names, 7) | {fast: short, slow: long}
                self.run(periods, {name: self._rng.randrange(long) for name in periods})
                yield periods

    @property
    def are_all_running(self) -> bool:
        return len(self._periods) == len(self.names)

    def have_run(self, rounds: int, since: int) -> bool:
        """Whether so many rounds fit between the step `since` and the newest, leaving both out.

        A round ends once every clock has risen in it. None counts while any reset is active.
        """
        risen: set[str] = set()
        for rising in self._history[since:-1]:
            risen.update(rising)
            if len(risen) == len(self.names):
                rounds, risen = rounds - 1, set()
            if rounds <= 0:
                break
        return rounds <= 0

    def step(self, wanted: Mapping[str, int]) -> dict[str, int]:
        """Begin the next step. Returns its inputs, with 1 for each clock that rises in it.

        An input changes only after an edge of its clock. While all the resets are active, all the
        clocks rise together.
        """
        if len(self._in_reset(wanted)) == len(self.names):
            self._inputs, self._rising = dict(wanted), self.names
        else:
            self._inputs |= {name: value for name, value in wanted.items() if self.may_drive(name)}
            now = min(self._due.values())
            self._rising = [name for name, due in self._due.items() if due == now]
            self._due |= {name: now + self._periods[name] for name in self._rising}
        self._resetting = self._in_reset(self._inputs)
        self._history.append(() if self._resetting else self._rising)
        return {name: int(name in self._rising) for name in self.names} | self._inputs

    def may_drive(self, port: str | None) -> bool:
        """Its clock rose in the newest step. None stands for no port, and so for any clock."""
        return port is None or self._clock_of[port] in self._rising

    def may_sample(self, port: str | None) -> bool:
        """Its clock rises in the newest step, and its reset is not active."""
        return self.may_drive(port) and self._clock_of.get(port) not in self._resetting

    def _in_reset(self, inputs: Mapping[str, int]) -> list[str]:
        return [
            name for name, reset in self._resets.items() if inputs[reset["port"]] == reset["active"]
        ]
