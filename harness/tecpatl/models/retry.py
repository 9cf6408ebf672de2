"""Which failed calls are worth repeating, and after how long."""

import json
import random
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from tecpatl.models.protocol import ProviderError
from tecpatl.models.redaction import quote

TRIES = 5
LONGEST_WAIT_SECONDS = 300

_CURES = {
    401: "Check the key.",
    402: "Check the account's credit.",
    403: "Check that the key may use this model.",
    404: "Check the model's name and the server's address.",
}
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
_TOO_LONG = re.compile(r"ContextWindowExceeded|exceeds the (available )?context")
_UNREACHED = re.compile(r"Connection (error|refused)|ConnectError|Name or service|nodename nor")
_LITELLM_PREFIX = re.compile(r"^(?:(?:litellm\.)?\w+(?:Error|Exception)|litellm\.\w+|[\s:-])+")


def wait_or_give_up(error: Exception, tries: int, model: str, key: str | None) -> float:
    """Seconds until the next try, after `tries` of them. Raises ProviderError if there is none."""
    words = _providers_words(error)

    def giving_up(cause: str, cure: str, *, fatal: bool = False) -> ProviderError:
        message = f"{model} {cause}: {quote(words, key)}\n{cure}"
        return ProviderError(message, fatal=fatal, may_be_billed=status == 408)

    body = str(getattr(error, "body", "")) + str(error)
    status = 402 if _NO_CREDIT.search(body) else getattr(error, "status_code", 0)
    if status in _CURES:
        raise giving_up(f"refused the call ({status})", _CURES[status], fatal=True)
    if _TOO_LONG.search(body):
        raise giving_up("has no room for the prompt", "Use a model with a longer context.")
    if status == 408:
        # The provider may still finish the reply and bill it, so a repeat could cost double.
        raise giving_up("gave no reply in time", "Raise --timeout.")
    if status != 429 and status < 500:
        raise giving_up("rejected the request", "Check the model's settings.")
    if tries >= TRIES and _UNREACHED.search(body):
        raise giving_up("cannot be reached", "Check the address, and that the server is up.")
    if tries >= TRIES:
        raise giving_up(f"failed {tries} times", "Try later.")
    asked = asked_wait(error)
    if asked is None:
        # A rate limit is mostly counted by the minute, and these waits add up to more than one.
        return (5 if status == 429 else 0.5) * 2.0 ** (tries - 1) * random.uniform(1, 1.25)
    if asked > LONGEST_WAIT_SECONDS:
        raise giving_up(f"asks for a wait of {asked:.0f} s", "Try later.")
    return asked


def _providers_words(error: Exception) -> str:
    """litellm puts its class names first, and may quote the provider's whole JSON body."""
    words = _LITELLM_PREFIX.sub("", str(error).partition("\nTraceback")[0])
    try:
        stated = json.loads(words)["error"]
        return str(stated["message"] if isinstance(stated, dict) else stated)
    except (ValueError, LookupError, TypeError):
        return words


def asked_wait(error: Exception) -> float | None:
    """Retry-After, as seconds or as a date. Gemini says it in the body instead."""
    headers = getattr(error, "litellm_response_headers", None) or {}
    in_body = re.search(r'"retryDelay":\s*"([\d.]+)s"', str(error))
    value = str(headers.get("retry-after") or (in_body[1] if in_body else "")).strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError, OverflowError):
        return None
