"""Read a task's checker.v, which takes the reference's place where a spec fixes no cycle."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

from tecpatl.errors import HarnessError
from tecpatl.gates.slang.client import Port, parse
from tecpatl.gates.yosys import run_script
from tecpatl.tasks.task import Contract, Task
from tecpatl.templating import render
from tecpatl.tools.limits import Limits

_FREE = "free_"
_ROOMY = Limits(signal_bits=1 << 24)


@dataclass(frozen=True)
class Checker:
    module: str
    source: str
    """With its modules renamed, so that none has the name of one of the design's."""
    ports: Mapping[str, int]
    nets: Mapping[str, str]
    """What each port is joined to in the oracle."""
    shaped: tuple[str, ...]
    """The design's inputs that it drives."""
    free: Mapping[str, int]
    """What the search chooses: a value for each input of the design, and any more it asks for."""

    @property
    def counts(self) -> bool:
        """It says when a transaction is complete."""
        return self.nets.get("done") == "tecpatl_done"

    def files(self, task: Task, contract: Contract) -> dict[str, str]:
        """The module `tecpatl_oracle`, and all that it needs."""
        values = {"task": task, "contract": contract, "checker": self}
        return {
            "checkers.v": _library(),
            "checker.v": self.source,
            "oracle.v": render("tecpatl.gates", "checked_oracle.v.j2", **values),
        }


def read_checker(task: Task) -> Checker:
    assert task.checker is not None
    top = f"{task.module}_checker"
    parsed = parse(f"{task.checker}\n{_library()}", top, _ROOMY)
    if task.setting and (at_setting := parsed.header.overridden(task.setting)):
        parsed = parse(at_setting, top, _ROOMY)
    if parsed.ports is None:
        first = next((f for f in parsed.findings if f.kind == "syntax"), None)
        problem = f"line {first.line}: {first.message}" if first else f"it has no module {top}"
        raise _fault(task, problem)
    nets = {port.name: _net(task, port) for port in parsed.ports}
    if nets.get("bad") != "tecpatl_bad":
        raise _fault(task, "it needs an output `bad`")
    if task.formal.transactions and nets.get("done") != "tecpatl_done":
        raise _fault(task, "formal.transactions needs an output `done`")
    ports, driven = {p.name: p.width or 0 for p in parsed.ports}, task.interface.cycle_inputs
    own = "|".join(name for name in parsed.modules if not name.startswith("tecpatl_"))
    return Checker(
        f"tecpatl_{top}",
        re.sub(rf"(?<![\w$.])(?:{own})(?![\w$])", r"tecpatl_\g<0>", task.checker),
        ports,
        nets,
        tuple(p.name for p in parsed.ports if p.name in driven and p.direction == "output"),
        driven | {n.removeprefix(_FREE): w for n, w in ports.items() if _is_free(task, n)},
    )


def build_oracle(task: Task, contract: Contract, limits: Limits) -> str:
    """As RTLIL."""
    sources = tuple(read_checker(task).files(task, contract).items())
    rtlil, following, error = _elaborated(sources, tuple(task.outputs), limits)
    if error:
        raise _fault(task, error)
    # Either would be a loop through some right designs, or let a design make its inputs illegal.
    if looped := sorted(following - {"tecpatl_bad", "tecpatl_done"}):
        what = "formal.assume" if looped[0] == "tecpatl_legal" else looped[0]
        raise _fault(task, f"{what} may depend on the design's outputs only through a register")
    return rtlil


@lru_cache(maxsize=8)
def _elaborated(
    sources: tuple[tuple[str, str], ...], outputs: tuple[str, ...], limits: Limits
) -> tuple[str, set[str], str | None]:
    result = run_script("checker.ys.j2", dict(sources), limits, outputs=outputs)
    if result.error:
        return "", set(), result.error
    following = {line.partition("/")[2] for line in result.text("loops.txt").split()}
    return result.text("oracle.il"), following, None


def _net(task: Task, port: Port) -> str:
    name, widths = port.name, {**task.inputs, **task.outputs}
    drives = port.direction == "output"
    if name in widths:
        if drives and name not in task.interface.driven_inputs:
            raise _fault(task, f"{name} must be an input")
        width, net = widths[name], name
    elif not drives and name in (of_steps := _nets_of_steps(task)):
        width, net = 1, of_steps[name]
    elif drives and name in ("bad", "done"):
        width, net = (port.width or 1) if name == "bad" else 1, f"tecpatl_{name}"
    elif not drives and _is_free(task, name):
        width, net = task.inputs.get(name.removeprefix(_FREE), port.width or 1), name
    else:
        known = "a port of the design, an input free_NAME, or the output `bad` or `done`"
        raise _fault(task, f"{name} is not {known}")
    if port.width != width:
        raise _fault(task, f"{name} must have {width} bit{'s' * (width > 1)}")
    return net


def _nets_of_steps(task: Task) -> dict[str, str]:
    """With several clocks: one that rises in every step, and whether each of the others does."""
    if not task.interface.has_several_clocks:
        return {}
    return {"step": "tecpatl_step"} | {f"{c}_rises": _FREE + c for c in task.interface.clocks}


def _is_free(task: Task, name: str) -> bool:
    return name.startswith(_FREE) and name not in task.inputs and name not in task.outputs


def _fault(task: Task, problem: str) -> HarnessError:
    return HarnessError(f"The checker.v of {task.name} is wrong: {problem}.")


def _library() -> str:
    return (files("tecpatl.gates") / "templates" / "checkers.v").read_text("utf-8")
