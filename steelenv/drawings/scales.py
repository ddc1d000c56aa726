"""This module chooses a detail's scale, and how much of a long piece to leave out."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from steelenv.drawings.faces import gauge_lines, is_short
from steelenv.drawings.paper import POINTS_PER_INCH
from steelenv.drawings.prisms import PrismModel, flat_faces
from steelenv.drawings.shortening import Shortening
from steelenv.drawings.styles import Style
from steelenv.drawings.units import INCHES, MILLIMETRES, Units
from steelenv.steel.inches import INCH, inches
from steelenv.steel.piece import Piece

# These sizes of steel, in inches, are where a detail would grow unhandy and so steps down a scale.
_SMALL_GUSSET_LENGTH = 24
_SMALL_PART_LENGTH = 30
_SHALLOW_MEMBER = 8.1  # just over a nominal 8 inches
_DEEP_MEMBER = 25

_CROWDED_GAUGE_LINES = 5
"""A plate with more lines of holes than this is drawn large, since its running dimensions need room."""

# These are on the paper, in points.
_PART_VIEW_WIDTH = 250
_PART_VIEW_HEIGHT = 170
_MARGINS = (150, 110, 80, 60, 45, 36, 26)
"""These lengths of steel to keep on each side of a feature are tried in turn, until the view fits."""
_ZIGZAG_GAP = 5
_HAIRLINE_GAP = 0.6


class DrawingScale(Enum):
    """An architect's scale is given as the inches on the paper that stand for one foot of steel."""

    THREE_INCH = 3.0
    INCH_AND_A_HALF = 1.5
    ONE_INCH = 1.0
    THREE_QUARTER_INCH = 0.75

    @property
    def points_per_inch(self) -> float:
        return self.value * POINTS_PER_INCH / 12

    @property
    def points_per_millimetre(self) -> float:
        return self.points_per_inch / INCH

    @property
    def label(self) -> str:
        return f"SCALE {inches(round(16 * self.value))}\" = 1'-0"


class MetricScale(NamedTuple):
    """A metric scale is given as the millimetres of steel that one on the paper stands for."""

    ratio: int

    @property
    def points_per_millimetre(self) -> float:
        return POINTS_PER_INCH / INCH / self.ratio

    @property
    def label(self) -> str:
        return f"SCALE 1:{self.ratio}"


Scale = DrawingScale | MetricScale

_METRIC_SCALES = {
    DrawingScale.THREE_INCH: MetricScale(5),
    DrawingScale.INCH_AND_A_HALF: MetricScale(10),
    DrawingScale.ONE_INCH: MetricScale(10),
    DrawingScale.THREE_QUARTER_INCH: MetricScale(15),
}
"""A metric shop takes these in place of 1:4, 1:8, 1:12 and 1:16."""


def in_units(scale: DrawingScale, units: Units) -> Scale:
    """Return the scale, or the one that a metric shop takes in its place."""
    return _METRIC_SCALES[scale] if units is MILLIMETRES else scale


def choose_scale(piece: Piece, model: PrismModel, is_column: bool, units: Units = INCHES) -> Scale:
    return in_units(_architects_scale(piece, model, is_column), units)


def _architects_scale(piece: Piece, model: PrismModel, is_column: bool) -> DrawingScale:
    length = piece.length / INCH
    breadth = float(np.ptp(model.points[:, 1:], axis=0).max()) / INCH
    is_flat = len(flat_faces(piece)) == 1
    if is_flat and len(gauge_lines(piece.holes)) > _CROWDED_GAUGE_LINES:
        return DrawingScale.THREE_INCH if length < _SMALL_GUSSET_LENGTH else DrawingScale.INCH_AND_A_HALF
    if is_short(piece):
        return _short_piece_scale(length, breadth)
    if breadth <= _SHALLOW_MEMBER and not is_column:
        return DrawingScale.INCH_AND_A_HALF
    return DrawingScale.ONE_INCH if breadth < _DEEP_MEMBER else DrawingScale.THREE_QUARTER_INCH


def _short_piece_scale(length: float, breadth: float) -> DrawingScale:
    for scale in (DrawingScale.THREE_INCH, DrawingScale.INCH_AND_A_HALF):
        width, height = scale.points_per_inch * length, scale.points_per_inch * breadth
        if width <= _PART_VIEW_WIDTH and height <= _PART_VIEW_HEIGHT:
            return scale
    return DrawingScale.INCH_AND_A_HALF if length < _SMALL_PART_LENGTH else DrawingScale.ONE_INCH


def shorten_to_fit(stations: Sequence[float], scale: float, longest: float, style: Style) -> Shortening:
    """Return the shortening that keeps most steel and fits in `longest` points, or else the shortest."""
    gap = _ZIGZAG_GAP if style.zigzag_breaks else _HAIRLINE_GAP
    for margin in _MARGINS:
        shortening = Shortening.around(stations, scale, margin / scale, gap)
        if shortening.to_paper(max(stations)) - shortening.to_paper(min(stations)) <= longest:
            break
    return shortening
