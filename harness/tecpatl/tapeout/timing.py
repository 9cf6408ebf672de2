"""Say in plain words what misses timing."""

from collections.abc import Mapping, Sequence

from tecpatl.dataset.records import Corner, FailingPaths
from tecpatl.tapeout.reports import REGISTERS

_SPEEDS = {"ss": "slow", "tt": "typical", "ff": "fast"}
_SHOWN_KINDS = 4


def speed(corner: str) -> str | None:
    """`slow`, `typical` or `fast`, from a name such as max_ss_100C_1v60."""
    return next((_SPEEDS[part] for part in corner.split("_") if part in _SPEEDS), None)


def slack(corner: Corner, check: str) -> float | None:
    return corner.setup_slack_ns if check == "setup" else corner.hold_slack_ns


def misses(check: str, corners: Mapping[str, Corner], paths: Sequence[FailingPaths]) -> str | None:
    """A sentence on the worst of these corners, if it misses `check`."""
    slacks = {name: ns for name, c in corners.items() if (ns := slack(c, check)) and ns < 0}
    if not slacks:
        return None
    name = min(slacks, key=lambda name: slacks[name])
    where = f"the {speed(name)} corner ({name})" if speed(name) else f"the corner {name}"
    head = f"{check.capitalize()} timing is missed by {_ns(slacks[name])} at {where}"
    kinds = [kind for kind in paths if (kind.check, kind.corner) == (check, name)]
    detail = "; ".join(map(_kind, kinds[:_SHOWN_KINDS])) or _counts(check, corners[name])
    if more := sum(kind.count for kind in kinds[_SHOWN_KINDS:]):
        detail += f"; and {more} more"
    return f"{head}: {detail}." if detail else f"{head}."


def advice(paths: Sequence[FailingPaths]) -> list[str]:
    """What a designer can do about each kind of path that misses setup."""
    kinds = {(p.start == REGISTERS, p.end == REGISTERS) for p in paths if p.check == "setup"}
    cures = {
        (False, True): "An input arrives a fifth of the period late, so little logic fits "
        "between its pin and the first register.",
        (True, False): "An output is due a fifth of the period early, so little logic fits "
        "between the last register and its pin.",
        (False, False): "A path from pin to pin has only three fifths of the period.",
        (True, True): "Between registers, shorten the longest chain: compute its parts side by "
        "side, and choose among their results last.",
    }
    return [cure for kind, cure in cures.items() if kind in kinds]


def _kind(kind: FailingPaths) -> str:
    route = f"from {kind.start} to {kind.end}"
    if kind.count == 1:
        return f"1 path {route} misses by {_ns(kind.slack_ns)}"
    return f"{kind.count} paths {route} miss by up to {_ns(kind.slack_ns)}"


def _counts(check: str, corner: Corner) -> str:
    """All that the metrics tell, where there is no list of paths."""
    count = corner.setup_violations if check == "setup" else corner.hold_violations
    if not count:
        return ""
    words = "1 path misses" if count == 1 else f"{count} paths miss"
    inner = corner.setup_violations_between_registers
    if check != "setup" or inner is None:
        return words
    if inner in (0, count):
        return f"{words}, {'between registers' if inner else 'from or to a pin'}"
    return f"{words}, {inner} between registers and {count - inner} from or to a pin"


def _ns(slack_ns: float) -> str:
    return f"{-slack_ns:.3g} ns"
