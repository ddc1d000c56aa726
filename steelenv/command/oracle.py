"""`steelenv oracle KEY` prints a right answer."""

import sys
from argparse import ArgumentParser, Namespace

from steelenv.command.arguments import NewParser, add_key, add_sandbox


def add_parser(new_parser: NewParser) -> ArgumentParser:
    summary = "print the answer that `steelenv grade` takes as solved"
    parser = new_parser(
        "oracle", help=summary, description=summary, epilog="example: steelenv oracle S1-b1-L1 > b1.py"
    )
    add_key(parser)
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    from steelenv.contract.discovery import family_named
    from steelenv.registry import find_key
    from steelenv.sandbox.client import shared_sandbox

    task = find_key(options.key, options.project, options.sandbox)
    sandbox = shared_sandbox(options.sandbox)
    source = family_named(task.family).oracle_answer(task, sandbox)
    # Python source is UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.write(source.encode())
    return 0
