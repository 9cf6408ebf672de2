"""Expected errors. Each message names the cause and the cure, in one or two lines.

A rejected design is not an error: it is a result.
"""


class TecpatlError(Exception):
    """The base of every expected error."""

    exit_status = 3


class InputError(TecpatlError):
    """The user's arguments or files are wrong."""

    exit_status = 2


class HarnessError(TecpatlError):
    """The harness, a tool or a provider fell short. Never the design's fault."""
