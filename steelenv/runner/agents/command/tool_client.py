"""usage: steelenv-tools                   list the tools, with their arguments
steelenv-tools call NAME [JSON]  call one; give - to read its arguments from standard input
steelenv-tools mcp               serve them by MCP, on standard input and output
"""

# A copy of this file runs among the command's processes, so it can import nothing of steelenv. It does
# without the MCP library too, which is an extra, and whose import would use up a client's time to start.

import base64
import json
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any

ADDRESS_FILE = "server.json"
"""It lies beside the copy, and has the port and the token of the episode's server."""
_PROTOCOL_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
"""Tools are listed and called alike in all of these. The newest comes first."""
_PARSE_ERROR, _INVALID_REQUEST, _METHOD_NOT_FOUND = -32700, -32600, -32601

Message = dict[str, Any]


def main(arguments: list[str]) -> int:
    match arguments:
        case [] | ["list"]:
            for tool in _ask({})["tools"]:
                print(
                    f"{tool['name']}: {tool['description']}\narguments: {json.dumps(tool['inputSchema'])}\n"
                )
            return 0
        case ["call", name]:
            return _call(name, "{}")
        case ["call", name, text]:
            return _call(name, sys.stdin.read() if text == "-" else text)
        case ["mcp"]:
            _serve()
            return 0
    print(__doc__, end="", file=sys.stderr)
    return 2


def _ask(request: Message) -> Message:
    """Return the server's result, in MCP's form. A request that names no tool asks for the list."""
    address = json.loads(Path(__file__).with_name(ADDRESS_FILE).read_bytes())
    try:
        with socket.create_connection(("127.0.0.1", address["port"])) as connection:
            connection.sendall(f"{address['token']}\n{json.dumps(request)}\n".encode())
            result: Message = json.loads(connection.makefile("rb").read())
            return result
    except (OSError, ValueError):
        return {"tools": [], "content": [{"type": "text", "text": "The episode has ended."}], "isError": True}


def _call(name: str, arguments: str) -> int:
    result = _ask({"name": name, "arguments": arguments})
    for part in result["content"]:
        if part["type"] == "text":
            print(part["text"])
        else:
            with tempfile.NamedTemporaryFile(prefix="picture-", suffix=".png", delete=False) as file:
                file.write(base64.b64decode(part["data"]))
            print(f"The picture is saved as {file.name}")
    return 1 if result["isError"] else 0


def _serve() -> None:
    """Answer JSON-RPC messages, one to a line and in order, until the client leaves."""
    for line in sys.stdin.buffer:
        if line.strip() and (response := _response_to(line)):
            print(json.dumps({"jsonrpc": "2.0", **response}), flush=True)


def _response_to(line: bytes) -> Message | None:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {"id": None, "error": {"code": _PARSE_ERROR, "message": "Parse error"}}
    if not isinstance(message, dict) or not isinstance(message.get("params") or {}, dict):
        return {"id": None, "error": {"code": _INVALID_REQUEST, "message": "Invalid request"}}
    if "id" not in message or "method" not in message:  # A notification gets no response.
        return None
    result = _result_of(message["method"], message.get("params") or {})
    if result is None:
        return {"id": message["id"], "error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}}
    return {"id": message["id"], "result": result}


def _result_of(method: str, parameters: Message) -> Message | None:
    match method:
        case "initialize":
            wanted = parameters.get("protocolVersion")
            return {
                "protocolVersion": wanted if wanted in _PROTOCOL_VERSIONS else _PROTOCOL_VERSIONS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "steelenv", "version": "1"},
            }
        case "ping":
            return {}
        case "tools/list":
            return _ask({})
        case "tools/call":
            return _ask({"name": str(parameters.get("name")), "arguments": parameters.get("arguments")})
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
