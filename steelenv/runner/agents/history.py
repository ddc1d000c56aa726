"""This module writes an episode's history as the messages that an API format takes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic_ai import messages

from steelenv.contract.tools import Reply
from steelenv.runner.agents.agent import REMINDER
from steelenv.runner.agents.context import Context
from steelenv.runner.agents.model_client import History
from steelenv.runner.agents.providers import Endpoint


def history_of(
    endpoint: Endpoint, prompt: str, pictures: Sequence[bytes], context: Context[messages.ModelResponse]
) -> History:
    """Return the messages of the next request. The first has the prompt and `pictures`."""
    # Such a model refuses its own reasoning once anything before that has changed.
    binds_thinking = endpoint.model.profile.get("anthropic_binds_thinking_blocks")
    history: History = [opening_request(prompt + context.notice, pictures, endpoint.api_format)]
    for turn in context.turns:
        response = turn.message
        if binds_thinking and turn.is_before_trim:
            parts = [part for part in response.parts if not isinstance(part, messages.ThinkingPart)]
            response = replace(response, parts=parts)
        answered = list(zip(response.tool_calls, turn.replies, strict=True))
        results = tool_results(answered, endpoint.api_format)
        history += [response, messages.ModelRequest(results or [messages.UserPromptPart(REMINDER)])]
    return history


def opening_request(prompt: str, pictures: Sequence[bytes], api_format: str) -> messages.ModelRequest:
    """Return the user's first message. The client adds the system prompt."""
    content: str | list[messages.UserContent] = prompt
    if pictures:  # A trainer puts an exported row's pictures first.
        content = [*_images(pictures, api_format), prompt]
    return messages.ModelRequest([messages.UserPromptPart(content)])


def tool_results(
    answered: list[tuple[messages.ToolCallPart, Reply]], api_format: str
) -> list[messages.ModelRequestPart]:
    """Return the parts of the request that carries each call's reply back to the model."""
    is_openai = api_format in ("chat", "responses")
    parts: list[messages.ModelRequestPart] = []
    pictures_after: list[messages.UserContent] = []
    for call, reply in answered:
        images = _images(reply.images, api_format)
        content: str | list[messages.UserContent] = reply.text
        if images and api_format == "chat":  # its tool messages hold only text
            pictures_after += [f"The picture for call {call.tool_call_id}:", *images]
        elif images:
            content = [reply.text, *images]
        # For OpenAI, the library would wrap the text of a failure in JSON. Every model must read it as it is.
        outcome: Literal["success", "failed"] = "failed" if reply.is_error and not is_openai else "success"
        parts.append(messages.ToolReturnPart(call.tool_name, content, call.tool_call_id, outcome=outcome))
    if pictures_after:
        parts.append(messages.UserPromptPart(pictures_after))
    return parts


def _images(pictures: Sequence[bytes], api_format: str) -> list[messages.BinaryContent]:
    is_openai = api_format in ("chat", "responses")
    options = {"detail": "high"} if is_openai else None  # or it may shrink the picture
    return [
        messages.BinaryContent(each, media_type="image/png", vendor_metadata=options) for each in pictures
    ]
