"""`steelenv mcp TASK` serves an episode to an agent that speaks the Model Context Protocol."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from importlib.util import find_spec
from typing import TYPE_CHECKING

from steelenv.command.arguments import NewParser, add_session
from steelenv.command.statuses import INTERRUPTED
from steelenv.errors import HarnessError, InputError, printable

if TYPE_CHECKING:
    from steelenv.runner.external_session import ExternalSession


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "mcp",
        help="serve an episode over MCP",
        description="Serve an episode's tools on standard input and output, and save its row. It ends at "
        "`submit`, at the end of the budget, or with --finish. "
        "An agent with a shell on this machine can read the keys.",
        epilog="example: steelenv mcp J97355-w55-L3 --name my-agent --out steelenv-runs/my-agent",
    )
    add_session(parser, "mcp")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--prompt", action="store_true", help="only print the prompt, for an agent that starts afresh"
    )
    instead.add_argument("--finish", action="store_true", help="only end the episode, and print its verdict")
    return parser


def run(options: Namespace) -> int:
    if not find_spec("mcp"):
        raise InputError("this needs steelenv's `mcp` extra; add it with: pip install 'mcp>=2.4,<3'")
    from steelenv.command.sessions import open_session

    with closing(open_session(options, "mcp")) as session:
        if options.finish:
            _finish(session)
        elif session.row():
            raise InputError(printable(f"{session.folder.path}: the episode of {options.task} has ended"))
        elif options.prompt:
            _print_prompt(session)
        else:
            _serve(session)
    return 0


def _finish(session: "ExternalSession") -> None:
    """End the episode if it is still open, and print its verdict."""
    session.episode.finish("returned")
    row = session.row()
    assert row is not None
    if row["error"]:
        raise HarnessError(row["error"])
    for line in row["verdict"].split("\n"):
        print(printable(line))


def _print_prompt(session: "ExternalSession") -> None:
    """Print the prompt for a new agent, and set aside any calls that an earlier one made."""
    episode = session.episode
    session.sandbox.await_servers()  # No agent should be paid to meet a broken install.
    if episode.transcript.of("call"):
        session.folder.set_aside(episode.transcript)
    sys.stdout.buffer.write(episode.prompt.encode())


def _serve(session: "ExternalSession") -> None:
    """Serve the episode until the client closes the connection, or a signal comes."""
    from steelenv.harnesses.mcp_server import serve

    def on_terminate(*_: object) -> None:
        _on_client_gone(session)
        _exit_now(session, 0)

    def on_interrupt(*_: object) -> None:
        # Claude Code leaves so, and sends SIGTERM a moment later. That must not grade in a closing sandbox.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _exit_now(session, INTERRUPTED)

    signal.signal(signal.SIGTERM, on_terminate)
    signal.signal(signal.SIGINT, on_interrupt)
    serve(session)
    _on_client_gone(session)


def _on_client_gone(session: "ExternalSession") -> None:
    """Save the row of an episode that has ended. Any other stays open, since its client may have crashed."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A client's SIGTERM must not cut the grading short.
    if session.row() is None and session.episode.transcript.of("call"):
        print("steelenv: the client left before `submit`; --finish grades its work", file=sys.stderr)


def _exit_now(session: "ExternalSession", status: int) -> None:
    """Clean up and exit. An ordinary exit would wait for the thread that is reading standard input."""
    session.close()
    session.sandbox.close()
    os._exit(status)
