"""A task's parameters, and the settings of them at which a design is judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tecpatl.tasks.files import field_error
from tecpatl.tasks.widths import parse_width

MAX_PORT_BITS = 4096


@dataclass(frozen=True)
class Parameter:
    default: int
    values: Sequence[int]
    """All that the spec allows, in rising order: a `range`, or a tuple."""

    def __str__(self) -> str:
        if isinstance(self.values, range):
            return f"{self.values[0]} to {self.values[-1]}"
        return ", ".join(map(str, self.values))

    def to_json(self) -> dict[str, Any]:
        """As in task.json."""
        if isinstance(self.values, range):
            return {"default": self.default, "min": self.values[0], "max": self.values[-1]}
        return {"default": self.default, "values": [*self.values]}


@dataclass(frozen=True)
class Setting:
    values: Mapping[str, int]
    """Of every parameter."""
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]


def spelled(values: Mapping[str, int]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def read_parameters(path: Path, data: Mapping[str, Any]) -> dict[str, Parameter]:
    """From a task.json that has met its schema."""
    parameters = {}
    for name, entry in data.get("parameters", {}).items():
        where = f"parameters.{name}"
        if name in data["inputs"] or name in data["outputs"]:
            raise field_error(path, "parameters", f"{name!r} is a port too")
        if entry.keys() - {"default"} not in ({"min", "max"}, {"values"}):
            raise field_error(path, where, "give `min` and `max`, or else `values`")
        if "values" in entry:
            parameter = Parameter(entry["default"], tuple(sorted(entry["values"])))
        elif entry["min"] < entry["max"]:
            parameter = Parameter(entry["default"], range(entry["min"], entry["max"] + 1))
        else:
            raise field_error(path, where, "`min` must be less than `max`")
        _require_allowed(path, f"{where}.default", parameter.default, parameter)
        parameters[name] = parameter
    if parameters and "tapeout" in data:
        raise field_error(path, "parameters", "a chip's top module has none, so drop `tapeout`")
    return parameters


def read_settings(
    path: Path, data: Mapping[str, Any], parameters: Mapping[str, Parameter]
) -> tuple[Setting, ...]:
    """The defaults, then those of `settings`. A task with no parameters has just the first."""
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    chosen = [defaults]
    for index, entry in enumerate(data.get("settings", ())):
        where = f"settings[{index}]"
        for name, value in entry.items():
            if name not in parameters:
                problem = f"{name!r} is not a parameter ({', '.join(parameters)})"
                raise field_error(path, where, problem)
            _require_allowed(path, f"{where}.{name}", value, parameters[name])
        if (values := defaults | entry) in chosen:
            why = "the defaults are always judged" if values == defaults else "it is listed twice"
            raise field_error(path, where, f"remove {spelled(values)}: {why}")
        chosen.append(values)

    def widths(side: str, values: Mapping[str, int]) -> dict[str, int]:
        return {n: _width(path, f"{side}.{n}", width, values) for n, width in data[side].items()}

    return tuple(Setting(v, widths("inputs", v), widths("outputs", v)) for v in chosen)


def _require_allowed(path: Path, where: str, value: int, parameter: Parameter) -> None:
    if value not in parameter.values:
        raise field_error(path, where, f"{value} is not among its values ({parameter})")


def _width(path: Path, where: str, written: int | str, values: Mapping[str, int]) -> int:
    if isinstance(written, int):
        return written
    if not values:
        problem = f"{written!r} is not of type 'integer', and there are no `parameters` to use"
        raise field_error(path, where, problem)
    try:
        formula = parse_width(written, values)
    except ValueError as error:
        raise field_error(path, where, f"in {written!r}, {error}") from error
    quoted = f"{written!r} with {spelled(values)}"
    try:
        width = formula(values)
    except ValueError as error:
        raise field_error(path, where, f"{quoted} has no value: {error}") from error
    if not 1 <= width <= MAX_PORT_BITS:
        problem = f"{quoted} is {width}, but a port has 1 to {MAX_PORT_BITS} bits"
        raise field_error(path, where, problem)
    return width
