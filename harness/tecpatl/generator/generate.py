"""Choose tasks by a seed, and write them. A task's name is all that it takes to make it again."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count as forever
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from filelock import FileLock

from tecpatl.errors import HarnessError, InputError
from tecpatl.generator.example import example
from tecpatl.generator.families import CLOCK, LEVELS, Drawn, draw, family_names
from tecpatl.reference_only.make import STAGING, make_task
from tecpatl.tasks.reference_only import STIMULUS
from tecpatl.tasks.task import read_task
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.processes import in_processes

SUITE = "generated"
_DIFFICULTY = {1: "easy", 2: "medium", 3: "medium", 4: "hard"}
_KEY_DIGITS = 12
_REPEATS = 200
"""After so many draws in a row that repeat a behaviour, a family has no more at that level."""


@dataclass(frozen=True)
class Name:
    family: str
    level: int
    key: str
    """From a hash of the seed, so a published name gives away no other task."""

    def __str__(self) -> str:
        return f"{self.family}_{self.level}_{self.key}"

    @classmethod
    def parse(cls, text: str) -> "Name | None":
        parts = re.fullmatch(rf"(\w+)_([0-9])_([0-9a-f]{{{_KEY_DIGITS}}})", text)
        if parts and parts[1] in family_names() and int(parts[2]) in LEVELS:
            return cls(parts[1], int(parts[2]), parts[3])
        return None

    def draw(self) -> Drawn:
        return draw(self.family, self.level, self.key)


def choose(
    count: int, seed: str, families: Sequence[str] = (), levels: Sequence[int | str] = ()
) -> list[Name]:
    """No two have one behaviour. Families and levels take turns, so a larger count adds to it."""
    require_families(families)
    if unknown := [level for level in levels if str(level) not in map(str, LEVELS)]:
        raise InputError(f"There is no level {unknown[0]}. They are {LEVELS[0]} to {LEVELS[-1]}.")
    families = sorted({*families} or family_names())
    wanted = sorted({*map(int, levels)} or LEVELS)
    seen: set[bytes] = set()
    # Each round has every family, and the levels shift from one round to the next.
    sources = [
        _unseen(family, wanted[(place + shift) % len(wanted)], seed, seen)
        for shift in range(len(wanted))
        for place, family in enumerate(families)
    ]
    names: list[Name] = []
    while len(names) < count:
        if not sources:
            raise InputError(
                f"These families and levels gave only {len(names):,} different tasks. "
                "Ask for fewer, or allow more families or levels."
            )
        source = sources.pop(0)
        if name := next(source, None):
            names.append(name)
            sources.append(source)
    return names


def require_families(names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in family_names()]:
        raise InputError(f"There is no family {unknown[0]!r}. Try {', '.join(family_names())}.")


def _unseen(family: str, level: int, seed: str, seen: set[bytes]) -> Iterator[Name]:
    repeats = 0
    for number in forever():
        text = f"{family} {level} {number} {seed}".encode(errors="surrogateescape")
        name = Name(family, level, hashlib.sha256(text).hexdigest()[:_KEY_DIGITS])
        behaviour = hashlib.sha256(name.draw().behaviour.encode()).digest()
        if behaviour not in seen:
            seen.add(behaviour)
            repeats = 0
            yield name
        elif (repeats := repeats + 1) == _REPEATS:
            return


def cached_tasks() -> Path:
    """Where a sweep keeps those that it makes."""
    return cache_dir() / SUITE


def write_tasks(names: Iterable[Name], into: Path, jobs: int | None = None) -> Iterator[Path]:
    """Their folders, in order. One that is there already, and is up to date, is left alone."""
    into.mkdir(parents=True, exist_ok=True)
    if not any(into.iterdir()):
        (into / ".gitignore").write_text("# A seed makes these again.\n*\n")
    with FileLock(into / ".lock"):
        yield from in_processes(partial(write_task, into), names, jobs, _crashed)


def write_task(into: Path, name: Name) -> Path:
    drawn, target = name.draw(), into / str(name)
    if target.exists() and not (target / STIMULUS).exists():
        raise InputError(f"{target} is in the way, and is no generated task. Move it.")
    if target.exists() and _is_as_drawn(target, drawn):
        return target
    with TemporaryDirectory(prefix=STAGING, dir=into) as staging:
        made = make_task(
            Path(staging),
            str(name),
            drawn.spec,
            drawn.reference,
            clock=CLOCK if drawn.reset else None,
            reset=drawn.reset,
            suite=SUITE,
            title=drawn.title,
            difficulty=_DIFFICULTY[name.level],
            origin={"family": name.family, "level": name.level},
        )
        if made.status == "broken" or not made.task:
            raise HarnessError(f"The family {name.family} has a fault. {name} is {made.summary}.")
        spec = f"{drawn.spec}\n{example(drawn, made.task)}"
        (made.task.folder / "spec.md").write_bytes(spec.encode())
        if target.exists():
            target.rename(Path(staging) / ".replaced")
        return made.task.folder.rename(target)


def _is_as_drawn(folder: Path, drawn: Drawn) -> bool:
    task = read_task(folder)
    spec = f"{drawn.spec}\n{example(drawn, task)}" if task.reference == drawn.reference else None
    return (folder / "spec.md").read_text("utf-8") == spec


def _crashed(name: Name) -> NoReturn:
    raise HarnessError(f"The process that was making {name} died, twice.")
