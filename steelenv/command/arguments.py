"""Arguments that several commands take. KEY is a task id or an NC1 file."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from steelenv.steel.piece import Piece

NewParser = Callable[..., ArgumentParser]


def add_key(parser: ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="a task id, or an NC1 file")
    add_project(parser)


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("--project", metavar="DIR", help="take tasks from this folder of NC1 files")


def add_sandbox(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sandbox",
        choices=("full", "process"),
        default="full",
        help="full (the default) confines submitted code; process leaves it your own rights",
    )


def read_key(options: Namespace) -> tuple[tuple["Piece", ...], str]:
    """The pieces, and their task's tier; a bare file is held to a drawing's limits."""
    from steelenv.families.registry import find_task
    from steelenv.jobs.folder import SUFFIXES
    from steelenv.nc1.reader import read_nc1

    path = Path(options.key)
    if path.suffix.lower() in SUFFIXES or (len(path.name) < 200 and path.is_file()):
        return (read_nc1(path),), "L3"
    task = find_task(options.key, options.project)
    return task.pieces, task.tier
