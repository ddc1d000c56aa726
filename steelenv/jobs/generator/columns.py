"""Details columns, with their base plates, cap plates and splices. A column's flanges face along X."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from steelenv.jobs.generator.bolts import standard_hole
from steelenv.jobs.generator.parts import DraftPart, HoleSize, InchShape, X, Y, Z, rectangle
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import round_up
from steelenv.steel.section import Kind

# These are typical shop values, in inches.
ANCHOR_RODS = {21 / 16: 3 / 4, 25 / 16: 7 / 8, 29 / 16: 1.0}
"""A base plate's hole of the key's diameter takes a rod of this one."""
_ANCHOR_EDGE_EXTRA = 0.25
"""An anchor is its hole's diameter and at least this much from the plate's edge."""
_GROUT_HOLE_CLEARANCE = 1
"""A grout hole's rim is this far from the middle of the column's web."""
_ABOVE_ROOF = 3
_CAP_OVERHANG = 0.5
_TUBE_CAP_THICKNESS = 0.375
"""A tube is always closed, by a plate of this thickness if the schedule gives none."""
_DRAIN_HEIGHT = 3
_LIFTING_HOLE = 1.25
_LIFTING_HOLE_BELOW_TOP = 36
_CABLE_HEIGHTS = (21, 42)
"""Safety cables run at these heights above a floor, as a guardrail's two rails do."""
_MOST_UNSPLICED_STOREYS = 2
_SPLICE_ABOVE_FLOOR = 48
_SPLICE_FIRST_ROW = 1.75
_SPLICE_DEPTH_PER_ROW = 6
"""Each half of a splice has two rows of bolts, and one more for each so many inches of the column's depth."""
_SPLICE_SIDE_EDGE = 1.25
_SPLICE_UNDER_FLANGE = 0.1
"""A splice plate may be this much thinner than the column's flange."""


@dataclass(frozen=True)
class ColumnType:
    """A column type is one line of the column schedule. A size of 0 means that the feature is absent."""

    shape: InchShape
    base_thickness: float
    anchor_hole: float
    anchor_offset: float
    """It runs from the column's face to the anchors."""
    anchor_rows: int
    has_anchor_notches: bool
    """It says whether the anchors stand in U notches, and not in holes."""
    grout_hole: float
    corner_clip: float
    cap_thickness: float

    @classmethod
    def at_random(cls, structure: Structure, shape: InchShape) -> "ColumnType":
        return cls(
            shape=shape,
            base_thickness=structure.between(0.75, 1.5, 0.25),
            anchor_hole=structure.pick(*ANCHOR_RODS),
            anchor_offset=structure.between(2, 3, 0.25),
            anchor_rows=structure.pick(2, 2, 3),
            has_anchor_notches=structure.chance(0.25),
            grout_hole=structure.pick(0, 2, 3),
            corner_clip=structure.pick(0, 0, 1),
            cap_thickness=structure.pick(0, 0.5, 0.75),
        )


@dataclass(frozen=True)
class ColumnStack:
    """A column stack is the steel at one grid point: a base plate, and one or two lifts of column."""

    foot: Floats
    lifts: tuple[DraftPart, ...]
    base_plate: DraftPart

    @property
    def depth(self) -> float:
        return self.lifts[0].shape.d

    def lift_at(self, level: float) -> DraftPart:
        return _lift_at(self.lifts, level)


def add_column(
    structure: Structure, column_type: ColumnType, foot: Floats, levels: list[float]
) -> ColumnStack:
    """Add a column that rises from the top of its base plate to a little above the roof."""
    shape = column_type.shape
    top = levels[-1] + _ABOVE_ROOF
    if len(levels) > _MOST_UNSPLICED_STOREYS and shape.kind is Kind.BEAM:
        splice_level = levels[len(levels) // 2 - 1] + _SPLICE_ABOVE_FLOOR
        lifts = _add_lifts(structure, shape, foot, [0, splice_level, top])
        _add_splice(structure, lifts, foot + splice_level * Z)
    else:
        lifts = _add_lifts(structure, shape, foot, [0, top])

    if column_type.cap_thickness or shape.kind is Kind.TUBE:
        _add_cap_plate(structure, column_type, foot + top * Z, lifts[-1])
    # The lifting hole's size and the cable holes follow other fields of the schedule, only for variety.
    if shape.kind is Kind.TUBE:
        lifts[0].drill(foot + _DRAIN_HEIGHT * Z, Y, standard_hole(1 / 2))
        lifting_hole = HoleSize(diameter=_LIFTING_HOLE + column_type.cap_thickness)
        lifts[0].drill(foot + (top - _LIFTING_HOLE_BELOW_TOP) * Z, X, lifting_hole)
    elif column_type.anchor_rows == 3:
        _drill_cable_holes(lifts, foot, floors=levels[:-1])
    base_plate = add_base_plate(structure, column_type, foot, lifts[0])
    return ColumnStack(foot=foot, lifts=lifts, base_plate=base_plate)


def _lift_at(lifts: Sequence[DraftPart], level: float) -> DraftPart:
    return next(lift for lift in reversed(lifts) if lift.pose.origin[2] < level)


def _add_lifts(
    structure: Structure, shape: InchShape, foot: Floats, ends: list[float]
) -> tuple[DraftPart, ...]:
    lifts = []
    for low, high in pairwise(ends):
        origin = foot + low * Z - shape.d / 2 * X
        lifts.append(structure.add(DraftPart.bar(shape, origin, x=Z, z=X, length=high - low, role="COLUMN")))
    return tuple(lifts)


def _add_cap_plate(structure: Structure, column_type: ColumnType, centre: Floats, lift: DraftPart) -> None:
    half_x = round_up(column_type.shape.d + 2 * _CAP_OVERHANG, 0.5) / 2
    half_y = round_up(column_type.shape.bf + 2 * _CAP_OVERHANG, 0.5) / 2
    thickness = column_type.cap_thickness or _TUBE_CAP_THICKNESS
    corners = rectangle(-half_x, -half_y, half_x, half_y)
    structure.add(DraftPart.plate(thickness, corners, centre, x=X, z=Z, role="CAP"), on=lift)


def _drill_cable_holes(lifts: Sequence[DraftPart], foot: Floats, floors: list[float]) -> None:
    for floor in floors:
        for height in _CABLE_HEIGHTS:
            level = floor + height
            _lift_at(lifts, level).drill(foot + level * Z, Y, standard_hole(5 / 8))


def add_base_plate(structure: Structure, column_type: ColumnType, foot: Floats, lift: DraftPart) -> DraftPart:
    """Weld a plate under a column, square to its flanges, with holes or notches for the anchors."""
    facing = np.array(lift.pose.z)
    across = np.cross(Z, facing)
    shape, anchor_hole, thickness = column_type.shape, column_type.anchor_hole, column_type.base_thickness
    anchor_x = round_up(shape.d / 2 + column_type.anchor_offset, 0.5)
    anchor_y = round_up(shape.bf / 2 + column_type.anchor_offset, 0.5)
    edge = round_up(anchor_hole + _ANCHOR_EDGE_EXTRA, 0.25)
    half_x, half_y = anchor_x + edge, anchor_y + edge
    corners = _base_plate_outline(half_x, half_y, column_type.corner_clip)
    plate = structure.add(
        DraftPart.plate(thickness, corners, foot - thickness * Z, x=facing, z=Z, role="BASE"), on=lift
    )

    for x in np.linspace(-anchor_x, anchor_x, column_type.anchor_rows):
        for side in (-1, 1):
            if column_type.has_anchor_notches and not column_type.corner_clip:
                mouth = complex(*plate.pose.local(foot + x * facing + side * half_y * across)[:2])
                inward = complex(*(plate.pose.axes @ (-side * across))[:2])
                plate.u_notch("plate", mouth, inward, width=anchor_hole, depth=edge + anchor_hole / 2)
            else:
                plate.drill(foot + x * facing + side * anchor_y * across, Z, HoleSize(diameter=anchor_hole))
    # A middle row of anchors would be in a grout hole's way, and a tube would cover it.
    if column_type.grout_hole and column_type.anchor_rows == 2 and shape.kind is Kind.BEAM:
        centre = foot + (column_type.grout_hole / 2 + _GROUT_HOLE_CLEARANCE) * across
        plate.drill(centre, Z, HoleSize(diameter=column_type.grout_hole))
    lift.base_plate = plate
    return plate


def _base_plate_outline(half_x: float, half_y: float, clip: float) -> list[Corner]:
    if not clip:
        return rectangle(-half_x, -half_y, half_x, half_y)
    first_half = [
        Corner(clip - half_x, -half_y),
        Corner(half_x - clip, -half_y),
        Corner(half_x, clip - half_y),
        Corner(half_x, half_y - clip),
    ]
    return [*first_half, *(Corner(-corner.x, -corner.q) for corner in first_half)]


def _add_splice(structure: Structure, lifts: tuple[DraftPart, ...], joint: Floats) -> None:
    """Bolt a plate across the joint on each flange. The plates leave the shop on the lower lift."""
    lower, upper = lifts
    shape, standards = lower.shape, structure.standards
    row_count = 2 + round(shape.d) // _SPLICE_DEPTH_PER_ROW
    rows = [_SPLICE_FIRST_ROW + row * standards.pitch for row in range(row_count)]
    half_length = rows[-1] + standards.edge_distance
    half_width = shape.gauge / 2 + _SPLICE_SIDE_EDGE
    corners = rectangle(-half_length, -half_width, half_length, half_width)
    thickness = round_up(shape.tf - _SPLICE_UNDER_FLANGE, 1 / 8)
    for side in (-1, 1):
        face = joint + side * shape.d / 2 * X
        plate = DraftPart.plate(thickness, corners, face, x=Z, z=side * X)
        structure.add(plate, on=lower, welded=False)
        for lift, up in ((lower, -1), (upper, 1)):
            points = [face + up * row * Z + line * shape.gauge / 2 * Y for row in rows for line in (-1, 1)]
            structure.bolt([plate, lift], points, X)
