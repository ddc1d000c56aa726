"""Defines the arguments that several commands take."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from steelenv.sandbox.isolation import ISOLATIONS

NewParser = Callable[..., ArgumentParser]
"""It is argparse's `subparsers.add_parser`, whose class is private."""


class Parser(ArgumentParser):
    """This parser refuses a second value for an option that takes one. argparse would drop the first."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, _StoreOnce)  # None stands for the default action.


class _StoreOnce(Action):
    is_given = False

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        if self.is_given and value != getattr(namespace, self.dest):
            raise ArgumentError(self, "it is given more than once, and takes only one value")
        self.is_given = True
        setattr(namespace, self.dest, value)


def with_commas(text: str) -> list[str]:
    """Split an option's value into names. With `action="extend"`, the option may also be repeated."""
    return [name.strip() for name in text.split(",")]


def add_key(
    parser: ArgumentParser, help_text: str = "a task's id or folder, an NC1 or STEP file, or a run's JSON key"
) -> None:
    parser.add_argument("key", metavar="KEY", help=help_text)
    add_project(parser)


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--project", metavar="DIR", help="take tasks from this folder, zip or IFC model of your own"
    )


def add_sandbox(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sandbox",
        choices=ISOLATIONS,
        default="full",
        help="full (the default) confines submitted code; seccomp does so without Landlock; "
        "process leaves it your own rights",
    )


def add_session(parser: ArgumentParser, harness: str) -> None:
    """Add the arguments that `sessions.open_session` reads."""
    parser.add_argument("task", metavar="TASK", help="a task's id or folder")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help=f"the folder (default: steelenv-runs/{harness}-TASK)"
    )
    parser.add_argument(
        "--budget", metavar="N", type=int, help="tool calls (default: the task's own, mostly 32)"
    )
    parser.add_argument("--name", help="who plays, for the row's `model` (default: player)")
    add_project(parser)
    add_sandbox(parser)
