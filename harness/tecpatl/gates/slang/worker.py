"""The child process: read design.v, write report.json."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pyslang import Bag, SourceManager, TimeScale, ast
from pyslang.parsing import PreprocessorOptions, Token
from pyslang.syntax import SyntaxKind, SyntaxTree

from tecpatl.gates.result import Finding
from tecpatl.gates.slang.canonical import as_text, for_simulation, for_synthesis
from tecpatl.gates.slang.diagnostics import contested, sort_diagnostics
from tecpatl.gates.slang.findings import Findings
from tecpatl.gates.slang.first_contents import skip_filling_loops
from tecpatl.gates.slang.lowering import lower
from tecpatl.gates.slang.parameters import header_of, require_defaults
from tecpatl.gates.slang.recursion import check_recursion
from tecpatl.gates.slang.routines import relies_on_zero
from tecpatl.gates.slang.screen import screen_directives, screen_syntax
from tecpatl.gates.slang.semantics import (
    Reached,
    check_design,
    collect,
    declared_bits,
    driving_lines,
    is_misread,
    wide_indices,
)
from tecpatl.gates.slang.size import MAX_GENERATE_STEPS, MAX_OPERATOR_CHAIN, MAX_TOKENS, too_large
from tecpatl.gates.slang.wiring import is_plainly_wired
from tecpatl.tools import forked

_VERILOG_2005 = '`begin_keywords "1364-2005"\n'
_DIRECTIONS = {"In": "input", "Out": "output", "InOut": "inout", "Ref": "ref"}


def analyse(text: bytes, top_name: str, signal_bits: int, array_bits: int) -> dict[str, Any]:
    sources = SourceManager()
    tree, old_keywords = _parse(text, sources)
    found = Findings(text, sources)
    members = getattr(tree.root, "members", [])
    declarations = [m for m in members if m.kind == SyntaxKind.ModuleDeclaration]
    modules = [module.header.name.valueText for module in declarations]
    drivers: dict[str, list[int]] = {}

    def report(
        findings: Any, ports: Any = None, texts: tuple[str, str] = ("", "")
    ) -> dict[str, Any]:
        return {
            "findings": [asdict(finding) for finding in findings],
            "modules": modules,
            "ports": ports,
            "for_simulation": texts[0],
            "for_synthesis": texts[1],
            "driving_lines": drivers,
        }

    tokens = _tokens(tree.root)
    if isinstance(tokens, Finding):
        return report([tokens])
    screen_directives(tokens, found)
    if includes := found.of_kind("include"):
        return report(includes)  # any other message could tell what files this machine has
    if _has_errors(tree):
        # The parser's repairs invent constructs, so the screen would only add noise.
        sort_diagnostics(tree.diagnostics, tree.root, None, found)
        return report(found.in_order())
    screen_syntax(tree.root, tokens, found)
    if top_name not in modules or not require_defaults(
        declarations[modules.index(top_name)], found
    ):
        return report(found.in_order())

    options = ast.CompilationOptions()
    options.topModules = {top_name}
    options.defaultTimeScale = TimeScale.fromString("1ns/1ps")
    options.maxGenerateSteps = MAX_GENERATE_STEPS
    options.flags = ast.CompilationFlags.DisableInstanceCaching
    compilation = ast.Compilation(Bag([options]))
    compilation.addSyntaxTree(tree)
    diagnostics = compilation.getAllDiagnostics()
    top = next(iter(compilation.getRoot().topInstances), None)
    sort_diagnostics(diagnostics, tree.root, top, found)
    if top is None or found.of_kind("too_large"):
        return report(found.in_order())
    design = Reached(top)
    if not found.of_kind("syntax"):
        check_design(top, found, signal_bits, array_bits)
        check_recursion(design, found)
        drivers |= driving_lines(top, found)
    ports = [_port(port, found) for port in top.body.portList]
    printable = as_text(tree.root, tokens, found, old_keywords)
    plain = for_synthesis(printable, tokens)
    if not found.of_kind("syntax", "too_large") and declared_bits(top) > signal_bits:
        skip_filling_loops(plain, top)
    texts = for_simulation(printable, tree.root, design), plain.printed()
    used = [instance.definition for instance in collect(top, ast.SymbolKind.Instance)]
    names = {d.name for d in used if d.syntax.parent.kind == SyntaxKind.CompilationUnit}
    more: dict[str, Any] = {"instantiated": sorted(names)}
    more["header"] = header_of(top, tree.root, tokens, printable, found)
    if not found.of_kind("syntax", "too_large"):
        more["misread"] = is_misread(tree.root, top) or relies_on_zero(design)
        more["has_wide_index"] = bool(wide_indices(top))
        more["contested"] = contested(compilation, found)
        more["plainly_wired"] = not more["contested"] and is_plainly_wired(top, design)
        more["lowering"] = asdict(lower(plain, tree.root, design, found))
    return report(found.in_order(), ports, texts) | more


def _parse(text: bytes, sources: Any) -> tuple[Any, bool]:
    """As SystemVerilog; failing that as Verilog-2005, where `bit` and `priority` are names."""
    options = PreprocessorOptions()
    options.maxIncludeDepth = 0
    bag = Bag([options])
    tree = SyntaxTree.fromBuffer(sources.assignText("design.v", text.decode()), sources, bag)
    if _has_errors(tree):
        buffers = [sources.assignText(_VERILOG_2005), sources.assignText(text.decode())]
        older = SyntaxTree.fromBuffers(buffers, sources, bag)
        if not _has_errors(older):
            return older, True
    return tree, False


def _tokens(root: Any) -> list[Any] | Finding:
    """Stops early: a long chain of operators is a tree deep enough to overflow slang's stack."""
    tokens: list[Any] = []
    descent = 0

    def visit(item: Any) -> Any:
        nonlocal descent
        descent += 1
        if isinstance(item, Token):
            descent = 0
            tokens.append(item)
        if descent > MAX_OPERATOR_CHAIN or len(tokens) > MAX_TOKENS:
            return ast.VisitAction.Interrupt
        return ast.VisitAction.Advance

    root.visit(visit)
    if descent > MAX_OPERATOR_CHAIN:
        return too_large(f"an expression chains more than {MAX_OPERATOR_CHAIN:,} operators")
    if len(tokens) > MAX_TOKENS:
        return too_large(f"it has more than {MAX_TOKENS:,} tokens once its macros are expanded")
    return tokens


def _has_errors(tree: Any) -> bool:
    return any(diagnostic.isError() for diagnostic in tree.diagnostics)


def _port(port: Any, found: Findings) -> dict[str, Any]:
    typed = port.kind != ast.SymbolKind.InterfacePort
    line, column = found.place(port.location)
    # In `.count(total)` the port has no signal of its own name for a testbench to find.
    signal = getattr(port, "internalSymbol", None)
    if typed and port.name and (signal is None or signal.name != port.name):
        message = f"port {port.name} must be a signal of that name, not an expression"
        found.add("interface", message, port.location, signal=port.name)
    return {
        "name": port.name,
        "direction": _DIRECTIONS[port.direction.name] if typed else "interface",
        "width": port.type.bitWidth if typed and port.type.isIntegral else None,
        "line": line,
        "column": column,
    }


def _job() -> None:
    top, bits = os.environ["TECPATL_TOP"], map(int, os.environ["TECPATL_BITS"].split())
    result = analyse(Path("design.v").read_bytes(), top, *bits)
    Path("report.json").write_text(json.dumps(result))


if __name__ == "__main__":
    if sys.argv[1:] == ["unforked"]:
        forked.serve_unforked(_job)
    forked.serve()
    try:
        _job()
    except Exception as error:
        # On a normal exit, slang's bindings would bury this under a list of their objects.
        print(f"{type(error).__name__}: {error}", flush=True)
        os._exit(1)
    os._exit(0)  # tearing Python down takes longer than the job
