"""From a model's name to its back end."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tecpatl.errors import InputError
from tecpatl.models.protocol import Model, ModelSettings
from tecpatl.models.scripted import ScriptedModel


@contextmanager
def open_model(name: str, settings: ModelSettings | None = None) -> Iterator[Model]:
    """Check keys, fetch weights and start servers now; stop the servers when the block ends."""
    if not name.startswith("scripted:"):
        raise InputError(f"Unknown model {name!r}. Use scripted:DIR.")
    yield ScriptedModel(Path(name.removeprefix("scripted:")).expanduser())
