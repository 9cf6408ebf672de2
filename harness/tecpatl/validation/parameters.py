"""The settings must try each parameter properly, and the spec must state what they try."""

import re
from collections.abc import Sequence

from tecpatl.tasks.manifest import KnownDesign
from tecpatl.tasks.parameters import Parameter
from tecpatl.tasks.task import Task
from tecpatl.validation.fault import require


def settings_cover_the_range(task: Task, designs: Sequence[KnownDesign]) -> str:
    for name, parameter in task.parameters.items():
        tried = {setting.values[name] for setting in task.settings}
        ends = parameter.values[0], parameter.values[-1]
        for end in ends:
            require(end in tried, f"Add a setting with {name}={end}: it is an end of the range.")
        # Of any range, these hold both a value that is not obvious and one that is no power of two.
        inner = {*parameter.values[:8], *tried} - {*ends, parameter.default}
        wanted = {value for value in inner if value.bit_count() > 1} or inner
        require(
            not wanted or wanted & tried,
            f"Add a setting with {name} at a value that a design could not guess from the spec, "
            f"such as {max(wanted, default=0)}: not an end, the default or a power of two.",
        )
    require(
        any(design.setting and design.setting != task.defaults for design in designs),
        "The manifest needs a design that is right with the default parameters and wrong with "
        "others. Give those under `setting` in its entry.",
    )
    return f"{len(task.settings)} settings"


def specs_state_the_range(task: Task) -> None:
    for level, spec in task.specs.items():
        passages = re.split(r"\n\s*\n|\n(?=\s*[|*-])", spec.replace("\N{MINUS SIGN}", "-"))
        for name, parameter in task.parameters.items():
            require(
                any(_states(passage, name, parameter) for passage in passages),
                f"The {level} spec must name the parameter {name} with its default "
                f"({parameter.default}) and its values ({parameter}), in one row of a table, "
                "item of a list or paragraph.",
            )


def _states(passage: str, name: str, parameter: Parameter) -> bool:
    words = re.findall(r"(?<!\w)-?\w+", passage)
    return {name, str(parameter.default), *re.findall(r"-?\d+", str(parameter))} <= {*words}
