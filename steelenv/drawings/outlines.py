"""This module describes any contour as a detailer dimensions it: by its corners, and the radii of its arcs.

A fillet is located by the corner that it rounds, and the round end of a notch by two such corners. Any other
arc is located by its ends, and by each point at which it reaches furthest along an axis. So none of its parts
passes a quarter turn, and rounding its ends cannot flatten it.
"""

import cmath
import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from steelenv.steel.contour import Contour, Edge
from steelenv.steel.corners import COPE_RADIUS, snap

SAME_STATION = 0.01
"""Two coordinates that differ by fewer millimetres than this are the same one."""

_TANGENT = 0.02
"""Edges that meet within this many radians are tangent. A file's rounding turns a 3 mm arc by less."""
_WIDEST_FILLET = math.radians(135)
"""Past this, the corner that an arc rounds lies too far from the steel to dimension."""
_SHORTEST_SIDE = 2.0
"""A fillet with less straight edge than this beside it could run past it, once the sizes are rounded."""
_SHORTEST_PART = 0.2
"""An arc is not split within this many millimetres of an end, since it bulges no further there."""
_SAME_CIRCLE = 0.1

Rounding = Literal["sharp", "fillet", "full"]
"""A `full` corner is half of the round end of a notch. The two halves are always listed together."""


@dataclass(frozen=True)
class DrawnCorner:
    """A drawn corner is a point that a sheet locates."""

    x: float
    q: float
    rounding: Rounding = "sharp"
    arc: Edge | None = None
    """The arc that rounds it, unless it is sharp."""
    leaving: Edge | None = None
    """The edge that runs on to the next corner. There is none between the halves of a round end."""

    @property
    def point(self) -> complex:
        return complex(self.x, self.q)

    @property
    def radius(self) -> float:
        return abs(self.arc.radius) if self.arc else 0.0


@lru_cache(maxsize=256)
def drawn_corners(contour: Contour) -> tuple[DrawnCorner, ...]:
    """Return the contour's corners in order."""
    corners = _quarters(contour) if is_circle(contour) else _corners_in_order(contour)
    xs = [vertex.x for vertex in contour.vertices]
    qs = [vertex.q for vertex in contour.vertices]
    return tuple(replace(corner, x=snap(corner.x, xs), q=snap(corner.q, qs)) for corner in corners)


def is_circle(contour: Contour) -> bool:
    """Return whether it is one whole circle, with the same bevels all round."""
    first = contour.edges[0]
    return all(
        edge.radius > 0 and edge.bevels == first.bevels and abs(edge.centre - first.centre) < _SAME_CIRCLE
        for edge in contour.edges
    )


def round_ends(contour: Contour) -> list[Edge]:
    """Return the half circles that end a notch or a lug, and so need no radius."""
    arcs = (corner.arc for corner in drawn_corners(contour) if corner.rounding == "full" and corner.arc)
    return list(dict.fromkeys(arcs))


def notches_of(outline: Contour) -> list[Edge]:
    """Return the half-round end of each U that is cut into one of the long edges."""
    return [edge for edge in round_ends(outline) if abs((edge.end - edge.start).imag) < SAME_STATION]


def is_cope_radius(radius: float) -> bool:
    return abs(abs(radius) - COPE_RADIUS) < SAME_STATION


def _corners_in_order(contour: Contour) -> list[DrawnCorner]:
    rounded = [_rounded_corners(contour, *edges) for edges in contour.edges_with_neighbours()]
    corners = []
    for number, edge in enumerate(contour.edges):
        if rounded[number]:
            corners += rounded[number]
        elif not rounded[number - 1]:
            corners += [DrawnCorner(part.start.real, part.start.imag, leaving=part) for part in _parts(edge)]
    return corners


def _rounded_corners(contour: Contour, before: Edge, arc: Edge, after: Edge) -> list[DrawnCorner]:
    """Return the one or two corners that the middle edge rounds, or none if it is located by its ends."""
    if not arc.radius or not (_is_tangent_side(before, arc, 0) and _is_tangent_side(after, arc, 1)):
        return []
    if arc.is_half_circle:
        chord = arc.end - arc.start
        if min(abs(chord.real), abs(chord.imag)) > SAME_STATION:
            return []
        reach = abs(arc.radius) * math.tan(abs(arc.sweep) / 4)
        first, second = (arc.at(share) + arc.heading(share) * reach for share in (0, 0.5))
        return [
            DrawnCorner(first.real, first.imag, "full", arc),
            DrawnCorner(second.real, second.imag, "full", arc, leaving=after),
        ]
    if not _TANGENT * 2 < abs(arc.sweep) <= _WIDEST_FILLET:
        return []
    inwards, outwards = before.heading(1), after.heading(0)
    point = arc.start + inwards * ((arc.end - arc.start) / outwards).imag / (inwards / outwards).imag
    x0, q0, x1, q1 = contour.bounds
    overhang = max(x0 - point.real, point.real - x1, q0 - point.imag, point.imag - q1)
    if overhang > SAME_STATION:
        return []
    return [DrawnCorner(point.real, point.imag, "fillet", arc, leaving=after)]


def _is_tangent_side(side: Edge, arc: Edge, share: float) -> bool:
    """Return whether a straight edge runs smoothly into the arc, at the arc's start or at its end."""
    if side.radius:
        return False
    is_usual = arc.is_half_circle or is_cope_radius(arc.radius)
    if abs(side.end - side.start) < _SHORTEST_SIDE and not is_usual:
        return False
    return abs(cmath.phase(side.heading(0) / arc.heading(share))) < _TANGENT


def _parts(edge: Edge) -> list[Edge]:
    """Return an arc split wherever it runs along an axis. A straight edge stays whole."""
    extremes = [edge.at(share) for share in sorted(edge.shares_heading(1) + edge.shares_heading(1j))]
    inner = [at for at in extremes if min(abs(at - edge.start), abs(at - edge.end)) > _SHORTEST_PART]
    return [replace(edge, start=start, end=end) for start, end in pairwise([edge.start, *inner, edge.end])]


def _quarters(circle: Contour) -> list[DrawnCorner]:
    first = circle.edges[0]
    radius = abs(first.start - first.centre)
    points = [first.centre + radius * direction for direction in (-1, -1j, 1, 1j, -1)]
    return [
        DrawnCorner(start.real, start.imag, leaving=Edge(start, end, radius, first.bevels))
        for start, end in pairwise(points)
    ]
