"""The forecast for a pipe or a rod tries each placement on paper. It is sure only well clear of a doubt."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from steelenv.oracle.forecast import Forecast
from steelenv.oracle.limits import HOLE_CHECKS, Limits
from steelenv.steel.barrel import Barrel, End, RadialHole, direction
from steelenv.steel.piece import Piece
from steelenv.steel.round_soundness import round_fault
from steelenv.steel.round_work import barrel_of, mirrored, round_area, turned
from steelenv.steel.section import Kind

_MARGIN = 0.035
"""A length within this of its limit is too close to call, since curved faces are meshed."""
_PLAY = 3
"""A turn can share an error between features, and a slope lessens it, so it must be this many limits."""
_VOLUME_MARGIN = 0.003
_CUT_VOLUME_ERROR = 0.2
"""A cut's volume is worked out as if the wall were flat, and may be this share out."""
_RIM_STEPS = 720
_MOST_TURNS = 24
"""A piece with more ways to align its features is too slow to forecast."""


class _Range(NamedTuple):
    """A range holds the least and the most that a measure may come to, in limits."""

    least: float
    most: float


class _Tally(NamedTuple):
    """A tally is what one placement surely fails, what it may fail, and its worst error in limits."""

    fails: frozenset[str]
    maybe: frozenset[str]
    worst: float


def forecast_round(built: Piece, key: Piece, limits: Limits) -> Forecast | None:
    """Return the verdict that one round piece should get against another, or None if it cannot be told."""
    if round_fault(built) or len(_turns(built, key)) > _MOST_TURNS:
        return None
    if key.holes and not built.holes:
        return Forecast(fails=frozenset({"has_features"}), sure=True)
    tallies = [_tally(_placed_measures(placed, key, limits)) for placed in _placements(built, key)]
    best, *others = sorted(tallies, key=lambda tally: (len(tally.fails | tally.maybe), tally.worst))
    overall = _tally(_overall_measures(built, key, limits))
    sure = not (best.maybe or overall.maybe or any(_rivals(other, best) for other in others))
    return Forecast(fails=best.fails | overall.fails, sure=sure)


def _rivals(other: _Tally, best: _Tally) -> bool:
    """Return whether the verifier might choose another placement, and fail other checks there."""
    if len(other.fails) != len(best.fails):
        return len(other.fails) < len(best.fails)
    return other.fails != best.fails and other.worst < _PLAY * best.worst


def _tally(measures: dict[str, _Range]) -> _Tally:
    fails = frozenset(name for name, measure in measures.items() if measure.least > 1)
    maybe = frozenset(name for name, measure in measures.items() if measure.most > 1) - fails
    distances = [measures[name].most for name in ("outline_shape", "hole_positions") if name in measures]
    return _Tally(fails, maybe, worst=max(filter(math.isfinite, distances), default=0))


def _between(least: float, most: float, limit: float) -> _Range:
    return _Range((least - _MARGIN) / limit, (most + _MARGIN) / limit)


def _overall_measures(built: Piece, key: Piece, limits: Limits) -> dict[str, _Range]:
    """Return the measures that no placement changes."""
    diameter = abs(built.section.depth - key.section.depth)
    wall = abs(built.section.web_thickness - key.section.web_thickness)
    thickness = diameter if key.kind is Kind.ROD else wall
    box = max(diameter, abs(float(np.ptp(_extent(built)) - np.ptp(_extent(key)))))
    (own, own_cuts), (wanted, cuts) = _volumes(built), _volumes(key)
    share = abs((own - own_cuts) / (wanted - cuts) - 1)
    doubt = _VOLUME_MARGIN + _CUT_VOLUME_ERROR * (abs(own_cuts - cuts) + share * cuts) / (wanted - cuts)
    return {
        "thickness": _between(thickness, thickness, limits.thickness),
        "outline_bbox": _between(box, box, limits.bbox),
        "volume": _Range((share - doubt) / limits.volume_share, (share + doubt) / limits.volume_share),
    }


def _volumes(piece: Piece) -> tuple[float, float]:
    """Return the volume of the sawn stock, and about what the holes and slots take from it."""
    barrel, radius = barrel_of(piece), piece.section.depth / 2
    areas = [(math.pi * hole.diameter / 4 + hole.travel) * hole.diameter for hole in barrel.holes]
    areas += [
        slot.width * abs(barrel.sawn(slot.end).x_at(0, radius) - slot.root) for slot in barrel.end_slots
    ]
    through = 2 * radius if piece.kind is Kind.ROD else piece.section.web_thickness
    return round_area(piece) * (barrel.far.x_at(0, radius) - barrel.start.x_at(0, radius)), sum(
        areas
    ) * through


def _placements(built: Piece, key: Piece) -> Iterator[Piece]:
    """Yield the piece either way round, with either end at the key's, at each turn that aligns a feature."""
    for way in (built, _moved(mirrored(built), sense=-1, shift=0)):
        shifts = {round(float(shift), 4) for shift in _extent(key) - _extent(way)}
        for shift, turn in product(shifts, _turns(way, key)):
            yield turned(_moved(way, sense=1, shift=shift), turn)


def _turns(built: Piece, key: Piece) -> set[float]:
    def kinds_of_turn(barrel: Barrel) -> list[set[float]]:
        mitres = [sawn for sawn in barrel.ends if sawn.angle]
        return [{each.turn for each in features} for features in (barrel.holes, barrel.end_slots, mitres)]

    sides = (0, 180) if key.kind is Kind.ROD else (0,)
    pairs = zip(kinds_of_turn(barrel_of(built)), kinds_of_turn(barrel_of(key)), strict=True)
    return {
        round(b - a + side, 4) % 360 for own, wanted in pairs for a, b, side in product(own, wanted, sides)
    } or {0}


def _moved(piece: Piece, sense: int, shift: float) -> Piece:
    """Return the piece with each x times the sense, plus the shift."""
    barrel = barrel_of(piece)
    ends = [replace(sawn, end=End(sense * sawn.end), tip=sense * sawn.tip + shift) for sawn in barrel.ends]
    holes = tuple(replace(hole, x=sense * hole.x + shift) for hole in barrel.holes)
    slots = tuple(
        replace(slot, end=End(sense * slot.end), root=sense * slot.root + shift) for slot in barrel.end_slots
    )
    start, far = ends[::sense]
    return replace(piece, barrel=Barrel(start, far, holes, slots))


def _rims(piece: Piece) -> list[np.ndarray]:
    """Return, for each end, the x at which the outside stops, at even steps round it."""
    barrel, radius = barrel_of(piece), piece.section.depth / 2
    points = radius * np.exp(1j * np.linspace(0, math.tau, _RIM_STEPS + 1))
    rims = []
    for sawn in barrel.ends:
        xs = sawn.x_at(0, radius) + (points * sawn.slope.conjugate()).real
        for slot in (slot for slot in barrel.end_slots if slot.end is sawn.end):
            local, half = points / direction(slot.turn), slot.width / 2
            is_cut = (abs(local.imag) < half) & ((local.real > 0) | (piece.kind is Kind.ROD))
            shortfall = half - np.sqrt(np.maximum(half**2 - local.imag**2, 0))
            xs = np.where(is_cut, slot.root + slot.end * shortfall * slot.is_rounded, xs)
        rims.append(xs)
    return rims


def _extent(piece: Piece) -> np.ndarray:
    start, far = _rims(piece)
    return np.array([start.min(), far.max()])


def _placed_measures(built: Piece, key: Piece, limits: Limits) -> dict[str, _Range]:
    return {"outline_shape": _outline(built, key, limits), **_holes(built, key, limits)}


def _outline(built: Piece, key: Piece, limits: Limits) -> _Range:
    radius = key.section.depth / 2
    girths = np.linspace(0, math.tau * radius, _RIM_STEPS + 1)
    most = least = 0.0
    for end, own, wanted in zip(End, _rims(built), _rims(key), strict=True):
        apart = float(abs(own - wanted).max())
        if apart > limits.outline:
            lines = [shapely.linestrings(xs[::4], girths[::4]) for xs in (own, wanted)]
            # A rod's missing slot is as far from the surface as its axis is, at the most.
            least = max(least, min(shapely.hausdorff_distance(*lines) - girths[4], radius) / _PLAY)
        if not any(barrel_of(piece).sawn(end).angle for piece in (built, key)):
            least = max(least, abs(built.ends[end > 0] - key.ends[end > 0]))
        most = max(most, apart)
    outside = abs(built.section.depth / 2 - radius) if key.kind is Kind.PIPE else 0
    return _between(max(least, outside), math.hypot(most, outside), limits.outline)


def _holes(built: Piece, key: Piece, limits: Limits) -> dict[str, _Range]:
    own, wanted = barrel_of(built).holes, barrel_of(key).holes
    if len(own) != len(wanted):
        return dict.fromkeys(HOLE_CHECKS, _Range(math.inf, math.inf))
    radius, sides = built.section.depth / 2, (1, -1) if key.kind is Kind.ROD else (1,)

    def gap(one: RadialHole, other: RadialHole) -> float:
        chords = (abs(direction(one.turn) - side * direction(other.turn)) for side in sides)
        return math.hypot(one.x - other.x, radius * min(chords))

    least = most = sizes = 0.0
    # Holes are further apart than twice the limit, so a partner within it is the nearest hole.
    for hole in wanted:
        partner = min(own, key=lambda other: gap(hole, other))
        distance = gap(hole, partner)
        least = max(least, min(max(gap(hole, other) / _PLAY, abs(hole.x - other.x)) for other in own))
        most = max(most, distance)
        if distance <= limits.position:
            length = abs(hole.diameter + hole.travel - partner.diameter - partner.travel)
            sizes = max(
                sizes, abs(hole.diameter - partner.diameter) / limits.diameter, length / limits.position
            )
    in_order = zip(*(sorted(hole.diameter for hole in holes) for holes in (own, wanted)), strict=True)
    sizes = max([sizes, *(abs(a - b) / limits.diameter for a, b in in_order)])
    return {"hole_positions": _between(least, most, limits.position), "hole_diameters": _Range(sizes, sizes)}
