"""Turns the closed polylines of a slice into lines, arcs and holes, with round numbers for their sizes."""

import cmath
import math

import numpy as np
import shapely

from steelenv.steel.contour import Edge, tidy
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Hole
from steelenv.verifier.geometry.arrays import Points
from steelenv.verifier.geometry.mesh import SAG
from steelenv.verifier.geometry.rounds import fit_round

_NOISE = 0.002
"""A measured size that is this near a round one is that one."""
_ROUND_STEPS = (0.1, INCH / 32)
_IN_LINE = 0.004
"""A point that is this near the line between its neighbours is no corner."""
_OFF_THE_ARC = 0.03
"""A point of an arc may be this far off it, which is a little more than the mesh's own sag."""
_DEEPEST_SAG = 0.15
"""A chord that falls further short of the arc is a straight edge. An exporter's facets do not."""
_SHARPEST_TURN = 0.7
"""Two chords of one arc turn by no more radians than this, which is a little over the mesher's limit."""
_FEWEST_CHORDS = 3
"""Any two chords lie on a circle, so it takes three to show one."""
_WIDEST_ARC = math.radians(150)
"""A wider arc is halved, since near a half circle a radius says little of how far the arc bulges."""
_HALF_CIRCLE_ERROR = 0.15
"""An arc whose length is this near a half circle's is one."""
_LEAST_JOG = 0.1
"""A smaller step in a straight edge is no cut. It comes where the mitres of two elements barely differ."""
_FEWEST_EDGES = 3
_FEWEST_HOLE_CORNERS = 6


def rounded(length: float, decimals: int = 2) -> float:
    """Return the tenth of a millimetre or the 32nd of an inch that a length is, or else a few decimals."""
    for step in _ROUND_STEPS:
        nearest = step * round(length / step)
        if abs(length - nearest) < _NOISE:
            return tidy(nearest)
    return tidy(round(length, decimals))


def corners_of(ring: shapely.LinearRing) -> Points:
    """Return a ring's points as x + qj, anticlockwise, and without those that lie along an edge."""
    points = [complex(x, q) for x, q in ring.coords[:-1]]
    if not ring.is_ccw:
        points.reverse()
    count = 0
    while len(points) != count:
        count = len(points)
        kept: list[complex] = []
        for index, point in enumerate(points):
            before = kept[-1] if kept else points[-1]
            after = points[index + 1] if index + 1 < count else (kept or points)[0]
            if before != after and _distance_from_line(point, before, after) > _IN_LINE:
                kept.append(point)
        points = kept
    return np.array(points)


def hole_of(corners: Points) -> Hole | None:
    """Return the hole or the slot that an opening is, by the verifier's own rule."""
    if len(corners) < _FEWEST_HOLE_CORNERS:
        return None
    middles = (corners + np.roll(corners, 1)) / 2
    shape = fit_round(corners, middles, SAG)
    if shape is None:
        return None
    # The corners of a mesh lie on the true wall, and so give its size exactly.
    radii = abs(shape.offsets(corners))
    is_exact = np.ptp(radii) < _OFF_THE_ARC and shape.deviation < _OFF_THE_ARC
    hole = shape.as_hole()
    return Hole(
        x=rounded(hole.x),
        q=rounded(hole.q),
        diameter=rounded(2 * float(np.median(radii)) if is_exact else hole.diameter),
        travel=rounded(hole.travel),
        angle=round(hole.angle, 2) % 180,
    )


def edges_of(corners: Points) -> list[Edge]:
    """Return the lines and arcs that run through the corners of a ring."""
    chords = np.roll(corners, -1) - corners
    # The longest chord is a straight edge if any is, so no arc is cut in two by starting there.
    points = np.roll(corners, -int(abs(chords).argmax()))
    points = np.append(points, points[0])
    edges: list[Edge] = []
    start = 0
    while start < len(points) - 1:
        end, arc = start + 1, None
        for further in range(start + _FEWEST_CHORDS, len(points)):
            longer = _arc_through(points[start : further + 1])
            if longer is None:
                break
            end, arc = further, longer
        if arc is None:
            edges.append(Edge(complex(points[start]), complex(points[end])))
        else:
            edges += _arc_edges(points[start : end + 1], arc)
        start = end
    return _without_jogs(edges)


def _without_jogs(edges: list[Edge]) -> list[Edge]:
    """Join straight edges that are all but in line, the straightest pair first."""
    edges = list(edges)
    while len(edges) > _FEWEST_EDGES:
        jogs = [
            (_distance_from_line(edge.start, before.start, edge.end), index)
            for index, edge in enumerate(edges)
            if not (before := edges[index - 1]).radius and not edge.radius and before.start != edge.end
        ]
        jog, index = min(jogs, default=(math.inf, 0))
        if jog > _LEAST_JOG:
            break
        edges[index] = Edge(edges[index - 1].start, edges[index].end)
        del edges[index - 1]
    return edges


def _distance_from_line(point: complex, start: complex, end: complex) -> float:
    return abs(((point - start) * (end - start).conjugate()).imag) / abs(end - start)


def _arc_through(points: Points) -> complex | None:
    """Return the centre of the arc of which the points are a mesh, or None if they are not."""
    chords = np.diff(points)
    turns = np.angle(chords[1:] / chords[:-1])
    if abs(turns).max() > _SHARPEST_TURN or not ((turns > 0).all() or (turns < 0).all()):
        return None
    arms = points - points.mean()
    rows = np.column_stack([2 * arms.real, 2 * arms.imag, np.ones(len(arms))])
    x, q, _ = np.linalg.lstsq(rows, abs(arms) ** 2)[0]
    centre = complex(points.mean() + complex(x, q))
    radii = abs(points - centre)
    deepest_sag = abs(chords).max() ** 2 / 8 / radii.mean()
    return centre if np.ptp(radii) < _OFF_THE_ARC and deepest_sag < _DEEPEST_SAG else None


def _arc_edges(points: Points, centre: complex) -> list[Edge]:
    """Return an arc as edges of which none is over a half circle."""
    arms = points - centre
    sweep = float(np.angle(arms[1:] / arms[:-1]).sum())
    radius = math.copysign(float(np.median(abs(arms))), sweep)
    start, end = complex(points[0]), complex(points[-1])
    if abs((abs(sweep) - math.pi) * radius) < _HALF_CIRCLE_ERROR:
        return [Edge(start, end, math.copysign(abs(end - start) / 2, sweep))]
    count = math.ceil(abs(sweep) / _WIDEST_ARC)
    between = [centre + (start - centre) * cmath.rect(1, sweep * index / count) for index in range(1, count)]
    ends = [start, *between, end]
    return [Edge(ends[index], ends[index + 1], radius) for index in range(count)]
