"""A round in play: a folder with what its slots start from, and a folder for each of them."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from tecpatl.cpu.core import load_core
from tecpatl.errors import InputError
from tecpatl.tournament.log import read_log
from tecpatl.tournament.prompts import Briefing
from tecpatl.tournament.referee import Champion, score
from tecpatl.tournament.rule import Rule, Targets

Kept = TypeVar("Kept")
TRACE = "trace.jsonl"
_TERMS = "round.json"


class _Terms(msgspec.Struct, frozen=True):
    champion: Champion
    targets: Targets


@dataclass(frozen=True)
class Round:
    """It has its own copy of the champion, so that a slot needs no worktree."""

    folder: Path
    champion: Champion
    targets: Targets

    @classmethod
    def begin(cls, folder: Path, champion: Champion, targets: Targets) -> Self:
        copy = shutil.copytree(champion.core.folder, folder / "cores" / champion.core.name)
        champion = Champion(load_core(str(copy)), champion.result, champion.source)
        keep(folder / _TERMS, _Terms(champion, targets))
        return cls(folder, champion, targets)

    @classmethod
    def read(cls, folder: Path) -> Self:
        terms = kept(folder / _TERMS, _Terms)
        return cls(folder, terms.champion, terms.targets)

    @cached_property
    def briefing(self) -> Briefing:
        return Briefing(self.champion.core, self.champion, self.rule, read_log(self._core))

    @cached_property
    def rule(self) -> Rule:
        margin = read_log(self._core)[-1].margin
        return Rule(score(self.champion.result.figures), self.targets, margin)

    @property
    def number(self) -> int:
        return self.briefing.log[-1].round + 1

    @property
    def traces(self) -> list[Path]:
        """Of the slots that have begun, in order."""
        return sorted(self.folder.glob(f"s*/{TRACE}"), key=lambda path: int(path.parent.name[1:]))

    def folder_of(self, slot: int) -> Path:
        return self.folder / f"s{slot}"

    def proposal(self, model: str, slot: int) -> int:
        """Counts this model's proposals for this core, from 0."""
        return sum(entry.model == model for entry in self.briefing.log) + slot - 1

    @property
    def _core(self) -> Path:
        return self.champion.core.folder


def keep(path: Path, value: object) -> None:
    """Whole or not at all, whenever a kill comes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_bytes(msgspec.json.encode(value, enc_hook=str) + b"\n")
    draft.replace(path)


def kept(path: Path, kind: type[Kept]) -> Kept:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind, dec_hook=lambda _, at: Path(at))
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"A file of this round is gone or damaged: {path}") from error
