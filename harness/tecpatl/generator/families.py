"""Draw one task's spec and reference from a family.

A family is one template in templates/families. It makes its choices with the functions that `draw`
gives it, declares its ports, and sets `title`, `behaviour` and `logic`. If it has a clock, it sets
`after_reset` too.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple

from tecpatl.tasks.interface import Reset
from tecpatl.templating import exports, render

LEVELS = (1, 2, 3, 4)
CLOCK = "clk"
_EXAMPLE_CYCLES = 10


class Port(NamedTuple):
    name: str
    direction: str
    bits: int
    meaning: str


class Rule(NamedTuple):
    """A condition and its effect, each in words and in Verilog."""

    when: str
    condition: str
    then: str
    statement: str


@dataclass(frozen=True)
class Drawn:
    family: str
    title: str
    ports: tuple[Port, ...]
    """All but the clock and the reset."""
    reset: Reset | None
    """None where there is no clock."""
    spec: str
    """Without its example, which comes from simulating the reference."""
    reference: str
    behaviour: str
    """The same for two draws that differ only in wording, or in the level of their reset."""
    example_cycles: int
    draws_waves: bool


@cache
def family_names() -> tuple[str, ...]:
    folder = files(__package__) / "templates" / "families"
    return tuple(sorted(file.name.removesuffix(".j2") for file in folder.iterdir()))


def draw(family: str, level: int, key: str) -> Drawn:
    choices, wording = (random.Random(f"{what} {family} {level} {key}") for what in "cw")
    form = wording.choice(("prose", "list", "table"))
    reset = wording.choice((Reset("rst", 1, 1), Reset("rst", 1, 1), Reset("rst_n", 0, 1)))
    ports: list[Port] = []
    fragment = partial(render, __package__)
    parts = exports(
        __package__,
        f"families/{family}.j2",
        level=level,
        form=form,
        reset="rst" if reset.active else "!rst_n",
        pick=lambda *options: choices.choice(options),
        between=choices.randint,
        some=choices.sample,
        chance=lambda probability: choices.random() < probability,
        by_level=lambda *options: options[level - 1],
        input=lambda name, bits, meaning: ports.append(Port(name, "input", bits, meaning)),
        output=lambda name, bits, meaning: ports.append(Port(name, "output", bits, meaning)),
        Rule=Rule,
        priorities=lambda lead, rules, otherwise: fragment(
            "priorities.md.j2", lead=lead, rules=rules, otherwise=otherwise, form=form
        ).strip(),
        chain=_chain,
        bits=lambda number: max(1, number.bit_length()),
        each=lambda template, values: [template % value for value in values],
        min=min,
        max=max,
        zip=zip,
    )
    clocked = reset if "after_reset" in parts else None
    values = {**parts, "module": family, "ports": ports, "reset": clocked, "clock": CLOCK}
    return Drawn(
        family,
        parts["title"],
        tuple(ports),
        clocked,
        re.sub(r"\n{3,}", "\n\n", fragment("spec.md.j2", **values)),
        fragment("reference.v.j2", **values),
        repr([port[:3] for port in ports]) + parts["logic"].replace("!rst_n", "rst"),
        parts.get("example_cycles", _EXAMPLE_CYCLES),
        wording.random() < 0.5 and clocked is not None,
    )


def _chain(rules: Sequence[Rule]) -> str:
    return "\nelse ".join(f"if ({rule.condition}) {rule.statement.strip()}" for rule in rules)
