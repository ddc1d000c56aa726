"""The `steelenv` command. Each subcommand is a module with `add_parser` and `run`.

A subcommand imports what it works with inside `run`, so that `steelenv --help` is quick.
"""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib.metadata import version

from steelenv.command import (
    check,
    draw,
    export,
    generate,
    grade,
    make,
    mcp,
    oracle,
    pin,
    play,
    regrade,
    report,
    show,
    tasks,
)
from steelenv.command.arguments import Parser
from steelenv.command.statuses import BAD_INPUT, BROKEN_PIPE, HARNESS_FAULT, INTERRUPTED
from steelenv.errors import HarnessError, InputError, printable
from steelenv.sandbox.isolation import COMMAND_OPTION, chosen_by

_COMMANDS = (tasks, make, check, show, play, mcp, grade, oracle, draw, generate, export, report, regrade, pin)
"""The help lists them in this order."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. An error is printed as one line."""
    options = _parse(arguments)
    try:
        with chosen_by(COMMAND_OPTION):
            status: int = options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output on exit, and would complain of the pipe again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (InputError, HarnessError, OSError) as error:
        print(f"steelenv: {printable(str(error))}", file=sys.stderr)
        return HARNESS_FAULT if isinstance(error, HarnessError) else BAD_INPUT
    return status


def _parse(arguments: Sequence[str] | None) -> Namespace:
    parser = Parser(
        prog="steelenv",
        description="Play, grade and report tasks in steel modelling, assembly, design and fit-up.",
        epilog="example: steelenv check my-job.zip",
    )
    parser.add_argument("--version", action="version", version=f"steelenv {version('steelenv')}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in _COMMANDS:
        command.add_parser(subparsers.add_parser).set_defaults(run=command.run)
    options, left_over = parser.parse_known_args(arguments)
    if left_over:
        # Before Python 3.13, argparse ends `play`'s list of words at the first option, and leaves the rest.
        if "words" not in options or any(word.startswith("--") for word in left_over):
            parser.error(f"unrecognized arguments: {' '.join(left_over)}")
        options.words = [*options.words, *left_over]
    return options
