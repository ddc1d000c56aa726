"""Runs an agent's script among the project's papers, and keeps the files and solids that it leaves."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from steelenv.cad.builds import CODE, SOLID, BuildError, submissions_fault
from steelenv.cad.pieces import inspect
from steelenv.contract.tasks import Files
from steelenv.errors import printable
from steelenv.families.design.deliverables import TABLES
from steelenv.families.design.programs.leavings import Leavings
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import Program, SandboxJob
from steelenv.sandbox.request import MB, Caps

if TYPE_CHECKING:
    from steelenv.families.design.programs import script as program
else:
    program = Program("steelenv.families.design.programs.script")

PROGRAM = program.__name__
CAPS = Caps(seconds=120, shown=6000)
"""A script may search for an optimum and print a table, so it gets more time and output than a build."""
MOST_FILES = 20
MOST_BYTES = 2 * MB
"""These are ample for a schedule, a workbook and some notes, and keep a run's folder small."""
FILE_LIMITS = f"at most {MOST_FILES} files of {MOST_BYTES // MB} MB each can be kept"
"""A refusal says this, and so does a level's prompt."""
_PORTABLE_NAME = re.compile(r"\w[\w.+-]{0,60}", re.ASCII)
"""The files go into a run's folder, on any system."""


@dataclass(frozen=True, kw_only=True)
class ScriptRun:
    """What came of a script that ran to its end."""

    submission: Files
    """This is the submission after the script."""
    findings: str
    """It says what is found in any new solids."""
    output: str


def run_script(
    sandbox: Sandbox,
    papers: Files,
    script: bytes,
    submission: Files,
    caps: Caps = CAPS,
    keeps_only_tables: bool = False,
) -> ScriptRun:
    """Run a script beside the papers and the agent's own files. It raises `BuildError` if that fails.

    A script that no other will follow needs only its tables kept, and may then leave any other file.
    """
    job = SandboxJob.of(program.run_script, script, dict(papers), own_files(submission))
    with submissions_fault("the script"):
        outcome = sandbox.call(job, Leavings, caps=caps)
    left, findings = outcome.value, ""
    solids = solid_files(submission)
    if left.brep:
        findings = inspect(sandbox, left.brep, is_list=True, output=outcome.output)
        solids = {CODE: script, SOLID: left.brep}
    wanted = {
        name: each for name, each in left.files.items() if name.lower() in TABLES or not keeps_only_tables
    }
    files = checked_files(papers, wanted, outcome.output)
    return ScriptRun(submission=files | solids, findings=findings, output=outcome.output)


def own_files(submission: Files) -> dict[str, bytes]:
    """Return the files that the agent has written."""
    return {name: content for name, content in submission.items() if name not in (CODE, SOLID)}


def solid_files(submission: Files) -> dict[str, bytes]:
    """Return the last solids and their script, if there are any."""
    return {name: content for name, content in submission.items() if name in (CODE, SOLID)}


def checked_files(papers: Files, files: Files, output: str = "") -> dict[str, bytes]:
    """Return the files as they are kept, with a deliverable's name in lower case, or raise `BuildError`."""
    kept: dict[str, bytes] = {}
    taken = {name.lower() for name in (CODE, SOLID, *papers)}
    for name, content in sorted(files.items()):
        if name.lower() in taken:
            raise BuildError(printable(f"the name '{name:.80}' is taken"), output)
        if not _PORTABLE_NAME.fullmatch(name):
            raise BuildError(
                printable(f"the name '{name:.80}' may have only letters, digits and . _ + -"), output
            )
        if len(content) > MOST_BYTES or len(kept) == MOST_FILES:
            raise BuildError(FILE_LIMITS, output)
        taken.add(name.lower())
        kept[name.lower() if name.lower() in TABLES else name] = content
    return kept
