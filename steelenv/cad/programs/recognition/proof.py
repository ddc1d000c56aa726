"""Finds a key that a solid passes, or says why there is none."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from steelenv.cad.programs.kernel import cq  # isort: split

from shapely.errors import GEOSException

from steelenv.cad.programs.recognition.barrels import round_stock
from steelenv.cad.programs.recognition.elements import readings
from steelenv.cad.programs.recognition.names import name_of
from steelenv.cad.programs.recognition.stock import THICKEST_PLATE, stocks
from steelenv.errors import InputError, NC1Error
from steelenv.nc1.reader import parse_nc1
from steelenv.nc1.writer import format_nc1
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind
from steelenv.steel.tiers import TABLE_LIMITS
from steelenv.verifier.grade import grade, inspect
from steelenv.verifier.results import PieceResult
from steelenv.verifier.solid.analysis import SolidAnalysis
from steelenv.verifier.solid.kernel_mesh import triangulate

UNMARKED = "piece"
"""A key has this mark until its file or its model gives it one."""

_NO_SECTION = (
    f"it is no plate of up to {THICKEST_PLATE} mm, angle, beam, channel, tee, tube, pipe or rod "
    "that steelenv can recognise; flanges must be parallel, and a bent plate flat"
)


def recognise(solid: cq.Shape, profile: str = "", earlier: Sequence[Piece] = ()) -> Piece:
    """Return a key that the solid passes under the tightest limits, or raise `InputError`.

    `profile` names the section, where a model does. Any `earlier` key that the solid passes is returned.
    """
    analysis = inspect(solid)
    if isinstance(analysis, PieceResult):
        raise InputError(f"it is not one sound solid: {analysis.reason}")
    for key in earlier:
        if grade(analysis, key, TABLE_LIMITS).solved:
            return key

    causes = []
    for guess in _guesses(solid, analysis):
        name = profile or name_of(guess.section)
        subject = f"as the {guess.kind} {name}"
        try:
            # A task keeps its key as NC1 text, so that text is what is proved.
            key = parse_nc1(format_nc1(replace(guess, section=replace(guess.section, name=name))).encode())
        except ValueError as error:
            causes.append(f"{subject}, {error.cause if isinstance(error, NC1Error) else error}")
            continue
        result = grade(analysis, key, TABLE_LIMITS)
        if result.solved:
            return key
        causes.append(f"{subject}, it fails its own key's {result.fault_lines[0]}")
    raise InputError(f"it gives no key: {causes[0]}" if causes else _NO_SECTION)


def _guesses(solid: cq.Shape, analysis: SolidAnalysis) -> Iterator[Piece]:
    """Yield the pieces that the solid may be, the likeliest first."""
    if found := round_stock(solid):
        section, barrel = found
        yield Piece(mark=UNMARKED, section=section, elements=(), barrel=barrel)
    # The analysis has a mesh too, but with the holes filled.
    mesh = triangulate(analysis.solid.shape, analysis.solid.size, analysis.solid.volume)
    for stock in stocks(mesh):
        if found and stock.section.kind is not Kind.PLATE:
            continue
        # A wrong guess at the section can give slices that make no outline at all.
        with suppress(ValueError, ZeroDivisionError, GEOSException):
            for elements in readings(stock):
                yield Piece(mark=UNMARKED, section=stock.section, elements=elements)
