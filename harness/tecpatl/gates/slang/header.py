"""What the child process tells of the top module's parameters. This needs no slang to import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Declared:
    name: str
    default: int | None
    """None where it is not a whole number."""
    span: Sequence[int] | None
    """Of its default value in `Header.text`. None where an instance cannot give it a number."""
    is_used: bool
    line: int | None
    column: int | None


@dataclass(frozen=True)
class Header:
    parameters: tuple[Declared, ...] = ()
    text: str = ""
    """The whole design with its macros expanded, and each token on its own line."""

    def overridden(self, values: Mapping[str, int]) -> str:
        """The design with these values as its defaults, which is what `#(.W(5))` makes of it.

        The language treats an override as it treats a default: it takes the parameter's type, or
        else gives it one, and other parameters follow from it. Done in the text, it is the same
        in every tool.
        """
        text = self.text
        places = [(*p.span, values[p.name]) for p in self.parameters if p.span and p.name in values]
        for start, end, value in sorted(places, reverse=True):
            breaks = "\n" * text.count("\n", start, end)
            text = text[:start] + str(value).ljust(end - start) + breaks + text[end:]
        return text
