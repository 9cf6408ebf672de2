"""Take the final design out of a reply: its top module, and all that this needs."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tecpatl.agent.file_names import Part, parts_of
from tecpatl.agent.passages import Definition, Passage, passages, without_comments
from tecpatl.agent.quotes import without_quote_marks
from tecpatl.agent.reasoning import answer_of
from tecpatl.agent.tool_calls import has_tool_call
from tecpatl.tasks.design import HEADER_SUFFIXES, MAX_FILES, Design
from tecpatl.tasks.linking import candidates, included_by

MAX_REPLY_CHARACTERS = 2_000_000
"""About four times the longest reply that providers allow, 128,000 tokens."""

_EMPTY_CONDITIONAL = re.compile(r"^[ \t]*`ifn?def[ \t]+\w+\s*`endif\b.*", re.M)
_NAME = re.compile(r"[A-Za-z_][\w$]*")
_INSTANTIATED = re.compile(r"(?<![\w$])[A-Za-z_][\w$]*+(?=\s*(?:#|\w+\s*[(\[]|\())")


@dataclass(frozen=True)
class Extraction:
    verilog: str | None
    """The `text` of a `Design`, which may be several files."""
    cut_off: bool = False
    """There is no design because the reply ends in the middle of it, or of its reasoning."""
    tool_call: bool = False
    """There is no design, and the reply calls a tool."""
    too_long: bool = False
    """The reply was not read."""


def extract(reply: str, module: str) -> Extraction:
    """The last whole definition of each name wins. Testbenches and examples are left behind."""
    if len(reply) > MAX_REPLY_CHARACTERS:
        return Extraction(None, too_long=True)
    if (stored := Design.of(reply)).has_names:  # as in a trace, where a header has no fence
        return Extraction(stored.text)
    answer = answer_of(re.sub(r"\r\n?", "\n", reply.lstrip("\ufeff")))
    found = _final_design(passages(without_quote_marks(answer.text)), module)
    if found.verilog and not _is_from_a_string(found.verilog):
        return found
    if answer.calls_a_tool or has_tool_call(answer.text):
        return Extraction(None, tool_call=True)
    return found if found.verilog else Extraction(None, found.cut_off or answer.cut_in_reasoning)


def _is_from_a_string(verilog: str) -> bool:
    """Such as a tool's argument in JSON, where the ends of lines are escaped."""
    return "\n" not in verilog.strip() and "\\n" in verilog


def _final_design(found: list[Passage], module: str) -> Extraction:
    every = [definition for passage in found for definition in passage.definitions]
    final = _final(every)
    if (top := final.get(module) or _likely_top(final)) is None:
        return Extraction(None)

    needed = _needed([top], final)
    last = found[-1].definitions[-1] if found[-1].definitions else None
    if last and not last.complete and found[-1].open_ended and final[last.name] in needed:
        return Extraction(None, cut_off=True)  # an earlier draft is not what the model meant

    if several := _final_files(parts_of(found), top.name):
        return Extraction(several.text)

    home = next(passage for passage in found if top in passage.definitions)
    # Outside its modules, a passage may import a package or use a macro.
    glue = Definition("macro", "", 0, _without(home, home.definitions), True)
    needed = _needed([top, glue], final)
    unwanted = [d for d in home.definitions if d not in needed and d.kind != "macro"]
    away = needed - {*home.definitions}
    elsewhere = [d for d in every if d in away]
    elsewhere.sort(key=lambda d: ("macro", "package", "interface", "module").index(d.kind))
    own = _design_in(home, _unconditional(home, unwanted))
    parts = [
        *(d.text for d in elsewhere if d.kind != "module"),
        textwrap.dedent(_EMPTY_CONDITIONAL.sub("", own) if unwanted else own),
        *(d.text for d in elsewhere if d.kind == "module"),
    ]
    return Extraction("\n\n".join(part.strip() for part in parts) + "\n")


def _final(every: Iterable[Definition]) -> dict[str, Definition]:
    # Sorted so that a heading or a sketch, quoted in an explanation, replaces no design.
    return {d.name: d for d in sorted(every, key=lambda d: d.complete and not _is_sketch(d))}


def _final_files(parts: list[Part], top: str) -> Design | None:
    """None unless the design needs two named blocks, or includes a named one."""
    latest = {part.name: part for part in parts if part.name}
    homes = {definition: part for part in parts for definition in part.passage.definitions}
    final = _final(homes)
    if not 0 < len(latest) <= MAX_FILES or top not in final:
        return None
    needed, included = {final[top]}, set[Part]()
    kept = {homes[final[top]]: ""}
    if latest.keys() - {homes[final[top]].name}:
        kept |= {part: "" for part in latest.values() if _is_shared(part)}
    for _ in range(MAX_FILES):
        kept = {part: _needed_of(part, needed) for part in kept}
        included |= {
            latest[name]
            for part, text in kept.items()
            for wanted in included_by(text)
            for name in candidates(wanted, part.name, [*latest])
        }
        if included - kept.keys():
            kept |= dict.fromkeys(included, "")
            continue
        # A testbench may define a macro again, so those that the design has are not sought.
        own = {d.name for part in kept for d in part.passage.definitions if d.kind == "macro"}
        sought = {name: d for name, d in final.items() if d.kind != "macro" or name not in own}
        users = [Definition("macro", "", 0, text, True) for text in kept.values()]
        if not (new := _needed(users, sought) - needed - {*users}):
            break
        needed |= new
        kept |= {homes[definition]: "" for definition in new}
    if len({part.block for part in kept if part.name}) < 2 and not (included and len(kept) > 1):
        return None
    files: dict[str, str] = {}
    for part in filter(kept.get, parts):
        unnamed = next((d.name for d in part.passage.definitions if d in needed), top)
        name = part.name or f"{unnamed}.sv"
        files[name] = files.get(name, "") + textwrap.dedent(kept[part]).strip("\n").rstrip() + "\n"
    return Design.of(files)


def _is_shared(part: Part) -> bool:
    """A source file of types and constants, outside any package."""
    code = without_comments(part.passage.text)
    return (
        not (part.name or "").endswith(HEADER_SUFFIXES)
        and all(definition.kind == "macro" for definition in part.passage.definitions)
        and bool(re.match(r"(?:\s|`.*)*+typedef\b", code))
    )


def _needed_of(part: Part, needed: set[Definition]) -> str:
    passage = part.passage
    unwanted = [d for d in passage.definitions if d not in needed and d.kind != "macro"]
    return _without(passage, _unconditional(passage, unwanted))


def _is_sketch(definition: Definition) -> bool:
    """A module with an ellipsis, or with ports and nothing else."""
    if definition.kind != "module":
        return False
    body = definition.code.partition(";")[2]
    return "..." in definition.code or not re.search(r"[=(]", body)


def _uses(definition: Definition) -> set[str]:
    return set(_NAME.findall(definition.code)) - {definition.name}


def _likely_top(final: Mapping[str, Definition]) -> Definition | None:
    """No module has the right name. Lint will say so, of the one that looks most like a design."""
    modules = [d for d in final.values() if d.kind == "module"]
    designs = [d for d in modules if re.search(r"\boutput\b", d.code)]
    used = {name for design in designs for name in _uses(design)}
    roots = [d for d in designs if d.name not in used]
    return next(reversed(roots or designs or modules), None)


def _needed(roots: list[Definition], final: Mapping[str, Definition]) -> set[Definition]:
    """A signal may share a module's name, so a module counts only where it is instantiated."""
    needed, waiting = set(roots), list(roots)
    while waiting:
        user = waiting.pop()
        instantiated = set(_INSTANTIATED.findall(user.code))
        named = (final[name] for name in _uses(user) if name in final)
        new = {d for d in named if d.kind != "module" or d.name in instantiated} - needed
        needed |= new
        waiting += new
    return needed


def _unconditional(home: Passage, unwanted: list[Definition]) -> list[Definition]:
    """Two definitions in the arms of an `ifdef are one design, and the preprocessor chooses."""
    names = Counter(definition.name for definition in home.definitions)
    branches = re.search(r"`els(?:e|if)\b", _without(home, home.definitions))
    return [d for d in unwanted if not (branches and names[d.name] > 1)]


def _design_in(home: Passage, dropped: list[Definition]) -> str:
    """What follows the design goes too, if it is a testbench's trimmings or prose with no fence."""
    kept = {*home.definitions} - {*dropped}
    last = max(kept, key=lambda d: (d.kind != "macro", d.start))
    end, text = last.end, _without(home, dropped)
    after = [d for d in dropped if d.start >= end]
    tail = _without(home, after)[end:]
    if ";" in without_comments(tail) or not (after or home.open_ended):
        return text
    text = text.removesuffix(tail)
    code = without_comments(text)
    still_open = len(re.findall(r"`ifn?def\b", code)) - code.count("`endif")
    return text + "\n`endif" * min(still_open, len(re.findall(r"`endif\b", tail)))


def _without(passage: Passage, definitions: Iterable[Definition]) -> str:
    kept, position = [], 0
    for definition in sorted(definitions, key=lambda d: d.start):
        kept.append(passage.text[position : definition.start])
        position = definition.end
    return "".join([*kept, passage.text[position:]])
