"""Converts between a contour and the detailer's view of it: sharp corners, some of them rounded.

Points are (x, q): x runs along the piece, and q across it in the element's plane. A half circle, such as the
end of a U-shaped notch, counts as two rounded corners whose arcs meet.
"""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

from steelenv.steel.contour import Contour

COPE_RADIUS = 12.7
"""The shop rounds an inside corner to this radius. Drawings show it, and never dimension it."""

_SAME_POINT = 1e-3
"""Two arcs whose ends are this close meet. It is ten times the 0.0001 mm to which `tidy` rounds a contour."""
_SAME_COORDINATE = 0.01
"""Coordinates this close are one, since files are written to 0.01 mm."""
_DECIMAL_PLACES = 4
"""A corner is rounded to 0.0001 mm, as a contour's vertices are."""


class Corner(NamedTuple):
    """The point at which two straight edges would meet, and the radius that rounds it."""

    x: float
    q: float
    radius: float = 0.0

    @property
    def point(self) -> complex:
        return complex(self.x, self.q)


class _EdgeStart(NamedTuple):
    """The point at which an edge starts, and the edge's signed radius, which is 0 if it is straight."""

    point: complex
    radius: float = 0


def rounded(corners: Sequence[Corner]) -> Contour:
    """Return the contour through these corners, with a tangent arc at each that has a radius."""
    vertices: list[_EdgeStart] = []
    for index, corner in enumerate(corners):
        here = corner.point
        if not corner.radius:
            vertices.append(_EdgeStart(here))
            continue
        to_previous = corners[index - 1].point - here
        to_next = corners[(index + 1) % len(corners)].point - here
        turn = cmath.phase(to_next / -to_previous)
        tangent_length = corner.radius * math.tan(abs(turn) / 2)
        arc_start = here + to_previous / abs(to_previous) * tangent_length
        arc_end = here + to_next / abs(to_next) * tangent_length
        if vertices and abs(vertices[-1].point - arc_start) < _SAME_POINT:
            # The second corner of a half circle only carries on the arc of the first.
            vertices[-1] = _EdgeStart(arc_end)
        else:
            vertices += [
                _EdgeStart(arc_start, radius=math.copysign(corner.radius, turn)),
                _EdgeStart(arc_end),
            ]
    return Contour.of((point.real, point.imag, radius) for point, radius in vertices)


def corners_of(contour: Contour) -> list[Corner]:
    """Return the corners of a contour whose arcs are tangent to their neighbours."""
    known_xs = [vertex.x for vertex in contour.vertices]
    known_qs = [vertex.q for vertex in contour.vertices]
    corners = []
    for before, edge, _ in contour.edges_with_neighbours():
        if not edge.radius:
            if not before.radius:
                corners.append(Corner(edge.start.real, edge.start.imag))
            continue
        count = 2 if edge.is_half_circle else 1
        tangent_length = abs(edge.radius) * math.tan(abs(edge.sweep) / count / 2)
        for index in range(count):
            point = edge.at(index / count) + edge.heading(index / count) * tangent_length
            x, q = snap(point.real, known_xs), snap(point.imag, known_qs)
            corners.append(Corner(x, q, radius=abs(edge.radius)))
    return corners


def snap(value: float, known: list[float]) -> float:
    """Return the known coordinate that the value stands for, adding it to the list if it is new."""
    for coordinate in known:
        if abs(coordinate - value) < _SAME_COORDINATE:
            return coordinate
    known.append(round(value, _DECIMAL_PLACES))
    return known[-1]
