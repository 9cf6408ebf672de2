"""Gates count lines in the one text that the tools read. Readers need the file, and its line."""

import re
from dataclasses import replace

from tecpatl.gates.result import Finding, GateResult
from tecpatl.tasks.linking import Linked

_TOOLS_PLACE = re.compile(r"(?<![\w/.-])design\.v:([1-9]\d*)")


def placed(result: GateResult, linked: Linked) -> GateResult:
    findings = dict.fromkeys(_placed(finding, linked) for finding in result.findings)
    reason = result.reason and _reworded(result.reason, linked)
    return replace(result, findings=tuple(findings), reason=reason)


def _placed(finding: Finding, linked: Linked) -> Finding:
    """A line in a given file is left out: its reader numbers it otherwise, and cannot edit it."""
    if finding.kind == "unsynthesizable":  # it quotes Yosys
        finding = replace(finding, message=_reworded(finding.message, linked))
    if not finding.line:
        return finding
    if place := linked.place(finding.line):
        return replace(finding, file=place.file, line=place.line)
    return replace(finding, line=None, column=None)


def _reworded(words: str, linked: Linked) -> str:
    if linked.places is None:
        return words
    return _TOOLS_PLACE.sub(lambda at: str(linked.place(int(at[1])) or "a given file"), words)
