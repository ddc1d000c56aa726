"""This module draws the small signs on a view: slope triangles, section flags, orientation marks and breaks.

A function that yields figures gives the ways to draw its sign, best first, for
`AnnotatedFigure.add_clearest`. `horizontal` is the direction that will be horizontal on the sheet.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import VERTICAL, Box
from steelenv.drawings.styles import Style

_TITLE_GAP = 8
_UNDERLINE_GAP = 0.8

_SLOPE_TEXT_SMALLER = 2.5
_SLOPE_HALF_HYPOTENUSE = 11
_SLOPE_DISTANCES = range(5, 400, 9)
_SLOPE_SHARES = (0.5, 0.25, 0.75)  # of the way along the edge
_SLOPE_UPRIGHT_TEXT_GAP = 2
_SLOPE_LEVEL_TEXT_GAP = 1

# A section's flag is a stem, and an arrow from the stem's outer end, which is its knee.
_FLAG_TEXT_LARGER = 2
_FLAG_DISTANCES = range(6, 600, 10)
_FLAG_STEM = 12
_FLAG_SHAFT = 9
_FLAG_ARROWHEAD = (-17, -9 + 3j, -9 - 3j, -17)  # from the knee
_FLAG_TEXT_INDENT = 12
_FLAG_TEXT_LIFT = 5
_FLAG_BOX = Box(left=-18, bottom=-4, right=0, top=4)

# The two orientation marks are measured from their centres.
_CROSS_RADIUS = 3.6
_CROSS_DIAGONALS = (2.5 + 2.5j, 2.5 - 2.5j)
_CROSS_SHAFT_END = 13
_CROSS_ARROW_TIP = 14
_CROSS_ARROW_LENGTH = 4
_CROSS_BOX = Box(left=-15, bottom=-5, right=5, top=5)
_TOP_MARK_RADIUS = 2.8
_TOP_MARK_TRIANGLE = (2.2j, -1.9 - 1.1j, 1.9 - 1.1j, 2.2j)
_TOP_MARK_BOX = Box(left=-4, bottom=-4, right=4, top=4)

_SLOT_ARROW_DISTANCES = (5, 9, 14)
_SLOT_ARROW_HALF_LENGTH = 7
_SLOT_ARROW_HALF_WIDTH = 2
_SLOT_ARROWHEAD = 3.5

ZIGZAG_REACH = 3
"""A zigzag reaches this far from the middle of its line, both sideways and along it."""
_ZIGZAG_OVERHANG = 4


def write_title(figure: Figure, words: str, style: Style, size: float) -> Text:
    """Write an underlined title below the figure, and return its text."""
    box = figure.box
    centre = complex((box.left + box.right) / 2, box.bottom - _TITLE_GAP - size / 2)
    title = figure.write(typeset(words, style, size), centre)
    y = title.box.bottom - _UNDERLINE_GAP
    figure.line(complex(title.box.left, y), complex(title.box.right, y), pen=Pen.OUTLINE)
    return title


def slope_triangle_options(start: complex, end: complex, style: Style) -> Iterator[Figure]:
    """Yield a right triangle that gives an edge's rise in 12. It lies to the right of the edge, outside."""
    edge = end - start
    tangent = edge / abs(edge)
    outwards = -1j * tangent
    shorter, longer = sorted((abs(edge.real), abs(edge.imag)))
    size = style.text_size - _SLOPE_TEXT_SMALLER
    units = style.units
    base = typeset(units.size(units.slope_base * units.step), style, size, stack=True)
    rise = typeset(
        units.size(round(units.slope_base * shorter / longer) * units.step), style, size, stack=True
    )
    is_steep = abs(edge.imag) > abs(edge.real)
    level_text, upright_text = (rise, base) if is_steep else (base, rise)

    for distance, share in product(_SLOPE_DISTANCES, _SLOPE_SHARES):
        middle = start + share * edge + outwards * distance
        a = middle - _SLOPE_HALF_HYPOTENUSE * tangent
        b = middle + _SLOPE_HALF_HYPOTENUSE * tangent
        corner = max(complex(a.real, b.imag), complex(b.real, a.imag), key=lambda p: (p / outwards).real)
        figure = Figure(avoids_lines=True)
        figure.line(a, corner, b, a)
        figure.reserved.append(Box.around(a, b))

        x_sign = 1 if corner.real > middle.real else -1
        y_sign = 1 if corner.imag > middle.imag else -1
        upright_x = corner.real + x_sign * (upright_text.width / 2 + _SLOPE_UPRIGHT_TEXT_GAP)
        figure.write(upright_text, complex(upright_x, middle.imag))
        # A text that is wider than its leg slides away from the corner, to keep clear of the other text.
        slide = max(level_text.width / 2 + _SLOPE_LEVEL_TEXT_GAP - abs(middle.real - corner.real), 0)
        level_y = corner.imag + y_sign * (level_text.height / 2 + _SLOPE_LEVEL_TEXT_GAP)
        figure.write(level_text, complex(middle.real - x_sign * slide, level_y))
        yield figure


def section_flag_options(
    name: str, foot: complex, sign: int, horizontal: complex, style: Style
) -> Iterator[Figure]:
    """Yield one of the two flags of a section that looks left: above `foot` if `sign` is 1, or else below."""
    text = typeset(name, style, style.text_size + _FLAG_TEXT_LARGER)
    outwards = 1j * sign
    for distance in _FLAG_DISTANCES:
        figure = Figure(avoids_lines=True)
        knee = foot + outwards * (distance + _FLAG_STEM)
        figure.line(foot + outwards * distance, knee, knee - _FLAG_SHAFT, pen=Pen.OUTLINE)
        figure.line(*(knee + point for point in _FLAG_ARROWHEAD), pen=Pen.OUTLINE)
        centre = knee - _FLAG_TEXT_INDENT + outwards * (_FLAG_TEXT_LIFT + text.height / 2)
        figure.write(text, centre, horizontal)
        figure.reserved.append(_FLAG_BOX.moved(knee.real, knee.imag))
        yield figure


def downward_flag_options(
    name: str, foot: complex, side: int, horizontal: complex, style: Style
) -> Iterator[Figure]:
    """Yield one of the two flags of a section that looks down, to the `LEFT` or `RIGHT` of `foot`."""
    # It is the flag of a section that looks left, given a quarter turn anticlockwise.
    for figure in section_flag_options(name, 0j, -side, horizontal / VERTICAL, style):
        yield figure.move(foot, VERTICAL)


def connecting_side_options(centres: Sequence[complex]) -> Iterator[Figure]:
    """Yield a circled X with an arrow, which tells the erector which way the piece faces."""
    for centre in centres:
        figure = Figure(avoids_lines=True)
        figure.circle(centre, _CROSS_RADIUS)
        for diagonal in _CROSS_DIAGONALS:
            figure.line(centre - diagonal, centre + diagonal)
        figure.line(centre - _CROSS_RADIUS, centre - _CROSS_SHAFT_END)
        figure.arrowhead(centre - _CROSS_ARROW_TIP, centre, _CROSS_ARROW_LENGTH)
        figure.reserved.append(_CROSS_BOX.moved(centre.real, centre.imag))
        yield figure


def top_mark_options(centres: Sequence[complex]) -> Iterator[Figure]:
    """Yield a tiny circled triangle, which marks the top flange."""
    for centre in centres:
        figure = Figure()
        figure.circle(centre, _TOP_MARK_RADIUS)
        figure.line(*(centre + corner for corner in _TOP_MARK_TRIANGLE), is_filled=True)
        figure.reserved.append(_TOP_MARK_BOX.moved(centre.real, centre.imag))
        yield figure


def slot_arrow_options(centres: Sequence[complex], direction: complex, radius: float) -> Iterator[Figure]:
    """Yield a double arrow beside one of the slots, along its direction."""
    for distance, centre, side in product(_SLOT_ARROW_DISTANCES, centres, (1j, -1j)):
        middle = centre + side * direction * (radius + distance)
        start = middle - _SLOT_ARROW_HALF_LENGTH * direction
        end = middle + _SLOT_ARROW_HALF_LENGTH * direction
        figure = Figure(avoids_lines=True)
        figure.line(start, end)
        figure.arrowhead(start, end, _SLOT_ARROWHEAD)
        figure.arrowhead(end, start, _SLOT_ARROWHEAD)
        across = 1j * _SLOT_ARROW_HALF_WIDTH * direction
        figure.reserved.append(Box.around(start - across, end + across))
        yield figure


def draw_zigzag(figure: Figure, x: float, bottom: float, top: float) -> None:
    """Draw a vertical break line with a zigzag at its middle."""
    middle = complex(x, (bottom + top) / 2)
    kink = complex(ZIGZAG_REACH, ZIGZAG_REACH / 2)
    figure.line(
        complex(x, bottom - _ZIGZAG_OVERHANG),
        middle - 1j * ZIGZAG_REACH,
        middle - kink,
        middle + kink,
        middle + 1j * ZIGZAG_REACH,
        complex(x, top + _ZIGZAG_OVERHANG),
    )
