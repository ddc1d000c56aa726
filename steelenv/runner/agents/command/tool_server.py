"""Serves one episode's tools from the run's own process, so that the key never leaves it.

It listens on loopback, where any process could connect. So it answers only those that send its token, which
lies in a folder that no other episode can read. `tool_client.py` is the other end.
"""

import base64
import json
import secrets
import socketserver
import threading
from contextlib import suppress
from typing import Any, Protocol

from steelenv.contract.tools import Reply
from steelenv.records import Record

_LONGEST_REQUEST = 16_000_000
"""A model's longest call is far shorter than so many bytes."""
_IDLE_SECONDS = 120
"""A client sends its request at once and reads its reply at once, so one that waits this long is dropped."""
_POLL_SECONDS = 0.05


class Tools(Protocol):
    """An episode is such, and so are the tools that a task's shell form comes with."""

    @property
    def tools(self) -> list[dict[str, Any]]: ...

    def answer(self, name: str, arguments: object) -> Reply: ...


class ToolServer(socketserver.ThreadingTCPServer):
    """It serves from threads of its own, one call at a time, until it is closed."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, tools: Tools) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.token = secrets.token_hex()
        self.was_called = False
        self.fault: BaseException | None = None
        """It is what a tool raised. That is never the agent's fault, and ends the episode."""
        self._tools = tools
        self._calling = threading.Lock()
        self._is_closed = False
        threading.Thread(target=self.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()

    @property
    def address(self) -> Record:
        """All that a client needs."""
        return {"port": self.server_address[1], "token": self.token}

    def result_of(self, request: Record) -> Record | None:
        """Return the list of tools or a call's reply, in MCP's form, or None if the episode cannot go on."""
        if "name" not in request:
            return {"tools": [_listed(tool) for tool in self._tools.tools]}
        with self._calling:
            if self._is_closed or self.fault:
                return None
            self.was_called = True
            try:
                return _result(self._tools.answer(str(request["name"]), request.get("arguments")))
            except BaseException as error:
                self.fault = error
                return None

    def close(self) -> None:
        """Take no more calls, and wait for any that is under way."""
        self._is_closed = True
        self.shutdown()
        with self._calling:
            self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    server: ToolServer
    timeout = _IDLE_SECONDS

    def handle(self) -> None:
        expected = f"{self.server.token}\n".encode()
        with suppress(OSError, ValueError, RecursionError):
            if secrets.compare_digest(self.rfile.readline(len(expected)), expected):
                request = json.loads(self.rfile.readline(_LONGEST_REQUEST))
                if isinstance(request, dict) and (result := self.server.result_of(request)):
                    self.wfile.write(json.dumps(result).encode())


def _listed(tool: dict[str, Any]) -> Record:
    return {"name": tool["name"], "description": tool["description"], "inputSchema": tool["parameters"]}


def _result(reply: Reply) -> Record:
    pictures = [
        {"type": "image", "data": base64.b64encode(image).decode(), "mimeType": "image/png"}
        for image in reply.images
    ]
    return {"content": [{"type": "text", "text": reply.text}, *pictures], "isError": reply.is_error}
