"""These functions tell whether a model's response is whole, make it safe to send back, and price it."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic_ai import messages

from steelenv.runner.agents.agent import NO_REPLY
from steelenv.runner.results.secrets import REDACTED
from steelenv.runner.results.usage import TOKENS, UNKNOWN, Usage

OLLAMA = "ollama"
LLAMA_CPP = "llama.cpp"

# Servers give these as reasons to stop, when it is they that stopped.
_SERVER_FAILURES = {
    "abort",
    "aborted",
    "cancelled",
    "error",
    "failed",
    "insufficient_system_resource",
    "network_error",
    "OTHER",
    "FINISH_REASON_UNSPECIFIED",
    "MISSING_THOUGHT_SIGNATURE",
}
_MIN_SECRET_LENGTH = 12
"""A shorter secret may be a placeholder, such as `none`, and redacting it could spoil the model's work."""
_MAX_TOOL_NAME = 64
"""Providers refuse a history in which a tool's name is longer."""


def raw_stop(response: messages.ModelResponse) -> str | None:
    """Return the reason for stopping in the server's own words."""
    return (response.provider_details or {}).get("finish_reason")


def is_whole(response: messages.ModelResponse) -> bool:
    """Return whether the reply reached its end. The library hands back half of one without complaint."""
    stop = raw_stop(response)
    if response.provider_name == "bedrock" and stop is None:
        return False
    # OpenRouter's raw reason is its host's, which may be anything. A malformed call is the model's own.
    if response.provider_name == "openrouter" and response.finish_reason == "error":
        return "MALFORMED" in (stop or "").upper()
    return response.state == "complete" and stop not in _SERVER_FAILURES


def server_of(response: messages.ModelResponse) -> str | None:
    """Return `OLLAMA` or `LLAMA_CPP`, if the response shows that it comes from either."""
    return (response.provider_details or {}).get("server")


def forced_stop(response: messages.ModelResponse) -> str | None:
    """Return why the model can go no further, or None if it can."""
    if raw_stop(response) == "model_context_window_exceeded":
        return "context"
    return "refused" if response.finish_reason == "content_filter" else None


def cleaned(response: messages.ModelResponse, secrets: Collection[str]) -> messages.ModelResponse:
    """Return the response without the secrets, and without what a provider would refuse to take back.

    Such a refusal would turn the model's slip into an error.
    """
    parts: list[messages.ModelResponsePart] = []
    for part in response.parts:
        if isinstance(part, messages.TextPart | messages.ThinkingPart):
            parts.append(replace(part, content=_cleaned_text(part.content, secrets)))
        elif part.part_kind == "tool-call":
            parts.append(_cleaned_call(part, secrets))
        else:
            parts.append(part)
    return replace(response, parts=parts)


def _cleaned_text(text: str, secrets: Collection[str]) -> str:
    # The round trip joins surrogates that make a pair, and replaces lone ones, which UTF-8 cannot hold.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _MIN_SECRET_LENGTH:
            text = text.replace(secret, REDACTED)
    return text


def _cleaned_call(call: messages.ToolCallPart, secrets: Collection[str]) -> messages.ToolCallPart:
    """Return the call with a legal name, and with arguments that can be written as JSON."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.tool_name)[:_MAX_TOOL_NAME] or "_"
    arguments = call.args
    if isinstance(arguments, str):
        arguments = _cleaned_text(arguments, secrets)
    elif arguments:
        arguments = {
            key: _cleaned_text(value, secrets) if isinstance(value, str) else value
            for key, value in arguments.items()
        }
    call = replace(call, tool_name=name, args=arguments)
    try:
        json.dumps(call.args_as_dict(), allow_nan=False)
    except ValueError:
        return replace(call, args=f"not finite: {call.args}")
    return call


def for_history(response: messages.ModelResponse, api_format: str) -> messages.ModelResponse:
    """Return the response as it is sent back in later requests.

    Providers refuse a reply that is empty or ends in thinking, as one cut off by its token limit may.
    """

    def is_blank(part: messages.ModelResponsePart) -> bool:
        return isinstance(part, messages.TextPart) and not part.content.strip()

    if not response.tool_calls and not (response.text or "").strip():
        return messages.ModelResponse([messages.TextPart(NO_REPLY)])
    if api_format == "chat":  # its parts have no order, and OpenRouter may send a call's signature last
        return response
    # Anthropic and Bedrock refuse blank text anywhere. Gemini may hang a signature on it.
    refuses_blanks = api_format in ("anthropic", "bedrock")
    parts = [part for part in response.parts if not (refuses_blanks and is_blank(part))]
    while isinstance(parts[-1], messages.ThinkingPart):
        parts.pop()
    return replace(response, parts=parts)


def dump(response: messages.ModelResponse) -> Any:
    """Return the response as JSON data, for the transcript."""
    return messages.ModelMessagesTypeAdapter.dump_python([response], mode="json")[0]


def load(message: Any) -> messages.ModelResponse:
    """Return the response that `dump` wrote."""
    (response,) = messages.ModelMessagesTypeAdapter.validate_python([message])
    assert isinstance(response, messages.ModelResponse)
    return response


def usage_of(response: messages.ModelResponse, requested_model: str) -> Usage:
    """Return the response's tokens and cost, which are unknown if the server counted nothing."""
    if response.usage.unmeasured_requests or not response.usage.input_tokens:
        return UNKNOWN
    return {name: getattr(response.usage, name) for name in TOKENS} | {
        "cost": cost_of(response, requested_model)
    }


def cost_of(response: messages.ModelResponse, requested_model: str) -> float | None:
    """Return the list price in dollars, if it is known. A server may answer under a name of its own."""
    for name in (response.model_name, requested_model):
        with suppress(LookupError, ValueError):
            return float(replace(response, model_name=name).cost().total_price)
    return None
