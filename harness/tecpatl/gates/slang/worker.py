"""The child process: read design.v, write report.json."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pyslang import Bag, SourceManager, TimeScale, ast
from pyslang.parsing import PreprocessorOptions
from pyslang.syntax import SyntaxKind, SyntaxTree

from tecpatl.gates.slang.canonical import print_design
from tecpatl.gates.slang.diagnostics import sort_diagnostics
from tecpatl.gates.slang.findings import Findings
from tecpatl.gates.slang.screen import screen_directives, screen_syntax, tokens_of
from tecpatl.gates.slang.semantics import check_design
from tecpatl.gates.slang.size import MAX_GENERATE_STEPS, MAX_TOKENS, too_large
from tecpatl.tools import forked

_VERILOG_2005 = '`begin_keywords "1364-2005"\n'
_DIRECTIONS = {"In": "input", "Out": "output", "InOut": "inout", "Ref": "ref"}


def analyse(text: bytes, top_name: str) -> dict[str, Any]:
    sources = SourceManager()
    tree, old_keywords = _parse(text, sources)
    found = Findings(text, sources)
    members = getattr(tree.root, "members", [])
    modules = [m.header.name.valueText for m in members if m.kind == SyntaxKind.ModuleDeclaration]

    def report(findings: Any, ports: Any = None, texts: tuple[str, str] = ("", "")) -> Any:
        return {
            "findings": [asdict(finding) for finding in findings],
            "modules": modules,
            "ports": ports,
            "for_simulation": texts[0],
            "for_synthesis": texts[1],
        }

    tokens = tokens_of(tree.root)
    if len(tokens) > MAX_TOKENS:
        return report([too_large(f"its macros expand to more than {MAX_TOKENS:,} tokens")])
    screen_directives(tokens, found)
    if includes := found.of_kind("include"):
        return report(includes)  # any other message could tell what files this machine has
    if _has_errors(tree):
        # The parser's repairs invent constructs, so the screen would only add noise.
        sort_diagnostics(tree.diagnostics, tree.root, None, found)
        return report(found.in_order())
    screen_syntax(tree.root, tokens, found)
    if top_name not in modules:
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
    if not found.of_kind("syntax"):
        check_design(top, found)
    ports = [_port(port, found) for port in top.body.portList]
    return report(found.in_order(), ports, print_design(tree.root, tokens, found, old_keywords))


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


def _has_errors(tree: Any) -> bool:
    return any(diagnostic.isError() for diagnostic in tree.diagnostics)


def _port(port: Any, found: Findings) -> dict[str, Any]:
    plain = port.kind == ast.SymbolKind.Port
    line, column = found.place(port.location)
    return {
        "name": port.name,
        "direction": _DIRECTIONS[port.direction.name] if plain else "interface",
        "width": port.type.bitWidth if plain and port.type.isIntegral else None,
        "line": line,
        "column": column,
    }


if __name__ == "__main__":
    forked.serve()
    result = analyse(Path("design.v").read_bytes(), os.environ["TECPATL_TOP"])
    Path("report.json").write_text(json.dumps(result))
    os._exit(0)  # tearing Python down takes longer than the job
