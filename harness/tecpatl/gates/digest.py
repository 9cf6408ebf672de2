"""A digest of the judge's own source, which changes far more often than the package's version."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]

_SHARED = (
    "gates/**/*",
    "tasks/**/*",
    "testbench/**/*",
    "tools/*.py",
    "tools/pins/verilator.json",
    "errors.py",
    "templating.py",
)
_REPLY_READERS = (
    "extraction",
    "file_names",
    "spacing",
    "passages",
    "quotes",
    "reasoning",
    "reply",
    "tool_calls",
)
SOURCES = {
    "task": (*_SHARED, *(f"agent/{name}.py" for name in _REPLY_READERS)),
    "core": (*_SHARED, "cpu/**/*", "tournament/referee.py", "tournament/rule.py"),
}
"""By the kind of run. The versions of outside tools are recorded beside the digest."""

_LEFT_BY_PROGRAMS = (".pyc", ".orig", ".rej", ".bak", "~", "#")


@cache
def judge_digest(kind: str = "task") -> str:
    return digest_of(PACKAGE, SOURCES[kind])


def digest_of(package: Path, patterns: Iterable[str]) -> str:
    """The same for a checkout and a wheel, and whichever line endings git chose."""
    total = hashlib.sha256()
    for name in source_files(package, patterns):
        content = (package / name).read_bytes().replace(b"\r\n", b"\n")
        total.update(f"{name}\0".encode() + hashlib.sha256(content).digest())
    return total.hexdigest()[:16]


def source_files(package: Path, patterns: Iterable[str]) -> list[str]:
    found = (path for pattern in patterns for path in package.glob(pattern) if path.is_file())
    names = {path.relative_to(package) for path in found}
    return sorted(
        name.as_posix()
        for name in names
        if not name.name.endswith(_LEFT_BY_PROGRAMS)
        and not any(part.startswith((".", "__pycache__")) for part in name.parts)
    )
