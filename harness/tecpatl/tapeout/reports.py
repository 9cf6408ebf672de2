"""Read the flow's reports: failing paths, test results and logs."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from tecpatl.dataset.records import Checks, FailingPaths
from tecpatl.errors import InputError

REGISTERS = "registers"

_VIOLATOR = re.compile(
    r"^\[(setup|hold) (in|reg)-(reg|out)\] (\S+) -> (\S+) : (-\d+(?:\.\d+)?(?:e[-+]?\d+)?)\s*$",
    re.MULTILINE,
)
_LONGEST_LINE = 300


def read_report(path: Path | None) -> str:
    """A tool's output may hold any bytes."""
    return path.read_text("utf-8-sig", errors="replace") if path else ""


def failing_paths(corner: str, violator_list: str) -> list[FailingPaths]:
    """By kind, worst first. Registers go unnamed: synthesis gave them names such as `_615_`."""
    slacks = defaultdict(list)
    for check, source, sink, start, end, slack in _VIOLATOR.findall(violator_list):
        start = REGISTERS if source == "reg" else start.partition("[")[0]
        end = REGISTERS if sink == "reg" else end.partition("[")[0]
        slacks[check, start, end].append(float(slack))
    kinds = [
        FailingPaths(
            check=check, corner=corner, start=start, end=end, count=len(each), slack_ns=min(each)
        )
        for (check, start, end), each in slacks.items()
    ]
    return sorted(kinds, key=lambda kind: kind.slack_ns)


def read_checks(path: Path) -> Checks:
    """The results.xml of the precheck, or of either version of cocotb. Its totals are not used."""
    try:
        cases = list(ElementTree.parse(path).iter("testcase"))
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not whole XML: {error}. Fetch it again.") from error
    failed, passed, skipped = {}, 0, 0
    for case in cases:
        if faults := [child for child in case if child.tag in ("failure", "error")]:
            # Only the message's first line: the rest, and the element's text, quote the testbench.
            message = faults[0].get("message") or faults[0].get("error_msg") or faults[0].tag
            failed[case.get("name", "")] = plain(message.partition("\n")[0])
        elif case.find("skipped") is None:
            passed += 1
        else:
            skipped += 1
    return Checks(passed=passed, skipped=skipped, failed=failed)


def lint_errors(lint_log: str) -> list[str]:
    """The first line of each of Verilator's errors. The flow's error.log only counts them."""
    return re.findall(r"^%(Error(?!: Exiting due).*)", lint_log, re.MULTILINE)


def failed_step(job_log: str) -> list[str]:
    """The output of a job's first failed step, without GitHub's time stamps and marks."""
    text = re.sub(r"^\d{4}-\d\d-\d\dT[\d:.]+Z ?", "", job_log, flags=re.MULTILINE)
    before, mark, after = text.partition("##[error]")
    if not mark:
        return []
    output = before.rpartition("##[group]Run ")[2].partition("##[endgroup]")[2]
    lines = [*output.splitlines(), after.partition("\n")[0]]
    return [words for line in lines if (words := plain(line))]


def plain(line: str) -> str:
    """Without colours, or folders, which can name a user."""
    line = re.sub(r"\x1b\[[\d;]*m", "", line)
    line = re.sub(r"(?<![\w.:/])/(?:[^\s/'\"]+/)+", "", line)
    return " ".join(line.split())[:_LONGEST_LINE]
