"""Unpack an artifact's zip: only the files that are read, and only into the folder given."""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from tecpatl.errors import InputError

MOST_BYTES = 2 << 30


def unpack(archive: Path, folder: Path, wanted: Callable[[PurePosixPath], bool]) -> None:
    """zipfile makes no links, and reads no more of a member than the size that it declares."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = []
            for member in zipped.infolist():
                path = PurePosixPath(member.filename)
                if path.is_absolute() or ".." in path.parts:
                    raise InputError(f"{archive.name} names {str(path)!r}, outside the archive.")
                if wanted(folder.name / path):
                    members.append(member)
            if sum(member.file_size for member in members) > MOST_BYTES:
                raise InputError(f"{archive.name} unpacks to more than {MOST_BYTES >> 20} MiB.")
            zipped.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{archive.name} cannot be unpacked: {error}. Fetch it again.") from error
