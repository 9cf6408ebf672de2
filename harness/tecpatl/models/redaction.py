"""Clean a provider's words of keys, user names and paths before they reach a trace."""

import os
import re
from pathlib import Path

_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.I)
# Shorter values are switches such as "1" or "true", which occur in harmless text.
_SHORTEST_SECRET = 8

_PATTERNS = [
    (re.compile(r"\b[a-z][a-z0-9+.-]{1,15}://[^\s\"'<>]*[^\s\"'<>.,;:)]"), "[address]"),
    (re.compile(r"\bBearer\s+[\w.~+/=*-]{8,}"), "Bearer [key]"),
    # Providers echo a refused key, often with its middle starred out.
    (re.compile(r"\b(?:sk-|gsk_|xai-|hf_|AIza)[\w*-]{6,}"), "[key]"),
    (re.compile(r"\borg[-_][A-Za-z0-9]{12,}"), "[account]"),
    (re.compile(r"(?<![\w.+-])[\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)+"), "[account]"),
    (re.compile(r"(?<![\w.\]/-])~?(?:/[\w.@+-]+){2,}/?"), "[path]"),
]


def redact(text: str, *secrets: str | None) -> str:
    """Remove `secrets`, the values of variables named like secrets, and what looks private."""
    named = [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    known = [s.strip() for s in [*secrets, *named] if s and len(s.strip()) >= _SHORTEST_SECRET]
    for secret in sorted(known, key=len, reverse=True):
        text = text.replace(secret, "[key]")
    for pattern, stand_in in _PATTERNS:
        text = pattern.sub(stand_in, text)
    return text


def quote(words: object, *secrets: str | None) -> str:
    """Another program's words as one short, clean line."""
    printable = "".join(c if c.isprintable() else " " for c in redact(str(words), *secrets))
    line = " ".join(printable.split())
    if user := Path.home().name:
        line = re.sub(rf"(?<![\w-]){re.escape(user)}(?![\w-])", "[user]", line)
    # Cut last: half a key would no longer be recognised.
    return line if len(line) <= 300 else line[:297] + "..."
