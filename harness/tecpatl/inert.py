"""Text from models and designs is shown, never obeyed."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Spell out the characters that a terminal would obey, or that reorder text on a page."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
