"""Details the angles that carry a deck: round an opening between two beams, and along a floor's edge."""

import numpy as np

from steelenv.jobs.generator.connections import CUT_CLEARANCE
from steelenv.jobs.generator.parts import DraftPart, InchShape, Z, down_to, inch_shape, rectangle
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import round_up

_OPENING_ANGLES = (
    "L3X3X1/4",
    "L3-1/2X3-1/2X1/4",
    "L4X3X1/4",
    "L4X4X1/4",
    "L4X4X5/16",
    "L5X3X1/4",
    "L5X3-1/2X3/8",
)
_EDGE_ANGLES = ("L4X4X1/4", "L5X3-1/2X5/16", "L5X5X5/16", "L6X4X5/16")

# These odds are chosen for variety.
_FRAME_CHANCE = 0.45
_CHAMFER_CHANCE = 0.4

# These are typical shop values, in inches.
_CUT_BACK_LENGTHS = (1.5, 3.5)
_BITES = ((3 / 16, 3 / 16), (1 / 4, 1 / 4), (3 / 16, 3 / 8), (3 / 8, 3 / 16))
"""At its two ends, the cut goes so far past the removed leg's thickness into the other leg."""
_CHAMFERS = (0.5, 0.75, 0.75, 1)
_OPENING_SIZES = (18, 42)
_LEAST_OPENING_STATION = 24
_FRAME_MARGIN = 8
"""A frame's cross angles stand at least this far from the beams' flanges."""
_EDGE_LAP = 2
"""An edge angle lies on this much of the flange."""
_EDGE_SETBACKS = (0.25, 1)
"""An edge angle stops this much further from the column than it must."""


def add_opening_angles(structure: Structure, one: DraftPart, other: DraftPart) -> None:
    """Lay two angles across two parallel beams. They ship loose, or are welded into a frame with two more."""
    shape = inch_shape(structure.pick(*_OPENING_ANGLES))
    along, left, up = one.pose.axes
    size = structure.between(*_OPENING_SIZES, step=0.5)
    station = structure.between(_LEAST_OPENING_STATION, one.length - _LEAST_OPENING_STATION - size)
    on_one = one.pose.place((station, 0, one.shape.d))
    spacing = float((np.array(other.pose.origin) - on_one) @ left)
    across = np.sign(spacing) * left
    flange_tips = (on_one + one.shape.bf / 2 * across, on_one + (abs(spacing) - other.shape.bf / 2) * across)

    # Each angle's flat leg points away from the opening.
    first = _cut_back_angle(structure, shape, flange_tips, up, toe=-along)
    second = _cut_back_angle(
        structure, shape, (flange_tips[0] + size * along, flange_tips[1] + size * along), up, toe=along
    )
    clear = float(np.linalg.norm(flange_tips[1] - flange_tips[0]))
    is_frame = structure.chance(_FRAME_CHANCE)
    structure.add(first)
    structure.add(second, on=first if is_frame else None, welded=False)
    for angle in (first, second):
        structure.weld(angle, one)
        structure.weld(angle, other)
    if not is_frame:
        return

    first.role = "FRAME"
    width = min(structure.between(*_OPENING_SIZES, step=0.5), down_to(clear - 2 * _FRAME_MARGIN, 0.5))
    near = down_to((clear - width) / 2, 0.5)
    for distance, toe in ((near, -across), (near + width, across)):
        heel = flange_tips[0] + distance * across + shape.tw * up
        cross_angle = _hanging_angle(shape, (heel, heel + size * along), up, toe)
        structure.add(cross_angle, on=first)
        second.weld = structure.weld(cross_angle, second)


def add_edge_angle(
    structure: Structure, beam: DraftPart, outward: Floats, clear: tuple[float, float]
) -> None:
    """Weld an angle along a level beam's top flange, between two stations that clear its columns."""
    shape = inch_shape(structure.pick(*_EDGE_ANGLES))
    setback = structure.between(*_EDGE_SETBACKS, step=0.25)
    start, finish = round_up(clear[0], 0.25) + setback, down_to(clear[1], 0.25) - setback
    x = np.cross(Z, outward)
    runs_with_beam = x @ beam.pose.x > 0
    heel = beam.pose.place((start if runs_with_beam else finish, 0, beam.shape.d))
    heel = heel + round_up(beam.shape.bf / 2 - _EDGE_LAP + shape.d, 0.25) * outward
    structure.add(DraftPart.bar(shape, heel, x=x, z=Z, length=finish - start, role="EDGE"), on=beam)


def _hanging_angle(shape: InchShape, heel: tuple[Floats, Floats], up: Floats, toe: Floats) -> DraftPart:
    """Return an angle between the two ends of its heel. Leg A lies towards `toe`, and leg B hangs down."""
    x = np.cross(up, toe)
    start, finish = sorted(heel, key=lambda point: float(point @ x))
    return DraftPart.bar(shape, start, x=x, z=-up, length=float((finish - start) @ x), role="ANGLE")


def _cut_back_angle(
    structure: Structure, shape: InchShape, flange_tips: tuple[Floats, Floats], up: Floats, toe: Floats
) -> DraftPart:
    """Return an angle whose flat leg rests on two flanges, and whose other leg is cut back to clear them."""
    x = np.cross(up, toe)
    near, far = sorted(flange_tips, key=lambda point: float(point @ x))
    backs = [structure.between(*_CUT_BACK_LENGTHS, step=0.25) for _ in range(2)]
    length = down_to(float((far - near) @ x) - 2 * CUT_CLEARANCE, 1 / 8) + sum(backs)
    start = near + (CUT_CLEARANCE - backs[0]) * x + shape.tw * up
    angle = _hanging_angle(shape, (start, start + length * x), up, toe)

    angle.outlines["leg B"] = rectangle(backs[0], 0, length - backs[1], shape.bf)
    for tip, inward, back, bite in zip((0, length), (1, -1), backs, structure.pick(*_BITES), strict=True):
        depth, root = shape.tf + bite, tip + inward * back
        mouth = [Corner(tip, depth)]
        if structure.chance(_CHAMFER_CHANCE):
            chamfer = structure.pick(*_CHAMFERS)
            mouth = [Corner(tip, depth + chamfer), Corner(tip + inward * chamfer, depth)]
        angle.notch("leg A", (tip, 0), [*mouth, Corner(root, depth), Corner(root, 0)])
    return angle
