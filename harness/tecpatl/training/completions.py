"""The text of a reply, in the forms that trainers and inference servers give it."""

from collections.abc import Mapping, Sequence
from typing import Any

from tecpatl.errors import InputError

Completion = str | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""Text, a chat message, or a conversation."""


def text_of(completion: object) -> str:
    """Of a conversation, the assistant's last message."""
    if isinstance(completion, str):
        return completion
    messages = [completion] if isinstance(completion, Mapping) else completion
    if not isinstance(messages, Sequence) or not all(map(is_message, messages)):
        raise InputError(f"A reply is text or chat messages, not {completion!r:.60}.")
    replies = [message for message in messages if message.get("role", "assistant") == "assistant"]
    if messages and not replies:
        raise InputError("These chat messages hold no reply: none has the role 'assistant'.")
    return _content(replies[-1].get("content")) if replies else ""


def is_message(value: object) -> bool:
    return isinstance(value, Mapping) and ("role" in value or "content" in value)


def _content(content: object) -> str:
    """It is null beside a tool call, and may be a list of parts, of which some are reasoning."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list) or not all(isinstance(part, Mapping) for part in content):
        raise InputError(f"A message's content is text or a list of parts, not {content!r:.60}.")
    parts = [part for part in content if part.get("type") in ("text", "output_text")]
    return "".join(_content(part.get("text")) for part in parts)
