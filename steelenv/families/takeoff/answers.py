"""Reads an answer that is given with no episode: one script, which may be cut into cells.

A line that starts with `# %%` begins a cell, as in a notebook. Each cell is run as a script of its own, after
whatever comes before the first. So no job is too large for the sandbox's caps, and the cells use every core.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from steelenv.cad.builds import BuildError, encode_script
from steelenv.cad.marked import build_marked, on_every_core
from steelenv.contract.answers import failed_answer, require_file
from steelenv.contract.tasks import Files
from steelenv.errors import InputError, printable
from steelenv.families.takeoff.submissions import solid_name
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.request import Caps

_CELL = "# %%"
_CELL_LINE = re.compile(rf"^{_CELL}.*\n?", re.MULTILINE)
SPARE_CELLS = 16
"""An answer may have a cell for each piece and so many more, which bounds the time that it can take."""


def answer_of(scripts: Iterable[str]) -> str:
    """Return the answer that has these scripts as its cells."""
    return "".join(f"{_CELL}\n{script}" for script in scripts)


def read_answer(marks: set[str], sandbox: Sandbox, answer: str | Path, seconds: int | None = None) -> Files:
    """Return the submission that an answer makes. A cell that fails costs only its own pieces."""
    preamble, *cells = _CELL_LINE.split(_text_of(answer))
    if len(cells) > len(marks) + SPARE_CELLS:
        return failed_answer(f"the answer has {len(cells):,} cells, for {len(marks):,} pieces")
    only_mark = min(marks) if len(marks) == 1 else None
    caps = Caps(seconds=seconds or Caps.seconds)

    def build(cell: str) -> dict[str, bytes] | BuildError:
        try:
            return build_marked(sandbox, encode_script(preamble + cell), {}, only_mark, caps).value.breps
        except BuildError as error:
            return error

    submission: dict[str, bytes] = {}
    faults = []
    for number, built in enumerate(on_every_core(build, cells or [""]), 1):
        if isinstance(built, BuildError):
            faults.append(f"cell {number}: {built.summary}" if cells else built.summary)
        else:
            submission |= {solid_name(mark): brep for mark, brep in built.items() if mark in marks}
    if faults:
        submission |= failed_answer(faults[0])
    return submission


def _text_of(answer: str | Path) -> str:
    if isinstance(answer, str):
        return answer
    if answer.suffix.lower() != ".py":
        raise InputError(printable(f"{answer}: a takeoff's answer is a .py file"))
    return require_file(answer).read_bytes().decode("utf-8-sig", errors="replace")
