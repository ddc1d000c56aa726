"""Poses a task to an agent that has a shell, and grades the script that it leaves in its folder."""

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
Work in the current folder, and hand in one Python script there, named `{answer}`. Nothing else is graded, \
and you are not told whether it is right. It is run afresh in {folder}, where it can import CadQuery, NumPy, \
SciPy, ezdxf and openpyxl. It has no network, and can start no process or thread. A run may take {seconds} \
seconds of processor time, and {megabytes:,} MB."""


@dataclass(frozen=True, kw_only=True)
class Handout:
    """This is all that the agent gets. It holds no key."""

    prompt: str
    files: Files


def require_shell_form(family: Family) -> None:
    if not family.has_shell_form:
        raise InputError(f"the {family.name} family is played only through its tools, and not with a shell")


def handout(task: Task, sandbox: Sandbox) -> Handout:
    """Return the prompt and the files. A drawing comes as pictures, as it does through the tools."""
    family = family_named(task.family)
    require_shell_form(family)
    form = family.shell_form(task, sandbox)
    paragraphs = [form.prompt.rstrip()]
    files = dict(form.files)
    if DRAWING in files:
        files[DRAWING] = flattened(files[DRAWING], task.place_of(DRAWING))
        paragraphs.append(_PICTURES)
    folder = f"a folder that holds only {form.beside_script}" if form.beside_script else "an empty folder"
    paragraphs.append(
        _HANDING_IN.format(
            answer=ANSWER, folder=folder, seconds=form.caps.seconds, megabytes=form.caps.memory // MB
        )
    )
    return Handout(prompt="\n\n".join(paragraphs) + "\n", files=files)


def grade_folder(task: Task, sandbox: Sandbox, folder: Path) -> Verdict:
    """Grade the agent's script in the sandbox. Whatever the agent has done, only a fault of ours raises."""
    family = family_named(task.family)
    script = folder / ANSWER
    # A link is no answer, since it could lead to a right one that the agent cannot read.
    if script.is_symlink() or not script.is_file() or script.stat().st_size > MOST_BYTES:
        return family.grade(task, sandbox, {})
    sandbox.warm(family.programs)
    return family.grade(task, sandbox, family.read_answer(task, sandbox, script))
