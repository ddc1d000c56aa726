"""A leader is an arrow from a note or a weld symbol to the steel.

Each function here yields the ways to draw one, best first, for `AnnotatedFigure.add_clearest`.
`horizontal` is the direction in the view that will be horizontal once the view is on its sheet.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from steelenv.drawings.figure import Figure, Pen, arc_points
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import LEFT, RIGHT, Box
from steelenv.drawings.styles import Style

NoteFrame = Literal["none", "pill", "pointed", "box"]

_ARROW_LENGTH = 5

# A leader's knee is tried at these offsets from its target, in all four quadrants. The shortest come first.
_KNEE_XS = (16, 38, 70, 115)
_KNEE_YS = (14, 30, 50, 75, 105, 140)
# A long and nearly vertical leader looks awkward, so it counts as longer than it is.
_STEEP_MAX_X = 20
_STEEP_MIN_Y = 60
_STEEP_PENALTY = 12
# These last resorts reach clear of any view.
_FAR_KNEE_X = 30
_FAR_KNEE_YS = range(170, 900, 22)

_SHOULDER_LENGTH = 6
_LINE_GAP = 1
_FRAME_MARGIN = 1.5
_UNFRAMED_PADDING = 2
_BOX_PADDING = 4
# These are shares of a frame's half height.
_SHAPED_END_PADDING = 0.8
_POINT_LENGTH = 0.7

# A weld symbol is a reference line that carries a size, a triangle, perhaps a pitch, and perhaps a tail.
_WELD_TEXT_SMALLER = 2
_WELD_TAIL_TEXT_SMALLER = 3
_WELD_LINE_LENGTH = 26  # without its texts
_WELD_INDENT = 10
_WELD_TRIANGLE = 8
_WELD_TEXT_GAP = 2
_WELD_TEXT_LIFT = 1.7
_WELD_ALL_AROUND_RADIUS = 3.2
_WELD_TAIL = 6
_WELD_TAIL_TEXT_INDENT = 7
_WELD_RESERVED_HEIGHT = 9  # on a side that has a triangle
_WELD_RESERVED_MARGIN = 2  # on a side that has none


@dataclass(frozen=True)
class FilletWeld:
    size: float
    """The length of the fillet's leg."""
    is_on_both_sides: bool = False
    is_all_around: bool = False
    stitch: str = ""
    """The length and pitch of an intermittent weld, as in `2-12`."""
    tail: str = ""
    """The words in the symbol's tail."""


class _LeaderPath(NamedTuple):
    target: complex
    knee: complex
    side: int
    """Whether the note runs `LEFT` or `RIGHT` from the knee."""


def _in_all_quadrants(xs: Sequence[int], ys: Sequence[int]) -> list[complex]:
    return [complex(x * across, y * up) for x, y, across, up in product(xs, ys, (1, -1), (1, -1))]


def _awkwardness(offset: complex) -> float:
    if abs(offset.real) < _STEEP_MAX_X and abs(offset.imag) > _STEEP_MIN_Y:
        return abs(offset) + _STEEP_PENALTY
    return abs(offset)


_KNEE_OFFSETS = [
    *sorted(_in_all_quadrants(_KNEE_XS, _KNEE_YS), key=_awkwardness),
    *_in_all_quadrants([_FAR_KNEE_X], _FAR_KNEE_YS),
]


def _leader_paths(targets: Sequence[complex], horizontal: complex) -> Iterator[_LeaderPath]:
    """Yield a path for each knee offset, from the target that lies furthest in that offset's direction."""
    for offset in _KNEE_OFFSETS:
        target = max(targets, key=lambda point: _dot(point / horizontal, offset))
        side = RIGHT if offset.real > 0 else LEFT
        yield _LeaderPath(target=target, knee=target + offset * horizontal, side=side)


def _dot(a: complex, b: complex) -> float:
    return (a.conjugate() * b).real


def note_options(
    lines: Sequence[Text],
    targets: Sequence[complex],
    horizontal: complex,
    frame: NoteFrame,
    standoff: float,
    pen: Pen,
) -> Iterator[Figure]:
    """Yield ways to point a note at one of the targets. The arrow stops `standoff` short of it."""
    height = sum(text.height + _LINE_GAP for text in lines)
    half_height = height / 2 + _FRAME_MARGIN
    half_width = max(text.width for text in lines) / 2 + _end_padding(frame, half_height)
    for target, knee, side in _leader_paths(targets, horizontal):
        figure = Figure(avoids_lines=True)
        shoulder_end = knee + _SHOULDER_LENGTH * side * horizontal
        centre = shoulder_end + side * half_width * horizontal
        top = height / 2
        for text in lines:
            figure.write(text, centre + 1j * (top - text.height / 2) * horizontal, horizontal)
            top -= text.height + _LINE_GAP
        tip = target + (knee - target) / abs(knee - target) * standoff
        figure.line(tip, knee, shoulder_end, pen=pen)
        figure.arrowhead(tip, knee, _ARROW_LENGTH)
        if frame != "none":
            outline = frame_outline(frame, half_width, half_height)
            figure.line(*(centre + point * horizontal for point in outline))
            to_corner = complex(half_width, half_height) * horizontal
            figure.reserved.append(Box.around(centre - to_corner, centre + to_corner))
        yield figure


def _end_padding(frame: NoteFrame, half_height: float) -> float:
    if frame == "none":
        return _UNFRAMED_PADDING
    if frame == "box":
        return _BOX_PADDING
    return half_height * _SHAPED_END_PADDING


def frame_outline(frame: NoteFrame, half_width: float, half_height: float) -> list[complex]:
    """Return a closed outline about the origin."""
    if frame == "pill":
        right_end = arc_points(complex(half_width - half_height), half_height, -90, 90)
    elif frame == "pointed":
        base = half_width - half_height * _POINT_LENGTH
        right_end = [complex(base, -half_height), complex(half_width), complex(base, half_height)]
    else:
        right_end = [complex(half_width, -half_height), complex(half_width, half_height)]
    left_end = [-point for point in right_end]
    return [*right_end, *left_end, right_end[0]]


def weld_options(weld: FilletWeld, target: complex, horizontal: complex, style: Style) -> Iterator[Figure]:
    """Yield ways to point a fillet weld's symbol at the target."""
    for _, knee, side in _leader_paths([target], horizontal):
        figure = _weld_symbol(weld, side, style).move(knee, horizontal)
        figure.line(target, knee)
        figure.arrowhead(target, knee, _ARROW_LENGTH)
        yield figure


def _weld_symbol(weld: FilletWeld, side: int, style: Style) -> Figure:
    """Return the symbol without its leader. Its reference line runs `LEFT` or `RIGHT` from the origin."""
    size = typeset(style.units.size(weld.size), style, style.text_size - _WELD_TEXT_SMALLER)
    stitch = typeset(weld.stitch, style, style.text_size - _WELD_TEXT_SMALLER)
    length = size.width + _WELD_LINE_LENGTH + stitch.width
    left = min(side * length, 0)
    triangle_x = left + size.width + _WELD_INDENT

    figure = Figure(avoids_lines=True)
    # A triangle below the line is a weld on the arrow's side, and one above it a weld on the other side.
    signs = (-1, 1) if weld.is_on_both_sides else (-1,)
    for sign in signs:
        apex = complex(triangle_x, _WELD_TRIANGLE * sign)
        figure.line(complex(triangle_x), apex, complex(triangle_x + _WELD_TRIANGLE))
        size_x = triangle_x - size.width / 2 - _WELD_TEXT_GAP
        figure.write(size, complex(size_x, sign * (size.height / 2 + _WELD_TEXT_LIFT)))
    figure.line(0j, complex(side * length))
    if weld.stitch:
        stitch_x = triangle_x + (_WELD_TRIANGLE + _WELD_TEXT_GAP) + stitch.width / 2
        figure.write(stitch, complex(stitch_x, -stitch.height / 2 - _WELD_TEXT_LIFT))
    if weld.is_all_around:
        figure.circle(0j, _WELD_ALL_AROUND_RADIUS)
    if weld.tail:
        tail = typeset(weld.tail, style, style.text_size - _WELD_TAIL_TEXT_SMALLER)
        fork_x = side * (length + _WELD_TAIL)
        figure.line(complex(fork_x, _WELD_TAIL), complex(side * length), complex(fork_x, -_WELD_TAIL))
        figure.write(tail, complex(side * (length + _WELD_TAIL_TEXT_INDENT + tail.width / 2)))
    top = _WELD_RESERVED_HEIGHT if weld.is_on_both_sides else _WELD_RESERVED_MARGIN
    figure.reserved.append(Box(left=left, bottom=-_WELD_RESERVED_HEIGHT, right=left + length, top=top))
    return figure
