"""Elements as Shapely polygons, seen square to their plane."""

import math
from collections.abc import Iterable
from itertools import combinations

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry, Polygon

from steelenv.steel.contour import Contour, Edge
from steelenv.steel.piece import Element, Hole, Piece

SAG = 0.005
"""The most that a chord strays from its arc."""


def trace(edge: Edge) -> list[complex]:
    """Points along an edge, from its start and short of its end."""
    if not edge.radius:
        return [edge.start]
    steps = math.ceil(abs(edge.sweep) / _step(abs(edge.radius)))
    arm, turn = edge.start - edge.centre, np.exp(1j * edge.sweep * np.arange(1, steps) / steps)
    return [edge.start, *(edge.centre + arm * turn)]


def pairs(points: Iterable[complex] | NDArray[np.complex128]) -> NDArray[np.float64]:
    """Complex points as rows of (x, q)."""
    return np.ascontiguousarray(points, dtype=complex)[..., None].view(float)


def polygon(contour: Contour) -> Polygon:
    return shapely.polygons(pairs([point for edge in contour.edges for point in trace(edge)]))


def centreline(hole: Hole) -> Geometry:
    """A hole's centre, or the line between a slot's two."""
    if not hole.travel:
        return shapely.points(hole.x, hole.q)
    return shapely.linestrings(pairs([hole.centre - hole.reach, hole.centre + hole.reach]))


def footprint(hole: Hole) -> Polygon:
    radius = hole.diameter / 2
    return shapely.buffer(centreline(hole), radius, quad_segs=math.ceil(math.pi / 2 / _step(radius)))


def blank(element: Element) -> Geometry:
    """The element's steel before it is drilled."""
    steel = polygon(element.outline)
    if element.openings:
        steel = steel.difference(shapely.union_all([polygon(opening) for opening in element.openings]))
    return steel


def breaks_edge(hole: Hole, steel: Geometry) -> bool:
    return bool(steel.boundary.distance(centreline(hole)) <= hole.diameter / 2)


def notched(element: Element) -> Geometry:
    """The blank, less the holes that break its edge."""
    steel = blank(element)
    notches = [footprint(hole) for hole in element.holes if breaks_edge(hole, steel)]
    return steel.difference(shapely.union_all(notches)) if notches else steel


def stretches(region: Geometry, q0: float, q1: float) -> list[tuple[float, float]]:
    """The ranges of x over which a region has steel between q0 and q1."""
    if region.is_empty:
        return []
    x0, _, x1, _ = region.bounds
    parts = shapely.get_parts(region.intersection(shapely.box(x0 - 1, q0, x1 + 1, q1)))
    return [(x0, x1) for x0, _, x1, _ in shapely.bounds(parts[shapely.area(parts) > 0])]


def loose_elements(piece: Piece) -> list[str]:
    """The elements with steel that is not joined to the first one's."""
    parts = [(slab, part) for slab, element in piece.placed() for part in shapely.get_parts(notched(element))]
    group = list(range(len(parts)))
    for (i, (a, plan_a)), (j, (b, plan_b)) in combinations(enumerate(parts), 2):
        if a.normal != b.normal:
            along_a = stretches(plan_a, b.low - 0.001, b.high + 0.001)
            along_b = stretches(plan_b, a.low - 0.001, a.high + 0.001)
            if any(max(u[0], v[0]) < min(u[1], v[1]) for u in along_a for v in along_b):
                group = [group[i] if member == group[j] else member for member in group]
    return [slab.name for (slab, _), member in zip(parts, group, strict=True) if member != group[0]]


def _step(radius: float) -> float:
    return min(math.pi / 8, math.sqrt(8 * SAG / radius))
