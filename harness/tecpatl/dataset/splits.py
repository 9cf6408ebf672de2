"""Which tasks are held out. Unless the user chooses, it follows from their names."""

import hashlib
from collections.abc import Collection, Iterable

from tecpatl.dataset.summary import qualified
from tecpatl.tasks.task import Task

TRAIN, TEST = SPLITS = ("train", "test")
HELD_OUT_ONE_IN = 5


def family_of(name: str) -> str:
    """Generated tasks of one family are much alike, so they share a split. Others stand alone."""
    return name.rsplit("_", 2)[0] if name.startswith("generated/") else name


def split_by_name(name: str, chosen: Collection[str] | None = None) -> str:
    family = family_of(name)
    if chosen is not None:
        return TEST if {name, name.partition("/")[2], family} & {*chosen} else TRAIN
    held_out = int.from_bytes(hashlib.sha256(family.encode()).digest()) % HELD_OUT_ONE_IN == 0
    return TEST if held_out else TRAIN


def splits(tasks: Iterable[Task], chosen: Collection[str] | None = None) -> dict[str, str]:
    """A prompt shows its given modules, which are other tasks' answers, so the two share a split.

    Only the modules that build on nothing have a vote, so a new task that builds on one moves none.
    Where a new task joins both splits they go to `train`: what was trained on cannot be held out.
    A task that is `chosen` to be held out takes its whole family to `test`.
    """
    named = {qualified(task.suite, task.name): task for task in tasks}
    parts = {
        name: {
            part
            for module in task.given
            for part in [n for n, other in named.items() if other.module == module] or [module]
        }
        for name, task in named.items()
    }
    families: list[set[str]] = []
    for name, given in parts.items():
        members = {name, *given}
        related = [family for family in families if family & members]
        families = [*(f for f in families if f not in related), members.union(*related)]
    found: dict[str, str] = {}
    for family in families:
        members = family & parts.keys()
        if chosen is None:
            held_out = {split_by_name(name) for name in family if not parts.get(name)} == {TEST}
        else:
            held_out = any(split_by_name(name, chosen) == TEST for name in members)
        found |= dict.fromkeys(members, TEST if held_out else TRAIN)
    return dict(sorted(found.items()))
