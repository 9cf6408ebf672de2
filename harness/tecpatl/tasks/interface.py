"""What a design looks like from outside: its ports, and the clock domains that they belong to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tecpatl.tasks.files import field_error


@dataclass(frozen=True)
class Reset:
    port: str
    active: int
    cycles: int
    """How many rising edges it is held for at power-up."""


@dataclass(frozen=True)
class Domain:
    clock: str
    reset: Reset | None
    ports: tuple[str, ...]
    """The inputs and outputs that are synchronous to the clock, but for the reset."""

    @property
    def signals(self) -> tuple[str, ...]:
        """Its reset, and its other ports."""
        return (self.reset.port, *self.ports) if self.reset else self.ports


@dataclass(frozen=True)
class Interface:
    module: str
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]
    domains: tuple[Domain, ...]
    """None for a combinational design. Otherwise each port is in exactly one."""
    parameters: Mapping[str, int] = field(default_factory=dict)
    """The value of each, at the setting that gives these widths."""

    @property
    def clocks(self) -> tuple[str, ...]:
        return tuple(domain.clock for domain in self.domains)

    @property
    def resets(self) -> tuple[Reset, ...]:
        return tuple(domain.reset for domain in self.domains if domain.reset)

    @property
    def has_several_clocks(self) -> bool:
        return len(self.domains) > 1

    @property
    def driven_inputs(self) -> dict[str, int]:
        """Every input but the clocks."""
        return {name: width for name, width in self.inputs.items() if name not in self.clocks}

    @property
    def cycle_inputs(self) -> dict[str, int]:
        """What has a value in each cycle. Each of several clocks has one: whether it rises."""
        clocks = dict.fromkeys(self.clocks, 1) if self.has_several_clocks else {}
        return clocks | self.driven_inputs

    @property
    def reset_cycles(self) -> int:
        """At power-up, all resets are held for so many edges of all clocks."""
        return max((reset.cycles for reset in self.resets), default=0)

    def domain_of(self, port: str) -> Domain:
        return next(d for d in self.domains if port == d.clock or port in d.signals)


def read_domains(path: Path, data: Mapping[str, Any]) -> tuple[Domain, ...]:
    """The `clocks` of a task.json that has met its schema."""
    if "clocks" not in data:
        return ()
    if "clock" in data:
        raise field_error(path, "clocks", "give this, or `clock` and `reset`, but not both")
    ports = [*data["inputs"], *data["outputs"]]
    bits = [name for name, width in data["inputs"].items() if width == 1]
    claimed: dict[str, str] = {}

    def claim(where: str, name: str, known: list[str], what: str) -> None:
        if name not in known:
            raise field_error(path, where, f"{name!r} is not {what} ({', '.join(known)})")
        if name in claimed:
            raise field_error(path, where, f"{name!r} is already under {claimed[name]}")
        claimed[name] = where

    domains = []
    for clock, entry in data["clocks"].items():
        claim("clocks", clock, bits, "a one-bit input")
        claim(f"clocks.{clock}.reset.port", entry["reset"]["port"], bits, "a one-bit input")
        for name in entry["ports"]:
            claim(f"clocks.{clock}.ports", name, ports, "a port")
        domains.append(Domain(clock, Reset(**entry["reset"]), tuple(entry["ports"])))
    if homeless := [name for name in ports if name not in claimed]:
        raise field_error(path, "clocks", f"list {homeless[0]!r} under the `ports` of its clock")
    return tuple(domains)
