"""`steelenv play TASK` plays an episode at the terminal. Its folder holds its state between commands."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from importlib.util import decode_source
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv.command.arguments import NewParser, add_session
from steelenv.command.tool_syntax import (
    HOW_TO_CALL,
    HOW_TO_GIVE_FILES,
    STANDARD_INPUT,
    manual,
    parse_arguments,
)
from steelenv.errors import InputError, printable

if TYPE_CHECKING:
    from steelenv.runner.results.transcript import RecordedEpisode

_LONGEST_MESSAGE = 400
"""A player may give a whole script in place of a file's name, so the error that quotes it is cut short."""


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "play",
        help="play an episode at the terminal",
        description="Play an episode by typing, or one command at a time. With no command, it prints the "
        f"prompt and the tools, and reads commands from standard input. {HOW_TO_CALL} {HOW_TO_GIVE_FILES} "
        "Exits 1 if the episode has ended unsolved, and 2 on bad input.",
        epilog="example: steelenv play S1-p1-L0 run_cadquery plate.py",
    )
    add_session(parser, "play")
    parser.add_argument("words", metavar="COMMAND", nargs="*", help="`prompt`, or a tool and its arguments")
    return parser


def run(options: Namespace) -> int:
    from steelenv.command.sessions import open_session

    with closing(open_session(options, "play")) as session:
        path = session.folder.path
        if session.episode.done and options.words:
            raise InputError(printable(f"{path}: the episode has ended; to play again, name another --out"))
        if options.words:
            _run_command(session.episode, options.words)
        elif not session.episode.done:
            _run_typed_commands(session.episode)
        row = session.row()
    if row is None:  # The episode is still open.
        return 0
    _print_safely(f"\n{row['error'] or row['verdict']}\nSaved in {path}")
    return 0 if row["solved"] else 1


def _run_typed_commands(episode: "RecordedEpisode") -> None:
    """Run each line of standard input until the player leaves or the episode ends.

    The prompt comes first, unless commands are piped to an episode that is under way.
    """
    is_under_way = any(event["event"] == "call" for event in episode.transcript.events)
    if sys.stdin.isatty() or not is_under_way:
        _print_prompt(episode)
    for line in _input_lines("\n> "):
        try:
            words = shlex.split(line, comments=True)
            if words in (["quit"], ["exit"]):
                return
            if words:
                _run_command(episode, words)
        except ValueError as error:  # It is an `InputError`, or a quotation that is not closed.
            _print_safely(f"steelenv: {error}")
        if episode.done:
            return


def _run_command(episode: "RecordedEpisode", words: Sequence[str]) -> None:
    """Run one command. A typing mistake raises `InputError` before it reaches a tool, and costs no call."""
    name, *rest = words
    if name in ("prompt", "help"):
        _print_prompt(episode)
        return
    tools = {tool["name"]: tool for tool in episode.tools}
    if name not in tools:
        raise InputError(printable(f"there is no command '{name}'; choose from prompt, {', '.join(tools)}"))
    reply = episode.call(name, **parse_arguments(tools[name], rest, _read_file))
    _print_safely(reply.text)
    for picture in episode.transcript.events[-1]["images"]:
        _print_safely(f"Picture: {episode.transcript.folder / picture}")


def _print_prompt(episode: "RecordedEpisode") -> None:
    _print_safely(f"{episode.prompt}\n{manual(episode.tools)}\n\nCalls left: {episode.calls_left}.")


def _read_file(name: str) -> str:
    """Return a file's text, decoded as Python decodes a script."""
    if name == STANDARD_INPUT:
        return _read_until_full_stop()
    try:
        return decode_source(Path(name).read_bytes())
    except (OSError, SyntaxError, ValueError) as error:
        message = f"{name[: _LONGEST_MESSAGE // 2]}: cannot be read as a file of code: {error}"
        raise InputError(printable(message[:_LONGEST_MESSAGE])) from None


def _read_until_full_stop() -> str:
    lines = []
    for line in _input_lines("... "):
        if line.strip() == ".":
            break
        lines.append(f"{line}\n")
    return "".join(lines)


def _input_lines(prompt: str) -> Iterator[str]:
    """Yield the lines of standard input. The prompt is shown only at a terminal."""
    with suppress(EOFError):
        while True:
            yield input(prompt if sys.stdin.isatty() else "")


def _print_safely(text: str) -> None:
    """Print text with its control characters escaped, so that a script's output cannot steer the terminal."""
    for line in text.expandtabs().split("\n"):
        print(printable(line))
    sys.stdout.flush()
