"""The key as a least and a greatest body. Steel between the two is optional."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import shapely
from shapely import Geometry

from steelenv.steel.contour import Side
from steelenv.steel.plan import stretches
from steelenv.steel.section import Slab
from steelenv.verifier.key import Key, Part, Relief
from steelenv.verifier.mesh import AXIS, Floats, Indices, Mask

FAR = 1e6
_ROUNDING = 0.05
"""A flange cut flush with the web may miss it by a hair, which is no slit to be modelled."""


@dataclass(frozen=True)
class Spandrel:
    """What lies between a square corner of the section and an arc in it: a root fillet, or a toe's loss."""

    corner: dict[str, float]
    inward: dict[str, int]
    radius: float
    parts: tuple[int, ...]

    @property
    def area(self) -> float:
        return (1 - math.pi / 4) * self.radius**2

    @property
    def throat(self) -> tuple[float, float]:
        """The y and z of the arc's middle."""
        y, z = (self.corner[axis] + self.inward[axis] * self.radius * (1 - math.sqrt(0.5)) for axis in "yz")
        return y, z

    def reach(self, axis: str, length: float | None = None) -> tuple[float, float]:
        """Its extent along an axis, or the first part of that."""
        end = self.corner[axis] + self.inward[axis] * (self.radius if length is None else length)
        return min(self.corner[axis], end), max(self.corner[axis], end)

    def holds(self, points: Floats, margin: float) -> Mask:
        """Whether points are in its bounding square."""
        return np.asarray(
            (abs(self._local(points) - self.radius / 2) <= self.radius / 2 + margin).all(axis=-1)
        )

    def clearance(self, points: Floats) -> Floats:
        """How far points are from the arc: negative in the spandrel, and far away past its ends."""
        short = self.radius - self._local(points)
        return np.where((short >= 0).all(axis=1), self.radius - np.hypot(*short.T), FAR)

    def distance(self, points: Floats) -> Floats:
        """How far points are outside the spandrel; never less than the truth."""
        local = self._local(points)
        boxed = np.clip(local, 0, self.radius)
        inside = np.maximum(self.radius - np.hypot(*(self.radius - boxed).T), 0)
        return np.asarray(np.hypot(*(local - boxed).T) + inside)

    def _local(self, points: Floats) -> Floats:
        corner, inward = (self.corner["y"], self.corner["z"]), (self.inward["y"], self.inward["z"])
        return np.asarray((points[..., 1:] - corner) * inward)


@dataclass(frozen=True)
class Body:
    key: Key
    slabs: tuple[Slab, ...]
    """The key's own, or those that it would have with the solid's thicknesses."""

    @cached_property
    def placed(self) -> list[tuple[Slab, Part]]:
        return list(zip(self.slabs, self.key.parts, strict=True))

    @cached_property
    def fillets(self) -> list[Spandrel]:
        return [
            Spandrel(corner, out, self.key.radii[0], pair)
            for corner, out, pair, arms in self._corners
            if all(arms)
        ]

    @cached_property
    def roundings(self) -> list[Spandrel]:
        """A tube's outer corners, or the inner corner of each toe."""
        if outer := self.key.radii[1]:
            return [
                Spandrel(corner, {axis: -sign for axis, sign in out.items()}, outer, pair)
                for corner, out, pair, arms in self._corners
                if not any(arms)
            ]
        toes = []
        for fillet in self.fillets:
            for index in fillet.parts:
                slab = self.slabs[index]
                tip = slab.span[fillet.inward[slab.across] > 0]
                crossing = (other for other in self.slabs if other.normal != slab.normal)
                if not any(other.low - 1e-6 <= tip <= other.high + 1e-6 for other in crossing):
                    inward = {axis: -sign for axis, sign in fillet.inward.items()}
                    radius = slab.thickness if slab.outer else slab.thickness / 2  # a stem has two toes
                    toes.append(Spandrel({**fillet.corner, slab.across: tip}, inward, radius, (index,)))
        return toes

    @cached_property
    def _corners(self) -> list[tuple[dict[str, float], dict[str, int], tuple[int, int], tuple[bool, bool]]]:
        """The corners of each square where two elements cross, and which of the two run on past each."""
        corners = []
        for (i, a), (j, b) in product(enumerate(self.slabs), repeat=2):
            if (a.normal, b.normal) == ("y", "z"):
                for (y, dy), (z, dz) in product(((a.low, -1), (a.high, 1)), ((b.low, -1), (b.high, 1))):
                    arms = dy * (b.span[dy > 0] - y) > 1e-6, dz * (a.span[dz > 0] - z) > 1e-6
                    corners.append(({"y": y, "z": z}, {"y": dy, "z": dz}, (i, j), arms))
        return corners

    def gauge(self, points: Floats) -> tuple[Floats, Floats, Indices]:
        """How far each point is outside the greatest body, how deep in the least, and the nearest part."""
        beside, outside, depths = [], [], []
        flat = {normal: shapely.points(points[:, [0, 3 - axis]]) for normal, axis in AXIS.items()}
        for index, (slab, part) in enumerate(self.placed):
            inside = shapely.contains_xy(part.plan, points[:, 0], points[:, AXIS[slab.across]])
            sideways = shapely.distance(part.boundary, flat[slab.normal]) * np.where(inside, -1, 1)
            above = abs(points[:, AXIS[slab.normal]] - slab.middle) - slab.thickness / 2
            beside.append(np.maximum(sideways, 0))
            outside.append(np.hypot(beside[-1], np.maximum(above, 0)))
            rounded = [toe.clearance(points) for toe in self.roundings if index in toe.parts]
            depths.append(np.minimum.reduce([-sideways, -above, *rounded]))
        nearest = (np.array(outside) - np.maximum(depths, 0)).argmin(axis=0)
        for fillet in self.fillets:
            # A fillet may stay wherever either of its two elements does.
            gap = fillet.distance(points)
            outside.append(np.hypot(gap, np.minimum(*(beside[index] for index in fillet.parts))))
        depth = np.max(depths, axis=0)
        for slab, part in self.placed:
            for relief in part.reliefs:
                depth = np.minimum(depth, _clearance(relief, slab, points, flat[slab.normal]))
        return np.min(outside, axis=0), depth, nearest

    def least_plan(self, index: int, level: float) -> Geometry:
        """One element's section at a level, without any of its optional steel."""
        slab, part = self.placed[index]
        lost = [relief.area(_depth(relief, slab, level)) for relief in part.reliefs]
        for toe in (toe for toe in self.roundings if index in toe.parts):
            short = toe.radius - abs(level - toe.corner[slab.normal])
            if short > 0:
                lost.append(strip(*toe.reach(slab.across, toe.radius - math.sqrt(toe.radius**2 - short**2))))
        for other, neighbour in self._crossing(slab):
            for relief in neighbour.reliefs:
                ranges = stretches(relief.area(), slab.low, slab.high)
                lost += [shapely.box(x0, other.low, x1, other.high) for x0, x1 in ranges]
        return part.plan.difference(shapely.union_all(lost)) if lost else part.plan

    def greatest_plan(self, index: int, level: float, margin: float) -> Geometry:
        """One element's section at a level, with every crossing element that comes within the margin of it.

        Without the margin, a small error in a shallow slope of the web would be a long one in the flange.
        """
        slab, part = self.placed[index]
        crossing = [
            shapely.box(x0, other.low - _ROUNDING, x1, other.high + _ROUNDING)
            for other, neighbour in self._crossing(slab)
            for x0, x1 in stretches(neighbour.plan, level - margin, level + margin)
        ]
        return shapely.union_all([part.plan, *crossing]) if crossing else part.plan

    def leeway(self, index: int, side: Side, qs: Floats, limit: float) -> tuple[Floats, Floats]:
        """The least and greatest height of one surface of an element above its plane, at each q.

        A fillet only adds steel and a toe only loses it. Either may be off by the outline limit.
        """
        slab = self.slabs[index]
        least, greatest = np.zeros(qs.shape), np.zeros(qs.shape)
        for spandrel in (*self.fillets, *self.roundings):
            if index in spandrel.parts and spandrel.corner[slab.normal] == slab.level(side):
                along = (qs - spandrel.corner[slab.across]) * spandrel.inward[slab.across]
                radius = spandrel.radius + limit / (math.sqrt(2) - 1)
                height = radius - np.sqrt(radius**2 - np.clip(radius + limit - along, 0, radius) ** 2)
                if spandrel in self.fillets:
                    crossing = self.slabs[sum(spandrel.parts) - index]
                    covered = abs(qs - crossing.middle) <= crossing.thickness / 2 + 1e-6
                    greatest = np.maximum(greatest, np.where(covered, FAR, height * (along > 0)))
                    least = np.minimum(least, -FAR * covered)
                else:
                    least = np.minimum(least, -height)
        return least, greatest

    @cached_property
    def bounds(self) -> Floats:
        """The low and high corners of the greatest body's box, then of the least's."""
        greatest = [_box(slab, part.element.outline.bounds) for slab, part in self.placed]
        if any(
            len(part.holes) != len(part.element.holes) or part.element.openings for part in self.key.parts
        ):
            # An edge-breaking cut may have taken a tip off.
            cut = [_box(slab, part.plan.bounds) for slab, part in self.placed]
            greatest = list(np.where(abs(np.array(cut) - greatest) > 0.01, cut, greatest))
        least = greatest
        if any(relief.bevel for part in self.key.parts for relief in part.reliefs):
            least = [
                _box(slab, bounds) for index, slab in enumerate(self.slabs) for bounds in self._layers(index)
            ]
        boxes = np.array(
            [(np.min(body, axis=(0, 1)), np.max(body, axis=(0, 1))) for body in (greatest, least)]
        )
        return np.where(abs(boxes - boxes[0]) > 0.01, boxes, boxes[0])

    def _layers(self, index: int) -> list[tuple[float, ...]]:
        slab, part = self.placed[index]
        levels = {slab.level(r.bevel.side, r.bevel.depth) for r in part.reliefs if r.bevel} | {slab.middle}
        plans = (self.least_plan(index, level) for level in sorted(levels | {slab.low, slab.high}))
        return [plan.bounds for plan in plans if not plan.is_empty]

    def _crossing(self, slab: Slab) -> list[tuple[Slab, Part]]:
        return [(other, part) for other, part in self.placed if other.normal != slab.normal]


def strip(q0: float, q1: float) -> Geometry:
    return shapely.box(-FAR, q0, FAR, q1)


def _box(slab: Slab, bounds: tuple[float, ...]) -> Floats:
    x0, q0, x1, q1 = bounds
    return np.array([slab.point(x0, q0, slab.low), slab.point(x1, q1, slab.high)])


def _depth(relief: Relief, slab: Slab, level: float) -> float:
    return abs(level - slab.level(relief.bevel.side)) if relief.bevel else 0.0


def _clearance(relief: Relief, slab: Slab, points: Floats, flat: Geometry) -> Floats:
    """How far points are from a relief; negative in it."""
    levels, distance = points[:, AXIS[slab.normal]], shapely.distance(relief.path, flat)
    above = abs(levels - slab.middle) - slab.thickness / 2 - 1e-5
    if not (bevel := relief.bevel):
        return np.asarray(np.maximum(distance - 1e-5, above))
    below = abs(levels - slab.level(bevel.side)) - bevel.depth
    slope = math.radians(bevel.angle)
    sloped = distance * math.cos(slope) + below * math.sin(slope)
    return np.asarray(np.maximum.reduce([sloped, below, distance - bevel.setback, above]))
