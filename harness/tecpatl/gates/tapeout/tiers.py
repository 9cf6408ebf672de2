"""Make one result of the tiers' answers."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from tecpatl.errors import HarnessError
from tecpatl.gates.result import GateResult, Label, Status, Tier


def skipped(reason: str) -> GateResult:
    return GateResult("tapeout", Status.SKIPPED, reason=reason)


def run_tiers(tiers: Mapping[str, Callable[[], GateResult]]) -> GateResult:
    """In order, up to one that ends the judging. The last that was not skipped answers."""
    results: dict[str, GateResult] = {}
    stop = None
    for name, tier in tiers.items():
        try:
            results[name] = skipped(f"stopped at {stop}") if stop else tier()
        except HarnessError as error:
            results[name] = GateResult("tapeout", Status.ERROR, Label.HARNESS_ERROR, str(error))
        stop = stop or (name if results[name].label else None)
    answering = [name for name, result in results.items() if result.status != Status.SKIPPED][-1]
    return replace(
        results[answering],
        findings=tuple(finding for result in results.values() for finding in result.findings),
        area=next((result.area for result in results.values() if result.area), None),
        tier=answering,
        tiers=tuple(Tier(name, result.status, result.reason) for name, result in results.items()),
    )
