"""Inspects, draws and grades the solids of steel pieces, through the sandbox."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from steelenv.cad.builds import BuildError, our_fault, submissions_fault
from steelenv.contract.tools import Reply, Tool
from steelenv.contract.verdicts import Verdict
from steelenv.render.viewpoints import VIEWS
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import Program, SandboxJob
from steelenv.sandbox.request import MB, Caps
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import PieceTier

if TYPE_CHECKING:
    from steelenv.cad.programs import pieces as program
else:
    program = Program("steelenv.cad.programs.pieces")

PROGRAM = program.__name__
MOST_SOLIDS = 40
"""A list may have so many. Each may be graded against every piece, so the work grows with their square."""
GRADING_CAPS = Caps(seconds=600, memory=4096 * MB)
"""These are far above an inspection's, so that a solid which has passed one can be graded."""
VIEW = {"type": "string", "enum": list(VIEWS), "description": "The default is iso."}
"""This is the schema of a tool's argument that chooses a view."""


@dataclass(frozen=True)
class ListFaults:
    """What is wrong with a list of solids."""

    submitted: int
    """It counts the solids."""
    by_mark: dict[str, str]
    """It has the first fault of each piece that is not solved."""


def inspect(sandbox: Sandbox, brep: bytes, is_list: bool, output: str = "") -> str:
    """Return what is found in the solids without a key. `output` is their script's, for any `BuildError`."""
    try:
        with submissions_fault("the inspection"):
            return sandbox.call(SandboxJob.of(program.inspect, brep, is_list), str).value
    except BuildError as error:
        raise BuildError(f"the result cannot be inspected: {error}", output) from None


def grade(
    sandbox: Sandbox,
    brep: bytes,
    pieces: Sequence[Piece],
    limits: PieceTier,
    is_list: bool,
    caps: Caps = GRADING_CAPS,
) -> Verdict:
    """Grade solids under a tier's limits. They have passed inspection, so any error is our fault."""
    if is_list:
        job = SandboxJob.of(program.grade_list, brep, pieces, limits.name)
    else:
        job = SandboxJob.of(program.grade, brep, pieces[0], limits.name)
    with our_fault("the grader"):
        return sandbox.call(job, Verdict, caps=caps).value


def list_faults(sandbox: Sandbox, brep: bytes, pieces: Sequence[Piece], limits: PieceTier) -> ListFaults:
    """Grade a list of solids as `grade` does, and return only what is wrong."""
    job = SandboxJob.of(program.list_faults, brep, pieces, limits.name)
    with our_fault("the grader"):
        return sandbox.call(job, ListFaults, caps=GRADING_CAPS).value


def draw(sandbox: Sandbox, brep: bytes, view: str, is_list: bool) -> bytes:
    """Return a PNG picture of the solids, or raise `BuildError`."""
    with submissions_fault("the drawing"):
        return sandbox.call(SandboxJob.of(program.draw, brep, view, is_list), bytes).value


def render_tool(
    sandbox: Sandbox, last_solids: Callable[[], bytes | None], is_list: bool, build_tool: str
) -> Tool:
    """Return the `render_part` tool. `build_tool` names the tool that makes its solids."""

    def render_part(view: str = "iso") -> Reply:
        brep = last_solids()
        if not brep:
            advice = f"There is nothing to draw yet. Build a solid with {build_tool} first."
            return Reply(advice, is_error=True)
        try:
            picture = draw(sandbox, brep, view, is_list)
        except BuildError as error:
            return Reply(f"The solid cannot be drawn: {error}.", is_error=True)
        subject = "Each of your last solids" if is_list else "Your last solid"
        return Reply(f"{subject}, {VIEWS[view].caption}.", images=(picture,))

    return Tool(
        name="render_part",
        description="Get a picture of your last solid. A long part is also shown in enlarged details.",
        run=render_part,
        properties={"view": VIEW},
        only_looks=True,
        draws=True,
    )
