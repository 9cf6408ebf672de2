"""Apply the search-and-replace blocks of a reply. Nothing here touches the disk."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tecpatl.agent.reasoning import answer_of
from tecpatl.tournament.sandbox import Files, changed, require_allowed

_OPEN, _MIDDLE, _CLOSE = (
    re.compile(rf"[ \t]*{marker}[ \t]*\n?")
    for marker in ("<{4,} *SEARCH(.*)", "={5,}", ">{4,} *REPLACE")
)
_STRAY = re.compile(r"[ \t]*(?:<+ *SEARCH|>+ *REPLACE)")
_HEADING = re.compile(
    r"[\s#*`>/-]*?(?:\d+\. )?(?:\**(?:(?:new|create|edit|delete|file|path)\W+?)+)?[\s*`]*"
    r"([^\s*`:./]*+[./][^\s*`:]*\w)[\s*`:]*(?:\([\w ]+\)[\s*:]*)?",
    re.I,
)
_LONGEST_HEADING = 200
_MENTION = re.compile(r"(?<![\w./-])[\w./-]+\.(?:s?vh?|py)\b")


class EditError(Exception):
    """The message is for the model."""


class NoEditError(EditError):
    """The reply does not try to change anything."""


class Edit(NamedTuple):
    path: str
    old: str
    new: str


def apply_edits(reply: str, files: Files, core: str) -> dict[str, str]:
    """All of them or none. An empty `old` writes the whole file, or deletes it if `new` is too."""
    answer = answer_of(reply).text
    edits = [edit._replace(path=_within(edit.path, core)) for edit in read_edits(answer)]
    if not edits:
        raise NoEditError("The reply has no SEARCH/REPLACE block.")
    for edit in edits:
        require_allowed(edit.path)
    result = dict(files)
    for number, (path, old, new) in enumerate(edits, 1):
        if old.strip() or not new.strip():
            if path not in result:
                raise EditError(f"Block {number}: there is no file {path}.")
            new = _replaced(result[path], old, new, f"Block {number}, in {path}")
        result[path] = new
    return {path: text for path, text in result.items() if text.strip() or files.get(path) == text}


def as_edits(before: Files, after: Files) -> str:
    """The reply that writes each changed file whole."""
    return "\n".join(
        f"{path}\n<<<<<<< SEARCH\n=======\n{after.get(path, '')}>>>>>>> REPLACE\n"
        for path in changed(before, after)
    )


def read_edits(reply: str) -> Iterator[Edit]:
    lines, path = iter(re.findall(r".*\n|.+", reply)), None

    def until(marker: re.Pattern[str]) -> str:
        taken: list[str] = []
        for line in lines:
            if marker.fullmatch(line):
                return "".join(taken)
            if any(other.fullmatch(line) for other in (_OPEN, _MIDDLE, _CLOSE)):
                break
            taken.append(line)
        raise EditError(f"A block for {path} lacks its ======= or its >>>>>>> REPLACE.")

    above: list[str] = []
    for line in lines:
        if opened := _OPEN.fullmatch(line):
            named, above = _named([*above, opened[1]]), []
            path = named or path
            old, new = until(_MIDDLE), until(_CLOSE)
            # A block may go on in the file before it, but never replace all of that by a guess.
            if path is None or not (named or old.strip()):
                raise EditError("A block has no file's path on a line of its own above it.")
            yield Edit(path, old, new)
        elif _STRAY.match(line):
            raise EditError(f"This line opens or closes no block: {line.strip()[:100]}")
        else:
            above.append(line)


def _named(lines: list[str]) -> str | None:
    """The last heading, or else the one file that the text mentions."""
    short = (line for line in lines if len(line) <= _LONGEST_HEADING)
    if headings := [match[1] for line in short if (match := _HEADING.fullmatch(line))]:
        return headings[-1]
    mentioned = set(_MENTION.findall(" ".join(lines)))
    return mentioned.pop() if len(mentioned) == 1 else None


def _within(path: str, core: str) -> str:
    """The other honest ways to name a file of this core."""
    path = path.removeprefix("./").removeprefix(f"cores/{core}/")
    return f"rtl/{path}" if re.fullmatch(r"[^/]+\.s?vh?", path) else path


def _replaced(text: str, old: str, new: str, where: str) -> str:
    """Whole lines match, however they are spaced."""
    if not old.strip():
        return new
    lines = re.findall(r".*\n|.+", text)
    wanted, words = [line.split() for line in old.splitlines()], [line.split() for line in lines]
    places = [n for n in range(len(lines)) if words[n : n + len(wanted)] == wanted]
    if len(places) == 1:
        return "".join([*lines[: places[0]], new, *lines[places[0] + len(wanted) :]])
    found = f"match in {len(places)} places; add a line" if places else "are not there"
    raise EditError(f"{where}: the lines to search for {found}.\n{old[:600].rstrip()}")
