"""Put the check of a project into words."""

from tecpatl.gates.feedback import diagnostic
from tecpatl.gates.tapeout.project import Report
from tecpatl.templating import render


def describe(report: Report) -> str:
    findings = sorted(report.result.findings, key=lambda finding: finding.severity != "error")
    diagnostics = [
        diagnostic(f, report.sources.get(f.file or "", ""), f.file or report.top or "")
        for f in findings
    ]
    text = render("tecpatl.gates", "tapeout/report.txt.j2", report=report, diagnostics=diagnostics)
    return text.strip()
