"""Measures bevels and countersinks, from how far the steel stands back at a surface and just under it."""

import math
from statistics import median_low
from typing import NamedTuple

import shapely

from steelenv.cad.programs.recognition.rings import rounded
from steelenv.cad.programs.recognition.slices import SKIN, Slices
from steelenv.steel.contour import Bevel, Edge, Side, tidy
from steelenv.steel.piece import Countersink, Hole

_SHARES = (0.15, 0.38, 0.62, 0.85, 0.5)
"""An edge is probed at these shares of its length. Most must agree, as one may meet a crossing element."""
_LEAST_SETBACK = 0.2
"""A smaller setback is rounding, and the oracle would not build it."""
_LEAST_DEPTH = 0.55
"""A shallower chamfer is a deburr."""
_FIRST_STEP = 0.25
"""A slope is first taken over this depth, which any bevel has."""
_SECOND_STEP_SHARE = 0.7
"""It is taken again over this share of the depth that the first gives, which is more exact."""
_SAME_SLOPE = 0.15
"""The two slopes of a flat bevel agree to this share. Those of a toe's radius do not."""
_FULL_DEPTH_SHARE = 0.97
_WIDEST_SETBACK_IN_THICKNESSES = 12
"""This is the setback of a mitre at 85 degrees."""
_OUTSIDE = 0.1
"""A probe starts this far outside the edge, which is itself only fitted."""


class _Slope(NamedTuple):
    setback: float
    depth: float

    @property
    def angle(self) -> float:
        return math.degrees(math.atan2(self.setback, self.depth))


def bevels_of(edge: Edge, slices: Slices, is_outline: bool) -> tuple[Bevel, ...]:
    """Return the bevels along an edge of an anticlockwise contour."""
    to_steel = 1j if is_outline else -1j
    bevels = []
    for side in Side:
        slopes = [_slope(slices, side, edge.at(share), to_steel * edge.heading(share)) for share in _SHARES]
        found = [slope for slope in slopes if slope]
        if 2 * len(found) > len(slopes):
            slope = median_low(found)
            depth = tidy(slope.depth) if slope.depth == slices.slab.thickness else rounded(slope.depth)
            bevels.append(Bevel(side=side, angle=round(slope.angle, 1), depth=depth))
    return tuple(bevels)


def countersinks_of(hole: Hole, slices: Slices) -> tuple[Countersink, ...]:
    """Return the cones at the mouths of a round hole."""
    countersinks = []
    for side in Side:
        slopes = [_slope(slices, side, hole.centre + way * hole.diameter / 2, way) for way in (1, -1)]
        if slopes[0] and slopes[1]:
            diameter = round(hole.diameter + slopes[0].setback + slopes[1].setback, 1)
            countersinks.append(Countersink(side=side, diameter=diameter, angle=round(2 * slopes[0].angle)))
    return tuple(sorted(countersinks))


def _slope(slices: Slices, side: Side, point: complex, inward: complex) -> _Slope | None:
    """Return the straight slope that the steel has at a point of an edge, if it has one."""
    thickness = slices.slab.thickness
    start = point - _OUTSIDE * inward
    end = point + _WIDEST_SETBACK_IN_THICKNESSES * thickness * inward
    origin = shapely.Point(start.real, start.imag)
    probe = shapely.LineString([(start.real, start.imag), (end.real, end.imag)])

    def setback_at(depth: float) -> float:
        """It is NaN, which fails every comparison below, if the probe meets no steel."""
        return float(origin.distance(probe.intersection(slices.under(side, depth)))) - _OUTSIDE

    if shapely.dwithin(slices.under(side), shapely.Point(point.real, point.imag), _LEAST_SETBACK / 2):
        return None
    setback = setback_at(0)
    first_slope = (setback - setback_at(_FIRST_STEP)) / _FIRST_STEP
    if not (setback > _LEAST_SETBACK and first_slope > 0):
        return None
    # The step is rounded so that like edges share their slices.
    step = round(_SECOND_STEP_SHARE * min(setback / first_slope, thickness), 1)
    if step <= _FIRST_STEP:
        return None
    slope = (setback - setback_at(step)) / step
    if not abs(slope - first_slope) < _SAME_SLOPE * first_slope:
        return None
    depth = setback / slope + SKIN
    if depth > _FULL_DEPTH_SHARE * thickness:
        depth = thickness
    return _Slope(setback=slope * depth, depth=depth) if depth > _LEAST_DEPTH else None
