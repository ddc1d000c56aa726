"""Makes what `steelenv draw` writes: a piece's dimensioned sheet, or its solid."""

from typing import TYPE_CHECKING

from steelenv.cad.builds import BuildError, build_solids, our_fault
from steelenv.contract.family import Depiction
from steelenv.drawings.units import INCHES, MILLIMETRES, Units
from steelenv.errors import InputError
from steelenv.families.modelling.own_sheets import draw_own_sheet, read_back_fault, try_sheet
from steelenv.oracle.source import oracle_source
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import Program, SandboxJob
from steelenv.steel.piece import Piece

if TYPE_CHECKING:
    from steelenv.families.modelling.programs import step as program
else:
    program = Program("steelenv.families.modelling.programs.step")

_EXPORTERS_ROUNDING = 0.03


def sheet_of(piece: Piece, is_metric: bool | None) -> Depiction:
    """Return the sheet, with any fault that its read-back finds. None leaves the units to the piece."""
    if is_metric is None:
        trial = try_sheet(piece, not _is_in_inches(piece))
        is_metric, fault = trial.is_metric, trial.fault
    else:
        fault = read_back_fault(piece, is_metric)
    try:
        return Depiction(draw_own_sheet(piece, is_metric).document, fault)
    except Exception:
        # The read-back has just met the same error, and has put it in a line.
        raise InputError(f"it cannot be drawn: {fault}") from None


def _is_in_inches(piece: Piece) -> bool:
    """A rolled section's depth is seldom in sixteenths, so it counts only for millimetres."""
    sizes = [piece.length, *(hole.diameter for hole in piece.holes)]
    return _are_whole(sizes, INCHES) and not _are_whole([*sizes, piece.section.depth], MILLIMETRES)


def _are_whole(sizes: list[float], units: Units) -> bool:
    return all(abs(size - units.steps(size) * units.step) < _EXPORTERS_ROUNDING for size in sizes)


def solid_of(piece: Piece, sandbox: Sandbox) -> Depiction:
    """Return the oracle's solid as STEP."""
    try:
        brep = build_solids(sandbox, oracle_source(piece).encode()).value
    except BuildError as error:
        raise InputError(f"it cannot be built: {error.summary}") from None
    with our_fault("the STEP writer"):
        return Depiction(sandbox.call(SandboxJob.of(program.step_of, brep), bytes).value)
