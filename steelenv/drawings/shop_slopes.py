"""This module draws a slope's triangle as the shop styles do, on the sloping line produced."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from steelenv.drawings.figure import Figure
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import HORIZONTAL, VERTICAL, Box
from steelenv.drawings.styles import Style

# These are on the paper, in points.
_LONG_LEG = 26
_SHORTEST_LEG = 7
"""A slighter slope is exaggerated, or its triangle would close up into a line."""
_TEXT_SMALLER = 1.5
_TEXT_GAP = 1.5
_REACHES = range(34, 500, 10)

Ray = tuple[complex, complex]
"""A ray is the end of a line, and the direction in which the line runs on from there."""


def produced_slope_options(rays: Sequence[Ray], horizontal: complex, style: Style) -> Iterator[Figure]:
    """Yield a triangle on one of the rays, with the line that joins it to the ray's start."""
    lowest_first = sorted(rays, key=lambda ray: (ray[1] / horizontal).imag)
    for reach, (start, way) in product(_REACHES, lowest_first):
        apex = start + way / abs(way) * reach
        figure = draw_slope(apex, way, horizontal, style)
        figure.line(start, apex)
        yield figure


def draw_slope(apex: complex, way: complex, horizontal: complex, style: Style) -> Figure:
    """Return a triangle whose hypotenuse runs that way from the apex. Each figure lies along its leg."""
    way /= horizontal
    shorter, longer = sorted((abs(way.real), abs(way.imag)))
    level, upright = complex(math.copysign(1, way.real)), complex(0, math.copysign(1, way.imag))
    along, across = (upright, level) if abs(way.imag) > abs(way.real) else (level, upright)
    short_leg = max(_LONG_LEG * shorter / longer, _SHORTEST_LEG)
    corner = along * _LONG_LEG
    tip = corner + across * short_leg

    figure = Figure(avoids_lines=True)
    figure.line(0j, corner, tip, 0j)
    figure.reserved.append(Box.around(0j, tip))
    units = style.units
    legs = (
        (units.slope_base, corner / 2, -across),
        (round(units.slope_base * shorter / longer), (corner + tip) / 2, along),
    )
    for steps, middle, outwards in legs:
        text = typeset(units.size(steps * units.step), style, style.text_size - _TEXT_SMALLER, stack=True)
        centre = middle + outwards * (_TEXT_GAP + text.height / 2)
        figure.write(text, centre, VERTICAL if outwards.real else HORIZONTAL)
    return figure.move(apex, horizontal)
