"""Lists the task's tools, or calls one: `python tools.py [NAME ['{"argument": "value"}']]`.

This file is copied into the agent's container, so it uses only the standard library.
"""

import argparse
import base64
import json
import os
import sys
import tempfile
import urllib.request
from typing import Any

URL_VARIABLE = "TOOLS_URL"


def request(method: str, parameters: dict[str, Any]) -> Any:
    """Return the result of one MCP request. The server keeps no session, so it needs no handshake."""
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    post = urllib.request.Request(os.environ[URL_VARIABLE], json.dumps(body).encode(), headers)
    # A proxy that is set for the agent's provider could not reach the server.
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with without_proxy.open(post) as response:
            answer = json.load(response)
    except OSError as error:
        sys.exit(f"The request to the tools failed: {error}")
    if "error" in answer:
        sys.exit(f"The request to the tools failed: {answer['error']['message']}")
    return answer["result"]


def list_tools() -> None:
    for tool in request("tools/list", {})["tools"]:
        print(f"{tool['name']}: {tool['description']}\n{json.dumps(tool['inputSchema'])}\n")


def call_tool(name: str, arguments: dict[str, Any]) -> None:
    for part in request("tools/call", {"name": name, "arguments": arguments})["content"]:
        if part["type"] == "image":
            with tempfile.NamedTemporaryFile(prefix="picture-", suffix=".png", delete=False) as file:
                file.write(base64.b64decode(part["data"]))
            print(f"A picture is in {file.name}")
        else:
            print(part["text"])


def json_object(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"they are not JSON ({error}), so no call was made") from None
    if not isinstance(arguments, dict):
        raise argparse.ArgumentTypeError("they are not a JSON object, so no call was made")
    return arguments


def main() -> None:
    parser = argparse.ArgumentParser(description="List the task's tools, or call one.")
    parser.add_argument("name", nargs="?", help="the tool to call")
    parser.add_argument("arguments", nargs="?", type=json_object, default={}, help="a JSON object")
    options = parser.parse_args()
    if URL_VARIABLE not in os.environ:
        parser.error(f"set {URL_VARIABLE} to the address of the tools' MCP server")
    if options.name is None:
        list_tools()
    else:
        call_tool(options.name, options.arguments)


if __name__ == "__main__":
    main()
