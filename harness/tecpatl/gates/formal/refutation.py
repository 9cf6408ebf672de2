"""Turn a counterexample into a rejection, if the source or the netlist really behaves so."""

from itertools import chain, islice, repeat

from tecpatl.gates.formal.checked_replay import CheckedReplay
from tecpatl.gates.formal.lead_up import lead_up
from tecpatl.gates.formal.miter import driven_inputs
from tecpatl.gates.formal.replay import COMPARED_CYCLES, Difference, Replay, simulated_text
from tecpatl.gates.job import Job
from tecpatl.gates.result import GateResult, Label, Proof, Status
from tecpatl.gates.synth import Netlist, synthesise
from tecpatl.gates.yosys import Elaborated

_ONLY_AS_BUILT = (
    "The source simulates rightly for the inputs below, but the synthesised netlist does not. "
    "Look for an x that synthesis may make 0 or 1, such as a select outside its range, and for a "
    "blocking assignment (=) that another clocked block reads."
)


def on_the_source(job: Job, replay: Replay | CheckedReplay) -> GateResult | None:
    witness = replay.witness
    if (source := simulated_text(job)) and (found := replay.difference(source, witness.power_up)):
        # If the same inputs expose it without that power-up state, the state is not the cause.
        plain = replay.difference(source) if witness.power_up else found
        if plain and plain.table.summary == found.table.summary:
            return _rejection(job, plain, Label.LOGIC_BUG)
        power_up = {register.name: register.value for register in witness.power_up}
        return _rejection(job, found, Label.LOGIC_BUG, power_up=power_up)
    return None


def on_the_netlist(
    job: Job, replay: Replay | CheckedReplay, design: Elaborated
) -> GateResult | None:
    netlist = synthesise(design.rtlil, job.task.module, job.limits, job.task.initial_values)
    if isinstance(netlist, Netlist) and (found := replay.difference(netlist.verilog)):
        return _rejection(job, found, Label.SIM_SYNTH_MISMATCH, _ONLY_AS_BUILT)
    return None


def _rejection(
    job: Job,
    found: Difference,
    label: Label,
    reason: str | None = None,
    power_up: dict[str, int] | None = None,
) -> GateResult:
    table, witness = found.table, found.witness
    cycles = table.rows[-1].cycle
    inputs = chain.from_iterable(repeat(s.inputs, s.cycles) for s in witness.stretches)
    proof = Proof(
        "refuted",
        counterexample=table,
        inputs=tuple(islice(inputs, cycles)) if cycles <= COMPARED_CYCLES else (),
        power_up=power_up,
        lead_up=lead_up(witness, driven_inputs(job.task), table),
    )
    return GateResult("formal", Status.FAIL, label, reason, proof=proof)
