"""How many tokens a model can hold."""

from tecpatl.models.local.names import is_local, parse_local
from tecpatl.models.protocol import ModelSettings
from tecpatl.models.providers import find_route
from tecpatl.models.registry import is_litellm


def context_tokens(name: str, settings: ModelSettings) -> int | None:
    """None where neither we nor litellm list it. Its server then refuses too long a prompt."""
    if is_local(name):
        weights = parse_local(name).built_in
        return weights.context_tokens if weights else None
    return find_route(name, settings).context_tokens if is_litellm(name) else None
