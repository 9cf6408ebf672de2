"""Fill a generated folder anew, without touching a file that is someone else's."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tecpatl.errors import InputError


@contextmanager
def regenerating(folder: Path, kind: str, ours: Sequence[str]) -> Iterator[Path]:
    """Gives an empty draft folder. If all goes well, its files replace those that match `ours`."""
    mark = folder / f".tecpatl-{kind}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not mark.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} holds other files. Name a new folder for the {kind}.")
        mark.touch()
    except OSError as error:
        raise InputError(f"Cannot write the {kind} in {folder}: {error.strerror}.") from error
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as name:
        yield (draft := Path(name))
        for old in [path for pattern in ours for path in folder.glob(pattern)]:
            old.unlink()
        for new in [path for path in draft.rglob("*") if path.is_file()]:
            target = folder / new.relative_to(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            new.replace(target)
