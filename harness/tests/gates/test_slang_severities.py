"""slang's library only warns of some faults that its own compiler refuses. None may be missed."""

import subprocess
import sys

from tecpatl.gates.slang.diagnostics import _ILLEGAL

LIST_THEM = """
import os, pyslang
from pyslang import Diagnostic, DiagnosticSeverity, Diags, SourceLocation
driver, nowhere = pyslang.driver.Driver(), SourceLocation.NoLocation
driver.addStandardArgs()
driver.parseCommandLine("slang m.v", pyslang.driver.CommandLineOptions())
driver.processOptions()
for name, code in ((n, getattr(Diags, n)) for n in dir(Diags) if n[0] != "_"):
    if driver.diagEngine.getSeverity(code, nowhere) == DiagnosticSeverity.Error:
        if not Diagnostic(code, nowhere).isError():
            print(name, flush=True)
os._exit(0)
"""
NOT_SYNTAX_ERRORS = {
    "the standard gives x": "IndexOOB RangeOOB RangeWidthOOB",
    "a width mismatch, or harmless": "ImplicitNamedPortTypeMismatch",
    "the synth gate's": "MixedVarAssigns MultipleAlwaysAssigns MultipleContAssigns",
    "the screen refuses the construct": """
        BadProceduralForce DPIPureTask FormatEmptyArg FormatTooManyArgs RefArgForkJoin
        SpecifyPathConditionExpr UnknownSystemName""",
    "only in classes, constraints, coverage, clocking blocks, strings and dynamic arrays": """
        BareAssociativePattern ClockVarTargetAssign ConcatWithStringInt CrossIdentInBinsof
        DynamicNotProcedural ForeachCallExpr MemberImplNotFound NonstandardConstraintBlock
        NonstandardHierarchicalCross NonstandardStringConcat PackageImportInClass
        QualifiersOnOutOfBlock SolveBeforeDisallowed SplitDistWeightOp StringConstraintExpr
        VirtualArgNameMismatch""",
}


def test_each_is_a_syntax_error_or_has_a_reason_not_to_be(tmp_path):
    (tmp_path / "m.v").write_text("module m; endmodule")
    listed = subprocess.check_output([sys.executable, "-c", LIST_THEM], cwd=tmp_path, text=True)
    assert set(listed.split()) == _ILLEGAL | set(" ".join(NOT_SYNTAX_ERRORS.values()).split())
