"""Read a design for the recipe, or say why it cannot be timed."""

from importlib.resources import files

from tecpatl.gates.circuit import Circuit
from tecpatl.gates.cost.clocking import untimed_parts
from tecpatl.gates.cost.logic import Logic
from tecpatl.gates.cost.words import Unmappable, read_logic
from tecpatl.gates.result import Finding
from tecpatl.gates.synth import latches, synthesise
from tecpatl.gates.yosys import Elaborated, Refusal, run_script
from tecpatl.tools.limits import Limits


def read_design(
    design: Elaborated, top: str, clock: str | None, limits: Limits
) -> Logic | list[Finding]:
    power = (files("tecpatl.gates") / "templates" / "power.v").read_text("utf-8")
    inputs = {"elaborated.il": design.rtlil, "power.v": power}
    result = run_script("cost/words.ys.j2", inputs, limits, top=top)
    if result.error:
        raise Unmappable(result.error)
    circuit = Circuit(result.text("words.json"), top)
    if any(cell.is_latch for cell in circuit.cells):
        netlist = synthesise(design.rtlil, top, limits)
        if isinstance(netlist, Refusal):
            raise Unmappable(netlist.message)
        if real := list(dict.fromkeys(latches(netlist.circuit))):
            return real
    return untimed_parts(circuit, clock) or read_logic(circuit, clock)
