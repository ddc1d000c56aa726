"""Has a model play an episode in OpenAI's chat messages, for a trainer that leaves the loop to us."""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Sequence

from steelenv.contract.tools import Reply
from steelenv.records import Record
from steelenv.runner.episode import Episode

Ask = Callable[[list[Record], list[Record]], Awaitable[Record | None]]
"""It takes the messages and the tools, and gives the model's next message, or None if there can be none."""


async def play(episode: Episode, opening: Sequence[Record], ask: Ask, *, pictures: bool = True) -> None:
    """Answer the model's calls until the episode ends, or a message has none. A fault of ours raises."""
    tools = [{"type": "function", "function": schema} for schema in episode.tools]
    messages = list(opening)
    while not episode.done:
        message = await ask(messages, tools)
        if message is None or not message.get("tool_calls"):
            return
        messages.append(message)
        for call in message["tool_calls"]:
            name, arguments = call["function"]["name"], call["function"].get("arguments")
            reply = await asyncio.to_thread(episode.answer, name, arguments)
            content = _content(reply, pictures)
            messages.append({"role": "tool", "tool_call_id": call["id"], "name": name, "content": content})


def _content(reply: Reply, pictures: bool) -> str | list[Record]:
    if not reply.images:
        return reply.text
    if not pictures:
        return f"No picture can be shown to you. {reply.text}"
    parts: list[Record] = [{"type": "text", "text": reply.text}]
    for png in reply.images:
        url = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    return parts
