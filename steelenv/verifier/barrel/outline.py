"""The `outline_bbox` and `outline_shape` checks of a round piece measure both ways."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from steelenv.steel.tiers import Limits
from steelenv.verifier.barrel.key import RoundKey, rolled
from steelenv.verifier.barrel.skin import across, surface_points
from steelenv.verifier.barrel.stock import RoundStock
from steelenv.verifier.checks.farthest import FarthestSearch, ever_farther
from steelenv.verifier.geometry.arrays import NEXT, Floats, Mask, Points
from steelenv.verifier.geometry.mesh import CHORD_SLACK, SAG, SAMPLE_WEIGHTS, Mesh
from steelenv.verifier.geometry.segments import SegmentSet
from steelenv.verifier.results import Measurement, worst

_WIDTH_DIRECTIONS = np.exp(1j * np.radians(np.arange(0, 180, 2.5)))
_WORST_TRIANGLES = 24
"""So many triangles, which look furthest off at their first samples, are measured again on a fine grid."""
_GRID_STEPS = 24
_FINE_WEIGHTS = (
    np.array(
        [(a, b, _GRID_STEPS - a - b) for a in range(_GRID_STEPS + 1) for b in range(_GRID_STEPS + 1 - a)]
    )
    / _GRID_STEPS
)
_EDGE_POINTS = 90
"""Each edge of the key is compared with the solid's surface at about so many points."""
_MOST_MEASURED = 50.0
"""A point of the key that is this far from the solid is measured no further."""
_FAR_POINTS = 16
"""So many of the key's points that are past the limit are measured again, to say how far."""


def check_bbox(key: RoundKey, stock: RoundStock, limits: Limits) -> Measurement:
    """Compare the length, and the width in every direction. No placement changes either."""
    length, wanted = stock.ends[1] - stock.ends[0], key.ends[1] - key.ends[0]
    where = f"length {length:.2f} for {wanted:.2f}"
    along = Measurement("outline_bbox", abs(length - wanted), limits.bbox, where=where, axis="x")

    widths = np.ptp((across(stock.mesh.points)[:, None] * _WIDTH_DIRECTIONS).real, axis=0)
    # The chords of a true cylinder make it look narrower than it is.
    least = widths.min() + 2 * SAG * stock.mesh.curved.any()
    diameter = key.section.depth
    width = max(
        (2 * stock.outer, min(least, 2 * stock.outer), widths.max()), key=lambda own: abs(own - diameter)
    )
    where = f"diameter {width:.2f} for {diameter:.2f}"
    return worst(along, Measurement("outline_bbox", abs(width - diameter), limits.bbox, where=where))


def outline_radii(key: RoundKey, stock: RoundStock) -> tuple[float, float]:
    """Return the key's two radii once it has the solid's thickness. A pipe's outside stays put."""
    if key.is_rod:
        return 0.0, stock.outer
    if not stock.inner:
        return key.section.bore / 2, key.radius
    return max(key.radius - (stock.outer - stock.inner), SAG), key.radius


def mid_wall_section(stock: RoundStock, free: Mask) -> Floats:
    """Return the segments, as pairs of points, in which the free triangles cross mid-wall."""
    mesh, radius = stock.mesh, (stock.inner + stock.outer) / 2
    is_outside = abs(across(mesh.corners)) > radius
    crosses = (is_outside != is_outside[:, NEXT]) & free[:, None]
    starts, ends = mesh.corners[crosses], mesh.corners[:, NEXT][crosses]
    starts_outside = is_outside[crosses, None]
    inside, steps = np.where(starts_outside, ends, starts), np.where(starts_outside, 1, -1) * (starts - ends)
    # From a point inside the cylinder, the larger root of the quadratic is where the side leaves it.
    a, half_b = abs(across(steps)) ** 2, (across(inside) * across(steps).conjugate()).real
    shares = (np.sqrt(half_b**2 + a * (radius**2 - abs(across(inside)) ** 2)) - half_b) / a
    return np.asarray((inside + shares[:, None] * steps).reshape(-1, 2, 3))


def check_outline(
    key: RoundKey, stock: RoundStock, mesh: Mesh, free: Mask, section: Floats, limits: Limits
) -> Measurement:
    """Return the largest distance between the two, either way. The mesh and its section are placed."""
    inner, outer = outline_radii(key, stock)
    if not key.is_rod and not stock.inner:
        return Measurement("outline_shape", math.inf, limits.outline, where="the solid has no bore")
    findings = [_stray_surface(key, mesh, free, inner, outer), _missed_edges(key, mesh, inner, outer, limits)]
    if not key.is_rod:
        findings += _mid_wall_gaps(key, section, (stock.inner + stock.outer) / 2)
    distance, what, at = max(findings, key=lambda finding: round(finding[0], 6))
    where = f"{key.noun}, {what} {key.place(at)}"
    return Measurement("outline_shape", max(distance, 0), limits.outline, where=where, at=at)


_Finding = tuple[float, str, Sequence[float]]
"""A finding is a distance, what is that far off, and where."""


def _stray_surface(key: RoundKey, mesh: Mesh, free: Mask, inner: float, outer: float) -> _Finding:
    """Return the point of the solid's surface that is furthest from the key's."""
    triangles = np.flatnonzero(free) if free.any() else np.arange(len(free))
    for weights in (SAMPLE_WEIGHTS, _FINE_WEIGHTS):
        points = surface_points(mesh, triangles, weights)
        signed = key.from_surface(points, inner, outer)
        distances = abs(signed) - mesh.slack(triangles)[:, None]
        furthest = np.unravel_index(distances.argmax(), distances.shape)
        triangles = triangles[distances.max(axis=1).argsort()[-_WORST_TRIANGLES:]]
    what = "extra steel" if signed[furthest] > 0 else "steel cut away"
    return float(distances[furthest]), what, points[furthest].tolist()


def _missed_edges(key: RoundKey, mesh: Mesh, inner: float, outer: float, limits: Limits) -> _Finding:
    """Return the point of the key's ends and slots that is furthest from the solid's surface."""
    slots = key.barrel.end_slots
    # A rod is also measured within, since a narrow slot that is left out has its rim on the solid's skin.
    within = [outer / 2] if all(slot.width < outer for slot in slots) else []
    radii = [outer, *within] if key.is_rod else [outer, inner]
    edges = [rolled(_thinned(key.edge(sawn, radius)), radius) for sawn in key.barrel.ends for radius in radii]
    roots = [np.array([[slot.root, 0, 0]]) for slot in slots if key.is_rod]
    points = np.concatenate([*edges, *roots])
    cap = limits.outline + 2 * CHORD_SLACK
    distances = mesh.distances(points, np.full(len(points), cap))
    far = np.flatnonzero(distances >= cap - CHORD_SLACK)
    if len(far):
        points = points[far[:: 1 + len(far) // _FAR_POINTS]]
        distances = mesh.distances(points, np.full(len(points), _MOST_MEASURED))
    return float(distances.max()) - SAG, "edge not made", points[distances.argmax()].tolist()


def _thinned(edge: Points) -> Points:
    """Return some of an edge's points: its corners, the middles of its long stretches, and evenly between."""
    steps = np.diff(edge)
    is_long = abs(steps) > 3 * np.median(abs(steps))
    even = edge[:: 1 + len(edge) // _EDGE_POINTS]
    return np.concatenate([even, *((edge[:-1] + share * steps)[is_long] for share in (0, 0.5, 1))])


def _mid_wall_gaps(key: RoundKey, section: Floats, radius: float) -> Iterator[_Finding]:
    """Yield the furthest that the two outlines are apart at mid-wall, where even a fine slit shows."""
    places = across(section)
    turns = np.angle(places[:, :1]) + np.angle(places / places[:, :1])
    own = section[..., 0] + 1j * radius * turns
    edges = [key.edge(sawn, radius) for sawn in key.barrel.ends]
    wanted = np.concatenate([np.column_stack([edge[:-1], edge[1:]]) for edge in edges])
    own, wanted = (_on_first_lap(segments, radius) for segments in (own, wanted))
    if not len(own):
        return
    laps = 1j * math.tau * radius * np.array([-1, 0, 1])[:, None, None]
    for what, stretches, others in (("outline", own, wanted), ("edge not made", wanted, own)):
        search = FarthestSearch(stretches, SegmentSet((others + laps).reshape(-1, 2)), CHORD_SLACK)
        for found in ever_farther([search], known=0):
            yield found.distance, what, rolled(np.array([found.point]), radius)[0].tolist()


def _on_first_lap(segments: Points, radius: float) -> Points:
    """Return the segments that have a length, each moved by whole laps to start in the first."""
    segments = segments[abs(segments[:, 1] - segments[:, 0]) > 1e-9]
    girth = math.tau * radius
    return np.asarray(segments - 1j * girth * np.floor(segments[:, :1].imag / girth))
