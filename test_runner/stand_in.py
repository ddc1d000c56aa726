"""The stand-in is a server on loopback that streams each provider's API format.

It plays as a test tells it to, but always refuses a request that the real provider would.
"""

import json
import sys
import threading
import time
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby

from steelenv.families.modelling.table import source_from_tables
from test_runner import bedrock_replies
from test_runner.provider_rules import PICTURE, objection

MODELS = {
    "anthropic": "anthropic:claude-sonnet-5-5",
    "responses": "openai-responses:gpt-6.1-sol",
    "chat": "openai:gpt-4o",
    "gemini": "gemini:gemini-3.1-pro-preview",
}
INPUT, CACHED, OUTPUT = 1000, 400, 100
"""Each reply counts so many tokens."""
CACHE_WRITTEN = 50
"""Only Anthropic counts the tokens that are written to its cache."""
SIGNATURE = "c2lnbmVk"
OLLAMA, LLAMA_CPP = "fp_ollama", "b9222-1a2b3c4"
"""Each is a server's fingerprint."""
OPENROUTER_PATH = "/api/v1"
"""A request under this path is answered as OpenRouter would."""
PICTURE_TOKENS, BYTES_TO_A_TOKEN = 1100, 4
"""A server that has a window counts a request so, which is not as steelenv guesses."""
TOO_LONG = {
    "anthropic": "prompt is too long: {tokens} tokens > {window} maximum",
    "responses": "Your input exceeds the context window of this model.",
    "chat": "This model's maximum context length is {window} tokens.",
    "gemini": "The input token count ({tokens}) exceeds the maximum number of tokens allowed ({window}).",
}
CLOSING_EVENTS = {"anthropic": 2, "responses": 1, "chat": 3, "gemini": 1, "bedrock": 2}
"""So many events end a whole stream. A stream that is cut lacks them."""


@dataclass
class Turn:
    """One reply of the model."""

    calls: list = field(default_factory=list)
    """Each is a name and its arguments. Arguments that are text are sent as they are."""
    text: str = ""
    thinking: str = ""
    stop: str = ""
    cut: bool = False
    """Whether the stream ends before its last events."""
    metered: bool = True
    afterthought: str = ""
    """This thinking comes last, in the formats that keep the order of a reply's parts."""
    endless_after: int | None = None
    """After this many events the stream has only keep-alive comments, for ever."""
    error: "Refusal | None" = None
    """It comes inside the stream, after the first event."""
    input_tokens: int = INPUT
    signature: str = SIGNATURE
    """Anthropic's thinking has it."""


@dataclass
class Refusal:
    """An HTTP error in place of a reply."""

    status: int
    message: str = "Try again later."
    code: str = ""
    retry_after: str = "0"


@dataclass
class Request:
    api_format: str
    body: dict
    headers: dict
    path: str = ""

    @property
    def messages(self):
        return self.body.get("messages") or self.body.get("input") or self.body["contents"]

    @property
    def prompt(self):
        return first_text(next(message for message in self.messages if not is_system(message)))

    @property
    def system(self):
        """The system prompt, wherever the format has it, or None."""
        for name in ("system", "instructions", "systemInstruction"):
            if self.body.get(name):
                return first_text(self.body[name])
        return first_text(self.messages[0]) if is_system(self.messages[0]) else None

    @property
    def is_streamed(self):
        return bool(self.body.get("stream")) or self.path.endswith((":streamGenerateContent", "-stream"))

    @property
    def pictures(self):
        return len(PICTURE.findall(json.dumps(self.body)))

    @property
    def tokens(self):
        words, pictures = PICTURE.subn("", json.dumps(self.body))
        return len(words) // BYTES_TO_A_TOKEN + pictures * PICTURE_TOKENS

    @property
    def turn(self):
        """The number of replies that the history holds. One reply may be several messages in a row."""
        return sum(1 for is_models, _ in groupby(self.messages, is_from_model) if is_models)


def first_text(content):
    """Return the first text of a message, or of any part of one."""
    if isinstance(content, list):
        return first_text(next(part for part in content if not is_picture(part)))
    if isinstance(content, dict):
        return first_text(content.get("content") or content.get("parts") or content["text"])
    return content


def is_picture(part):
    return "inlineData" in part or "image" in part.get("type", "")


def is_system(message):
    return message.get("role") in ("system", "developer")


def is_from_model(message):
    if message.get("role") in ("assistant", "model"):
        return True
    return message.get("type") in ("function_call", "reasoning")


def solve(request):
    """Build from the prompt's tables, look at the part, and submit."""
    build = ("run_cadquery", {"code": source_from_tables(request.prompt)})
    return Turn([[build], [("render_part", {})], [("submit", {})]][request.turn], thinking="Hm.")


class StandIn(ThreadingHTTPServer):
    """`play` answers each request of an episode, and `greet` the tiny ones that a run begins with."""

    request_queue_size = 128

    def __init__(self, play=solve):
        super().__init__(("127.0.0.1", 0), Handler)
        self.play = play
        self.greet = lambda request: Turn(text="OK", input_tokens=INPUT + request.tokens)
        self.greetings = []
        """It has the requests of the first check."""
        self.rules = []
        """Each may refuse a request, as one kind of server does. `server_rules` has them."""
        self.fingerprint = None
        self.requests = []
        """It has only the requests of episodes."""
        self.window = None
        """If it is set, each request's tokens are counted, and one that has more is refused."""
        self.objections = []
        """It says why each request was refused that a real provider would refuse."""
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request):
        """Return the reply to a request, or the provider's own refusal."""
        is_greeting = request.prompt.startswith("Say OK")
        (self.greetings if is_greeting else self.requests).append(request)
        cause = objection(request.api_format, request.body)
        if not cause and not is_greeting and self.window and request.tokens > self.window:
            cause = TOO_LONG[request.api_format].format(tokens=request.tokens, window=self.window)
        if cause:
            self.objections.append(cause)
            return Refusal(400, cause, "invalid_request_error")
        for rule in self.rules:
            if refusal := rule(request):
                self.objections.append(refusal.message)
                return refusal
        if is_greeting:
            return self.greet(request)
        reply = self.play(request)
        if self.window and isinstance(reply, Turn):
            return replace(reply, input_tokens=request.tokens)
        return reply

    def url(self, api_format="chat"):
        path = "/v1" if api_format in ("chat", "responses") else ""
        return f"http://127.0.0.1:{self.server_port}{path}"

    def flags(self, api_format="chat"):
        return [f"--steelenv-model={MODELS[api_format]}", f"--steelenv-base-url={self.url(api_format)}"]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client may hang up
            super().handle_error(request, client_address)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path = self.path.partition("?")[0]
        api_format = next(api_format for end, api_format in PATHS.items() if path.endswith(end))
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(api_format, body, headers, path)
        reply = self.server.answer(request)
        if isinstance(reply, Refusal):
            self.refuse(reply, api_format)
            return
        if reply.error and not request.is_streamed:
            self.refuse(reply.error, api_format)
            return
        model = body.get("model") or path.rpartition("/")[2].partition(":")[0]
        calls = [(f"call_{request.turn}_{n}", *call) for n, call in enumerate(reply.calls)]
        if api_format == "bedrock":
            self.converse(reply, calls, request.is_streamed)
            return
        events = list(STREAMS[api_format](reply, calls, model))
        if path.startswith(OPENROUTER_PATH):
            events = list(openrouter(events, model))
        if api_format == "chat" and self.server.fingerprint == OLLAMA:
            events = json.loads(json.dumps(events).replace('"reasoning_content":', '"reasoning":'))
        if api_format == "chat":
            events = [event and event | {"system_fingerprint": self.server.fingerprint} for event in events]
        if request.is_streamed:
            self.stream(reply, events, api_format)
        else:
            self.send_body("application/json", json.dumps(WHOLE_REPLIES[api_format](events)).encode())

    def send_body(self, content_type, body):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(body)

    def converse(self, reply, calls, is_streamed):
        calls = [(id_, name, text_of(arguments)) for id_, name, arguments in calls]
        usage = {
            "inputTokens": reply.input_tokens - CACHED - CACHE_WRITTEN,
            "cacheReadInputTokens": CACHED,
            "cacheWriteInputTokens": CACHE_WRITTEN,
            "outputTokens": OUTPUT,
            "totalTokens": reply.input_tokens + OUTPUT,
        }
        if not is_streamed:
            self.send_body(
                "application/json", json.dumps(bedrock_replies.whole(reply, calls, usage)).encode()
            )
            return
        frames = [bedrock_replies.frame(*event) for event in bedrock_replies.events(reply, calls, usage)]
        if reply.cut:
            frames = frames[: -CLOSING_EVENTS["bedrock"]]
        self.send_body("application/vnd.amazon.eventstream", b"".join(frames))

    def stream(self, reply, events, api_format):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if reply.cut:
            events = events[: -CLOSING_EVENTS[api_format]]
        if reply.error and self.server.fingerprint == OLLAMA:  # it drops the error, and hangs up
            events = events[:1]
        elif reply.error:
            events = [events[0], {"error": {"code": reply.error.status, "message": reply.error.message}}]
        for event in events[: reply.endless_after]:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event) if event else '[DONE]'}\n\n".encode())
        while reply.endless_after is not None:  # until the client hangs up
            # Gemini's SDK takes no comment.
            self.wfile.write(b"\n" if api_format == "gemini" else b": keep-alive\n\n")
            time.sleep(0.05)

    def refuse(self, refusal, api_format):
        error = {"message": refusal.message, "type": refusal.code, "code": refusal.code}
        if api_format == "gemini":
            error = {"message": refusal.message, "status": refusal.code, "code": refusal.status}
        self.send_response(refusal.status)
        self.send_header("Content-Type", "application/json")
        if refusal.retry_after:
            self.send_header("Retry-After", refusal.retry_after)
        body = {"type": "error", "error": error}
        if api_format == "bedrock":
            self.send_header("X-Amzn-ErrorType", refusal.code or "ValidationException")
            body = {"message": refusal.message}
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def text_of(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def anthropic(turn, calls, model):
    usage = {
        "input_tokens": turn.input_tokens - CACHED - CACHE_WRITTEN,
        "cache_read_input_tokens": CACHED,
        "output_tokens": 1,
    }
    usage["cache_creation_input_tokens"] = CACHE_WRITTEN
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}

    def thinking(text):
        deltas = [("thinking_delta", "thinking", text), ("signature_delta", "signature", turn.signature)]
        return {"type": "thinking", "thinking": "", "signature": ""}, deltas

    blocks = [thinking(turn.thinking)] if turn.thinking else []
    if turn.text:
        blocks.append(({"type": "text", "text": ""}, [("text_delta", "text", turn.text)]))
    for id_, name, arguments in calls:
        block = {"type": "tool_use", "id": id_, "name": name, "input": {}}
        blocks.append((block, [("input_json_delta", "partial_json", text_of(arguments))]))
    if turn.afterthought:
        blocks.append(thinking(turn.afterthought))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for kind, key, value in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: value}}
        yield {"type": "content_block_stop", "index": index}
    stop = turn.stop or ("tool_use" if calls else "end_turn")
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT}}
    yield {"type": "message_stop"}


def responses(turn, calls, model):
    response = {"id": "resp_1", "object": "response", "created_at": 1.7e9, "model": model, "output": []}
    yield {"type": "response.created", "response": response | {"status": "in_progress"}}
    items = []
    if turn.thinking:
        items.append({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE})
    if turn.text:
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        items.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
    for id_, name, arguments in calls:
        call = {"type": "function_call", "id": f"fc_{id_}", "call_id": id_, "name": name}
        items.append(call | {"arguments": text_of(arguments)})
    if turn.afterthought:
        items.append({"type": "reasoning", "id": "rs_2", "summary": [], "encrypted_content": SIGNATURE})
    for index, item in enumerate(items):
        yield {"type": "response.output_item.added", "output_index": index, "item": item}
        if item["type"] == "message":
            delta = {"item_id": item["id"], "output_index": index, "content_index": 0, "delta": turn.text}
            yield {"type": "response.output_text.delta", **delta}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {
        "input_tokens": turn.input_tokens,
        "output_tokens": OUTPUT,
        "total_tokens": turn.input_tokens + OUTPUT,
    }
    usage |= {
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    done = {"status": "completed", "output": items, "usage": usage}
    yield {"type": "response.completed", "response": response | done}


def chat(turn, calls, model):
    chunk = {"id": "chat_1", "object": "chat.completion.chunk", "created": 1_700_000_000, "model": model}
    deltas = [{"role": "assistant"}]
    deltas += [
        {key: text} for key, text in (("reasoning_content", turn.thinking), ("content", turn.text)) if text
    ]
    for index, (id_, name, arguments) in enumerate(calls):
        function = {"name": name, "arguments": text_of(arguments)}
        deltas.append({"tool_calls": [{"index": index, "id": id_, "type": "function", "function": function}]})
    for delta in deltas:
        yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    stop = turn.stop or ("tool_calls" if calls else "stop")
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}]}
    usage = {"prompt_tokens": turn.input_tokens, "completion_tokens": OUTPUT}
    usage["total_tokens"] = turn.input_tokens + OUTPUT
    if turn.metered:
        yield chunk | {"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": CACHED}}}
    yield {}


def openrouter(chunks, model):
    """Yield Chat Completions' chunks as OpenRouter has them. Gemini's signature comes after its calls."""
    has_thought = False
    for chunk in chunks:
        for choice in chunk.get("choices", []):
            delta = choice["delta"]
            if text := delta.pop("reasoning_content", None):
                has_thought = True
                signature = None if model.startswith("google/") else SIGNATURE
                detail = {"type": "reasoning.text", "text": text, "signature": signature, "index": 0}
                delta |= {"reasoning": text, "reasoning_details": [detail]}
            if choice.get("finish_reason") and has_thought and model.startswith("google/"):
                delta["reasoning_details"] = [{"type": "reasoning.encrypted", "data": SIGNATURE, "index": 0}]
            if choice.get("finish_reason") == "error":
                choice["native_finish_reason"] = "upstream_gave_up"
            choice.setdefault("finish_reason", None)
        yield chunk and chunk | {"provider": "Some Host"}


def anthropic_message(events):
    """Return Anthropic's events as one reply, for a request that asks for no stream."""
    message = events[0]["message"]
    for event in events:
        delta = dict(event.get("delta", {}))
        if event["type"] == "content_block_start":
            message["content"].append(event["content_block"])
        elif event["type"] == "content_block_delta" and delta.pop("type") == "input_json_delta":
            message["content"][-1]["input"] = json.loads(delta["partial_json"])
        elif event["type"] == "content_block_delta":
            message["content"][-1] |= delta
        elif event["type"] == "message_delta":
            message |= delta | {"usage": message["usage"] | event["usage"]}
    return message


def gemini_reply(chunks):
    """Return Gemini's two chunks as one reply, for a request that asks for no stream."""
    first, last = chunks
    return first | {"candidates": [last["candidates"][0] | first["candidates"][0]]}


def completion(chunks):
    """Return the chunks as one reply, for a request that asks for no stream."""
    whole, message, stop = {}, {}, None
    for chunk in chunks:
        whole |= chunk
        for choice in chunk.get("choices", []):
            calls = message.get("tool_calls", []) + choice["delta"].get("tool_calls", [])
            message |= choice["delta"] | {"tool_calls": calls}
            stop = choice.get("finish_reason")
    choice = {"index": 0, "message": message, "finish_reason": stop}
    return whole | {"object": "chat.completion", "choices": [choice]}


def gemini(turn, calls, model):
    parts = [{"text": turn.text}] if turn.text else []
    parts += [{"functionCall": {"id": id_, "name": name, "args": args}} for id_, name, args in calls]
    if turn.thinking and not parts:
        parts.append({"text": turn.thinking, "thought": True})
    if turn.thinking:
        parts[-len(calls)]["thoughtSignature"] = SIGNATURE
    usage = {
        "promptTokenCount": turn.input_tokens,
        "cachedContentTokenCount": CACHED,
        "candidatesTokenCount": OUTPUT,
    }
    chunk = {"modelVersion": model, "responseId": "resp_1", "usageMetadata": usage}
    yield chunk | {"candidates": [{"content": {"role": "model", "parts": parts}}]}
    last = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": turn.stop or "STOP"}
    yield chunk | {"candidates": [last]}


STREAMS = {"anthropic": anthropic, "responses": responses, "chat": chat, "gemini": gemini}
WHOLE_REPLIES = {
    "anthropic": anthropic_message,
    "responses": lambda events: events[-1]["response"],
    "chat": completion,
    "gemini": gemini_reply,
}
PATHS = {
    "/messages": "anthropic",
    "awPredict": "anthropic",  # at Vertex
    "/responses": "responses",
    "/completions": "chat",
    "Content": "gemini",
    "/converse": "bedrock",
    "/converse-stream": "bedrock",
}
