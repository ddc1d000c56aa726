"""`verify_pieces` grades several solids against several pieces, one to one."""

from collections.abc import Iterable, Iterator

import cadquery as cq
import numpy as np
from scipy.optimize import linear_sum_assignment

from steelenv.contract.verdicts import Verdict
from steelenv.errors import InputError
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import round_area
from steelenv.steel.tiers import Limits
from steelenv.verifier.gates import Submission
from steelenv.verifier.geometry.arrays import Floats
from steelenv.verifier.geometry.topology import solids_in
from steelenv.verifier.grade import grading, inspect
from steelenv.verifier.results import DEFAULT_TIER, ListResult, PieceResult, limits_of
from steelenv.verifier.solid.analysis import SolidAnalysis

_SOLVED_BONUS = 1e-6
"""A solved pair is worth this much more, so that among equal totals as many as possible are solved."""
_MOST_VOLUME_PENALTY = _SOLVED_BONUS / 1000
"""A pair of unlike volumes is worth up to this much less until it is graded, so the likeliest go first."""
_REAL_DROP = 0.01
"""A fall in a pair's worth is a failed check if it is over this, and otherwise only a bonus or a penalty."""


def verify_pieces(
    shapes: Iterable[Submission] | Submission, pieces: Iterable[Piece], tier: str = DEFAULT_TIER
) -> Verdict:
    """Pair solids and pieces for the best total.

    Each item of a list is one submission. A lone `Workplane`, `Shape` or `Assembly` gives all its solids.
    """
    return measure_pieces(shapes, pieces, tier).verdict()


def measure_pieces(
    shapes: Iterable[Submission] | Submission, pieces: Iterable[Piece], tier: str
) -> ListResult:
    """Return the result that `verify_pieces` gives the verdict of."""
    limits = limits_of(tier)
    pieces = list(pieces)
    if not pieces:
        raise InputError("there are no pieces to grade against")
    if shapes is None or isinstance(shapes, cq.Workplane | cq.Shape | cq.Assembly):
        shapes = [cq.Shape.cast(solid) for solid in solids_in(shapes)]
    analyses = [inspect(shape) for shape in shapes]
    paired = {row: result for row, (_, result) in pair(analyses, pieces, limits).items()}
    return ListResult.of([piece.mark for piece in pieces], paired, len(analyses))


def pair(
    analyses: list[SolidAnalysis | PieceResult], pieces: list[Piece], limits: Limits
) -> dict[int, tuple[int, PieceResult]]:
    """Return, by the index of each piece that gets a solid, the index of that solid and its result.

    A pair is worth the most that it might still score, so it is graded only as far as it might be chosen.
    """
    # Each table has a row for each piece, and a column for each solid.
    penalties = _volume_penalties(analyses, pieces)
    worth = 1 + _SOLVED_BONUS - penalties
    steps = [[_grading_steps(analysis, piece, limits) for analysis in analyses] for piece in pieces]
    graded: dict[tuple[int, int], PieceResult] = {}
    while True:
        chosen = list(zip(*linear_sum_assignment(worth, maximize=True), strict=True))
        ungraded = set(chosen) - graded.keys()
        if not ungraded:
            return {row: (column, graded[row, column]) for row, column in chosen}
        # Each chosen pair is graded until it is done, or is worth less and so may not be chosen again.
        for row, column in ungraded:
            for step in steps[row][column]:
                if isinstance(step, PieceResult):
                    graded[row, column] = step
                    worth[row, column] = step.reward + _SOLVED_BONUS if step.solved else step.reward
                elif step < worth[row, column] - _REAL_DROP:
                    worth[row, column] = step - penalties[row, column]
                    break


def _grading_steps(
    analysis: SolidAnalysis | PieceResult, piece: Piece, limits: Limits
) -> Iterator[float | PieceResult]:
    if isinstance(analysis, PieceResult):
        return iter([analysis])
    return grading(analysis, piece, limits)


def _volume_penalties(analyses: list[SolidAnalysis | PieceResult], pieces: list[Piece]) -> Floats:
    # A submission that has failed a gate has no volume, and is taken as a speck.
    volumes = np.array([1 if isinstance(each, PieceResult) else each.solid.volume for each in analyses])
    wanted = np.array([_rough_volume(piece) for piece in pieces])[:, None]
    return np.asarray(_MOST_VOLUME_PENALTY * abs(volumes - wanted) / (volumes + wanted))


def _rough_volume(piece: Piece) -> float:
    if piece.barrel:
        return round_area(piece) * piece.length
    return sum(slab.thickness * element.outline.area for slab, element in piece.placed())
