"""Download a built-in model's pinned files from Hugging Face, going on from any earlier try."""

import hashlib
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tecpatl.errors import HarnessError
from tecpatl.models.local.names import BuiltIn, PinnedFile
from tecpatl.models.progress import progress
from tecpatl.models.redaction import quote


def bytes_downloaded(weights: BuiltIn, folder: Path) -> int:
    kept = [folder / file.name for file in weights.files]
    return sum(path.stat().st_size for path in kept if path.exists())


def download(weights: BuiltIn, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with progress("Downloading") as update:

        def show_progress(_: int) -> None:
            update(bytes_downloaded(weights, folder), weights.download_bytes)

        for file in weights.files:
            _fetch(weights, file, folder / file.name, show_progress)
            _check(weights, file, folder / file.name)
        update(1, 1)


def _fetch(weights: BuiltIn, file: PinnedFile, path: Path, on_chunk: Callable[[int], None]) -> None:
    """`hf_hub_download` would start a 5 GB file afresh after an interruption."""
    from huggingface_hub import hf_hub_url
    from huggingface_hub.file_download import http_get

    bar: Any = lambda **_: nullcontext(SimpleNamespace(update=on_chunk))  # noqa: E731
    with path.open("ab") as sink:
        if sink.tell() >= file.size:
            return
        try:
            http_get(
                hf_hub_url(weights.repository, file.name, revision=weights.revision),
                sink,
                resume_size=sink.tell(),
                expected_size=file.size,
                tqdm_class=bar,
            )
        except Exception as error:  # The hub's errors and those of its transports share no base.
            raise HarnessError(
                f"Cannot download {file.name} of {weights.repository}: {quote(error)}\n"
                "Check the network and try again: what has come is kept. "
                "HF_ENDPOINT names a mirror."
            ) from error


def _check(weights: BuiltIn, file: PinnedFile, path: Path) -> None:
    with path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    if digest != file.sha256:
        path.unlink()
        raise HarnessError(
            f"{file.name} of {weights.repository} does not have its pinned hash, and was deleted.\n"
            "Try again, and check HF_ENDPOINT if it is set."
        )
