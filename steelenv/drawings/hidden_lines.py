"""This module finds which edges of some prisms a reader sees, and which are hidden.

Points are in the camera's frame, in millimetres: x is right, y is up, and z is towards the reader.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from steelenv.drawings.barrel_lines import barrel_lines
from steelenv.drawings.prisms import Prism
from steelenv.drawings.shortening import FAR_AWAY
from steelenv.steel.assembly import Floats

# These tolerances, in millimetres, are all too small to see. They keep rounding errors from drawing lines.
_EPSILON = 1e-6
_GRID = 0.01
_SHORTEST_LINE = 0.3
_EDGE_TOLERANCE = 0.1
"""A line this near to the edge of a silhouette lies on that edge, and not behind the steel."""
_PROFILE_TOLERANCE = 0.05
"""A prism's profile is shrunk by this, so that a line of sight which only grazes it is not blocked."""
_OVERDRAW_TOLERANCE = 0.2
"""A hidden line this near to a visible one lies under it."""


class Occluder(NamedTuple):
    """An occluder is a prism as it hides what is behind it."""

    silhouette: Geometry
    back: float
    """The z of its furthest point."""

    def hides(self, x: float, y: float, z: float) -> bool:
        return bool(self.back > z and shapely.contains_xy(self.silhouette, x, y))


class ProjectedLines(NamedTuple):
    visible: Geometry
    hidden: list[Geometry]
    """The hidden lines that do not lie under visible ones."""
    silhouette: Geometry
    occluders: list[Occluder]


class _PrismLines(NamedTuple):
    """These are the lines of one prism, as if there were no other."""

    silhouette: Geometry
    visible: Geometry
    hidden: Geometry


def project_prisms(prisms: Sequence[Prism]) -> ProjectedLines:
    """Return the prisms' lines. Prisms never run into each other, so whole ones can be sorted by depth."""
    silhouette = interior = shapely.Polygon()
    visible: list[Geometry] = []
    hidden: list[Geometry] = []
    occluders = []
    for prism in sorted(prisms, key=_nearest_first):
        own = _lines_of(prism)
        visible += line_strings(own.visible.difference(interior))
        hidden += line_strings(own.visible.intersection(interior))
        hidden += line_strings(own.hidden)
        occluders.append(Occluder(silhouette=own.silhouette, back=_back_of(prism)))
        silhouette = silhouette.union(own.silhouette)
        interior = silhouette.buffer(-_EDGE_TOLERANCE, join_style="mitre")
    all_visible = shapely.MultiLineString([line.coords for line in visible])
    return ProjectedLines(
        visible=all_visible,
        hidden=_not_under(hidden, all_visible),
        silhouette=silhouette,
        occluders=occluders,
    )


def line_strings(geometry: Geometry) -> Iterator[Geometry]:
    """Yield the lines in a geometry, however deeply nested, leaving out points and slivers."""
    for part in shapely.get_parts(geometry):
        if part.geom_type in ("LineString", "LinearRing") and part.length > _SHORTEST_LINE:
            yield part
        elif part.geom_type in ("MultiLineString", "GeometryCollection"):
            yield from line_strings(part)


def _nearest_first(prism: Prism) -> tuple[float, bool]:
    """Return a sort key. Of two prisms that are as near as each other, one seen face on comes first."""
    return -round(prism.caps[..., 2].max(), 1), not _is_face_on(prism.caps)


def _back_of(prism: Prism) -> float:
    """Return the z behind which it hides a hole. A pipe that lies across the view hides its own far wall."""
    depths = prism.caps[..., 2]
    if prism.round_piece and not _is_face_on(prism.caps):
        return float(depths.min() + depths.max()) / 2 - _EDGE_TOLERANCE
    return float(depths.min())


def _not_under(hidden: list[Geometry], visible: Geometry) -> list[Geometry]:
    """Return the parts of the hidden lines that no visible line covers, joined end to end."""
    merged = shapely.union_all(hidden, grid_size=_GRID)
    if merged.is_empty:
        return []
    covered = shapely.buffer(visible, _OVERDRAW_TOLERANCE, cap_style="flat", join_style="bevel")
    return list(line_strings(shapely.line_merge(merged.difference(covered))))


def _is_face_on(caps: Floats) -> bool:
    """Return whether one cap lies exactly behind the other."""
    return bool(abs(caps[0, 0, :2] - caps[1, 0, :2]).max() < _EPSILON)


def _lines_of(prism: Prism) -> _PrismLines:
    caps = prism.caps
    if prism.round_piece:
        visible, hidden = barrel_lines(prism.round_piece, caps)
        hull = shapely.MultiPoint(caps[..., :2].reshape(-1, 2)).convex_hull
        return _PrismLines(silhouette=hull, visible=visible, hidden=hidden)
    near_cap = caps[caps[:, 0, 2].argmax()]
    if _is_face_on(caps):
        face = shapely.Polygon(near_cap[:, :2])
        return _PrismLines(silhouette=face, visible=face.exterior, hidden=shapely.LineString())
    hull = shapely.MultiPoint(caps[..., :2].reshape(-1, 2)).convex_hull
    is_oblique = abs(caps[0, 0, 2] - caps[1, 0, 2]) > _EPSILON
    if is_oblique:
        visible = hull.exterior.union(shapely.LinearRing(near_cap[:, :2]))
        return _PrismLines(silhouette=hull, visible=visible, hidden=shapely.LineString())
    return _edge_on_lines(prism, near_cap, hull)


def _edge_on_lines(prism: Prism, cap: Floats, hull: Geometry) -> _PrismLines:
    """Return the lines of a prism seen edge on. A corner shows unless the prism itself is in front of it."""
    thickness = prism.caps[1, 0, :2] - prism.caps[0, 0, :2]
    along_cap = thickness[::-1] * (1, -1)
    positions = cap[:, :2] @ along_cap / np.linalg.norm(along_cap)
    depths = cap[:, 2]
    profile = shapely.Polygon(np.column_stack([positions, depths])).buffer(-_PROFILE_TOLERANCE)
    # The hull already has the corners at the two ends.
    first = positions.min() + _EDGE_TOLERANCE
    last = positions.max() - _EDGE_TOLERANCE
    visible = [hull.exterior.coords]
    hidden = []
    for corner in prism.corners:
        position = positions[corner]
        if not first < position < last:
            continue
        edge = shapely.LineString(prism.caps[:, corner, :2])
        line_of_sight = shapely.LineString([(position, depths[corner]), (position, FAR_AWAY)])
        if profile.intersects(line_of_sight):
            hidden.append(edge)
        else:
            visible.append(edge.coords)
    return _PrismLines(
        silhouette=hull, visible=shapely.MultiLineString(visible), hidden=shapely.MultiLineString(hidden)
    )
