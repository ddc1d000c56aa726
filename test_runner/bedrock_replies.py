"""These are the stand-in's replies in Bedrock's Converse format, whose stream is binary."""

import json
import struct
import zlib

_TEXT_HEADER = 7
"""This is the code of a header whose value is text."""


def events(turn, calls, usage):
    """Yield each event of a reply, as its name and its payload. A call's arguments are text."""
    yield "messageStart", {"role": "assistant"}
    blocks = []
    if turn.thinking:
        thinking = [{"text": turn.thinking}, {"signature": turn.signature}]
        blocks.append((None, [{"reasoningContent": each} for each in thinking]))
    if turn.text:
        blocks.append((None, [{"text": turn.text}]))
    for id_, name, arguments in calls:
        blocks.append(({"toolUse": {"toolUseId": id_, "name": name}}, [{"toolUse": {"input": arguments}}]))
    for index, (start, deltas) in enumerate(blocks):
        if start:
            yield "contentBlockStart", {"contentBlockIndex": index, "start": start}
        for delta in deltas:
            yield "contentBlockDelta", {"contentBlockIndex": index, "delta": delta}
        yield "contentBlockStop", {"contentBlockIndex": index}
    yield "messageStop", {"stopReason": _stop(turn, calls)}
    yield "metadata", {"usage": usage, "metrics": {"latencyMs": 1}}


def whole(turn, calls, usage):
    """Return the reply to a request that asks for no stream."""
    content = [{"text": turn.text}] if turn.text else []
    for id_, name, arguments in calls:
        content.append({"toolUse": {"toolUseId": id_, "name": name, "input": json.loads(arguments)}})
    output = {"message": {"role": "assistant", "content": content}}
    return {"output": output, "stopReason": _stop(turn, calls), "usage": usage}


def frame(name, payload):
    """Return an event as AWS frames it: two lengths and their checksum, headers, payload, and a checksum."""
    fields = {":message-type": "event", ":event-type": name, ":content-type": "application/json"}
    headers = b"".join(
        bytes([len(key)]) + key.encode() + struct.pack(">BH", _TEXT_HEADER, len(value)) + value.encode()
        for key, value in fields.items()
    )
    content = headers + json.dumps(payload).encode()
    lengths = struct.pack(">II", struct.calcsize(">IIII") + len(content), len(headers))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + content
    return message + struct.pack(">I", zlib.crc32(message))


def _stop(turn, calls):
    return turn.stop or ("tool_use" if calls else "end_turn")
