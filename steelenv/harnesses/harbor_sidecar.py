"""Serves one episode over MCP's streamable HTTP, from a container beside that of a Harbor agent.

The agent can reach only the tools. Harbor takes the transcript from this container to the verifier.
"""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server

from steelenv.errors import HarnessError, InputError, printable
from steelenv.harnesses.mcp_server import make_server
from steelenv.runner.external_session import ExternalSession
from steelenv.runner.results.settings import Settings
from steelenv.training.harbor.forms import EPISODE
from steelenv.training.harbor.verifier import read_task, sandbox_for

_CALL = "tools/call"


def open_session(key: Path, folder: Path) -> ExternalSession:
    """Open the episode of a key. Its transcript is always at the same path in the folder."""
    task = read_task(key)
    sandbox = sandbox_for(task)
    settings = Settings(model="agent", harness="harbor", isolation=sandbox.isolation, budget=None)
    session = ExternalSession(task, folder / "run", settings, sandbox)
    link = folder / EPISODE
    link.unlink(missing_ok=True)  # A container that is restarted goes on with its episode.
    link.symlink_to(session.episode.transcript.folder.absolute())
    return session


def recording_server(session: ExternalSession) -> Server[Any]:
    """Return the session's server. A bug in a tool is recorded, so that the agent is not scored for it."""
    server = make_server(session)
    entry = server.get_request_handler(_CALL)
    assert entry is not None

    async def call_tool(context: Any, call: Any) -> Any:
        try:
            return await entry.handler(context, call)
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            session.episode.record("error", name=call.name, error=fault, rejected=False)
            raise

    server.add_request_handler(_CALL, entry.params_type, call_tool)
    return server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("key", type=Path)
    parser.add_argument("folder", type=Path, help="where the episode is kept")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, required=True)
    options = parser.parse_args()
    with closing(open_session(options.key, options.folder)) as session:
        # All clients share the one episode, so none gets a fresh budget by connecting again.
        app = recording_server(session).streamable_http_app(
            stateless_http=True, json_response=True, host=options.host
        )
        uvicorn.run(app, host=options.host, port=options.port, log_level="warning")


if __name__ == "__main__":
    try:
        main()
    except (InputError, HarnessError, OSError) as error:
        sys.exit(f"steelenv cannot serve the task: {printable(str(error))}")
