"""Any model behind an HTTP API, through litellm."""

import hashlib
import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from itertools import count
from typing import Any

from tecpatl.models.progress import announce
from tecpatl.models.protocol import Message, ModelSettings, Price, ProviderError, Reply
from tecpatl.models.providers import OLLAMA, Route, load_litellm
from tecpatl.models.retry import wait_or_give_up

_CONTEXT_STEP = 8192
# A shorter key is a placeholder such as "password", which a design may well hold.
_SHORTEST_REAL_KEY = 20
# How a request shows that it carries a setting, in any provider's words.
_SIGNS = {"temperature": "temperature", "reasoning_effort": "think|reason|effort"}
# The parts of a request that are not parameters, in each provider's words.
_NOT_PARAMETERS = {"model", "messages", "system", "contents", "system_instruction"}
_NOT_PARAMETERS |= {"input", "instructions", "prompt", "stream"}
_END_OF_DESIGN = "endmodule\n```"


class ApiModel:
    scripted = False

    def __init__(
        self,
        name: str,
        route: Route,
        settings: ModelSettings,
        *,
        identity: Mapping[str, str] | None = None,
        extra_options: Mapping[str, object] | None = None,
        stop_after_design: bool = False,
    ) -> None:
        # Some servers name a model by the path of its weights.
        self.name = re.sub(r"//.*/(?=.)", "/", name)
        self.provider = route.provider
        if settings.api_base:
            self.provider += "-" + hashlib.sha256(settings.api_base.encode()).hexdigest()[:6]
        self.billed = route.billed
        self.identity: Mapping[str, str] = {**(identity or {}), "litellm": version("litellm")}
        self._route = route
        self._own_price = settings.price
        self._options: dict[str, Any] = {**_options(route, settings), **(extra_options or {})}
        if stop_after_design:
            self._options["stop"] = [_END_OF_DESIGN]
        self._unconfirmed = {name: _SIGNS[name] for name in _SIGNS if name in self._options}
        self._not_before = 0.0
        """Shared by all threads: a provider that asks one to wait is asking them all."""

    def worst_case_usd(self, messages: Sequence[Message]) -> float | None:
        if not self.billed:
            return 0.0
        if self._route.price is None:
            return None
        return self._route.price.cost_usd(_most_tokens(messages), self._options["max_tokens"])

    def complete(self, messages: Sequence[Message], *, seed: int | None) -> Reply:
        for tries in count(1):
            while (remaining := self._not_before - time.monotonic()) > 0:
                time.sleep(remaining)
            try:
                return self._call(messages, seed)
            except ProviderError:
                raise
            except Exception as error:  # litellm's exceptions share no base class.
                wait = wait_or_give_up(error, tries, self.name, self._route.key)
            if wait >= 5:
                announce(f"{self.name} is busy. Trying again in {wait:.0f} s.")
            self._not_before = max(self._not_before, time.monotonic() + wait)
        raise AssertionError

    def _call(self, messages: Sequence[Message], seed: int | None) -> Reply:
        litellm = load_litellm()
        sent: dict[str, object] = {}
        answered: dict[str, Any] = {}

        def note_exchange(details: dict[str, Any]) -> None:
            if details.get("log_event_type") == "pre_api_call":
                sent.update(_parameters(details["additional_args"]["complete_input_dict"]))
            elif self._route.provider == OLLAMA and details.get("original_response"):
                answered.update(json.loads(details["original_response"]))

        options = dict(self._options)
        if self._route.provider == OLLAMA:
            options["num_ctx"] = _prompt_room(messages) + options["max_tokens"]
        started = time.monotonic()
        response = litellm.completion(
            messages=[asdict(message) for message in messages],
            # Gemini takes a signed 32-bit seed, and to Ollama a negative one means none.
            seed=None if seed is None else seed % 2**31,
            logger_fn=note_exchange,
            **options,
        )
        self._say_what_was_dropped(sent)
        self._require_whole_reply(response, options)
        choice, usage = response.choices[0], response.usage
        # litellm reports zeros for a server that did not count.
        counted = bool(usage.prompt_tokens or usage.completion_tokens)
        # Ollama breaks off a reply that is stuck on one token. litellm calls that finished, and
        # makes up its counts.
        if is_broken_off := answered.get("done") is False:
            counted = False
        is_free = self._route.price == Price(0, 0)
        text = self._without_key(choice.message.content)
        is_cut = choice.finish_reason == "length" or is_broken_off
        return Reply(
            _with_its_end(text) if "stop" in options and not is_cut else text,
            reasoning=self._without_key(getattr(choice.message, "reasoning_content", "")) or None,
            truncated=is_cut,
            prompt_tokens=usage.prompt_tokens if counted else None,
            completion_tokens=usage.completion_tokens if counted else None,
            cost_usd=self._cost(response) if counted or is_free else None,
            billed=self.billed,
            parameters=sent,
            seconds=time.monotonic() - started,
        )

    def _say_what_was_dropped(self, sent: Mapping[str, object]) -> None:
        unconfirmed, self._unconfirmed = self._unconfirmed, {}
        for name, sign in unconfirmed.items():
            if sent and self._options[name] != "none" and not re.search(sign, json.dumps(sent)):
                announce(f"{self.name} does not take this {name}, so it was not sent.")

    def _require_whole_reply(self, response: Any, options: Mapping[str, Any]) -> None:
        """What the provider cut or withheld must not be judged as the model's work."""
        if not response.choices:
            raise ProviderError(f"{self.name} answered with no reply in it. Try again.")
        finish, usage = response.choices[0].finish_reason, response.usage
        if finish == "content_filter":
            raise ProviderError(f"{self.name} withheld its reply (content filter). Try again.")
        if context := options.get("num_ctx"):
            is_full = usage.prompt_tokens + usage.completion_tokens >= context
            if is_full and usage.completion_tokens < options["max_tokens"]:
                raise ProviderError(
                    f"{self.name} ran out of context after a prompt of {usage.prompt_tokens} "
                    "tokens.\nRaise --max-tokens, which widens the context."
                )

    def _without_key(self, text: str | None) -> str:
        """A gateway may report a refused key as if the model had said it."""
        key = self._route.key or ""
        return (text or "").replace(key, "[key]") if len(key) >= _SHORTEST_REAL_KEY else text or ""

    def _cost(self, response: Any) -> float | None:
        """litellm's own figure knows of cached tokens, and of providers that state a cost."""
        if not self._own_price and (cost := response._hidden_params.get("response_cost")):
            return float(cost)
        price, usage = self._route.price, response.usage
        return price.cost_usd(usage.prompt_tokens, usage.completion_tokens) if price else None


def _with_its_end(text: str) -> str:
    """A server leaves out the words that stopped it, and does not say whether they did."""
    is_in_module = text.count("```") % 2 == 1 and not text.rstrip().endswith("endmodule")
    return text + _END_OF_DESIGN if is_in_module else text


def _options(route: Route, settings: ModelSettings) -> dict[str, Any]:
    is_ollama = route.provider == OLLAMA
    options: dict[str, Any] = {
        "model": f"{route.provider}/{route.model}",
        "api_base": route.api_base,
        "api_key": route.key,
        "temperature": settings.temperature,
        "max_tokens": settings.max_tokens or _default_max_tokens(route, settings),
        "reasoning_effort": settings.reasoning_effort,
        "timeout": settings.timeout_seconds or (3600 if is_ollama or not route.billed else 600),
        "drop_params": True,
        # The client's own retries ignore what we know: see retry.py.
        "max_retries": 0,
    }
    if is_ollama:
        # Otherwise Ollama drops part of a long prompt without a word, before or as it replies.
        options["extra_body"] = {"truncate": False, "shift": False}
    return {name: value for name, value in options.items() if value is not None}


def _most_tokens(messages: Sequence[Message]) -> int:
    """No token is shorter than a byte, and a chat template adds a few to each message."""
    return sum(len(message.content.encode(errors="replace")) + 32 for message in messages)


def _prompt_room(messages: Sequence[Message]) -> int:
    """At two bytes a token, in large steps: Ollama loads the model anew for each size."""
    return _CONTEXT_STEP * (_most_tokens(messages) // 2 // _CONTEXT_STEP + 1)


def _default_max_tokens(route: Route, settings: ModelSettings) -> int | None:
    """A priced call needs a bound. An unknown server may refuse one that is past its context."""
    if route.provider == OLLAMA:
        return 8192
    if not (route.billed and route.price):
        return None
    wanted = 16384 if settings.reasoning_effort in (None, "none") else 32768
    return min(wanted, route.longest_reply or wanted)


def _parameters(request: str | bytes | dict[str, Any]) -> dict[str, object]:
    body = json.loads(request if isinstance(request, str | bytes) else json.dumps(request))
    body |= body.pop("extra_body", None) or {}
    return {name: value for name, value in body.items() if name not in _NOT_PARAMETERS}
