"""Each rule says what one kind of server refuses beyond its format's rules, in that server's own words.

A rule takes a request, and returns a `Refusal` or None. A test puts it in the stand-in's `rules`.
"""

import re
from itertools import pairwise

from test_runner.stand_in import Refusal

OLLAMA_EFFORTS = ("none", "low", "medium", "high", "max")


def llama_cpp_without_mmproj(request):
    words = "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"
    return Refusal(500, words, "server_error") if request.pictures else None


def template_without_system(request):
    return Refusal(500, "Jinja Exception: System role not supported") if request.system else None


def vllm_without_tool_parser(request):
    words = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    return Refusal(400, words) if request.body.get("tools") else None


def vllm_with_picture_limit(limit):
    def rule(request):
        words = f"At most {limit} image(s) may be provided in one request."
        return Refusal(400, words) if request.pictures > limit else None

    return rule


def ollama(request):
    effort = request.body.get("reasoning_effort", "none")
    return None if effort in OLLAMA_EFFORTS else Refusal(400, f"invalid reasoning value: '{effort}'")


def mistral(request):
    for message, following in pairwise(request.messages):
        if (message["role"], following["role"]) == ("tool", "user"):
            return Refusal(400, "Unexpected role 'user' after role 'tool'")
    return None


def openai(request):
    """Refuse what OpenAI's newest models do, at OpenAI, at Azure or behind a proxy."""
    body = request.body
    if not body["model"].startswith("gpt-6") or request.api_format != "chat":
        return None
    if "max_tokens" in body:
        return Refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if body.get("tools") and body.get("reasoning_effort") != "none":
        words = f"Function tools with reasoning_effort are not supported for {body['model']} in"
        return Refusal(400, f"{words} /v1/chat/completions. Please use /v1/responses instead.")
    return None


def azure(request):
    if not re.fullmatch("/openai/v1/(responses|chat/completions)", request.path):
        return Refusal(404, "Resource not found")
    return openai(request)


def model_without_reasoning(request):
    words = "Encrypted content is not supported with this model."
    return Refusal(400, words) if "reasoning.encrypted_content" in request.body.get("include", []) else None


def vertex(request):
    if "/projects/" not in request.path or "/locations/" not in request.path:
        return Refusal(404, "The requested URL was not found on this server.")
    if not request.headers.get("authorization", "").startswith("Bearer "):
        return Refusal(401, "Request is missing required authentication credential.")
    if request.api_format == "anthropic" and (
        "model" in request.body or "anthropic_version" not in request.body
    ):
        return Refusal(400, "anthropic_version: Field required")
    return None


def openrouter_with_a_plain_model(request):
    """Refuse what no host of a model takes, if it has neither pictures nor a seed."""
    if request.pictures:
        return Refusal(404, "No endpoints found that support image input")
    if "seed" in request.body and request.body.get("provider", {}).get("require_parameters"):
        return Refusal(404, "No endpoints found that can handle the requested parameters.")
    return None


def openrouter(request):
    """Refuse a call of Gemini's, in the turn under way, that comes back without its reasoning."""
    if not request.body["model"].startswith("google/"):
        return None
    for message in reversed(request.messages):
        if message["role"] == "user" and isinstance(message["content"], str):
            break
        if message["role"] == "assistant" and not message.get("tool_calls"):
            break
        kinds = [detail["type"] for detail in message.get("reasoning_details", [])]
        if message.get("tool_calls") and "reasoning.encrypted" not in kinds:
            return Refusal(400, "Gemini models require OpenRouter reasoning details to be preserved")
    return None
