"""This module draws chained and running dimensions.

An anchor is a point of the steel from which an extension line starts. `along` is the dimension's direction,
`HORIZONTAL` or `VERTICAL`. The work is done in a frame where that direction is the x axis, and the dimension
line is at `y = level`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from steelenv.drawings.figure import Figure
from steelenv.drawings.lettering import STACKED_LINE_HEIGHT, Text
from steelenv.drawings.paper import HORIZONTAL, VERTICAL, Box
from steelenv.drawings.styles import Style

_EXTENSION_GAP = 2
"""An extension line starts this far from the steel."""
_SHORTEST_EXTENSION = 3
"""A dimension line that passes this near to an anchor needs no extension line."""
TEXT_LIFT = 1.2
"""A label stands this far clear of its line."""

# A chain's label goes between its extension lines if it fits, or else past an end, or else up on a stem.
_LABEL_PADDING = 3
_OUTSIDE_LABEL_GAP = 5
_RAISED_LABEL_GAP = 2
_RAISED_ROWS = 3
_RAISED_ROW_GAP = 3
# The first raised row is this many rows from the line. Above the line, it must clear the labels that fit.
_FIRST_ROW_ABOVE = 1.15
_FIRST_ROW_BELOW = 0.4

# The band that a chain reserves stops short of its ends, so that two chains may meet in one line.
_BAND_INSET = 1
_BAND_BELOW = 2
_BAND_ABOVE = 1

# A running dimension's label rides on a stub, which jogs sideways to make room where labels crowd.
_STUB_GAP = 4
_STUB_START = 2
_STUB_TEXT_INSET = 3
_STUB_PADDING = 5
_NO_JOG = 0.1
_STRAIGHT_STUB_HEIGHT = 3
_LEAST_JOG_HEIGHT = 10
_JOG_SLOPE = 0.6
_ORIGIN_RADIUS = 2
_ORIGIN_ARROW_REACH = 16
_ORIGIN_ARROW_LENGTH = 6
_RUNNING_BAND = 2

_TICK_ARROW_LENGTH = 5.5
_ROOM_FOR_ARROWS = 13
"""A shorter dimension has no room for two arrowheads, so it gets dots."""
_TICK_SLASH = 2.2 + 2.2j
_TICK_DOT_RADIUS = 1


class ChainLabel(NamedTuple):
    """A chain's label gives the distance between two anchors, which it names by their indices."""

    start: int
    end: int
    text: Text


def draw_chain(
    anchors: Sequence[complex],
    labels: Sequence[ChainLabel],
    along: complex,
    level: float,
    style: Style,
    overflows_at_start: bool = False,
) -> Figure:
    """Return a chain of dimensions. Its texts are in the order of the labels.

    A lone label that does not fit goes past the chain's end, or past its start with `overflows_at_start`.
    """
    figure = Figure()
    points = [anchor / along for anchor in anchors]
    for point in points:
        draw_extension_line(figure, point, along, level, style.extension_overhang)

    first = min(point.real for point in points)
    last = max(point.real for point in points)
    line_start, line_end = first, last
    raised = _RaisedLabels(figure, along, level, _away_from_steel(points, level), style)
    for start, end, text in labels:
        low, high = sorted((points[start].real, points[end].real))
        middle = (low + high) / 2
        y = level + TEXT_LIFT + text.height / 2
        if text.width + _LABEL_PADDING <= high - low:
            centre = complex(middle, y)
        elif high == last and not (low == first and overflows_at_start):
            centre = complex(last + text.width / 2 + _OUTSIDE_LABEL_GAP, y)
            line_end = last + text.width + _OUTSIDE_LABEL_GAP
        elif low == first:
            centre = complex(first - text.width / 2 - _OUTSIDE_LABEL_GAP, y)
            line_start = first - text.width - _OUTSIDE_LABEL_GAP
        else:
            centre = raised.add_stem(middle, text)
        figure.write(text, centre * along, along)
        if not first <= centre.real <= last:
            figure.outside_labels.append(complex(centre.real, level) * along)

    figure.line(complex(line_start, level) * along, complex(line_end, level) * along)
    for start, end, _ in labels:
        a, b = points[start].real, points[end].real
        _draw_tick(figure, complex(a, level) * along, (b - a) * along, style)
        _draw_tick(figure, complex(b, level) * along, (a - b) * along, style)
    band_low = complex(first + _BAND_INSET, level - _BAND_BELOW)
    band_high = complex(last - _BAND_INSET, level + _BAND_ABOVE)
    band = Box.around(band_low * along, band_high * along)
    figure.reserved.append(band)
    figure.chains.append(band)
    return figure


class _RaisedLabels:
    """This keeps the rows, beside a chain, for the labels that do not fit between their extension lines."""

    def __init__(self, figure: Figure, along: complex, level: float, away: int, style: Style) -> None:
        self._figure = figure
        self._along = along
        self._level = level
        self._away = away
        self._row_height = STACKED_LINE_HEIGHT * style.text_size + _RAISED_ROW_GAP
        self._row_ends = [-math.inf] * _RAISED_ROWS

    def add_stem(self, x: float, text: Text) -> complex:
        """Draw a stem from the dimension line to the nearest row with room, and return the text's centre."""
        half_width = text.width / 2
        left = x - half_width - _RAISED_LABEL_GAP
        row = next((row for row, end in enumerate(self._row_ends) if end <= left), 0)
        first_row = _FIRST_ROW_ABOVE if self._away > 0 else _FIRST_ROW_BELOW
        stem_end = self._level + self._away * (row + first_row) * self._row_height
        self._figure.line(complex(x, self._level) * self._along, complex(x, stem_end) * self._along)
        middle = max(x, self._row_ends[row] + half_width + _RAISED_LABEL_GAP)
        self._row_ends[row] = middle + half_width
        return complex(middle, stem_end + self._away * text.height / 2)


def draw_running(
    anchors: Sequence[complex], labels: Sequence[Text], along: complex, level: float, style: Style
) -> Figure:
    """Return running dimensions from the first anchor. Each anchor has a label, and the texts keep order."""
    figure = Figure()
    points = [anchor / along for anchor in anchors]
    away = _away_from_steel(points, level)
    left_to_right = sorted(range(len(points)), key=lambda n: points[n].real)
    pitch = STACKED_LINE_HEIGHT * style.text_size + _STUB_GAP
    spread = _spread([points[n].real for n in left_to_right], pitch)
    stub_xs = dict(zip(left_to_right, spread, strict=True))
    widest_jog = max(abs(stub_xs[n] - point.real) for n, point in enumerate(points))
    jog_height = max(_LEAST_JOG_HEIGHT, _JOG_SLOPE * widest_jog)
    # A label is square to the dimension line, and to its reader it stands above its stub.
    text_direction, text_side = (VERTICAL, -1) if along == HORIZONTAL else (HORIZONTAL, 1)

    for index, (point, text) in enumerate(zip(points, labels, strict=True)):
        x = stub_xs[index]
        is_straight = abs(x - point.real) < _NO_JOG
        knee = level + away * (_STRAIGHT_STUB_HEIGHT if is_straight else jog_height)
        path = [
            point + 1j * _EXTENSION_GAP * away,
            complex(point.real, level + away * _STUB_START),
            complex(x, knee),
            complex(x, knee + away * (text.width + _STUB_PADDING)),
        ]
        figure.line(*(corner * along for corner in path))
        text_x = x + text_side * (text.height / 2 + TEXT_LIFT)
        text_y = knee + away * (text.width / 2 + _STUB_TEXT_INSET)
        figure.write(text, complex(text_x, text_y) * along, text_direction)
        if index > 0:
            to_origin = (points[0].real - point.real) * along
            _draw_tick(figure, complex(point.real, level) * along, to_origin, style)

    is_origin_leftmost = left_to_right[0] == 0
    far_point = points[left_to_right[-1] if is_origin_leftmost else left_to_right[0]]
    origin, far_end = complex(points[0].real, level) * along, complex(far_point.real, level) * along
    _draw_running_line(figure, origin, far_end, along)
    return figure


def _draw_running_line(figure: Figure, origin: complex, far_end: complex, along: complex) -> None:
    """Draw the dimension line, with a circle at its origin and an arrow that leads away from there."""
    figure.line(origin, far_end)
    figure.circle(origin, _ORIGIN_RADIUS)
    if far_end != origin:
        length = abs(far_end - origin)
        tip = origin + (far_end - origin) / length * min(_ORIGIN_ARROW_REACH, length)
        figure.arrowhead(tip, origin, _ORIGIN_ARROW_LENGTH)
    across = 1j * _RUNNING_BAND * along
    figure.reserved.append(Box.around(origin - across, far_end + across))


def _away_from_steel(points: list[complex], level: float) -> int:
    """Return 1 if the dimension line is above its anchors on the whole, and -1 if it is below them."""
    mean_y = sum(point.imag for point in points) / len(points)
    return 1 if level > mean_y else -1


def draw_extension_line(
    figure: Figure, point: complex, along: complex, level: float, overhang: float
) -> None:
    """Draw a line from the anchor to the dimension line, unless that already passes close by."""
    if abs(level - point.imag) > _SHORTEST_EXTENSION:
        sign = 1 if level > point.imag else -1
        start = point + 1j * _EXTENSION_GAP * sign
        end = complex(point.real, level + overhang * sign)
        figure.line(start * along, end * along)


def _spread(positions: list[float], pitch: float) -> list[float]:
    """Return the nearest positions that are at least a pitch apart, in the same order.

    Neighbours that crowd each other are merged into a group, which is spaced evenly about its mean.
    """

    def start_of(group: list[float]) -> float:
        return sum(group) / len(group) - pitch * (len(group) - 1) / 2

    groups: list[list[float]] = []
    for position in positions:
        group = [position]
        while groups and start_of(groups[-1]) + pitch * len(groups[-1]) > start_of(group):
            group = groups.pop() + group
        groups.append(group)
    return [start_of(group) + pitch * n for group in groups for n in range(len(group))]


def _draw_tick(figure: Figure, point: complex, to_other_end: complex, style: Style) -> None:
    if style.ticks == "arrow" and abs(to_other_end) > _ROOM_FOR_ARROWS:
        figure.arrowhead(point, point + to_other_end, _TICK_ARROW_LENGTH)
    elif style.ticks == "slash":
        figure.line(point - _TICK_SLASH, point + _TICK_SLASH)
    elif style.ticks != "none":
        figure.circle(point, _TICK_DOT_RADIUS, is_filled=True)
