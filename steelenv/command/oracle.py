"""`steelenv oracle KEY`"""

import sys
from argparse import ArgumentParser, Namespace

from steelenv.command.arguments import NewParser, add_key, read_key


def add_parser(new_parser: NewParser) -> ArgumentParser:
    summary = "print the CadQuery source that builds a piece, or a task's pieces"
    parser = new_parser(
        "oracle", help=summary, description=summary, epilog="example: steelenv oracle S1-b1-L1 > b1.py"
    )
    add_key(parser)
    return parser


def run(options: Namespace) -> int:
    from steelenv.families.modelling.scripts import answer

    key = read_key(options)
    # Python source is UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.write((answer(*key) if isinstance(key, tuple) else key.oracle).encode())
    return 0
