"""What a run on a model would need, found with no download and no call to the model."""

from dataclasses import dataclass

from tecpatl.models.local.names import LocalName, is_local, parse_local
from tecpatl.models.local.storage import Storage, own_storage, users_storage
from tecpatl.models.protocol import ModelSettings, Price
from tecpatl.models.providers import find_route, is_ollama, users_ollama
from tecpatl.models.registry import check_model, is_litellm, open_model


@dataclass(frozen=True)
class Preflight:
    model: str
    billed: bool
    price: Price | None = None
    storage: Storage | None = None
    """Only for a model under Ollama."""


def preflight(name: str, settings: ModelSettings) -> Preflight:
    """Raises what a run would for a bad name, a missing key or an Ollama that does not answer."""
    check_model(name, settings)
    if is_local(name):
        model, address = parse_local(name), users_ollama()
        storage = users_storage(model, address) if address else own_storage(model)
        return Preflight(model.name, billed=False, storage=storage)
    if not is_litellm(name):
        with open_model(name, settings) as opened:
            return Preflight(opened.name, opened.billed)
    route = find_route(name, settings)
    if is_ollama(name) and route.api_base:
        storage = users_storage(LocalName(name, route.model, None), route.api_base)
        return Preflight(name, billed=False, storage=storage)
    return Preflight(name, route.billed, route.price)
