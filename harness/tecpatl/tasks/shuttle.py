"""What a Tiny Tapeout shuttle gives a project, and what a task says about its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

PREFIX = "tt_um_"
INPUTS = {"ui_in": 8, "uio_in": 8, "ena": 1, "clk": 1, "rst_n": 1}
OUTPUTS = {"uo_out": 8, "uio_out": 8, "uio_oe": 8}
PINS = tuple(f"{group}[{bit}]" for group in ("ui", "uo", "uio") for bit in range(8))

CORE_AREAS = {
    "1x1": 16_493,
    "1x2": 34_255,
    "2x2": 72_565,
    "3x2": 110_874,
    "4x2": 149_183,
    "6x2": 225_802,
    "8x2": 302_420,
    "3x4": 254_599,
    "4x4": 342_569,
    "5x4": 430_538,
    "6x4": 518_507,
    "8x4": 694_446,
}
"""The room for cells in each SKY130 tile size, in µm²: the die, less its margins."""


@dataclass(frozen=True)
class Tapeout:
    """The `tapeout` section of task.json."""

    tiles: str
    clock_hz: int
    description: str
    how_it_works: str
    """Markdown, as are the next two."""
    how_to_test: str
    external_hardware: str
    pinout: Mapping[str, str]
    """All of `PINS`, in order. An unused pin has the empty name."""
    booth: bool
    """The flow should build multipliers with Booth encoding."""
    area_budget: int | None
    """The most that the mapped cells may take, in µm²."""


def read_tapeout(data: Mapping[str, Any]) -> Tapeout:
    return Tapeout(
        tiles=data["tiles"],
        clock_hz=int(data["clock_hz"]),
        description=data["description"],
        how_it_works="\n\n".join(data["how_it_works"]),
        how_to_test="\n\n".join(data["how_to_test"]),
        external_hardware="\n\n".join(data.get("external_hardware", ["None."])),
        pinout={pin: data["pinout"].get(pin, "") for pin in PINS},
        booth=data.get("booth", False),
        area_budget=data.get("area_budget"),
    )
