"""Poses a task to an agent that has a shell, and grades the script that it leaves in its folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from steelenv.contract.answers import MOST_BYTES
from steelenv.contract.discovery import family_named
from steelenv.contract.family import Family
from steelenv.contract.tasks import DRAWING, Files, Task
from steelenv.contract.verdicts import Verdict
from steelenv.errors import InputError
from steelenv.pages.flattening import flattened
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.request import MB

ANSWER = "answer.py"

_PICTURES = f"""\
`{DRAWING}` has no text layer, so look at its pages as pictures. To read small print, draw a region of a \
page at 200 dpi."""
_HANDING_IN = """\
Work in the current folder, and hand in one Python script there, named `{answer}`. {graded}, \
and you are not told whether it is right. It is run afresh in {folder}, where it can import CadQuery, NumPy, \
SciPy, ezdxf and openpyxl. It has no network and no `__file__`, and can make no folder, process or thread. A \
run may take {seconds} seconds of processor time, and {megabytes:,} MB."""
_DELIVERABLES = """\
If {names} is asked for, you may instead leave that file in the current folder yourself. It is then put \
beside your script, and is graded unless the script writes it anew."""


@dataclass(frozen=True, kw_only=True)
class Handout:
    """This is all that the agent gets. It holds no key."""

    prompt: str
    files: Files


def require_shell_form(family: Family) -> None:
    if not family.has_shell_form:
        raise InputError(f"the {family.name} family is played only through its tools, and not with a shell")


def handout(task: Task, sandbox: Sandbox, offers_deliverables: bool = False) -> Handout:
    """Return the prompt and the files. A drawing comes as pictures, as it does through the tools.

    Give `offers_deliverables` if the agent's whole folder will be there to grade, and not only its script.
    """
    family = family_named(task.family)
    require_shell_form(family)
    form = family.shell_form(task, sandbox)
    paragraphs = [form.prompt.rstrip()]
    files = dict(form.files)
    if DRAWING in files:
        files[DRAWING] = flattened(files[DRAWING], task.place_of(DRAWING))
        paragraphs.append(_PICTURES)
    folder = f"a folder that holds only {form.beside_script}" if form.beside_script else "an empty folder"
    deliverables = family.deliverables if offers_deliverables else ()
    paragraphs.append(
        _HANDING_IN.format(
            answer=ANSWER,
            graded="No other script is kept" if deliverables else "Nothing else is graded",
            folder=folder,
            seconds=form.caps.seconds,
            megabytes=form.caps.memory // MB,
        )
    )
    if deliverables:
        paragraphs.append(_DELIVERABLES.format(names=" or ".join(deliverables)))
    return Handout(prompt="\n\n".join(paragraphs) + "\n", files=files)


def script_in(folder: Path) -> Path | None:
    """Return the agent's script, if it has left one."""
    return folder / ANSWER if _is_plain_file(folder / ANSWER) else None


def deliverables_in(task: Task, folder: Path) -> Files:
    """Return those of its family's deliverables that the agent has left beside its script."""
    paths = [folder / name for name in family_named(task.family).deliverables]
    return {path.name: path.read_bytes() for path in paths if _is_plain_file(path)}


def read_folder(task: Task, sandbox: Sandbox, folder: Path) -> Files:
    """Return the submission that an agent's folder makes. Nothing may change the folder meanwhile."""
    family = family_named(task.family)
    sandbox.warm(family.programs)
    return family.read_shell_answer(task, sandbox, script_in(folder), deliverables_in(task, folder))


def grade_folder(task: Task, sandbox: Sandbox, folder: Path) -> Verdict:
    """Grade the agent's script in the sandbox. Whatever the agent has done, only a fault of ours raises."""
    return family_named(task.family).grade(task, sandbox, read_folder(task, sandbox, folder))


def _is_plain_file(path: Path) -> bool:
    """A link is no answer, since it could lead to a right one that the agent cannot read."""
    if not os.access(path, os.R_OK) or path.is_symlink():
        return False
    return path.is_file() and path.stat().st_size <= MOST_BYTES
