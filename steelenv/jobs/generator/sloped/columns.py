"""Details columns that face either way and are cut to the roof, and the pipe posts under some beams."""

from dataclasses import replace

import numpy as np

from steelenv.jobs.generator.bolts import BOLTS
from steelenv.jobs.generator.columns import ANCHOR_RODS, ColumnStack, ColumnType, add_base_plate
from steelenv.jobs.generator.parts import (
    DraftPart,
    InchShape,
    X,
    Y,
    Z,
    inch_shape,
    nearest_sixteenth,
    rectangle,
)
from steelenv.jobs.generator.sloped.round_parts import RoundPart
from steelenv.jobs.generator.structure import DraftJoint, Structure
from steelenv.steel.assembly import Floats
from steelenv.steel.inches import INCH, round_up
from steelenv.steel.section import Kind

_PIPES = ("PIPE4STD", "PIPE4XS", "PIPE5STD", "PIPE6STD")
"""The narrowest has a mitre of 3/16 inch under the flattest roof."""

# These are typical shop values, in inches.
_ABOVE_ROOF = 1.5
"""A column's top is at least this far above the beams, so that its cap plate clears them."""
_CAP_OVERHANG = 0.5
_TUBE_CAP_THICKNESS = 0.375
_POST_CAP_THICKNESSES = (0.5, 0.625, 0.75)
_POST_BOLT_CLEARANCE = 1.5
"""A cap plate's bolts are this far from the post."""
_POST_CAP_EDGE = 1.25


def column_type_of(structure: Structure, shape: InchShape) -> ColumnType:
    """Return a line of the column schedule, whose base plate has holes for its anchors and no others."""
    return replace(ColumnType.at_random(structure, shape), has_anchor_notches=False, grout_hole=0)


def half_width(column: DraftPart, direction: Floats) -> float:
    """Return how far a column's steel reaches from its centre line, along X or along Y."""
    faces_that_way = abs(direction @ column.pose.z) > 0.5
    return (column.shape.d if faces_that_way else column.shape.bf) / 2


def faces_web(column: DraftPart, direction: Floats) -> bool:
    """Return whether what comes from this direction meets a web, between the column's flanges."""
    return column.kind is Kind.BEAM and bool(abs(direction @ column.pose.z) < 0.5)


def face_distance(column: DraftPart, direction: Floats) -> float:
    """Return how far from its centre line is the face that a column shows in this direction."""
    return column.shape.tw / 2 if faces_web(column, direction) else half_width(column, direction)


def add_roof_column(
    structure: Structure, column_type: ColumnType, foot: Floats, facing: Floats, roof: float, slope: float
) -> ColumnStack:
    """Add a column whose flanges look along `facing`. The roof is this high there, and rises along Y."""
    shape = column_type.shape
    width = shape.d if facing is Y else shape.bf
    offset = nearest_sixteenth(width * abs(slope))
    length = round_up(roof + _ABOVE_ROOF + offset / 2, 0.25)
    column = DraftPart.bar(shape, foot - shape.d / 2 * facing, x=Z, z=facing, length=length, role="COLUMN")
    structure.add(column)

    top = foot + (length - offset / 2) * Z
    normal = _unit(Z - np.sign(slope) * offset / width * Y)
    column.saw(top, normal)
    if column_type.cap_thickness or shape.kind is Kind.TUBE:
        half_x, half_y = (round_up(half_width(column, each) + _CAP_OVERHANG, 0.25) for each in (X, Y))
        thickness = column_type.cap_thickness or _TUBE_CAP_THICKNESS
        corners = rectangle(-half_x, -half_y, half_x, half_y)
        structure.add(DraftPart.plate(thickness, corners, top, x=X, z=normal, role="CAP"), on=column)
    return ColumnStack(
        foot=foot, lifts=(column,), base_plate=_add_anchored_base(structure, column_type, column)
    )


def add_pipe_post(structure: Structure, beam: DraftPart) -> None:
    """Stand a pipe under the middle of a beam. Under a sloping one, its top is mitred."""
    shape = inch_shape(structure.pick(*_PIPES))
    along, left, up = beam.pose.axes
    soffit = beam.pose.place((round(beam.length / 2), 0, 0))
    thickness = structure.pick(*_POST_CAP_THICKNESSES)
    top = soffit - thickness * up
    long_point = top[2] + shape.d / 2 * abs(along[2]) / up[2]
    # The grout under the base plate takes up what the length is rounded by.
    length = nearest_sixteenth(long_point)
    foot = top + (long_point - length - top[2]) * Z
    post = structure.add(RoundPart.bar(shape, foot, x=Z, z=X, length=length, role="COLUMN"))
    post.saw(top, up)

    gauge, bolt = beam.shape.gauge, structure.standards.bolt
    bolt_line = round_up(shape.d / 2 + _POST_BOLT_CLEARANCE, 0.25)
    half_length = bolt_line + _POST_CAP_EDGE
    half_cap = round_up(max(shape.d / 2 + _CAP_OVERHANG, gauge / 2 + _POST_CAP_EDGE), 0.25)
    corners = rectangle(-half_length, -half_cap, half_length, half_cap)
    cap = structure.add(DraftPart.plate(thickness, corners, top, x=along, z=up, role="CAP"), on=post)
    if (beam.shape.bf - gauge) / 2 >= BOLTS[bolt].least_edge_distance:
        points = [
            soffit + end * bolt_line * along + side * gauge / 2 * left for end in (-1, 1) for side in (-1, 1)
        ]
        structure.bolt([cap, beam], points, up)
    else:
        structure.weld(cap, beam)
    _add_anchored_base(structure, replace(column_type_of(structure, shape), anchor_rows=2), post)


def _add_anchored_base(structure: Structure, column_type: ColumnType, column: DraftPart) -> DraftPart:
    plate = add_base_plate(structure, column_type, column.centre_at(0), column)
    points = tuple(plate.pose.place((hole.x / INCH, hole.q / INCH, 0)) for hole in plate.holes.values())
    rod = ANCHOR_RODS[column_type.anchor_hole]
    structure.joints.append(DraftJoint(parts=(plate,), points=points, axis=Z, bolt=rod))
    return plate


def _unit(direction: Floats) -> Floats:
    return np.asarray(direction / np.linalg.norm(direction))
