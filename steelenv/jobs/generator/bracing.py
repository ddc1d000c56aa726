"""Details the vertical bracing of a bay that runs along X: braces on their work lines, and their gussets."""

import cmath
from dataclasses import dataclass

import numpy as np

from steelenv.jobs.generator.bolts import ANGLE_GAUGES, standard_hole
from steelenv.jobs.generator.columns import ColumnStack
from steelenv.jobs.generator.fills import add_stitch_fill
from steelenv.jobs.generator.parts import DraftPart, InchShape, X, Y, Z, corner_at, inch_shape
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import round_up
from steelenv.steel.section import Kind

BRACE_ANGLES = (
    *("L3X3X1/4", "L3-1/2X3X5/16", "L3-1/2X3-1/2X1/4", "L4X3X1/4", "L4X4X5/16", "L4X4X3/8"),
    *("L5X3X5/16", "L5X5X3/8", "L5X3-1/2X3/8", "L6X4X3/8", "L6X6X3/8"),
)
BRACE_TUBES = ("HSS4X4X1/4", "HSS5X5X5/16", "HSS6X4X1/4", "HSS6X6X3/8")
BRACE_TEES = ("WT4X12", "WT5X15", "WT6X17.5", "WT7X19")

# These odds are chosen for variety.
_TUBE_OR_TEE_CHANCE = 0.8
_DOUBLE_ANGLE_CHANCE = 0.5

# These are typical shop values, in inches.
_TEE_GAUGE = 3.5
_BRACE_CLEARANCE = 1
"""A brace stops this far clear of the beam's face and the column's."""
_FIRST_BOLT = 2
"""It is measured from the brace's tip."""
_GUSSET_END_EDGE = 1.5
"""A gusset runs this far past the last bolt."""
_GUSSET_SHOULDER = 1
"""A gusset runs this far past each side of the brace."""
_GUSSET_CORNER_CLIP = 1
_GUSSET_MARGIN = 3
"""Other trades' work keeps this far from a gusset."""
_MITRE_RUN = 1.25
"""A mitre runs this far along the brace for each inch across it."""
_TUBE_SLOT_PAST_BOLTS = 2.5
"""A tube's slot runs this far past the last bolt's place, and so an inch past the gusset."""
TUBE_SLOT_CLEARANCE = 1 / 8
"""A slot is this much wider than the plate that it takes."""
_STITCH_BOLT = 5 / 8


@dataclass(frozen=True)
class Bracing:
    """Holds what the braces of one bay have in common."""

    shape: InchShape
    is_double: bool
    """It says whether each brace is a pair of angles, one on each face of the gusset."""
    gusset_thickness: float
    mitre: float
    """This much of a corner of an angle brace is cut off."""
    erection_bolts: int = 1
    """So many bolts hold each end of a tube until it is welded."""
    has_stitch_fills: bool = False
    """It says whether a fill plate lies between a pair of angles at each stitch bolt."""

    @property
    def kind(self) -> Kind:
        return self.shape.kind

    @property
    def bolt_lines(self) -> tuple[float, ...]:
        """Return the distance of each line of bolts across from the work line."""
        if self.kind is Kind.ANGLE:
            gauges = ANGLE_GAUGES[round(self.shape.d, 1)]
            return tuple(gauge - gauges[0] for gauge in gauges)
        if self.kind is Kind.TUBE:
            return (0,)
        return -_TEE_GAUGE / 2, _TEE_GAUGE / 2

    @property
    def edges(self) -> tuple[float, float]:
        """Return the distance of each of the brace's edges across from the work line."""
        if self.kind is Kind.ANGLE:
            gauge = ANGLE_GAUGES[round(self.shape.d, 1)][0]
            return -gauge, self.shape.d - gauge
        width = self.shape.d if self.kind is Kind.TUBE else self.shape.bf
        return -width / 2, width / 2


@dataclass(frozen=True)
class GussetCorner:
    """Describes the corner between a beam and a column, or one half of the top of a chevron.

    A point in it is a complex number: the real part is out from the column's face, and the imaginary part
    is out from the beam's.
    """

    origin: Floats
    from_column: Floats
    from_beam: Floats
    work_point: complex
    """The centre lines of the beam, the column and the brace meet here."""
    bolt_count: int

    def at(self, point: complex) -> Floats:
        """Return where a point of the corner is in the building."""
        return np.asarray(self.origin + point.real * self.from_column + point.imag * self.from_beam)


@dataclass(frozen=True)
class BraceEnd:
    """Describes one end of a brace. Its distances run along the work line from the work point."""

    corner: GussetCorner
    direction: complex
    tip: float
    bolts: tuple[float, ...]
    gusset_outline: tuple[complex, ...]
    """It gives the gusset's free edges, from the beam round to the column."""

    def on_work_line(self, distance: float) -> Floats:
        """Return the point of the building that is this far along the work line."""
        return self.corner.at(self.corner.work_point + distance * self.direction)


def brace_bay(
    structure: Structure,
    columns: tuple[ColumnStack, ColumnStack],
    below: DraftPart | None,
    above: DraftPart,
    is_chevron: bool,
    bracing: Bracing | None = None,
) -> None:
    """Add one diagonal, or a chevron of two, under the girder `above`. The ground floor has none `below`.

    The bracing is chosen at random if none is given.
    """
    bracing = bracing or _choose_bracing(structure)
    if bracing.kind is Kind.TUBE and bracing.erection_bolts > 1:
        foot_bolts = head_bolts = bracing.erection_bolts
    else:
        foot_bolts = structure.rng.randint(2, 5)
        head_bolts = foot_bolts + structure.pick(0, 0, 1)
    west, east = columns
    floor = below.pose.origin[2] + below.shape.d if below else 0.0
    soffit = above.pose.origin[2]

    def add_foot_gusset(end: BraceEnd, column: ColumnStack) -> DraftPart:
        lift = column.lift_at(floor + 1)  # any height a little above the floor would do
        if below:
            return _add_gusset(structure, bracing, end, main=below, other=lift)
        return _add_gusset(structure, bracing, end, main=lift, other=column.base_plate)

    if not is_chevron:
        low = _column_corner(west, X, floor, below, Z, foot_bolts)
        high = _column_corner(east, -X, soffit, above, -Z, head_bolts)
        foot, head = _brace_ends(structure, bracing, low, high)
        foot_gusset = add_foot_gusset(foot, west)
        head_gusset = _add_gusset(structure, bracing, head, main=above, other=east.lift_at(soffit))
        _add_brace(structure, bracing, (foot, head), (foot_gusset, head_gusset))
        return

    apex = (west.foot + east.foot) / 2 + soffit * Z
    apex_gusset = None
    for column, into_bay in ((west, X), (east, -X)):
        low = _column_corner(column, into_bay, floor, below, Z, foot_bolts)
        high = GussetCorner(
            origin=apex,
            from_column=-into_bay,
            from_beam=-Z,
            work_point=-0.5j * above.shape.d,
            bolt_count=head_bolts,
        )
        foot, head = _brace_ends(structure, bracing, low, high)
        foot_gusset = add_foot_gusset(foot, column)
        if apex_gusset is None:
            apex_gusset = _add_gusset(structure, bracing, head, main=above, other=None)
        _add_brace(structure, bracing, (foot, head), (foot_gusset, apex_gusset))


def _choose_bracing(structure: Structure) -> Bracing:
    if structure.hollow and structure.chance(_TUBE_OR_TEE_CHANCE):
        shape = inch_shape(structure.pick(*BRACE_TUBES, *BRACE_TEES))
    else:
        shape = inch_shape(structure.pick(*BRACE_ANGLES))
    return Bracing(
        shape=shape,
        is_double=shape.kind is Kind.ANGLE and structure.chance(_DOUBLE_ANGLE_CHANCE),
        gusset_thickness=structure.between(3 / 8, 3 / 4, 1 / 8),
        mitre=structure.pick(0, 0, 1, 1.25),
    )


def _column_corner(
    column: ColumnStack,
    into_bay: Floats,
    level: float,
    beam: DraftPart | None,
    from_beam: Floats,
    bolt_count: int,
) -> GussetCorner:
    beam_depth = beam.shape.d if beam else 0
    return GussetCorner(
        origin=column.foot + into_bay * column.depth / 2 + level * Z,
        from_column=into_bay,
        from_beam=from_beam,
        work_point=-complex(column.depth, beam_depth) / 2,
        bolt_count=bolt_count,
    )


def _brace_ends(
    structure: Structure, bracing: Bracing, low: GussetCorner, high: GussetCorner
) -> tuple[BraceEnd, BraceEnd]:
    pitch = structure.standards.pitch
    return _brace_end(bracing, low, high, pitch), _brace_end(bracing, high, low, pitch)


def _brace_end(bracing: Bracing, corner: GussetCorner, far_corner: GussetCorner, pitch: float) -> BraceEnd:
    """Stop the brace clear of both faces, and make the gusset's far edge square to it."""
    work_line = far_corner.at(far_corner.work_point) - corner.at(corner.work_point)
    in_corner = complex(work_line @ corner.from_column, work_line @ corner.from_beam)
    direction = cmath.rect(1, cmath.phase(in_corner))
    half_width = max(map(abs, bracing.edges))

    distances_to_clear = []
    for side in (-1, 1):
        edge = corner.work_point + side * half_width * 1j * direction
        distances_to_clear.append((_BRACE_CLEARANCE - edge.real) / direction.real)
        distances_to_clear.append((_BRACE_CLEARANCE - edge.imag) / direction.imag)
    tip = round_up(max(distances_to_clear), 1 / 16)
    bolts = tuple(tip + _FIRST_BOLT + index * pitch for index in range(corner.bolt_count))

    far_edge = corner.work_point + (bolts[-1] + _GUSSET_END_EDGE) * direction
    near_beam, near_column = (
        far_edge + side * (half_width + _GUSSET_SHOULDER) * 1j * direction for side in (-1, 1)
    )
    outline = (complex(near_beam.real), near_beam, near_column, 1j * near_column.imag)
    return BraceEnd(corner=corner, direction=direction, tip=tip, bolts=bolts, gusset_outline=outline)


def _add_gusset(
    structure: Structure, bracing: Bracing, end: BraceEnd, main: DraftPart, other: DraftPart | None
) -> DraftPart:
    """Weld a gusset to two parts. With no `other`, it is the symmetrical one at the top of a chevron."""
    corner, thickness = end.corner, bracing.gusset_thickness
    if other:
        points = [*end.gusset_outline, _GUSSET_CORNER_CLIP * 1j, _GUSSET_CORNER_CLIP]
    else:
        half = end.gusset_outline[:-1]
        points = [*half, *(-point.conjugate() for point in reversed(half))]
    normal = np.cross(corner.from_column, corner.from_beam)
    origin = corner.origin - normal * thickness / 2
    outline = [corner_at(point) for point in points]
    gusset = structure.add(
        DraftPart.plate(thickness, outline, origin, x=corner.from_column, z=normal, role="GUSSET"), on=main
    )
    gusset.work_points = (end.on_work_line(0),)
    if other:
        structure.weld(gusset, other)
    stations = [main.station(corner.at(point)) for point in points]
    main.reserve(min(stations) - _GUSSET_MARGIN, max(stations) + _GUSSET_MARGIN)
    return gusset


def _add_brace(
    structure: Structure,
    bracing: Bracing,
    ends: tuple[BraceEnd, BraceEnd],
    gussets: tuple[DraftPart, DraftPart],
) -> None:
    start, finish = (end.on_work_line(end.tip) for end in ends)
    length = float(np.linalg.norm(finish - start))
    along = (finish - start) / length
    across = np.cross(Y, along)
    if bracing.kind is Kind.ANGLE:
        braces = _angle_braces(bracing, start, finish, along, length)
    else:
        origin = start - bracing.edges[0] * across
        if bracing.kind is Kind.TEE:  # its flange lies on the gusset's face
            origin = origin - (bracing.gusset_thickness / 2 * Y + bracing.shape.d / 2 * Y)
        braces = [DraftPart.bar(bracing.shape, origin, x=along, z=-across, length=length, role="BRACE")]
    for brace in braces:
        brace.work_points = tuple(end.on_work_line(0) for end in ends)
        structure.add(brace)
    if bracing.is_double:
        _stitch(structure, bracing, braces, start, along)

    for end, gusset, tip_station, inward in zip(ends, gussets, (0, length), (1, -1), strict=True):
        points = [end.on_work_line(bolt) + line * across for bolt in end.bolts for line in bracing.bolt_lines]
        if bracing.kind is Kind.TUBE:  # it is slotted over the gusset and welded, and bolts only erect it
            (tube,) = braces
            width = bracing.gusset_thickness + TUBE_SLOT_CLEARANCE
            depth = end.bolts[-1] + _TUBE_SLOT_PAST_BOLTS - end.tip
            for wall in ("top wall", "bottom wall"):
                tube.u_notch(wall, tip_station, inward, width, depth)
            structure.weld(tube, gusset)
            if bracing.erection_bolts == 1:
                points = [points[1]]
        structure.bolt([gusset, *braces], points, Y)


def _angle_braces(
    bracing: Bracing, start: Floats, finish: Floats, along: Floats, length: float
) -> list[DraftPart]:
    """Return one angle, or a pair that run opposite ways on the gusset's two faces."""
    shape = bracing.shape
    to_heel = bracing.edges[0] * np.cross(Y, along)
    to_face = bracing.gusset_thickness / 2 * Y
    front = DraftPart.bar(shape, start + to_heel + to_face, x=along, z=Y, length=length, role="BRACE")
    is_mitred = bracing.mitre > 0 and len(bracing.bolt_lines) == 1
    run = _MITRE_RUN * bracing.mitre
    if is_mitred:
        _mitre(front, bracing.mitre, tip=0, back=run)
    if not bracing.is_double:
        return [front]

    back = DraftPart.bar(shape, finish + to_heel - to_face, x=-along, z=-Y, length=length, role="BRACE")
    if is_mitred:
        _mitre(back, bracing.mitre, tip=length, back=length - run)
    return [front, back]


def _stitch(
    structure: Structure, bracing: Bracing, pair: list[DraftPart], start: Floats, along: Floats
) -> None:
    """Drill a pair of angles at their third points, for the bolts that hold them together."""
    front = pair[0]
    for share in (1 / 3, 2 / 3):
        point = start + round(share * front.length) * along
        if bracing.has_stitch_fills:
            fill = add_stitch_fill(structure, front, point, bracing.gusset_thickness)
            structure.bolt([fill, *pair], [point], Y, diameter=_STITCH_BOLT)
        else:
            for angle in pair:
                angle.drill(point, Y, standard_hole(_STITCH_BOLT))


def _mitre(angle: DraftPart, depth: float, tip: float, back: float) -> None:
    """Cut the corner off leg A, between two stations."""
    toe = angle.shape.d
    angle.notch("leg A", (tip, toe), [Corner(tip, toe - depth), Corner(back, toe)])
