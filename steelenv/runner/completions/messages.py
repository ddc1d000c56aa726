"""Reads a completion as a trainer hands it over: the model's own messages, and their text."""

from collections.abc import Mapping, Sequence
from typing import Any

Message = Mapping[str, Any]
Completion = str | Sequence[Message]


def own_messages(completion: Completion) -> list[Message]:
    """Return the messages that the model wrote. One with no role is taken for the model's."""
    if isinstance(completion, str):
        return [{"content": completion}]
    return [message for message in completion or () if message.get("role", "assistant") == "assistant"]


def text_of(message: Message) -> str:
    """Return what the message says, without its thinking. Its content may be a string or a list of parts."""
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "".join(map(_text_of_part, content))
    return _without_thinking(content.replace("\r\n", "\n"))


def _text_of_part(part: str | Mapping[str, Any]) -> str:
    if isinstance(part, str):
        return part
    return part.get("text") or ""


def _without_thinking(text: str) -> str:
    *closed_parts, rest = text.split("</think>")
    kept = []
    for part in closed_parts:
        before, opening_tag, _ = part.partition("<think>")
        # A prompt can end with the opening tag, so a part that has none is all thinking.
        if opening_tag:
            kept.append(before)
    return "".join([*kept, rest])
