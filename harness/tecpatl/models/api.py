"""Any model behind an HTTP API, through litellm."""

import hashlib
import json
import re
import time
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from tecpatl.models.echo import Echo
from tecpatl.models.exchange import Exchange
from tecpatl.models.failures import failure, too_late
from tecpatl.models.options import request_options
from tecpatl.models.progress import announce
from tecpatl.models.protocol import (
    SAMPLING,
    Message,
    ModelSettings,
    Outage,
    Price,
    ProviderError,
    Reply,
    ToolMessage,
    is_count,
)
from tecpatl.models.providers import OLLAMA, Route, load_litellm
from tecpatl.models.receipt import Receipt, read_receipt
from tecpatl.models.redaction import quote
from tecpatl.models.retry import Backoff, Retrying
from tecpatl.models.tool_use import as_sent, most_tokens_of, read_turn

_CONTEXT_STEP = 8192
# How a request shows that it carries a setting, in any provider's words.
_SIGNS = {name: name.replace("_", "_?") for name in SAMPLING}
_SIGNS |= {
    "repetition_penalty": "repe(tition|at)_penalty",
    "reasoning_effort": "think|reason|effort",
}
# The parts of a request that are not parameters, in each provider's words.
_NOT_PARAMETERS = {"model", "messages", "system", "contents", "system_instruction"}
_NOT_PARAMETERS |= {"input", "instructions", "prompt", "stream", "stream_options"}
_END_OF_DESIGN = "endmodule\n```"

_OLLAMA_UNFINISHED = re.compile(r'"done"\s*:\s*false[^\n]*\s*$')
_STREAM = re.compile(r"\bstream", re.I)
_THINKING = re.compile(r"\s*<(think|thinking)>(.*?)</\1>(.*)", re.S)
# Ollama breaks off a reply after some thirty repeats of one token.
_STUCK_PIECES = 20
# No one else is going to mend a server on the user's own machine.
_OLLAMA_PATIENCE_SECONDS = 120.0


class ApiModel(Retrying):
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
        self._options: dict[str, Any] = {
            **request_options(route, settings),
            **(extra_options or {}),
        }
        if stop_after_design:
            self._options["stop"] = [_END_OF_DESIGN]
        self._unconfirmed = {
            name: sign
            for name, sign in _SIGNS.items()
            if getattr(settings, name) not in (None, "none")
        }
        self._settings = settings
        self._streams = True
        self.backoff = Backoff(_OLLAMA_PATIENCE_SECONDS) if route.provider == OLLAMA else Backoff()

    def worst_case_usd(self, messages: Sequence[Message]) -> float | None:
        if not self.billed:
            return 0.0
        tokens = _most_tokens(messages) + most_tokens_of(self._settings.tools)
        price = self._own_price or self._route.dearest_price(tokens)
        return price.cost_usd(tokens, self._options["max_tokens"]) if price else None

    def try_once(self, messages: Sequence[Message], *, seed: int | None) -> Reply:
        load_litellm()  # before the clock starts
        exchange = Exchange(self._options["timeout"], wants_stream=self._streams)
        try:
            with exchange.watching(), Echo(self._settings, self._route.key) as echo:
                return self._call(messages, seed, exchange, echo)
        except ProviderError:
            raise
        except Exception as error:  # litellm's exceptions share no base class.
            # OpenAI streams some models only to verified accounts.
            refuses_stream = exchange.status in (400, 422) and _STREAM.search(exchange.text)
            if not (exchange.wants_stream and refuses_stream):
                raise failure(error, exchange, self.name, self._route.key) from error
        self._streams = False
        return self.try_once(messages, seed=seed)

    def _call(
        self, messages: Sequence[Message], seed: int | None, exchange: Exchange, echo: Echo
    ) -> Reply:
        sent: dict[str, object] = {}

        def note_request(details: dict[str, Any]) -> None:
            if details.get("log_event_type") == "pre_api_call":
                sent.update(_parameters(details["additional_args"]["complete_input_dict"]))

        options: dict[str, Any] = self._options | {
            "messages": [*map(as_sent, messages)],
            # Gemini takes a signed 32-bit seed, and to Ollama a negative one means none.
            "seed": None if seed is None else seed % 2**31,
            "logger_fn": note_request,
        }
        if self._route.provider == OLLAMA:
            options["num_ctx"] = _prompt_room(messages) + options["max_tokens"]
        started = time.monotonic()
        response = self._streamed(options, exchange, echo) if exchange.wants_stream else None
        if response is None:
            response = load_litellm().completion(**options)
        self._say_what_was_dropped(sent)
        if self._settings.tools and sent and not any("tool" in key for key in sent):
            raise ProviderError(f"litellm sends no tools to {self.name}. Use chat.", fatal=True)
        body = exchange.text
        receipt = read_receipt(body)
        self._require_whole_reply(response, options, receipt)
        choice = response.choices[0]
        prompt_tokens, completion_tokens, cost_usd = self._usage(response, receipt)
        text = echo.without_key(_text_of(choice.message))
        reasoning = echo.without_key(getattr(choice.message, "reasoning_content", ""))
        if not reasoning and (parts := _THINKING.match(text)):
            _, reasoning, text = parts.groups()
        is_free = self._route.price == Price(0, 0)
        is_cut = choice.finish_reason == "length" or self._is_unfinished_by_ollama(body)
        turn, calls = read_turn(choice.message, echo) if self._settings.tools else (None, ())
        return Reply(
            _with_its_end(text) if "stop" in options and not is_cut else text,
            reasoning=reasoning or None,
            truncated=is_cut,
            prompt_tokens=prompt_tokens,
            completion_tokens=completion_tokens,
            cost_usd=0.0 if is_free else cost_usd,
            billed=self.billed,
            parameters=sent,
            seconds=time.monotonic() - started,
            calls=calls,
            turn=turn,
        )

    def _streamed(self, options: Mapping[str, Any], exchange: Exchange, echo: Echo) -> Any:
        """The reply, put together. None if the server sent it whole: the exchange then has it."""
        litellm, chunks, pieces = load_litellm(), [], []
        try:
            stream = litellm.completion(
                stream=True, stream_options={"include_usage": True}, **options
            )
            for chunk in stream:
                chunks.append(chunk)
                for delta in (choice.delta for choice in chunk.choices):
                    if piece := delta.content or getattr(delta, "reasoning_content", None):
                        pieces.append(piece.strip())
                    echo.add(delta.content or "")
        except Exception:
            if exchange.is_plain:
                return None
            if exchange.is_late or not self._is_stuck(pieces, exchange):
                raise
        has_ended = stream.received_finish_reason or stream.intermittent_finish_reason
        if exchange.is_late and not has_ended:
            raise too_late(exchange, self.name)
        if not (has_ended or self._is_stuck(pieces, exchange)):
            raise self._broken("it stops in the middle")
        response = litellm.stream_chunk_builder(chunks, messages=options["messages"])
        response._hidden_params |= stream._hidden_params
        return response

    def _is_stuck(self, pieces: Sequence[str], exchange: Exchange) -> bool:
        """Ollama ends such a stream with no last line, as if it had crashed."""
        repeats = len(pieces) >= _STUCK_PIECES and len(set(pieces[-_STUCK_PIECES:])) == 1
        return repeats and self._is_unfinished_by_ollama(exchange.text)

    def _is_unfinished_by_ollama(self, body: str) -> bool:
        return self._route.provider == OLLAMA and bool(_OLLAMA_UNFINISHED.search(body))

    def _say_what_was_dropped(self, sent: Mapping[str, object]) -> None:
        unconfirmed, self._unconfirmed = self._unconfirmed, {}
        for name, sign in unconfirmed.items():
            if sent and not re.search(sign, json.dumps(sent), re.I):
                announce(f"{self.name} does not take this {name}, so it was not sent.")

    def _require_whole_reply(
        self, response: Any, options: Mapping[str, Any], receipt: Receipt
    ) -> None:
        """What the provider cut or withheld must not be judged as the model's work."""
        if not response.choices:
            raise self._broken("there is no reply in it")
        choice, usage = response.choices[0], response.usage
        if choice.finish_reason == "content_filter":
            raise ProviderError(f"{self.name} withheld its reply (content filter). Try again.")
        if receipt.error:
            raise self._broken(f"the provider says {quote(receipt.error, self._route.key)}")
        if receipt.is_unfinished:
            raise self._broken("it stops in the middle")
        words = _text_of(choice.message) + (
            getattr(choice.message, "reasoning_content", None) or ""
        )
        if not (words.strip() or receipt.has_reply_tokens or choice.finish_reason == "length"):
            raise self._broken("it has no text and no tokens")
        if context := options.get("num_ctx"):
            is_full = usage.prompt_tokens + usage.completion_tokens >= context
            if is_full and usage.completion_tokens < options["max_tokens"]:
                raise ProviderError(
                    f"{self.name} ran out of context after a prompt of {usage.prompt_tokens} "
                    "tokens.\nRaise --max-tokens, which widens the context."
                )

    def _broken(self, how: str) -> Outage:
        return Outage(f"{self.name} broke off its reply: {how}.\nTry later.", is_broken_reply=True)

    def _usage(
        self, response: Any, receipt: Receipt
    ) -> tuple[int, int, float | None] | tuple[None, None, None]:
        """The tokens of the prompt and of the reply, and their cost."""
        prompt, shown = response.usage.prompt_tokens, response.usage.completion_tokens
        if not (receipt.is_counted and is_count(prompt) and is_count(shown)):
            return None, None, None
        completion = shown + receipt.hidden_tokens(prompt, shown)
        if not is_count(completion):
            return None, None, None
        # OpenRouter says what it billed, and a price given by hand may be too low.
        cost = receipt.cost_usd if self._route.provider == "openrouter" else None
        if not (cost or self._own_price or receipt.is_own_key or completion > shown):
            # litellm's figure knows of cached tokens, and of other providers that state a cost.
            cost = response._hidden_params.get("response_cost") or None
        if not cost and (price := self._own_price or self._route.dearest_price(prompt)):
            cost = price.cost_usd(prompt, completion)
        return prompt, completion, cost


def _text_of(message: Any) -> str:
    """A server may take a tool call out of the text, even if we offer no tools. It is put back."""
    functions = (call.function for call in message.tool_calls or ())
    calls = (json.dumps({"name": f.name, "arguments": f.arguments}) for f in functions)
    parts = [message.content, *(f"<tool_call>{call}</tool_call>" for call in calls)]
    return "\n".join(filter(None, parts))


def _with_its_end(text: str) -> str:
    """A server leaves out the words that stopped it, and does not say whether they did."""
    is_in_module = text.count("```") % 2 == 1 and not text.rstrip().endswith("endmodule")
    return text + _END_OF_DESIGN if is_in_module else text


def _most_tokens(messages: Sequence[Message]) -> int:
    """No token is shorter than a byte, and a chat template adds a few to each message."""
    fields = (json.dumps(m.fields) for m in messages if isinstance(m, ToolMessage))
    contents = (message.content for message in messages)
    return sum(len(text.encode(errors="replace")) + 32 for text in (*contents, *fields))


def _prompt_room(messages: Sequence[Message]) -> int:
    """At two bytes a token, in large steps: Ollama loads the model anew for each size."""
    return _CONTEXT_STEP * (_most_tokens(messages) // 2 // _CONTEXT_STEP + 1)


def _parameters(request: str | bytes | dict[str, Any]) -> dict[str, object]:
    body = json.loads(request if isinstance(request, str | bytes) else json.dumps(request))
    body |= body.pop("extra_body", None) or {}
    return {name: value for name, value in body.items() if name not in _NOT_PARAMETERS}
