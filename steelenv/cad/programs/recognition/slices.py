"""Slices a solid parallel to one of its elements."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely
from shapely import Geometry

from steelenv.cad.programs.recognition.stock import surface_of
from steelenv.steel.contour import Side
from steelenv.steel.plan import coordinate_rows
from steelenv.steel.section import Slab
from steelenv.verifier.geometry.arrays import AXIS, Floats, Points
from steelenv.verifier.geometry.mesh import Mesh

SKIN = 0.003
"""The slice at a surface is taken this far under it, clear of the surface's own face."""
GRID = 1e-4
"""Points of a slice are rounded to this, so that the ends of its segments meet."""

_LEAST_SLOPE = 0.01
"""A face that leans by a smaller sine is square to the element, or parallel to it."""
_MOST_LANDS = 6
"""The widest slice is sought at no more than so many levels at which a bevel ends."""


class Slices:
    """Slices gives the steel at any depth in one slab, as polygons in (x, q)."""

    def __init__(self, mesh: Mesh, slab: Slab) -> None:
        self.mesh, self.slab = mesh, slab
        self._axis = AXIS[slab.normal]
        # The slab's sizes are rounded, so a slice just under one of its own levels could miss the steel.
        low, high = (mesh.corners[surface_of(mesh, slab, side), :, self._axis] for side in Side)
        self._measured = replace(slab, low=low.max(initial=slab.low), high=high.min(initial=slab.high))
        self._frame = np.eye(3)[[0, AXIS[slab.across], self._axis]]
        self._by_level: dict[float, Geometry] = {}

    def under(self, side: Side, depth: float = 0.0) -> Geometry:
        """Return the steel at a depth under one surface."""
        return self._at(self._measured.level(side, depth + SKIN))

    @cached_property
    def layers(self) -> list[Geometry]:
        """The steel at both surfaces, in the middle, and wherever a flat bevel ends."""
        return [*map(self.under, Side), *map(self._at, (self.slab.middle, *self._land_levels()))]

    @cached_property
    def shadow(self) -> Geometry:
        """The steel that there is at any depth."""
        return shapely.union_all(self.layers, grid_size=GRID)

    def floor_depth(self, side: Side, centre: complex) -> float | None:
        """Return how far under a surface the nearest face lies, at a point where that surface is open."""
        levels = self.mesh.centroids[:, self._axis]
        way = 1 if side is Side.HIGH else -1
        depths = way * (self.slab.level(side) - levels)
        is_floor = way * self.mesh.normals[:, self._axis] > 1 - _LEAST_SLOPE**2
        chosen = is_floor & (depths > SKIN) & (depths < self.slab.thickness)
        triangles = shapely.polygons(self.mesh.corners[chosen] @ self._frame[:2].T)
        covers = shapely.dwithin(triangles, shapely.Point(centre.real, centre.imag), GRID)
        return float(depths[chosen][covers].min()) if covers.any() else None

    def _land_levels(self) -> Floats:
        leaning = abs(self.mesh.normals[:, self._axis])
        is_sloped = ~self.mesh.curved & (leaning > _LEAST_SLOPE) & (leaning < 1 - _LEAST_SLOPE**2)
        levels = np.unique(self.mesh.corners[is_sloped, :, self._axis].round(3))
        return levels[(self.slab.low + 2 * SKIN < levels) & (levels < self.slab.high - 2 * SKIN)][
            :_MOST_LANDS
        ]

    def _at(self, level: float) -> Geometry:
        if level not in self._by_level:
            segments, _ = self.mesh.section(np.ones(len(self.mesh.faces), bool), self._frame, level)
            self._by_level[level] = _enclosed(segments)
        return self._by_level[level]


def _enclosed(segments: Points) -> Geometry:
    """Return the area that a slice's segments enclose."""
    segments = np.round(segments / GRID) * GRID
    segments = segments[segments[:, 0] != segments[:, 1]]
    # The kernel's mesh may be torn along a hairline face, so each loose end is joined to the nearest start.
    starts, ends = segments.T
    loose_starts = np.setdiff1d(starts, ends)
    if len(loose_starts):
        joins = [(end, loose_starts[abs(loose_starts - end).argmin()]) for end in np.setdiff1d(ends, starts)]
        segments = np.concatenate([segments, np.reshape(joins, (-1, 2))])
    lines = shapely.line_merge(shapely.multilinestrings(coordinate_rows(segments)))
    return shapely.build_area(shapely.node(shapely.simplify(lines, GRID, preserve_topology=False)))
