"""Details girts: tubes and pipes that span between columns, slotted over a knife plate at each end."""

import numpy as np

from steelenv.jobs.generator.bracing import TUBE_SLOT_CLEARANCE
from steelenv.jobs.generator.parts import DraftPart, Z, down_to, inch_shape, rectangle
from steelenv.jobs.generator.sloped.columns import face_distance, faces_web, half_width
from steelenv.jobs.generator.sloped.round_parts import RoundPart
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.assembly import Floats
from steelenv.steel.barrel import End
from steelenv.steel.inches import round_up

_SECTIONS = (
    *("HSS4X4X1/4", "HSS6X4X1/4", "HSS6X4X3/8", "HSS6X6X1/4", "HSS8X4X1/4", "HSS8X6X3/8", "HSS10X4X5/16"),
    *("PIPE4STD", "PIPE5STD"),
)

# These odds are chosen for variety.
_LEVEL_KNIFE_CHANCE = 0.5
_ROUND_SLOT_END_CHANCE = 0.5
_UNLIKE_ENDS_CHANCE = 0.4

# These are typical shop values, in inches.
_KNIFE_THICKNESSES = (1 / 4, 3 / 8, 1 / 2, 5 / 8)
_KNIFE_SHOULDER = 0.5
"""A knife plate stands at least this far out of each side of the girt, for its welds."""
_SLOT_LENGTHS = (1.5, 10)
_SLOT_PAST_KNIFE = 0.5
_GAPS = (0.5, 1)
"""A girt stops this far from the column's outline."""
_ERECTION_BOLT = 2
"""It is measured from the girt's end."""
_SHORTEST_BOLTED_SLOT = 4
"""A knife plate in a shorter slot has no room for an erection bolt."""


def add_girt(structure: Structure, columns: tuple[DraftPart, DraftPart], height: float) -> None:
    """Add a girt whose centre line is at this height."""
    shape = inch_shape(structure.pick(*_SECTIONS))
    start, finish = (column.centre_at(height) for column in columns)
    span = float(np.linalg.norm(finish - start))
    along = (finish - start) / span
    gap = structure.between(*_GAPS, step=0.25)
    setbacks = [round_up(half_width(column, along) + gap, 1 / 16) for column in columns]
    length = down_to(span - sum(setbacks), 1 / 16)
    tip = start + setbacks[0] * along
    girt: DraftPart
    if shape.kind.is_round:
        girt = RoundPart.bar(shape, tip, x=along, z=Z, length=length, role="BEAM")
    else:
        girt = DraftPart.bar(shape, tip - shape.d / 2 * Z, x=along, z=Z, length=length, role="BEAM")
    girt.work_points = (start + shape.d / 2 * Z, finish + shape.d / 2 * Z)
    structure.add(girt)

    thickness = structure.pick(*_KNIFE_THICKNESSES)
    is_rounded = structure.chance(_ROUND_SLOT_END_CHANCE)
    depth = structure.between(*_SLOT_LENGTHS, step=0.5)
    for end, column in zip(End, columns, strict=True):
        through = _add_knife(structure, girt, end, column, thickness, depth)
        _slot(girt, end, through, thickness + TUBE_SLOT_CLEARANCE, depth, is_rounded)
        if structure.chance(_UNLIKE_ENDS_CHANCE):
            depth = structure.between(*_SLOT_LENGTHS, step=0.5)


def _add_knife(
    structure: Structure, girt: DraftPart, end: End, column: DraftPart, thickness: float, depth: float
) -> Floats:
    """Weld a plate to the column for a slot of this depth, and return the way that it crosses the girt."""
    along, left, _ = girt.pose.axes
    inward = -end * along
    tip = girt.centre_at(0 if end is End.START else girt.length)
    to_face = float((tip - column.centre_at(0)) @ inward) - face_distance(column, inward)
    level_half, upright_half = (
        round_up(size / 2 + _KNIFE_SHOULDER, 0.25) for size in (girt.shape.bf, girt.shape.d)
    )
    can_lie_level = not faces_web(column, inward) and level_half <= half_width(column, left)
    if can_lie_level and structure.chance(_LEVEL_KNIFE_CHANCE):
        through, half = left, level_half
    else:
        through, half = Z, upright_half
    normal = np.cross(inward, through)
    width = down_to(to_face + depth - _SLOT_PAST_KNIFE, 1 / 8)
    corners = rectangle(-to_face, -half, width - to_face, half)
    knife = DraftPart.plate(thickness, corners, tip - thickness / 2 * normal, x=inward, z=normal, role="TAB")
    structure.add(knife, on=column)
    structure.weld(girt, knife)
    if depth >= _SHORTEST_BOLTED_SLOT:
        structure.bolt([knife, girt], [tip + _ERECTION_BOLT * inward], normal)
    return np.asarray(through)


def _slot(girt: DraftPart, end: End, through: Floats, width: float, depth: float, is_rounded: bool) -> None:
    if isinstance(girt, RoundPart):
        girt.slot_end(end, through, width, depth, is_rounded)
        return
    if through is Z:
        walls, middle = ("top wall", "bottom wall"), 0.0
    else:
        walls, middle = ("near wall", "far wall"), girt.shape.d / 2
    mouth = complex(0 if end is End.START else girt.length, middle)
    for wall in walls:
        girt.u_notch(wall, mouth, -end, width, depth, is_rounded)
