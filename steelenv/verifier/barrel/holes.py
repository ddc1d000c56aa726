"""This module sorts a round solid's bores into holes and pockets, by the rules that hold for flat steel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from steelenv.steel.plan import coordinate_rows
from steelenv.verifier.barrel.skin import across
from steelenv.verifier.barrel.stock import RoundStock
from steelenv.verifier.geometry.arrays import Floats, Mask, dot, frame_about, projection_onto
from steelenv.verifier.geometry.mesh import CHORD_SLACK, Mesh
from steelenv.verifier.geometry.rounds import DEBURR, RoundShape
from steelenv.verifier.results import EPSILON
from steelenv.verifier.solid.walls import UPRIGHT, Bore, measure_bore

_EXACT = 1e-4
"""A wall that strays less than this was fitted about its true axis."""
_LEVEL = 0.9
"""The cosine, about 25 degrees, within which a face beside a hole is level with the skin."""
_NO_DIRECTIONS = np.zeros((0, 3))


class FoundHole(NamedTuple):
    """A FoundHole is a hole through one wall of a pipe, or right through a rod, in the stock's frame."""

    mouths: Floats
    """The two points at which its axis leaves the steel. In a pipe, the outer one is first."""
    diameter: float
    reach: Floats
    """The vector from a slot's middle to the centre of one end."""
    cover: float
    """Steel reaches this far over it."""


@dataclass(frozen=True)
class RoundDrilling:
    """A RoundDrilling is what has been drilled in a solid. It is the same in every placement."""

    holes: list[FoundHole]
    in_holes: Mask
    """Which triangles are a hole's wall or deburr."""
    pockets: list[Floats]
    """The middle of each blind hole."""
    has_crosswise_bore: bool


def find_drilling(stock: RoundStock, bores: list[Bore], is_rod: bool) -> RoundDrilling:
    """Return the holes and pockets among bores that were found in the solid as it was posed."""
    mesh = stock.mesh
    holes, pockets, has_crosswise_bore = [], [], False
    in_holes = np.zeros(len(mesh.triangles), bool)
    for posed in bores:
        bore = _laid(posed, stock)
        depth = math.dist(*bore.ends)
        if len(bore.plug):
            if depth > DEBURR + EPSILON:
                pockets.append(bore.ends.mean(axis=0))
        elif depth > 0 and abs(bore.ends[1, 0] - bore.ends[0, 0]) < UPRIGHT * depth:
            has_crosswise_bore = True
            for hole, triangles in _holes_of(bore, stock, is_rod):
                holes.append(hole)
                in_holes |= triangles
    return RoundDrilling(
        holes=holes, in_holes=in_holes, pockets=pockets, has_crosswise_bore=has_crosswise_bore
    )


def _laid(bore: Bore, stock: RoundStock) -> Bore:
    """Return a bore in the stock's frame, about its own axis if a flat face's was taken for that."""
    if bore.deviation > _EXACT:
        own = measure_bore(stock.mesh, bore.wall, _NO_DIRECTIONS)
        if own and own.deviation < bore.deviation:
            return own
    return Bore(
        ends=bore.ends @ stock.rotation.T + stock.shift,
        radius=bore.radius,
        reach=stock.rotation @ bore.reach,
        deviation=bore.deviation,
        wall=bore.wall,
        plug=bore.plug,
    )


def _holes_of(bore: Bore, stock: RoundStock, is_rod: bool) -> Iterator[tuple[FoundHole, Mask]]:
    """Yield each hole that a bore makes, with its triangles."""
    axis = (bore.ends[1] - bore.ends[0]) / math.dist(*bore.ends)
    # Levels run along the bore, from where it comes nearest to the X axis.
    origin = bore.ends[0] - axis * (bore.ends[0, 1:] @ axis[1:]) / (axis[1:] @ axis[1:])
    offset = abs(complex(across(origin)))
    inner = 0.0 if is_rod else stock.inner
    if offset >= stock.outer:
        return
    outer_level, inner_level = (math.sqrt(max(radius**2 - offset**2, 0)) for radius in (stock.outer, inner))
    first, last = (bore.ends - origin) @ axis
    if is_rod:
        stretches = [(outer_level, -outer_level)]
    else:
        stretches = [(side * outer_level, side * inner_level) for side in (1, -1)]
    for start, end in stretches:
        if first < (start + end) / 2 < last:
            view = _ViewDownHole(
                stock.mesh, bore, origin, axis, side=0 if is_rod else math.copysign(1, start)
            )
            if not view.is_flared(stock, inner):
                mouths = origin + np.outer((start, end), axis)
                yield FoundHole(mouths, 2 * bore.radius, bore.reach, view.cover()), view.triangles()


class _ViewDownHole:
    """A _ViewDownHole has the mesh as it is seen along a bore: in one half of a pipe, or all of a rod."""

    def __init__(self, mesh: Mesh, bore: Bore, origin: Floats, axis: Floats, side: float) -> None:
        self._mesh, self._bore = mesh, bore
        projection = projection_onto(frame_about(axis))
        self._points = (mesh.points - origin) @ projection
        self._shape = RoundShape(centre=0j, radius=bore.radius, reach=complex(bore.reach @ projection))
        self._past_wall = abs(self._shape.offsets(self._points)) - bore.radius - bore.deviation
        self._is_in_view = side * dot(mesh.centroids - origin, axis) >= 0

    def triangles(self) -> Mask:
        """Return which triangles are within a deburr of the wall."""
        is_near = (self._past_wall <= DEBURR + CHORD_SLACK)[self._mesh.triangles].all(axis=1)
        is_near &= self._is_in_view
        is_near[self._bore.wall] = True
        return np.asarray(is_near)

    def is_flared(self, stock: RoundStock, inner: float) -> bool:
        """Return whether the hole opens out by more than a deburr, from deeper in the steel than one."""
        mesh = self._mesh
        radii = abs(across(mesh.points))
        depths = np.minimum(stock.outer - radii, radii - inner) if inner else stock.outer - radii
        is_deep = np.zeros(len(radii), bool)
        is_deep[mesh.triangles[self._bore.wall]] = True
        is_deep &= depths > DEBURR + CHORD_SLACK + stock.play
        leads_out = is_deep[mesh.triangles].any(axis=1) & ~self.triangles()
        # A level ledge, or the skin of a wall that is too thick, belongs to the thickness.
        outward = np.exp(1j * np.angle(across(mesh.centroids)))
        leads_out &= abs((across(mesh.normals) / outward).real) < _LEVEL
        return bool((leads_out & self._is_in_view).any())

    def cover(self) -> float:
        """Return how far steel reaches over the hole, past its own wall."""
        corners = self._points[self._mesh.triangles]
        middle_gaps = abs(self._shape.offsets(corners.mean(axis=1)))
        may_reach = middle_gaps < self._bore.radius + abs(corners - corners[:, [1, 2, 0]]).max(axis=1)
        may_reach[self._bore.wall] = False
        corners = corners[may_reach & self._is_in_view]
        if not len(corners):
            return 0.0
        reach = self._shape.reach
        centre_line = shapely.linestrings(coordinate_rows([-reach, reach])) if reach else shapely.points(0, 0)
        nearest = shapely.distance(shapely.polygons(coordinate_rows(corners)), centre_line).min()
        return max(self._bore.radius - self._bore.deviation - CHORD_SLACK - float(nearest), 0.0)
