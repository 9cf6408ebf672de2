"""A conversation with tool calls, in the form that litellm takes and gives."""

import copy
import json
from collections.abc import Mapping, Sequence
from typing import Any

from tecpatl.models.echo import Echo
from tecpatl.models.protocol import Message, ToolCall, ToolMessage

_SENT_BACK = {"tool_calls", "thinking_blocks", "reasoning_content", "reasoning_items"}
# A provider that is offered tools adds a prompt of its own about them, and bills it.
_MOST_TOKENS_ABOUT_TOOLS = 2048


def as_sent(message: Message) -> dict[str, object]:
    fields = message.fields if isinstance(message, ToolMessage) else {}
    return {"role": message.role, "content": message.content, **copy.deepcopy(fields)}


def most_tokens_of(tools: Sequence[Mapping[str, object]]) -> int:
    return len(json.dumps(tools)) + _MOST_TOKENS_ABOUT_TOOLS if tools else 0


def read_turn(message: Any, echo: Echo) -> tuple[ToolMessage, tuple[ToolCall, ...]]:
    """Providers refuse a conversation that has an empty message, or arguments that are no JSON."""
    whole = message.model_dump(exclude_none=True)
    fields = {key: value for key, value in whole.items() if key in _SENT_BACK and value}
    calls = []
    for call in fields.get("tool_calls", ()):
        function = call["function"]
        arguments = _as_object(echo.without_key(function.get("arguments")))
        calls.append(ToolCall(call["id"], function.get("name", ""), arguments))
        function["arguments"] = json.dumps(arguments or {})
    text = (message.content or "").strip() or ("" if calls else "(no text)")
    return ToolMessage("assistant", text, fields), tuple(calls)


def _as_object(text: str) -> dict[str, object] | None:
    try:
        # Models often leave the line ends of a design unescaped.
        value = json.loads(text or "{}", strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
