"""This module grades a solid against a round key, in the placement that passes most checks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from steelenv.steel.piece import Piece
from steelenv.steel.round_work import barrel_of
from steelenv.steel.tiers import Limits
from steelenv.verifier import gates
from steelenv.verifier.barrel.holes import RoundDrilling, find_drilling
from steelenv.verifier.barrel.key import RoundKey
from steelenv.verifier.barrel.outline import check_bbox, check_outline, mid_wall_section
from steelenv.verifier.barrel.placements import Placement, Placer
from steelenv.verifier.barrel.stock import RoundStock, find_stock
from steelenv.verifier.barrel.thickness import check_patches, check_thickness
from steelenv.verifier.geometry.arrays import Floats
from steelenv.verifier.results import CHECKS, Measurement, PieceResult, worst
from steelenv.verifier.solid.analysis import SolidAnalysis

_MOST_OUTLINES = 6
"""The outline is measured in at most so many placements. The rest were estimated to fit it worse."""


@dataclass(frozen=True)
class RoundFit:
    """A RoundFit is a solid's best placement on a round key, and what was found there."""

    rotation: Floats
    shift: Floats
    """These two take the solid, as it was posed, into the key's frame."""
    stock: RoundStock
    drilling: RoundDrilling
    checks: dict[str, Measurement]
    """All but the volume."""
    pockets: list[list[float]]
    """Where the blind holes are, in the key's frame."""


class _Measured(NamedTuple):
    """A _Measured is a placement with its checks. The one with the least rank is the best."""

    rank: tuple[int, float]
    placement: Placement
    checks: list[Measurement]


def round_grading(analysis: SolidAnalysis, piece: Piece, limits: Limits) -> Iterator[float | PieceResult]:
    """Yield a ceiling on the reward, and then the result. A failed gate raises `GateError`."""
    key = RoundKey(piece.section, barrel_of(piece))
    per_cent = abs(analysis.solid.volume / key.volume - 1) * 100
    where = f"{analysis.solid.volume:,.0f} mm3 for {key.volume:,.0f}"
    volume = Measurement("volume", per_cent, limits.volume, where=where)
    yield 1 if volume.passed else 1 - 1 / len(CHECKS)

    fit = fit_round(analysis, piece, limits)
    if fit.pockets:
        count = f"{len(fit.pockets)} blind holes, the first" if fit.pockets[1:] else "a blind hole"
        gates.stop("no_blind_holes", f"{count} {key.place(fit.pockets[0])}", at=fit.pockets[0])
    # A pipe's own bore is no feature.
    is_pierced = fit.drilling.has_crosswise_bore or gates.count_openings(analysis.solid) > bool(
        fit.stock.inner
    )
    if piece.holes and not is_pierced and not fit.pockets:
        gates.stop("has_features", f"the solid has no opening, and the piece has {len(piece.holes)} holes")
    checks = fit.checks | {"volume": volume}
    yield PieceResult(checks={name: checks[name] for name in CHECKS})


def fit_round(analysis: SolidAnalysis, piece: Piece, limits: Limits) -> RoundFit:
    """Return the solid's best placement on a round piece."""
    key = RoundKey(piece.section, barrel_of(piece))
    if analysis.drills:  # the bore of a pipe with square ends is one
        analysis = analysis.with_drills_meshed(frozenset(range(len(analysis.drills))))
    stock = find_stock(analysis.mesh)
    drilling = find_drilling(stock, analysis.bores, key.is_rod)
    _, placement, checks = _best_placement(key, stock, drilling, limits)
    rotation, shift = placement.rotation, placement.shift
    pockets = np.reshape(drilling.pockets, (-1, 3)) @ rotation.T + shift
    return RoundFit(
        rotation=rotation @ stock.rotation,
        shift=rotation @ stock.shift + shift,
        stock=stock,
        drilling=drilling,
        checks={check.name: check for check in (*checks, check_bbox(key, stock, limits))},
        pockets=sorted(pockets.round(6).tolist()),
    )


def _best_placement(key: RoundKey, stock: RoundStock, drilling: RoundDrilling, limits: Limits) -> _Measured:
    """Measure placements in the order of their estimates, for as long as one might beat the best."""
    free = ~drilling.in_holes
    has_wall = stock.inner and not key.is_rod
    section = mid_wall_section(stock, free) if has_wall else np.zeros((0, 2, 3))
    placer = Placer(key, stock, drilling, section, limits)
    usual_thickness = check_thickness(key, stock, limits)

    queue = []
    for estimate, placement in placer.ranked():
        holes = placer.pairer.check(placement.rotation, placement.shift)
        sure_failures = estimate.fails_outline + _count_failures([usual_thickness, *holes])
        queue.append(_Measured((sure_failures, estimate.worst), placement, list(holes)))
    queue.sort(key=lambda each: each.rank)

    measured: list[_Measured] = []
    for rank, placement, holes_checked in queue[:_MOST_OUTLINES]:
        if measured and rank >= min(each.rank for each in measured):
            break
        rotation, shift = placement.rotation, placement.shift
        mesh = stock.mesh.moved(rotation, shift)
        outline = check_outline(key, stock, mesh, free, section @ rotation.T + shift, limits)
        # A patch that is deep enough to fail the outline is not charged twice.
        patches = check_patches(key, stock, mesh, free, limits) if outline.passed else []
        checks = [worst(usual_thickness, *patches), outline, *holes_checked]
        measured.append(_Measured((_count_failures(checks), rank[1]), placement, checks))
    return min(measured, key=lambda each: each.rank)


def _count_failures(checks: list[Measurement]) -> int:
    return sum(not check.passed for check in checks)
