"""`steelenv show TASK --out DIR` writes what an agent gets."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv.command.arguments import NewParser, add_project, add_sandbox
from steelenv.errors import InputError, printable

if TYPE_CHECKING:
    from steelenv.contract.tasks import Files, Task
    from steelenv.sandbox.client import Sandbox

_FORMS = ("tools", "single-turn", "shell")


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "show",
        help="write what an agent gets",
        description="Write a task's prompt.md, and its drawing.pdf if it has one; for an assembly, also its "
        "parts sheet and STEP files; for a design, its project folder. The key is not written.",
        epilog="example: steelenv show S1-b1-L1 --out task",
    )
    parser.add_argument("task", metavar="TASK", help="a task's id or folder")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to write them in")
    parser.add_argument(
        "--form",
        choices=_FORMS,
        default="tools",
        help="as the task is posed with tools (the default); in a single turn, with each page as page-N.png; "
        "or to an agent with a shell, which leaves one script",
    )
    add_project(parser)
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    from steelenv.contract.tasks import DRAWING
    from steelenv.registry import find_task
    from steelenv.sandbox.client import shared_sandbox

    task = find_task(options.task, options.project)
    posed = _posed(task, options.form, shared_sandbox(options.sandbox))
    # None stands for a file that must not be there: another task's drawing would pass for this one's.
    left_over = [DRAWING, *(path.name for path in options.out.glob("page-*.png"))]
    named = {**posed, **{name: None for name in left_over if name not in posed}}
    files = {options.out / name: content for name, content in named.items()}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(printable(f"{path}: this file is not this task's; name another folder"))
    options.out.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        if content is not None:
            path.write_bytes(content)
            print(printable(str(path)))
    return 0


def _posed(task: "Task", form: str, sandbox: "Sandbox") -> "Files":
    """Return the prompt and the files of the task in one of the `_FORMS`."""
    from steelenv import shell
    from steelenv.contract.discovery import family_named
    from steelenv.contract.tasks import PROMPT
    from steelenv.runner.agents.single_turn_form import fits_single_turn, single_turn_opening

    family = family_named(task.family)
    if form == "tools":
        return {PROMPT: family.prompt(task, family.budget(task)).encode(), **family.handout(task, sandbox)}
    if form == "shell":
        handout = shell.handout(task, sandbox)
        return {PROMPT: handout.prompt.encode(), **handout.files}
    if not fits_single_turn(task):
        advice = "; try --form shell" if family.has_shell_form else ""
        raise InputError(f"tier {task.tier} cannot be answered in one turn{advice}")
    opening = single_turn_opening(task)
    pages = {f"page-{number}.png": page for number, page in enumerate(opening.pictures, 1)}
    return {PROMPT: opening.prompt.encode(), **pages}
