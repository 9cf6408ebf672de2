"""What is known of the committed traces, and is not recorded in them. See docs/dataset.md."""

from tecpatl.dataset.run import Run

_MODEL_DIGEST = "92f6eb7e9bd5b33d5050523b1730daaf1c5e0a1868f5e149ccae6167a5de515a"
_IN_USE_FROM, _IN_USE_UNTIL = "2026-12-26T00:00", "2026-12-27T07:00"


def may_be_from_altered_server(run: Run) -> bool:
    """The altered Ollama gave the same version as the real one, so only the date tells."""
    is_that_model = run.head.model_identity.get("digest") == _MODEL_DIGEST
    return is_that_model and _IN_USE_FROM <= run.head.time < _IN_USE_UNTIL
