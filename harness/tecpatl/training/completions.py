"""Replies, in the forms that trainers and inference servers give them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tecpatl.errors import InputError
from tecpatl.models.protocol import Reply

Completion = str | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""Text, a chat message, or a conversation."""

_WRAPPED_IN = ("body", "choices", "outputs", "message", "text")
"""The layers round a reply: those of a batch, of a chat response, and of vLLM's own output."""


def text_of(completion: object) -> str:
    """Of a conversation, the assistant's last message."""
    if isinstance(completion, str):
        return completion
    messages = [completion] if isinstance(completion, Mapping) else completion
    if not isinstance(messages, Sequence) or not all(map(is_message, messages)):
        raise InputError(f"A reply is text or chat messages, not {completion!r:.60}.")
    replies = list(filter(_is_assistants, messages))
    if messages and not replies:
        raise InputError("These chat messages hold no reply: none has the role 'assistant'.")
    return content_of(replies[-1].get("content")) if replies else ""


def replies_in(value: object) -> list[Reply]:
    """Each reply in a JSON value, which may be a list of them, or a server's whole response."""
    if isinstance(value, Mapping):
        return _replies_in_object(value)
    if isinstance(value, str):
        return [Reply(value)]
    if not isinstance(value, list) or not value:
        raise InputError(f"A reply is text, chat messages or a response, not {value!r:.60}.")
    if all(map(is_message, value)) and not all(map(_is_assistants, value)):
        text = text_of(value)
        return with_details([Reply(text)], [*filter(_is_assistants, value)][-1])
    return [reply for item in value for reply in replies_in(item)]


def with_details(replies: list[Reply], holder: Mapping[str, Any]) -> list[Reply]:
    """Add what stands beside them: that they were cut off, and one's reasoning and tokens."""
    if holder.get("finish_reason") == "length" or holder.get("stop_reason") == "max_tokens":
        replies = [replace(reply, truncated=True) for reply in replies]
    if len(replies) != 1:
        return replies
    (reply,) = replies
    if isinstance(reasoning := holder.get("reasoning_content") or holder.get("reasoning"), str):
        reply = replace(reply, reasoning=reply.reasoning or reasoning)
    if isinstance(usage := holder.get("usage"), Mapping):
        prompt = usage.get("prompt_tokens", usage.get("input_tokens"))
        completion = usage.get("completion_tokens", usage.get("output_tokens"))
        reply = replace(reply, prompt_tokens=prompt, completion_tokens=completion)
    return [reply]


def require_success(holder: Mapping[str, Any]) -> None:
    """A request that failed says nothing of the model."""
    if error := holder.get("error"):
        words = error.get("message", error) if isinstance(error, Mapping) else error
        raise InputError(f"Its request failed: {words!s:.200}")
    if holder.get("finish_reason") in ("content_filter", "abort", "error"):
        raise InputError(f"Its request ended with {holder['finish_reason']}, and not with a reply.")


def _replies_in_object(value: Mapping[str, Any]) -> list[Reply]:
    require_success(value)
    if is_message(value):
        replies = [Reply(text_of(value))]
    elif value.get("object") == "response" and isinstance(items := value.get("output"), list):
        said = [item for item in items if is_message(item) and item.get("type") == "message"]
        replies = [Reply(text_of(said), truncated=value.get("status") == "incomplete")]
    elif key := next((key for key in _WRAPPED_IN if value.get(key) is not None), None):
        replies = replies_in(value[key])
    else:
        raise InputError(f"There is no reply in {value!r:.100}.")
    return with_details(replies, value)


def _is_assistants(message: Mapping[str, Any]) -> bool:
    return bool(message.get("role", "assistant") == "assistant")


def is_message(value: object) -> bool:
    return isinstance(value, Mapping) and ("role" in value or "content" in value)


def content_of(content: object) -> str:
    """It is null beside a tool call, and may be a list of parts, of which some are reasoning."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list) or not all(isinstance(part, Mapping) for part in content):
        raise InputError(f"A message's content is text or a list of parts, not {content!r:.60}.")
    parts = [part for part in content if part.get("type") in ("text", "output_text")]
    return "".join(content_of(part.get("text")) for part in parts)
