"""What a request asks for beside its messages, kept to what the provider will take."""

from typing import Any

from tecpatl.models.protocol import SAMPLING, ModelSettings
from tecpatl.models.providers import OLLAMA, Route, load_litellm

_LEAST_THINKING_TOKENS = 1024
_NO_SAMPLING: dict[str, Any] = dict.fromkeys(SAMPLING)


def request_options(route: Route, settings: ModelSettings) -> dict[str, Any]:
    is_ollama = route.provider == OLLAMA
    options: dict[str, Any] = {
        "model": f"{route.provider}/{route.model}",
        "api_base": route.api_base,
        "api_key": route.key,
        **_sampling(route, settings),
        "max_tokens": settings.max_tokens or _default_max_tokens(route, settings),
        "reasoning_effort": settings.reasoning_effort,
        "timeout": settings.timeout_seconds or (3600 if is_ollama or not route.billed else 600),
        "tools": [{"type": "function", "function": tool} for tool in settings.tools] or None,
        "drop_params": True,
        # The client's own retries ignore what we know: see retry.py.
        "max_retries": 0,
    }
    if is_ollama:
        # Otherwise Ollama drops part of a long prompt without a word, before or as it replies.
        options["extra_body"] = {"truncate": False, "shift": False}
    elif _is_claude(route) and settings.reasoning_effort not in (None, "none"):
        options |= _claudes_thinking(route, settings.reasoning_effort, options["max_tokens"])
    return {name: value for name, value in options.items() if value is not None}


def _sampling(route: Route, settings: ModelSettings) -> dict[str, float]:
    """litellm drops what a provider lacks only of OpenAI's settings. It passes the others on."""
    if route.provider == OLLAMA:
        # litellm would send `frequency_penalty` as `repeat_penalty`, which is on another scale.
        kept = {n: value for n, value in settings.sampling.items() if n != "frequency_penalty"}
        return {name.replace("repetition", "repeat"): value for name, value in kept.items()}
    unknown: tuple[str, ...] = ()
    if _is_claude(route) or route.provider in ("gemini", "vertex_ai"):
        unknown = ("min_p", "repetition_penalty")
    elif route.provider == "azure" or (route.provider == "openai" and not route.api_base):
        unknown = ("top_k", "min_p", "repetition_penalty")
    return {name: value for name, value in settings.sampling.items() if name not in unknown}


def _is_claude(route: Route) -> bool:
    return route.provider == "anthropic" or "claude" in route.model


def _claudes_thinking(route: Route, effort: str | None, max_tokens: int | None) -> dict[str, Any]:
    """Anthropic refuses sampling settings with thinking, and a budget not below `max_tokens`."""
    mapped = load_litellm().get_optional_params(
        route.model, custom_llm_provider=route.provider, reasoning_effort=effort, drop_params=True
    )
    if not mapped.keys() & {"thinking", "reasoning_effort"}:
        return {}  # litellm does not know that this model thinks, and will not ask it to
    budget = (mapped.get("thinking") or {}).get("budget_tokens")
    if not (budget and max_tokens and budget >= max_tokens):
        return _NO_SAMPLING
    if max_tokens <= _LEAST_THINKING_TOKENS:
        return {"reasoning_effort": None}
    # Half, so that the answer has room too.
    thinking = {"type": "enabled", "budget_tokens": max(max_tokens // 2, _LEAST_THINKING_TOKENS)}
    return _NO_SAMPLING | {"reasoning_effort": None, "thinking": thinking}


def _default_max_tokens(route: Route, settings: ModelSettings) -> int | None:
    """A priced call needs a bound. An unknown server may refuse one that is past its context."""
    if route.provider == OLLAMA:
        return 8192
    if not (route.billed and route.price):
        return None
    wanted = 32768 if _will_think(route, settings.reasoning_effort) else 16384
    return min(wanted, route.longest_reply or wanted)


def _will_think(route: Route, effort: str | None) -> bool:
    listed = route.listed
    if effort not in (None, "none") or listed.get("thinking_always_on"):
        return True
    if _is_claude(route):
        return effort is None and bool(listed.get("thinking_on_by_default"))
    if not listed.get("supports_reasoning"):
        return False
    if effort == "none":
        return not listed.get("supports_none_reasoning_effort")
    return listed.get("default_reasoning_effort") != "none"
