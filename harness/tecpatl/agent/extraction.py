"""Take the final design out of a reply: its top module, and all that this needs."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tecpatl.agent.passages import (
    Definition,
    Passage,
    passages,
    without_comments,
    without_reasoning,
)

_EMPTY_CONDITIONAL = re.compile(r"^[ \t]*`ifn?def[ \t]+\w+\s*`endif\b.*", re.M)


@dataclass(frozen=True)
class Extraction:
    verilog: str | None
    cut_off: bool = False
    """There is no design because the reply ends in the middle of it, or of its reasoning."""


def extract(reply: str, module: str) -> Extraction:
    """The last whole definition of each name wins. Testbenches and examples are left behind."""
    answer, cut_in_reasoning = without_reasoning(re.sub(r"\r\n?", "\n", reply.lstrip("\ufeff")))
    found = passages(answer)
    every = [definition for passage in found for definition in passage.definitions]
    # Sorted so that a heading or a sketch, quoted in an explanation, replaces no design.
    final = {d.name: d for d in sorted(every, key=lambda d: d.complete and not _is_sketch(d))}
    if (top := final.get(module) or _likely_top(final)) is None:
        return Extraction(None, cut_in_reasoning)

    needed = _needed([top], final)
    last = found[-1].definitions[-1] if found[-1].definitions else None
    if last and not last.complete and found[-1].open_ended and final[last.name] in needed:
        return Extraction(None, cut_off=True)  # an earlier draft is not what the model meant

    home = next(passage for passage in found if top in passage.definitions)
    # Outside its modules, a passage may import a package or use a macro.
    glue = Definition("macro", "", 0, _without(home, home.definitions), True)
    needed = _needed([top, glue], final)
    unwanted = [d for d in home.definitions if d not in needed and d.kind != "macro"]
    elsewhere = [d for d in every if d in needed and d not in home.definitions]
    elsewhere.sort(key=lambda d: ("macro", "package", "interface", "module").index(d.kind))
    own = _design_in(home, _unconditional(home, unwanted))
    parts = [
        *(d.text for d in elsewhere if d.kind != "module"),
        textwrap.dedent(_EMPTY_CONDITIONAL.sub("", own) if unwanted else own),
        *(d.text for d in elsewhere if d.kind == "module"),
    ]
    return Extraction("\n\n".join(part.strip() for part in parts) + "\n")


def _is_sketch(definition: Definition) -> bool:
    """A module with an ellipsis, or with ports and nothing else."""
    if definition.kind != "module":
        return False
    body = definition.code.partition(";")[2]
    return "..." in definition.code or not re.search(r"[=(]", body)


def _uses(definition: Definition) -> set[str]:
    return set(re.findall(r"[A-Za-z_][\w$]*", definition.code)) - {definition.name}


def _likely_top(final: Mapping[str, Definition]) -> Definition | None:
    """No module has the right name. Lint will say so, of the one that looks most like a design."""
    modules = [d for d in final.values() if d.kind == "module"]
    designs = [d for d in modules if re.search(r"\boutput\b", d.code)]
    roots = [d for d in designs if not any(d.name in _uses(other) for other in designs)]
    return next(reversed(roots or designs or modules), None)


def _needed(roots: list[Definition], final: Mapping[str, Definition]) -> list[Definition]:
    needed = list(roots)
    for definition in needed:
        used = [final[name] for name in sorted(_uses(definition) & final.keys())]
        needed += [d for d in used if d not in needed and _refers(definition, d)]
    return needed


def _refers(user: Definition, used: Definition) -> bool:
    """A signal may share a module's name, so a module counts only where it is instantiated."""
    instance = rf"\b{re.escape(used.name)}\b\s*(?:#|\w+\s*[(\[]|\()"
    return used.kind != "module" or bool(re.search(instance, user.code))


def _unconditional(home: Passage, unwanted: list[Definition]) -> list[Definition]:
    """Two definitions in the arms of an `ifdef are one design, and the preprocessor chooses."""
    names = [definition.name for definition in home.definitions]
    branches = re.search(r"`els(?:e|if)\b", _without(home, home.definitions))
    return [d for d in unwanted if not (branches and names.count(d.name) > 1)]


def _design_in(home: Passage, dropped: list[Definition]) -> str:
    """What follows the design goes too, if it is a testbench's trimmings or prose with no fence."""
    kept = [d for d in home.definitions if d not in dropped]
    last = max(kept, key=lambda d: (d.kind != "macro", d.start))
    end, text = last.start + len(last.text), _without(home, dropped)
    after = [d for d in dropped if d.start >= end]
    tail = _without(home, after)[end:]
    if ";" in without_comments(tail) or not (after or home.open_ended):
        return text
    text = text.removesuffix(tail)
    code = without_comments(text)
    still_open = len(re.findall(r"`ifn?def\b", code)) - code.count("`endif")
    return text + "\n`endif" * min(still_open, len(re.findall(r"`endif\b", tail)))


def _without(passage: Passage, definitions: Iterable[Definition]) -> str:
    text = passage.text
    for definition in sorted(definitions, key=lambda d: -d.start):
        text = text[: definition.start] + text[definition.start + len(definition.text) :]
    return text
