"""The `steelenv` command. Each subcommand is a module with `add_parser` and `run`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from steelenv.command import grade, oracle, tasks
from steelenv.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="steelenv", description="Grade CadQuery models of steel against NC1 files."
    )
    parser.add_argument("--version", action="version", version=f"steelenv {version('steelenv')}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (grade, oracle, tasks):
        subparser = command.add_parser(subparsers.add_parser)
        subparser.add_argument("--project", metavar="DIR", help="take tasks from this folder of NC1 files")
        subparser.set_defaults(run=command.run)
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except InputError as error:
        print(f"steelenv: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        return 141
    return status
