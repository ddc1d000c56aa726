"""Columns, with their base plates, cap plates and splices. A column's flanges face along X."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from steelenv.jobs.generator.parts import Drill, Part, Shape, X, Y, Z, box
from steelenv.jobs.generator.site import Site, hole
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import up_to
from steelenv.steel.section import Kind

_ANCHORS = (21 / 16, 25 / 16, 29 / 16)
"""Holes for rods of 3/4, 7/8 and 1 inch."""


@dataclass(frozen=True)
class ColumnType:
    """A line of the column schedule."""

    section: Shape
    thickness: float
    anchor: float
    margin: float
    """From the column's face to the anchors."""
    rows: int
    is_notched: bool
    grout_hole: float
    clip: float
    cap: float

    @classmethod
    def draw(cls, site: Site, section: Shape) -> "ColumnType":
        sizes = (
            site.between(0.75, 1.5, 0.25),
            site.pick(*_ANCHORS),
            site.between(2, 3, 0.25),
            site.pick(2, 2, 3),
        )
        return cls(
            section,
            *sizes,
            site.chance(0.25),
            site.pick(0, 2, 3),
            site.pick(0, 0, 1),
            site.pick(0, 0.5, 0.75),
        )


@dataclass(frozen=True)
class Column:
    foot: Floats
    lifts: tuple[Part, ...]
    base: Part

    def at(self, level: float) -> Part:
        return next(lift for lift in reversed(self.lifts) if lift.pose.origin[2] < level)


def stand_column(site: Site, kind: ColumnType, foot: Floats, levels: list[float]) -> Column:
    """It rises from the top of its base plate to a little above the roof."""
    section, top = kind.section, levels[-1] + 3
    is_spliced = len(levels) > 2 and section.section.kind is Kind.BEAM
    joints = [0, *[levels[len(levels) // 2 - 1] + 48] * is_spliced, top]
    lifts = tuple(
        site.add(Part.bar(section, foot + low * Z - section.d / 2 * X, Z, X, high - low, "COLUMN"))
        for low, high in pairwise(joints)
    )
    if is_spliced:
        _splice(site, lifts, foot + joints[1] * Z)
    if kind.cap or section.section.kind is Kind.TUBE:
        a, b = (up_to(side + 1, 0.5) / 2 for side in (section.d, section.bf))
        site.add(Part.plate(kind.cap or 0.375, box(-a, -b, a, b), foot + top * Z, X, Z), lifts[-1])
    if section.section.kind is Kind.TUBE:  # a drain, and a hole to lift it by
        lifts[0].drill(foot + 3 * Z, Y, hole(1 / 2))
        lifts[0].drill(foot + (top - 36) * Z, X, Drill(1.25 + kind.cap))
    elif kind.rows == 3:  # for the safety cables at each floor's edge
        for height in (level + rail for level in levels[:-1] for rail in (21, 42)):
            lift = next(lift for lift in reversed(lifts) if lift.pose.origin[2] < height)
            lift.drill(foot + height * Z, Y, hole(5 / 8))
    return Column(foot, lifts, _base_plate(site, kind, foot, lifts[0]))


def _base_plate(site: Site, kind: ColumnType, foot: Floats, column: Part) -> Part:
    reach, side = (up_to(size / 2 + kind.margin, 0.5) for size in (kind.section.d, kind.section.bf))
    edge = up_to(kind.anchor + 0.25, 0.25)
    a, b, c = reach + edge, side + edge, kind.clip
    corners = box(-a, -b, a, b)
    if c:
        half = [Corner(c - a, -b), Corner(a - c, -b), Corner(a, c - b), Corner(a, b - c)]
        corners = [*half, *(Corner(-corner.x, -corner.q) for corner in half)]
    plate = site.add(Part.plate(kind.thickness, corners, foot - kind.thickness * Z, X, Z), column)
    for x in np.linspace(-reach, reach, kind.rows):
        for sign in (-1, 1):
            if kind.is_notched and not c:
                mouth, inward = plate.pose.local(foot + x * X + sign * b * Y), plate.pose.axes @ (-sign * Y)
                way = complex(*inward[:2])
                plate.u_notch("plate", complex(*mouth[:2]), way, kind.anchor, edge + kind.anchor / 2)
            else:
                plate.drill(foot + x * X + sign * side * Y, Z, Drill(kind.anchor))
    if kind.grout_hole and kind.rows == 2 and kind.section.section.kind is Kind.BEAM:
        plate.drill(foot + (kind.grout_hole / 2 + 1) * Y, Z, Drill(kind.grout_hole))
    return plate


def _splice(site: Site, lifts: tuple[Part, ...], joint: Floats) -> None:
    section, pitch = lifts[0].shape, site.standards.pitch
    heights = [1.75 + row * pitch for row in range(2 + round(section.d) // 6)]
    half, width = heights[-1] + site.standards.edge, section.gauge / 2 + 1.25
    for side in (-1, 1):
        face = joint + side * section.d / 2 * X
        plate = Part.plate(up_to(section.tf - 0.1, 1 / 8), box(-half, -width, half, width), face, Z, side * X)
        site.add(plate, lifts[0], welded=False)
        for lift, way in zip(lifts, (-1, 1), strict=True):
            points = [face + way * h * Z + line * section.gauge / 2 * Y for h in heights for line in (-1, 1)]
            site.bolt([plate, lift], points, X)
