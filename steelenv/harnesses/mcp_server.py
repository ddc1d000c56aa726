"""Serves one episode by the Model Context Protocol, over standard input and output."""

import base64
import sys
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from steelenv.contract.tools import Reply
from steelenv.errors import HarnessError, printable
from steelenv.runner.external_session import ExternalSession

PROMPT_NAME = "task"


def serve(session: ExternalSession) -> None:
    """Serve the session's episode until the client leaves."""

    async def main() -> None:
        server = make_server(session)
        async with stdio_server() as (read_stream, write_stream):
            await server.run(read_stream, write_stream, server.create_initialization_options())

    anyio.run(main)


def make_server(session: ExternalSession) -> Server[Any]:
    """Return a server of the episode's tools and prompt.

    It is MCP's low-level server, since the other writes schemas of its own and turns bad calls away for free.
    """
    episode = session.episode
    lock = anyio.Lock()

    async def list_tools(*_: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
            for tool in episode.tools
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        async with lock:  # Calls that are sent together run in order.
            reply = await anyio.to_thread.run_sync(_answer, session, call.name, call.arguments)
        return _tool_result(reply)

    async def list_prompts(*_: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[types.Prompt(name=PROMPT_NAME, description="What to do.")])

    async def get_prompt(_: object, request: types.GetPromptRequestParams) -> types.GetPromptResult:
        if request.name != PROMPT_NAME:
            raise MCPError(types.INVALID_PARAMS, f"There is no such prompt. The only one is {PROMPT_NAME}.")
        message = types.PromptMessage(role="user", content=types.TextContent(text=episode.prompt))
        return types.GetPromptResult(messages=[message])

    return Server(
        "steelenv",
        version=version("steelenv"),
        instructions=episode.prompt,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _answer(session: ExternalSession, name: str, arguments: object) -> Reply:
    """Answer one call. A fault of ours is recorded, and the client is asked to try again."""
    try:
        reply = session.episode.answer(name, arguments)
    except HarnessError as error:
        session.episode.record("error", name=name, error=str(error), rejected=False)
        print(printable(f"steelenv: {error}"), file=sys.stderr)
        return Reply("The benchmark failed, and this call cost nothing. Try it again.", is_error=True)
    # A client may kill the server as soon as it has its last reply, so an ended episode is saved first.
    # If that fails, it is tried again on exit, where the fault is reported.
    with suppress(HarnessError):
        session.row()
    return reply


def _tool_result(reply: Reply) -> types.CallToolResult:
    pictures = [
        types.ImageContent(data=base64.b64encode(image).decode(), mime_type="image/png")
        for image in reply.images
    ]
    content: list[types.ContentBlock] = [types.TextContent(text=reply.text), *pictures]
    return types.CallToolResult(content=content, is_error=reply.is_error)
