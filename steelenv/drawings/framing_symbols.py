"""This module draws the signs of an erection drawing. Each is measured in points from its own centre."""

from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import Box
from steelenv.drawings.styles import Style

BUBBLE_RADIUS = 13
BUBBLE_HEIGHT = 36
"""A section's bubble is this high with its arrow, and a gap."""
_BUBBLE_TEXT_SIZE = 9
_BUBBLE_TEXT_OFFSET = 6
_BUBBLE_ARROW = (-9.2 + 9.2j, 21j, 9.2 + 9.2j, 13.5j)
_NORTH_RADIUS = 14
_NORTH_ARROW = (14j, -6 - 11j, -5j, 6 - 11j, 14j)
_NORTH_TEXT_SIZE = 12
_NORTH_TEXT_OFFSET = 23j
_COLUMN_HALF_SIZE = 3.5
_WORK_POINT_RADIUS = 2.5
_WORK_POINT_ARM = 5


def draw_north_arrow(figure: Figure, centre: complex, style: Style) -> None:
    figure.circle(centre, _NORTH_RADIUS)
    figure.line(*(centre + corner for corner in _NORTH_ARROW), is_filled=True)
    figure.write(typeset("N", style, _NORTH_TEXT_SIZE), centre + _NORTH_TEXT_OFFSET)


def draw_section_bubble(figure: Figure, centre: complex, number: int, sheet: str, style: Style) -> None:
    """Draw a bubble that refers to a view which looks north: the view's number, over its sheet's."""
    figure.circle(centre, BUBBLE_RADIUS)
    figure.line(centre - BUBBLE_RADIUS, centre + BUBBLE_RADIUS)
    figure.line(*(centre + corner for corner in (*_BUBBLE_ARROW, _BUBBLE_ARROW[0])), is_filled=True)
    figure.write(typeset(str(number), style, _BUBBLE_TEXT_SIZE), centre + 1j * _BUBBLE_TEXT_OFFSET)
    figure.write(typeset(sheet, style, _BUBBLE_TEXT_SIZE), centre - 1j * _BUBBLE_TEXT_OFFSET)
    figure.reserved.append(Box.around(centre, centre).grown(BUBBLE_RADIUS))


def draw_column(figure: Figure, centre: complex, depth_way: complex, is_tube: bool) -> None:
    """Draw a column in plan: a square, or an I whose web runs that way."""
    along = _COLUMN_HALF_SIZE * depth_way
    across = 1j * along
    if is_tube:
        figure.rectangle(centre - along - across, centre + along + across, Pen.BORDER)
        return
    figure.line(centre - along, centre + along, pen=Pen.BORDER)
    for flange in (centre - along, centre + along):
        figure.line(flange - across, flange + across, pen=Pen.BORDER)


def draw_work_point(figure: Figure, centre: complex) -> None:
    figure.circle(centre, _WORK_POINT_RADIUS)
    for arm in (_WORK_POINT_ARM, 1j * _WORK_POINT_ARM):
        figure.line(centre - arm, centre + arm)
