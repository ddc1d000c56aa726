"""An outline as a detailer sees it: sharp corners, some of them rounded. A U is two rounded corners."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

from steelenv.steel.contour import Contour

COPE_RADIUS = 12.7
"""The shop's radius for an inside corner. Drawings show it, and never dimension it."""


class Corner(NamedTuple):
    x: float
    q: float
    radius: float = 0.0

    @property
    def point(self) -> complex:
        return complex(self.x, self.q)


def rounded(corners: Sequence[Corner]) -> Contour:
    points: list[tuple[complex, float]] = []
    for index, corner in enumerate(corners):
        here = corner.point
        back, on = corners[index - 1].point - here, corners[(index + 1) % len(corners)].point - here
        if not corner.radius:
            points.append((here, 0))
            continue
        turn = cmath.phase(on / -back)
        reach = corner.radius * math.tan(abs(turn) / 2)
        start, end = here + back / abs(back) * reach, here + on / abs(on) * reach
        if points and abs(points[-1][0] - start) < 1e-3:
            points[-1] = (end, 0)  # the second corner of a U only carries its arc on
        else:
            points += [(start, math.copysign(corner.radius, turn)), (end, 0)]
    return Contour.of((point.real, point.imag, radius) for point, radius in points)


def corners_of(contour: Contour) -> list[Corner]:
    """For a contour whose arcs are tangent to their neighbours."""
    corners, xs, qs = [], [v.x for v in contour.vertices], [v.q for v in contour.vertices]
    for before, edge, _ in contour.edges_with_neighbours():
        if not edge.radius and not before.radius:
            corners.append(Corner(edge.start.real, edge.start.imag))
        parts = bool(edge.radius) + edge.is_half_circle
        for part in range(parts):
            reach = abs(edge.radius) * math.tan(abs(edge.sweep) / parts / 2)
            point = edge.at(part / parts) + edge.heading(part / parts) * reach
            corners.append(Corner(_snapped(point.real, xs), _snapped(point.imag, qs), abs(edge.radius)))
    return corners


def _snapped(value: float, known: list[float]) -> float:
    """So that one station never comes in two spellings."""
    if not (near := [other for other in known if abs(other - value) < 0.01]):
        known.append(round(value, 4))
    return (near or known[-1:])[0]
