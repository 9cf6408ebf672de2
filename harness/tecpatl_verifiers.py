"""verifiers finds a taskset only in a top-level module, among the names in its `__all__`.

The harness beside it becomes the default. It is plain chat, where verifiers' own has a shell.
"""

from verifiers.v1.harnesses.null import NullHarness

from tecpatl.adapters.verifiers import TecpatlTaskset

__all__ = ["NullHarness", "TecpatlTaskset"]
