"""Read a reference's ports, and the lint findings that must be waived for it."""

from typing import Any

from tecpatl.gates import lint
from tecpatl.gates.slang.client import parse
from tecpatl.importers.draft import Broken
from tecpatl.tools.limits import Limits

WAIVABLE = ("delay", "sim_synth_difference")
"""Lint findings that give a design no way to print, or to reach outside itself."""


def port_fields(unit: str, module: str, waivable: tuple[str, ...] = WAIVABLE) -> dict[str, Any]:
    """As task.json has them: `inputs`, `outputs` and, if there are any, `waived`."""
    parsed = parse(unit, module, Limits())
    errors = [
        f for f in parsed.findings if f.severity == "error" and f.kind not in lint.SYNTH_KINDS
    ]
    if fatal := [finding for finding in errors if finding.kind not in waivable]:
        raise Broken(f"its reference fails lint at line {fatal[0].line}: {fatal[0].message}")
    if parsed.ports is None:
        raise Broken(f"its reference has no module {module}")
    if odd := [p for p in parsed.ports if p.direction not in ("input", "output") or not p.width]:
        raise Broken(f"its port {odd[0].name} is not a plain input or output")
    fields: dict[str, Any] = {
        f"{direction}s": {p.name: p.width for p in parsed.ports if p.direction == direction}
        for direction in ("input", "output")
    }
    if not fields["outputs"]:
        raise Broken("its reference has no output")
    return fields | ({"waived": sorted({finding.kind for finding in errors})} if errors else {})
