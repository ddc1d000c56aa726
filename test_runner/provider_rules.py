"""These rules say what the real providers refuse in a history, by their documents and users' reports."""

import hashlib
import json
import re
from itertools import pairwise

MOST_PICTURES = {"anthropic": 100, "responses": 500, "chat": 500, "gemini": 900, "bedrock": 100}
MOST_BYTES = {
    "anthropic": 32_000_000,
    "responses": 50_000_000,
    "chat": 50_000_000,
    "gemini": 20_000_000,
    "bedrock": 25_000_000,
}
PICTURE = re.compile(r'iVBORw0KGgo[^"]*')
"""Every PNG file starts so, in base 64."""
BOUND = "bound-"
"""A signature that starts with this goes on with a hash of all the messages before its thinking."""


def objection(api_format, body):
    """Return why the provider would answer 400, or None if it would take the request."""
    try:
        text = json.dumps(body, allow_nan=False, ensure_ascii=False)
        size = len(text.encode())
    except ValueError:
        return "The request body is not valid JSON."
    if size > MOST_BYTES[api_format]:
        return "Request exceeds the maximum allowed number of bytes."
    if len(PICTURE.findall(text)) > MOST_PICTURES[api_format]:
        return f"Too many images: at most {MOST_PICTURES[api_format]} are allowed."
    return next(RULES[api_format](body), None)


def bound_signature(messages):
    """Return the signature of thinking that follows these messages, for a model that binds it to them."""
    return BOUND + hashlib.sha256(json.dumps(messages, sort_keys=True).encode()).hexdigest()


def is_name(text):
    return re.fullmatch(r"[A-Za-z0-9_-]{1,64}", text)


def anthropic(body):
    unanswered = []
    for index, message in enumerate(body["messages"]):
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if not blocks:
            yield "All messages must have non-empty content."
        if blocks[-1]["type"] == "thinking":
            yield "The final block in an assistant message cannot be `thinking`."
        if [block.get("tool_use_id") for block in blocks[: len(unanswered)]] != unanswered:
            yield "`tool_use` ids were found without `tool_result` blocks immediately after."
        for block in blocks:
            if block["type"] == "text" and not block["text"].strip():
                yield "Text content blocks must contain non-whitespace text."
            if block["type"] == "thinking" and not block.get("signature"):
                yield "Invalid `signature` in `thinking` block."
            signature = block.get("signature") or ""
            if signature.startswith(BOUND) and signature != bound_signature(body["messages"][:index]):
                yield "Invalid `signature`. The block is bound to a different conversation."
            if block["type"] == "tool_use" and not (
                is_name(block["name"]) and isinstance(block["input"], dict)
            ):
                yield "A `tool_use` needs a plain name, and a dictionary as its input."
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]


def responses(body):
    items = body["input"]
    for item, following in pairwise([*items, {}]):
        if item.get("type") == "reasoning":
            if (
                following.get("type") not in ("reasoning", "function_call")
                and following.get("role") != "assistant"
            ):
                yield "An item of type 'reasoning' was provided without its required following item."
            if body.get("store") is False and not item.get("encrypted_content"):
                yield "Items are not persisted when `store` is set to false."
        if item.get("type") == "function_call" and not is_name(item["name"]):
            yield "Invalid 'name': string does not match pattern."
    asked = [item["call_id"] for item in items if item.get("type") == "function_call"]
    answered = [item["call_id"] for item in items if item.get("type") == "function_call_output"]
    if asked != answered:
        yield "No tool output found for a function call."


def chat(body):
    """Yield what breaks OpenAI's rules, or those of llama.cpp, vLLM and their chat templates."""
    messages = body["messages"]
    for index, message in enumerate(messages):
        calls = message.get("tool_calls") or []
        if message["role"] == "assistant" and not (calls or message.get("content")):
            yield "An assistant message must contain either 'content' or 'tool_calls'."
        if message["role"] == "tool" and "image_url" in json.dumps(message):
            yield "Image URLs are only allowed for messages with role 'user'."
        if index and message["role"] == messages[index - 1]["role"] != "tool":
            yield "Conversation roles must alternate."
        answers = messages[index + 1 : index + 1 + len(calls)]
        if [answer.get("tool_call_id") for answer in answers] != [call["id"] for call in calls]:
            yield "An assistant message with 'tool_calls' must be followed by a tool message for each."
        for call in calls:
            if not is_name(call["function"]["name"]):
                yield "Invalid 'name': string does not match pattern."
            try:
                json.loads(call["function"]["arguments"])
            except ValueError:
                yield "The arguments of a tool call must be JSON."


def gemini(body):
    unanswered = 0
    for content in body["contents"]:
        parts = content.get("parts")
        if not parts:
            yield "contents.parts must not be empty."
        if sum("functionResponse" in part for part in parts) != unanswered:
            yield "The number of function response parts must equal that of function call parts."
        calls = [part for part in parts if "functionCall" in part]
        if calls and "thoughtSignature" not in calls[0]:
            yield "Function call is missing a thought_signature in functionCall parts."
        unanswered = len(calls)


def bedrock(body):
    unanswered = []
    for index, message in enumerate(body["messages"]):
        blocks = message["content"]
        if message["role"] != ("user", "assistant")[index % 2]:
            yield "A conversation must alternate between user and assistant roles."
        if not blocks:
            yield "The content field in the Message object is empty."
        if any(not block["text"].strip() for block in blocks if "text" in block):
            yield "The text field in the ContentBlock object is blank."
        if [block["toolResult"]["toolUseId"] for block in blocks if "toolResult" in block] != unanswered:
            yield "Expected toolResult blocks for the ids of the toolUse blocks before."
        for block in blocks:
            if "reasoningContent" in block and not block["reasoningContent"]["reasoningText"].get(
                "signature"
            ):
                yield "thinking.signature: Field required"
        unanswered = [block["toolUse"]["toolUseId"] for block in blocks if "toolUse" in block]
        if unanswered and "toolConfig" not in body:
            yield "The toolConfig field must be defined when using toolUse and toolResult content blocks."


RULES = {"anthropic": anthropic, "responses": responses, "chat": chat, "gemini": gemini, "bedrock": bedrock}
