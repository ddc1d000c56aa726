"""This module chooses, among several ways to draw an annotation, the one that runs into least."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from steelenv.drawings.figure import Figure, Pen, Stroke
from steelenv.drawings.paper import Box
from steelenv.steel.assembly import Floats

# Each collision has a cost, in the units in which falling back to the next option usually costs 1.
# Text on text is unreadable, so it outweighs all else. The others are chosen weights, from worst to mildest.
_TEXT_ON_TEXT_COST = 1e6
_LABEL_ON_OTHER_CHAIN_COST = 1e4
"""Such a label would be read as the other chain's, so this outweighs all but unreadable text."""
_RESERVED_BOX_COST = 300
_TEXT_ON_HEAVY_LINE_COST = 60
_TEXT_ON_LIGHT_LINE_COST = 8
_NEW_LINE_WEIGHT = 4
"""A new line through old text counts this many times as much as new text over an old line."""

_LIGHT_PENS = (Pen.THIN, Pen.CENTRE)
_TEXT_CLEARANCE = 1.5


class AnnotatedFigure(Figure):
    """An annotated figure puts each new annotation where it collides least with what is already drawn."""

    def __init__(self) -> None:
        super().__init__()
        # The segments of the first `_strokes_seen` strokes are kept between choices, to save time.
        self._segments = _segments_of([])
        self._strokes_seen = 0

    def add_clearest(self, options: Iterable[Figure], fallback_cost: float = 1) -> Figure:
        """Add the option that costs least, and return it.

        Each option costs `fallback_cost` more than the one before, plus the cost of its collisions.
        The last few options must be well clear of everything, so that there is always a readable one.
        """
        self._segments = np.vstack([self._segments, _segments_of(self.strokes[self._strokes_seen :])])
        self._strokes_seen = len(self.strokes)
        texts = _as_array([text.box for text in self.texts]) + np.multiply((-1, -1, 1, 1), _TEXT_CLEARANCE)
        reserved = _as_array(self.reserved)

        best = None
        least_cost = math.inf
        for rank, option in enumerate(options):
            cost = rank * fallback_cost
            if cost >= least_cost:
                break
            # The quick tests come first, and an option is dropped as soon as it costs too much.
            new_texts = _as_array([text.box for text in option.texts])
            cost += _TEXT_ON_TEXT_COST * _count_overlaps(new_texts, texts)
            if cost >= least_cost:
                continue
            cost += _LABEL_ON_OTHER_CHAIN_COST * (
                _labels_on_chains(option, self) + _labels_on_chains(self, option)
            )
            new_reserved = _as_array(option.reserved)
            cost += _RESERVED_BOX_COST * (
                _count_overlaps(new_texts, reserved)
                + _count_overlaps(new_reserved, texts)
                + _count_overlaps(new_reserved, reserved)
            )
            if cost >= least_cost:
                continue
            cost += _crossing_cost(self._segments, new_texts)
            cost += _NEW_LINE_WEIGHT * _crossing_cost(_segments_of(option.strokes), texts)
            if option.avoids_lines:
                cost += _crossing_cost(self._segments, new_reserved)
            if cost < least_cost:
                best, least_cost = option, cost
        assert best
        self.add(best)
        self.chains += best.chains
        self.outside_labels += best.outside_labels
        return best


def _labels_on_chains(labelled: Figure, other: Figure) -> int:
    """Return how many of one figure's outside labels stand over a chain of the other."""
    points = [Box.around(point, point) for point in labelled.outside_labels]
    return _count_overlaps(_as_array(points), _as_array(other.chains))


def _as_array(boxes: Sequence[Box]) -> Floats:
    """Return a row for each box: left, bottom, right and top."""
    return np.array(boxes).reshape(-1, 4)


def _segments_of(strokes: list[Stroke]) -> Floats:
    """Return a row for each straight segment: its start, its end, and the cost of writing over it."""
    rows = []
    for stroke in strokes:
        cost = _TEXT_ON_LIGHT_LINE_COST if stroke.pen in _LIGHT_PENS else _TEXT_ON_HEAVY_LINE_COST
        rows += [(start.real, start.imag, end.real, end.imag, cost) for start, end in pairwise(stroke.points)]
    return np.array(rows).reshape(-1, 5)


def _overlap_table(lows: Floats, highs: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """Return whether each rectangle, given by two corners, overlaps each box. A box is a column."""
    overlaps_by_axis = (lows[:, None] < boxes[:, 2:]) & (highs[:, None] > boxes[:, :2])
    return np.asarray(overlaps_by_axis.all(axis=2))


def _count_overlaps(boxes: Floats, others: Floats) -> int:
    return int(_overlap_table(boxes[:, :2], boxes[:, 2:], others).sum())


def _crossing_cost(segments: Floats, boxes: Floats) -> float:
    """Return the sum of the segments' costs, each counted once for every box that it passes through.

    This is the separating axis test, with the paper's two axes and then the segment's normal.
    """
    starts, ends, costs = segments[:, :2], segments[:, 2:4], segments[:, 4]
    rows, columns = np.nonzero(_overlap_table(np.minimum(starts, ends), np.maximum(starts, ends), boxes))
    if not len(rows):
        return 0
    normals = (ends - starts)[rows, ::-1] * (1, -1)
    lows, highs = boxes[columns, :2], boxes[columns, 2:]
    centres = (highs + lows) / 2
    half_sizes = (highs - lows) / 2
    distance_to_centre = abs(((centres - starts[rows]) * normals).sum(axis=1))
    box_reach = (abs(normals) * half_sizes).sum(axis=1)
    return float(costs[rows[distance_to_centre < box_reach]].sum())
