"""Runs a submitted script, or loads a submitted file, in the sandbox."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv.errors import HarnessError
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import (
    JobError,
    Outcome,
    Program,
    RaisedError,
    RefusedError,
    SandboxJob,
    StoppedError,
)
from steelenv.sandbox.launch import last_line
from steelenv.sandbox.request import Caps

if TYPE_CHECKING:
    from steelenv.cad.programs import build as program
else:
    program = Program("steelenv.cad.programs.build")

PROGRAM = program.__name__

CODE = "code.py"
"""This file of a submission is the script that built it."""
SOLID = "solid.brep"
"""This file of a submission has its solids, which have passed inspection."""
UNINSPECTED = ".uninspected.brep"
"""An answer's solids have this name. They are inspected only if the grader finds cause."""

MOST_CHARACTERS = 200_000
"""A script may be this long, which is past any model's longest reply."""
_LONGEST_CAUSE = 3000
"""A script can raise with a message of any length, so an agent is shown only both ends of it."""


class BuildError(Exception):
    """A submission gave no solid, through its own fault."""

    def __init__(self, cause: str, output: str = "", summary: str = "") -> None:
        super().__init__(_shortened(cause))
        self.output = output
        """Both ends of what the script printed."""
        self.summary = _shortened(summary or cause)
        """The cause in one line."""


class NoSolidError(BuildError):
    """A file could be loaded, but holds no solid."""


def encode_script(code: str) -> bytes:
    """Return a script as the bytes that are run and saved."""
    if len(code) > MOST_CHARACTERS:
        raise BuildError(f"the script is longer than {MOST_CHARACTERS:,} characters")
    return code.encode(errors="replace")


def build_solids(
    sandbox: Sandbox, source: bytes | Path, caps: Caps | None = None, mounts: Mapping[str, Path] | None = None
) -> Outcome[bytes]:
    """Return the solids of a script, or of a STEP or BREP file, as BREP text."""
    if isinstance(source, bytes):
        with submissions_fault("the script"):
            return sandbox.call(SandboxJob.of(program.run_script, source), bytes, mounts, caps)
    name = f"submission{source.suffix.lower()}"
    with submissions_fault("the reader"):
        outcome = sandbox.call(SandboxJob.of(program.load_file, name), bytes, {name: source}, caps)
    if not outcome.value:
        raise NoSolidError("the file holds no solid", outcome.output)
    return outcome


@contextmanager
def submissions_fault(subject: str) -> Iterator[None]:
    """Blame the submission for a job that fails. `subject` names the job, as in "the script"."""
    try:
        yield
    except RefusedError as error:
        raise BuildError(str(error), error.output, error.summary) from None
    except StoppedError as error:
        raise BuildError(f"{subject} {error}", error.output) from None


@contextmanager
def our_fault(subject: str) -> Iterator[None]:
    """Blame ourselves for a job that fails, so that no agent scores 0 for it."""
    try:
        yield
    except RaisedError as error:
        raise HarnessError(f"{subject} failed: {last_line(error.output)}") from None
    except StoppedError as error:
        raise HarnessError(f"{subject} {error}") from None
    except JobError as error:
        raise HarnessError(str(error)) from None


def printed(output: str) -> str:
    """Return the end of a reply that shows what a script printed, if it printed anything."""
    if not output.strip():
        return ""
    return f"\n\nThe script printed:\n{output.rstrip()}"


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_CAUSE:
        return text
    half = _LONGEST_CAUSE // 2
    return f"{text[:half]} ... {text[-half:]}"
