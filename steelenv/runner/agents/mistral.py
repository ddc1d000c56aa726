"""A server with Mistral's chat format takes no user's message straight after a tool's result.

Chat Completions has no other place for a tool's picture. So a word from the model goes between the two.
"""

from collections.abc import Sequence

from pydantic_ai import messages

BRIDGE = "OK"
"""pydantic-ai's own model for Mistral puts the same word there."""


def bridged(history: Sequence[messages.ModelMessage]) -> list[messages.ModelMessage]:
    """Return the history with the `BRIDGE` between each turn's results and their pictures."""
    result: list[messages.ModelMessage] = []
    for message in history:
        results = [part for part in message.parts if isinstance(part, messages.ToolReturnPart)]
        pictures = [part for part in message.parts if isinstance(part, messages.UserPromptPart)]
        if results and pictures:
            bridge = messages.ModelResponse([messages.TextPart(BRIDGE)])
            result += [messages.ModelRequest(results), bridge, messages.ModelRequest(pictures)]
        else:
            result.append(message)
    return result
