"""The standard cells that the recipe may use, with their timing tables.

Times are in ns, loads in pF and areas in µm². The ports are cells too, so that the timer knows
only arcs.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tecpatl.gates.cells.liberty import LIBRARY, pinned_liberty
from tecpatl.tasks import challenge

RISE, FALL = 0, 1
FLIP_FLOP, BUFFER, INVERTER = "dfxtp", "buf", "inv"
CLOCK, INPUT, OUTPUT, ZERO, ONE = "clock", "input", "output", "zero", "one"
PORT_DRIVER = "buf_2"
_TIE_AREA = 3.7536
_USED = re.compile(
    r"(n?(and|or)[234]b{0,2}|[ao][1-4]{2,4}b?[ao]i?|[ao]2bb2[ao]i?|xn?or2|mux2i?|mux4|maj3"
    r"|inv|buf|dfxtp)_(0|1|2|4|8|16)"
)
_EDGES = {
    "positive_unate": [(RISE, RISE), (FALL, FALL)],
    "negative_unate": [(FALL, RISE), (RISE, FALL)],
    "non_unate": [(RISE, RISE), (FALL, FALL), (FALL, RISE), (RISE, FALL)],
}


@dataclass(frozen=True)
class Table:
    slews: tuple[float, ...]
    loads: tuple[float, ...]
    values: tuple[tuple[float, ...], ...]
    """A row for each input slew."""

    def at(self, slew: float, load: float) -> float:
        return _between(self.slews, [_between(self.loads, row, load) for row in self.values], slew)


@dataclass(frozen=True)
class Arc:
    pin: int
    edge: int
    to_edge: int | None
    """None where a path ends: `delay` is then a setup time."""
    delay: Table
    slew: Table

    def felt(self, slew: float, load: float) -> float:
        """Its delay, and roughly what a slower output adds to the next cell's."""
        return self.delay.at(slew, load) + 0.25 * (self.slew.at(slew, load) - slew)


@dataclass(frozen=True, eq=False)
class CellType:
    name: str
    area: float = 0.0
    pins: tuple[str, ...] = ()
    capacitances: tuple[tuple[float, float], ...] = ()
    """Of each pin, as it rises and as it falls."""
    arcs: tuple[Arc, ...] = ()
    """In the same order for every size of a family."""
    output: str = ""
    function: str = ""
    """Of a logic cell, in `~`, `&` and `|`."""

    @property
    def family(self) -> str:
        return self.name.partition("_")[0]


@cache
def families() -> Mapping[str, tuple[CellType, ...]]:
    """The sizes of each cell, the weakest first."""
    parts = re.split(rf'cell \("{LIBRARY}__(\w+)"\)', pinned_liberty().text)
    cells = {
        name: _cell(name, text)
        for name, text in zip(parts[1::2], parts[2::2], strict=True)
        if _USED.fullmatch(name)
    }
    found: dict[str, tuple[CellType, ...]] = {}
    for cell in sorted(cells.values(), key=lambda c: (c.family, int(c.name.partition("_")[2]))):
        found[cell.family] = (*found.get(cell.family, ()), cell)
    return found | {cell.name: (cell,) for cell in _surroundings(cells[PORT_DRIVER])}


def _surroundings(driver: CellType) -> Iterator[CellType]:
    def fixed(value: float) -> Table:
        return Table((0.0, 1.0), (0.0, 1.0), ((value, value), (value, value)))

    def driven(arc: Arc) -> Arc:
        """As in SDC, the driver adds only what the load adds to its delay."""
        loads, start = arc.delay.loads, challenge.INPUT_DELAY_NS - arc.delay.at(0, 0)
        delays = tuple(start + arc.delay.at(0, load) for load in loads)
        slews = tuple(arc.slew.at(0, load) for load in loads)
        delay, slew = (Table((0.0, 1.0), loads, (row, row)) for row in (delays, slews))
        return Arc(0, RISE, arc.to_edge, delay, slew)

    from_clock = CellType(CLOCK, pins=("CLK",), capacitances=((0.0, 0.0),))
    still = tuple(Arc(0, RISE, edge, fixed(0), fixed(0)) for edge in (RISE, FALL))
    setup = fixed(challenge.OUTPUT_DELAY_NS)
    load = challenge.OUTPUT_LOAD_FF / 1000
    yield CellType(CLOCK)
    yield replace(from_clock, name=INPUT, arcs=tuple(map(driven, driver.arcs)))
    yield replace(from_clock, name=ZERO, area=_TIE_AREA, arcs=still, output="LO", function="0")
    yield replace(from_clock, name=ONE, area=_TIE_AREA, arcs=still, output="HI", function="~0")
    ends = tuple(Arc(0, edge, None, setup, setup) for edge in (RISE, FALL))
    yield CellType(OUTPUT, pins=("A",), capacitances=((load, load),), arcs=ends)


def _cell(name: str, text: str) -> CellType:
    parts = re.split(r' pin \("(\w+)"\)', text)
    groups = dict(zip(parts[1::2], parts[2::2], strict=True))
    pins = [pin for pin, group in groups.items() if _value(group, "direction") == "input"]
    (output,) = groups.keys() - pins
    arcs = [arc for pin, group in groups.items() for arc in _arcs(pins, pin, group)]
    return CellType(
        name,
        float(_value(text, "area")),
        tuple(pins),
        tuple(
            (float(_value(g, "rise_capacitance")), float(_value(g, "fall_capacitance")))
            for g in map(groups.__getitem__, pins)
        ),
        tuple(sorted(arcs, key=lambda arc: (arc.pin, arc.edge, arc.to_edge))),
        output,
        "" if name.startswith(FLIP_FLOP) else _value(groups[output], "function").replace("!", "~"),
    )


def _arcs(pins: Sequence[str], pin: str, group: str) -> Iterator[Arc]:
    for timing in group.split("timing ()")[1:]:
        kind, related = _value(timing, "timing_type"), pins.index(_value(timing, "related_pin"))
        if kind == "setup_rising":
            for edge, word in [(RISE, "rise"), (FALL, "fall")]:
                # This table's axes are the clock's slew and the data's.
                table = _table(timing, f"{word}_constraint")
                setups = [table.at(challenge.CLOCK_SLEW_NS, slew) for slew in table.loads]
                setup = Table(table.loads, (0.0, 1.0), tuple((s, s) for s in setups))
                yield Arc(pins.index(pin), edge, None, setup, setup)
        elif kind in ("combinational", "rising_edge"):
            clocked = [(RISE, RISE), (RISE, FALL)] if kind == "rising_edge" else None
            for edge, to_edge in clocked or _EDGES[_value(timing, "timing_sense")]:
                word = "rise" if to_edge == RISE else "fall"
                tables = _table(timing, f"cell_{word}"), _table(timing, f"{word}_transition")
                yield Arc(related, edge, to_edge, *tables)


def _value(text: str, key: str) -> str:
    return text.partition(f" {key} : ")[2].partition(";")[0].strip('"')


def _table(timing: str, key: str) -> Table:
    body = timing.partition(f" {key} (")[2].partition("}")[0]
    _, slews, loads, *rows = body.split('"')[1::2]

    def numbers(row: str) -> tuple[float, ...]:
        return tuple(map(float, row.split(",")))

    return Table(numbers(slews), numbers(loads), tuple(map(numbers, rows)))


def _between(xs: Sequence[float], ys: Sequence[float], x: float) -> float:
    """A straight line through the two nearest points, beyond the ends too."""
    i = sum(inner < x for inner in xs[1:-1])
    return ys[i] + (ys[i + 1] - ys[i]) * (x - xs[i]) / (xs[i + 1] - xs[i])


class Arrays:
    """The library as the timer reads it. Cell types, pins and arcs are numbered across it."""

    def __init__(self, sizes: Mapping[str, Sequence[CellType]]) -> None:
        self.types = [cell for family in sizes.values() for cell in family]
        self.number = {cell: number for number, cell in enumerate(self.types)}
        self.area = np.array([cell.area for cell in self.types])
        self.weakest = np.array([self.number[sizes[cell.family][0]] for cell in self.types])
        self.sizes = np.array([len(sizes[cell.family]) for cell in self.types])
        self.first_pin = np.cumsum([0, *(len(cell.pins) for cell in self.types)])
        self.first_arc = np.cumsum([0, *(len(cell.arcs) for cell in self.types)])
        self.capacitance = np.array([pair for cell in self.types for pair in cell.capacitances])
        arcs = [arc for cell in self.types for arc in cell.arcs]
        self.arc_pin = np.array([arc.pin for arc in arcs])
        self.arc_edge = np.array([arc.edge for arc in arcs])
        self.arc_to_edge = np.array([-1 if arc.to_edge is None else arc.to_edge for arc in arcs])

        rows, columns = (
            max(len(getattr(a.delay, axis)) for a in arcs) for axis in ("slews", "loads")
        )
        self.slew_steps = np.full((rows - 2, len(arcs)), np.inf)
        self.load_steps = np.full((columns - 2, len(arcs)), np.inf)
        slews, loads = np.zeros((len(arcs), rows)), np.zeros((len(arcs), columns))
        values = np.zeros((2, len(arcs), rows, columns))
        # A smaller table is padded. Its padding has no steps, so it is never looked up.
        slews -= np.arange(rows)
        loads -= np.arange(columns)
        for number, arc in enumerate(arcs):
            height, width = len(arc.delay.slews), len(arc.delay.loads)
            slews[number, :height], loads[number, :width] = arc.delay.slews, arc.delay.loads
            self.slew_steps[: height - 2, number] = arc.delay.slews[1:-1]
            self.load_steps[: width - 2, number] = arc.delay.loads[1:-1]
            values[:, number, :height, :width] = arc.delay.values, arc.slew.values
        s, ds = slews[:, :-1, None], np.diff(slews)[:, :, None]
        c, dc = loads[:, None, :-1], np.diff(loads)[:, None, :]
        cross = np.diff(np.diff(values, axis=2), axis=3) / ds / dc
        by_slew = np.diff(values, axis=2)[..., :-1] / ds - cross * c
        by_load = np.diff(values, axis=3)[:, :, :-1] / dc - cross * s
        base = values[:, :, :-1, :-1] - by_slew * s - by_load * c - cross * s * c
        self.shape = (rows - 1, columns - 1)
        self.patches = np.stack([base, by_slew, by_load, cross]).reshape(8, -1).T.copy()
        """For each square of each arc's tables: the four terms of its delay and of its slew."""


@cache
def arrays() -> Arrays:
    return Arrays(families())
