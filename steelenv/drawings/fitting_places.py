"""This module chooses how a fitter is told where a fitting goes, across the member.

A fitting that bears on a face of the main piece, or is centred on it, needs no figure. Any other is
dimensioned to a hole or a face, from the top or the centre line. Of the usual ways to do that, one is taken
whose figure is a whole number of sixteenths.
"""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np

from steelenv.drawings.barrels import heights
from steelenv.drawings.fitting_groups import PlacedFitting, X, Y, Z
from steelenv.drawings.prisms import PrismModel
from steelenv.steel.assembly import Floats
from steelenv.steel.inches import INCH, sixteenths
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind, Section, Slab

# These are on the steel, in millimetres.
EXACT = 0.05
"""Faces that are nearer than this bear on each other, and a figure that is rounded by less is exact."""
_MOST_ERROR = INCH / 32
"""Between them, a fitting's figures should leave it no further from its place than one rounding may."""
_PLAIN_OFFSET = INCH
"""A view shows plainly which side of a centre line a point lies on, if it is this far from it."""
_HIDDEN_GAP = INCH / 4
"""A view does not show at which end of a stiffener a smaller gap than this is."""


class Feature(Enum):
    """A dimension runs to the lowest or the highest face of a fitting along an axis, or to such a hole."""

    LOW_FACE = "low face"
    HIGH_FACE = "high face"
    LOW_HOLE = "low hole"
    HIGH_HOLE = "high hole"


class Datum(Enum):
    """A dimension starts at the main piece's lowest or highest face along an axis, or at its centre line."""

    LOW = "low"
    CENTRE = "centre"
    HIGH = "high"


class Measure(NamedTuple):
    datum: Datum
    feature: Feature


class Seat(NamedTuple):
    """A seat is a face of the main piece, and the face of a fitting that would bear on it."""

    level: float
    feature: Feature


def datum_level(main: Piece, axis: int, datum: Datum) -> float:
    """Return where a datum lies along an axis. The centre line of a channel is that of its web."""
    section = main.section
    if axis == Y and datum is Datum.CENTRE:
        return web_centre(section)
    low, high = (main.ends, (-section.width / 2, section.width / 2), heights(section))[axis]
    return {Datum.LOW: low, Datum.CENTRE: (low + high) / 2, Datum.HIGH: high}[datum]


def web_centre(section: Section) -> float:
    """Return the y of the middle of the web, or of the axis of a tube or a round section."""
    return 0.0 if section.kind is Kind.TUBE or section.kind.is_round else section.slabs[0].middle


def feature_points(model: PrismModel, axis: int, feature: Feature) -> Floats:
    """Return the points that lie on that face, or the centres of those holes. A section must show a hole."""
    points = model.points
    if feature in (Feature.LOW_HOLE, Feature.HIGH_HOLE):
        points = facing_holes(model)
    if not len(points):
        return points
    levels = points[:, axis]
    level = levels.min() if feature in (Feature.LOW_FACE, Feature.LOW_HOLE) else levels.max()
    return np.asarray(points[abs(levels - level) < EXACT])


def facing_holes(model: PrismModel) -> Floats:
    """Return the centres of the holes that a section across the member sees as circles."""
    centres = [bore.centre for bore in model.bores if abs(bore.axis[X]) > bore.depth / 2]
    return np.array(centres).reshape(-1, 3)


def root_points(model: PrismModel, web: float) -> Floats:
    """Return the points of a skewed plate's edge that is welded to the web."""
    reach = abs(model.points[:, Y] - web)
    return np.asarray(model.points[reach < (reach.min() + reach.max()) / 2])


def seats(main: Piece, axis: int) -> list[Seat]:
    """Return every face of the main piece that is square to the axis."""
    if axis == X:
        spans = [main.ends]
    else:
        spans = [(slab.low, slab.high) for slab in main.section.slabs if slab.normal == "xyz"[axis]]
    return [
        seat for low, high in spans for seat in (Seat(low, Feature.HIGH_FACE), Seat(high, Feature.LOW_FACE))
    ]


def slab_box(main: Piece, slab: Slab) -> Floats:
    """Return the lowest and the highest corner of the stock that a web, a flange or a wall is cut from."""
    start, end = main.ends
    return np.array([slab.point(start, slab.span[0], slab.low), slab.point(end, slab.span[1], slab.high)])


def overlaps(box: Floats, low: Floats, high: Floats) -> Floats:
    """Return how far two boxes overlap along each axis. A gap is negative."""
    return np.asarray(np.minimum(box[1], high) - np.maximum(box[0], low))


def seat_of(fitting: PlacedFitting, main: Piece, axis: int) -> Seat | None:
    """Return the face of the main piece, square to the axis, on which the fitting bears."""
    for slab in main.section.slabs:
        low, high = box = slab_box(main, slab)
        shared = overlaps(box, fitting.low, fitting.high)
        is_a_face = axis == X or slab.normal == "xyz"[axis]
        if is_a_face and abs(shared[axis]) < EXACT and np.delete(shared, axis).min() > EXACT:
            if fitting.low[axis] > low[axis]:
                return Seat(float(high[axis]), Feature.LOW_FACE)
            return Seat(float(low[axis]), Feature.HIGH_FACE)
    return None


def is_centred(fitting: PlacedFitting, main: Piece, axis: int) -> bool:
    middle = (fitting.low[axis] + fitting.high[axis]) / 2
    return bool(abs(middle - datum_level(main, axis, Datum.CENTRE)) < EXACT)


def is_fitted(fitting: PlacedFitting, section: Section) -> bool:
    """Return whether it is a plate that fills the room between a beam's flanges, as a stiffener does."""
    room = section.depth - 2 * section.flange_thickness
    is_between_flanges = fitting.low[Z] > 0 and fitting.high[Z] < section.depth
    fills_room = fitting.high[Z] - fitting.low[Z] > room - _HIDDEN_GAP
    return bool(
        section.kind is Kind.BEAM and fitting.piece.kind is Kind.PLATE and is_between_flanges and fills_room
    )


def rounding(length: float) -> float:
    """Return what is added to a signed length when its size is rounded to sixteenths."""
    return math.copysign(sixteenths(abs(length)) * INCH / 16, length) - length


def choose_measure(
    fitting: PlacedFitting, main: Piece, axis: int, is_column: bool, other_error: float
) -> tuple[Measure, float]:
    """Return how to dimension a fitting along y or z, and its error. Its other figures have `other_error`."""
    errors = {}
    for measure in _usual_measures(fitting, main, axis, is_column):
        points = feature_points(fitting.model, axis, measure.feature)
        offset = float(points[0, axis]) - datum_level(main, axis, measure.datum) if len(points) else 0
        if sixteenths(abs(offset)):
            errors[measure] = abs(rounding(offset))
    exact = [measure for measure, error in errors.items() if error < EXACT]
    near_enough = [
        measure for measure, error in errors.items() if math.hypot(error, other_error) <= _MOST_ERROR
    ]
    chosen = next(iter(exact + near_enough), None) or min(errors, key=errors.__getitem__)
    return chosen, errors[chosen]


def _usual_measures(fitting: PlacedFitting, main: Piece, axis: int, is_column: bool) -> list[Measure]:
    """Return the ways in which a shop might dimension the fitting along y or z, the most usual first."""
    from_faces = [Measure(Datum.HIGH, Feature.HIGH_FACE), Measure(Datum.LOW, Feature.LOW_FACE)]
    if axis == Z and not is_column:
        from_top, from_bottom = from_faces
        return [
            Measure(Datum.HIGH, Feature.HIGH_HOLE),
            from_top,
            Measure(Datum.LOW, Feature.LOW_HOLE),
            from_bottom,
        ]

    centre = datum_level(main, axis, Datum.CENTRE)
    features = []
    for feature in (Feature.LOW_HOLE, Feature.HIGH_HOLE, Feature.LOW_FACE, Feature.HIGH_FACE):
        points = feature_points(fitting.model, axis, feature)
        if len(points) and abs(points[0, axis] - centre) > _PLAIN_OFFSET:
            features.append(feature)
    low, high = fitting.low[axis] - centre, fitting.high[axis] - centre
    if high - low < _PLAIN_OFFSET:
        # A plate on edge is dimensioned to its nearer face. Only along y can words give its side.
        is_to_one_side = axis == Y and low * high > 0
        features = [Feature.LOW_FACE if low > 0 else Feature.HIGH_FACE] if is_to_one_side else []
    elif fitting.is_long:
        # A slab's edge is set by its heel.
        features = [Feature.HIGH_FACE if high > -low else Feature.LOW_FACE]
    return [*(Measure(Datum.CENTRE, feature) for feature in features), *from_faces]
