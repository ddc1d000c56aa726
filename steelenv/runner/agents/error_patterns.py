"""These patterns tell what a server's error means from its text.

Compatible servers send no code for these faults, and each words them in its own way.
"""

import re

# llama.cpp sends this to every request under way, however short, once the cache that they share is full.
_SHARED_CACHE = re.compile(r"context size has been exceeded", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"exceeds the (available )?context|maximum (context|prompt|model) length|prompt is too long"
    r"|input token count|max_new_tokens` must be",
    re.IGNORECASE,
)
_CONTEXT = re.compile(r"context (length|size|window)", re.IGNORECASE)
_MALFORMED = re.compile(
    r"tool_use_failed|failed to parse (tool call|input at)"  # Groq and llama.cpp
    # Ollama passes on the words of each model's own parser.
    r"|error parsing tool call|XML syntax error|expected element type|mismatched arg_key"
    r"|failed to parse (XML|JSON:|function call|arguments:|value for|\w+ JSON tool call)"
    r"|incomplete \w+ tool call|invalid (tool call:|function call format)|empty [\w ]*(function|call) name"
    r"|(missing|malformed|unterminated) ATEM|Glimmer (recipient|function|call)"
    r"|tool \S+ (not found|is not declared)|is missing for tool",
    re.IGNORECASE,
)
_REPLY_BLOCKED = re.compile(r"output blocked by content filtering", re.IGNORECASE)
_PROMPT_BLOCKED = re.compile(
    r"violating our usage policy|content management policy|content_policy_violation", re.IGNORECASE
)
_NO_PICTURES = re.compile(
    r"image input is not supported|not support (image|multimodal)|not a multimodal model"
    r"|no endpoints found that support image|missing data required for image input",
    re.IGNORECASE,
)
_PICTURE_LIMIT = re.compile(r"at most (\d+) image|too many images[^>]{0,40}> (\d+)", re.IGNORECASE)
_NO_TOOLS = re.compile(
    r"enable-auto-tool-choice|does not support tools|no endpoints found that support tool", re.IGNORECASE
)
_TOOLS_NEED_RESPONSES = re.compile(r"tools.{0,200}use /v1/responses", re.IGNORECASE)
_NO_HOST = re.compile(r"no endpoints found that can handle the requested parameters", re.IGNORECASE)
_NO_ENCRYPTED_REASONING = re.compile(r"encrypted content is not supported", re.IGNORECASE)
# The first is from Mistral's own library, and the second from its chat templates.
_USER_AFTER_TOOL = re.compile(
    r"unexpected role \W+user\W+ after role \W+tool|roles must alternate", re.IGNORECASE
)


def says_cache_is_full(text: str) -> bool:
    """Return whether the requests under way do not fit the server together."""
    return bool(_SHARED_CACHE.search(text))


def says_too_long(text: str, status: int | None) -> bool:
    """Return whether this request alone is too long."""
    if _TOO_LONG.search(text):
        return True
    # A server's own failure may name the context in passing.
    is_servers_fault = status is not None and status >= 500
    return bool(_CONTEXT.search(text)) and not is_servers_fault


def says_malformed_call(text: str) -> bool:
    """Return whether the server could not parse the tool call that the model wrote."""
    return bool(_MALFORMED.search(text))


def says_reply_was_blocked(text: str) -> bool:
    """Return whether the provider's content filter stopped what the model wrote."""
    return bool(_REPLY_BLOCKED.search(text))


def says_prompt_was_blocked(text: str) -> bool:
    """Return whether the provider's content filter kept the request from the model."""
    return bool(_PROMPT_BLOCKED.search(text))


def says_no_pictures(text: str) -> bool:
    """Return whether the model or its server takes no picture at all."""
    return bool(_NO_PICTURES.search(text))


def picture_limit(text: str) -> int | None:
    """Return the most pictures that the server takes in a request, if it says that there were more."""
    match = _PICTURE_LIMIT.search(text)
    return int(match[1] or match[2]) if match else None


def says_no_tools(text: str) -> bool:
    """Return whether the model or its server takes no tools."""
    return bool(_NO_TOOLS.search(text))


def says_tools_need_responses(text: str) -> bool:
    """Return whether the model takes tools only through the Responses API."""
    return bool(_TOOLS_NEED_RESPONSES.search(text))


def says_no_host_takes_settings(text: str) -> bool:
    """Return whether OpenRouter has no host that takes every one of the request's settings."""
    return bool(_NO_HOST.search(text))


def says_no_encrypted_reasoning(text: str) -> bool:
    """Return whether the model has no reasoning that the Responses API could carry."""
    return bool(_NO_ENCRYPTED_REASONING.search(text))


def says_no_user_after_tool(text: str) -> bool:
    """Return whether the server wants the model to speak between a tool's result and a user's message."""
    return bool(_USER_AFTER_TOOL.search(text))
