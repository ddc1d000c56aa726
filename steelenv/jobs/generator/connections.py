"""Details the connections at a beam's ends. Each kind is a function that adds its fittings and bolts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from steelenv.jobs.generator import cuts
from steelenv.jobs.generator.bolts import ANGLE_GAUGES, BOLTS, short_slot
from steelenv.jobs.generator.fills import add_web_fills
from steelenv.jobs.generator.parts import EPSILON, DraftPart, InchShape, Z, inch_shape, rectangle
from steelenv.jobs.generator.structure import ShopStandards, Structure
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import inches, round_up
from steelenv.steel.section import Kind

LEFT, RIGHT = 1, -1

# These are typical shop values, in inches.
END_PLATE_THICKNESS = 3 / 8
CUT_CLEARANCE = 0.5
"""A cut stops this far clear of what it must miss."""
PLATE_EDGE = 1.5
"""A plate runs this far past its last line of bolts."""
_NARROW_EDGE = 1.25
"""A clip, a seat or an end plate runs at least this far past its line of bolts."""
_SLOTTED_LEG_EDGE = 1.375
"""A single angle's leg has slots, so it needs more than `_NARROW_EDGE`."""
_SLOT_ALLOWANCE = 0.25
"""A tab with slots is this much wider."""
_OVER_WEB = 0.04
"""A fitting is at least this much thicker than the beam's web."""
_THICKEST_FITTING = 0.5
_THICKEST_CLIP = 3 / 8
_TAB_CORNER_CLIP = 0.75
_STIFFENER_CLEARANCE = 1 / 32
"""A stiffener is at least this much shorter than the room between the flanges."""
_STIFFENER_INSET = 0.25
"""A full-depth tab stops about this far short of the girder's flange tips."""
_LEAST_ROWS = 2
_MOST_ROWS_ALWAYS_KEPT = 3
"""Only a connection with room for more rows than this may drop one."""

_MOMENT_FIRST_BOLT = 2
"""A moment plate's first bolts are this far from the beam's end."""
_MOMENT_DEPTH_PER_ROW = 8
"""A moment plate has three rows of bolts, and one more for each so many inches of the beam's depth."""
_MOMENT_WELD_ROOM = 1.5
"""A moment plate is about this much narrower than the column's flange, to leave room for its weld."""
_MOMENT_LEAST_TAPER = 0.4
"""A moment plate that would taper by less than this on each side is left rectangular."""
_MOMENT_ROOT_LENGTH = 3
"""A tapered moment plate keeps its full width for this far from the column."""
_MOMENT_MARGIN = 3
"""Other trades' work keeps this far from a moment plate."""

_SEAT_ANGLES = ("L6X4X3/8", "L6X4X1/2", "L5X3-1/2X3/8")
_SEAT_BOLT = 5 / 8
_SEAT_BOLT_LINE = 2.25
"""The beam is bolted to its seat this far from the support."""


@dataclass(frozen=True)
class BeamEnd:
    """Describes one end of a beam. Its axes run along the beam from the support's face, left, and down."""

    beam: DraftPart
    index: int
    """It is `cuts.START` or `cuts.FINISH`."""
    support: DraftPart
    origin: Floats
    """This is where the beam's line meets the support's face, at the top of steel."""
    along: Floats
    setback: float
    """The beam stops this far from the support's face."""
    slope: float
    """The support's face comes this far forward for each inch to the left."""
    is_in_web: bool
    """It says whether the beam frames into a web, and so between the support's flanges."""
    side: int | None = None
    """A single fitting goes on this side of the web, `LEFT` or `RIGHT`. If it is None, habit decides."""
    web_cut: float = 0.0
    """An access hole takes the web away up to this height above the beam's underside."""

    @property
    def left(self) -> Floats:
        return np.cross(Z, self.along)

    @property
    def is_on_beam(self) -> bool:
        return self.support.role != "COLUMN"

    def at(self, forward: float, left: float, down: float) -> Floats:
        """Return the point of the building that has these coordinates."""
        return np.asarray(self.origin + forward * self.along + left * self.left - down * Z)

    def beam_side(self, left: float) -> int:
        """Return the sign of the beam's own y on the left, or on the right if `left` is not positive."""
        side = LEFT if left > 0 else RIGHT
        return side if self.index == cuts.START else -side


Connect = Callable[[Structure, BeamEnd], None]


def tab(structure: Structure, end: BeamEnd) -> None:
    """Add a shear tab: a plate that is welded to the support, and bolted to the beam's web."""
    add_tab(structure, end)


def slotted_tab(structure: Structure, end: BeamEnd) -> None:
    add_tab(structure, end, is_slotted=True)


def clipped_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a shear tab whose lower outer corner is cut off."""
    add_tab(structure, end, is_slotted=structure.standards.has_wide_edges, corner_clip=_TAB_CORNER_CLIP)


def double_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a shear tab with two lines of bolts."""
    add_tab(structure, end, line_count=2)


def stiffener_tab(structure: Structure, end: BeamEnd) -> None:
    """Add a tab of the girder's full depth, or a plain tab where that would not fit.

    The beam's bottom flange is cut and chipped to pass it.
    """
    standards, girder, beam = structure.standards, end.support.shape, end.beam
    is_bottom_coped = cuts.coped_length(beam, cuts.BOTTOM, end.index) != 0
    if girder.tf < beam.shape.tf or is_bottom_coped or beam.kind is Kind.CHANNEL:
        tab(structure, end)
        return
    rows = bolt_rows(standards, end)
    line = end.setback + standards.end_distance
    width = round_up(max(line + PLATE_EDGE, (girder.bf - girder.tw) / 2 - _STIFFENER_INSET), 0.25)
    plate = add_web_plate(structure, end, stiffener_outline(girder, width))
    length = round_up(width - end.setback + CUT_CLEARANCE, standards.cope_step)
    side = end.beam_side(fitting_side(end))
    cuts.trim_flange(beam, cuts.BOTTOM, end.index, side, length, kept=beam.shape.tw / 2)
    points = [end.at(line, 0, row) for row in rows]
    structure.bolt([plate, beam], points, end.left, first_holes=short_slot(standards.bolt, end.along))


def clips(structure: Structure, end: BeamEnd) -> None:
    """Add a pair of angles that are welded to the beam's web, and bolted to the support."""
    _add_clips(structure, end, is_bolted=False)


def bolted_clips(structure: Structure, end: BeamEnd) -> None:
    """Add a pair of angles that are bolted to both the beam's web and the support."""
    _add_clips(structure, end, is_bolted=True)


def staggered_clips(structure: Structure, end: BeamEnd) -> None:
    """Add bolted clips whose two legs' holes are half a pitch apart, if the web has room for that."""
    stagger = structure.standards.pitch / 2
    if len(bolt_rows(structure.standards, end, stagger)) <= _LEAST_ROWS:
        stagger = 0.0
    _add_clips(structure, end, is_bolted=True, stagger=stagger)


def single_angle(structure: Structure, end: BeamEnd) -> None:
    """Add one angle that is welded to the support, and bolted to the beam's web through slots."""
    standards = structure.standards
    rows = bolt_rows(standards, end)
    top, bottom = rows[0] - standards.edge_distance, rows[-1] + standards.edge_distance
    clip = structure.add(_clip_angle(standards, end, fitting_side(end), top, bottom), on=end.support)
    line = min(end.setback + standards.end_distance, clip.shape.bf - _SLOTTED_LEG_EDGE)
    points = [end.at(line, 0, row) for row in rows]
    structure.bolt([clip, end.beam], points, end.left, first_holes=short_slot(standards.bolt, end.along))


def end_plate(structure: Structure, end: BeamEnd) -> None:
    """Add a plate that is welded across the beam's end, and bolted to the support."""
    standards = structure.standards
    rows = bolt_rows(standards, end)
    half_width = standards.gauge / 2 + _NARROW_EDGE
    top, bottom = standards.edge_distance - rows[0], -rows[-1] - standards.edge_distance
    corners = rectangle(-half_width, bottom, half_width, top)
    plate = DraftPart.plate(END_PLATE_THICKNESS, corners, end.origin, x=end.left, z=end.along)
    structure.add(plate, on=end.beam)
    points = [end.at(0, side * standards.gauge / 2, row) for side in (RIGHT, LEFT) for row in rows]
    structure.bolt([plate, end.support], points, end.along)


def moment(structure: Structure, end: BeamEnd) -> None:
    """Add a tab for the shear, and a plate bolted to each flange if that is wide enough."""
    slotted_tab(structure, end)
    standards, beam, shape = structure.standards, end.beam, end.beam.shape
    if (shape.bf - shape.gauge) / 2 < BOLTS[standards.bolt].least_edge_distance:
        return
    row_count = 3 + round(shape.d) // _MOMENT_DEPTH_PER_ROW
    lines = [end.setback + _MOMENT_FIRST_BOLT + row * standards.pitch for row in range(row_count)]
    length = round_up(lines[-1] + PLATE_EDGE, 0.25)
    corners = _moment_plate_outline(end, length)
    thickness = round_up(shape.tf + 1 / 8, 1 / 8)
    for plate_underside, flange_face in ((0, 0), (shape.d + thickness, shape.d)):
        plate = DraftPart.plate(thickness, corners, end.at(0, 0, plate_underside), x=end.along, z=Z)
        structure.add(plate, on=end.support)
        points = [
            end.at(line, side * shape.gauge / 2, flange_face) for line in lines for side in (RIGHT, LEFT)
        ]
        structure.bolt([plate, beam], points, Z)
    if end.index == cuts.START:
        beam.reserve(0, length + _MOMENT_MARGIN)
    else:
        beam.reserve(beam.length - length - _MOMENT_MARGIN, beam.length)


def seated(structure: Structure, end: BeamEnd) -> None:
    """Add a tab, and an angle under the beam for it to land on."""
    tab(structure, end)
    standards, shape = structure.standards, end.beam.shape
    length = round_up(max(shape.gauge, standards.gauge) + 2 * _NARROW_EDGE, 1)
    # The choice is arbitrary. It follows the depth so that like beams get like seats.
    angle = inch_shape(_SEAT_ANGLES[round(shape.d) % len(_SEAT_ANGLES)])
    x = np.cross(-Z, end.along)
    origin = end.at(0, 0, shape.d) - x * length / 2
    seat = DraftPart.bar(angle, origin, x=x, z=end.along, length=length, role="SEAT")
    structure.add(seat, on=end.support, welded=False)

    rows = ANGLE_GAUGES[round(angle.d, 1)]
    points = [end.at(0, side * standards.gauge / 2, shape.d + row) for side in (RIGHT, LEFT) for row in rows]
    structure.bolt([seat, end.support], points, end.along)
    points = [end.at(_SEAT_BOLT_LINE, side * shape.gauge / 2, shape.d) for side in (RIGHT, LEFT)]
    slots = short_slot(_SEAT_BOLT, end.along)
    structure.bolt([seat, end.beam], points, Z, diameter=_SEAT_BOLT, first_holes=slots)


TABS: tuple[Connect, ...] = (tab, slotted_tab, clipped_tab)
BOLTED_THROUGH: tuple[Connect, ...] = (clips, bolted_clips, staggered_clips, end_plate)
"""These put bolts through the support, and fittings on both sides of the beam's web."""


def stiffener_outline(shape: InchShape, width: float) -> list[Corner]:
    """Return the outline of a plate between the flanges, out from the web and up from the top of steel.

    Its two inner corners are clipped to miss the fillets.
    """
    clip = round_up(shape.k - shape.tf, 0.25)
    top = -shape.tf
    # The height is negative here, so rounding it up shortens the plate.
    bottom = top + round_up(2 * shape.tf - shape.d + _STIFFENER_CLEARANCE, 1 / 16)
    return [
        Corner(0, bottom + clip),
        Corner(clip, bottom),
        Corner(width, bottom),
        Corner(width, top),
        Corner(clip, top),
        Corner(0, top - clip),
    ]


def bolt_rows(standards: ShopStandards, end: BeamEnd, stagger: float = 0.0) -> list[float]:
    """Return the depth of each row below the top of steel: as many as the web has room for, or one fewer."""
    shape = end.beam.shape
    tip = cuts.station_from_end(end.beam, end.index, 0)
    bottom_cope = min(corner.q for corner in end.beam.corners("web") if abs(corner.x - tip) < EPSILON)
    room = (
        shape.d
        - max(shape.k, bottom_cope, end.web_cut)
        - standards.first_row
        - standards.edge_distance
        - stagger
    )
    count = max(int(room / standards.pitch + EPSILON) + 1, _LEAST_ROWS)
    # For variety, about half of the deep beams drop a row. The parity is arbitrary. Unlike a random draw,
    # it gives like beams of one job like fittings.
    drops_a_row = (round(shape.d) + round(standards.end_distance * 4)) % 2 == 1
    if count > _MOST_ROWS_ALWAYS_KEPT and drops_a_row:
        count -= 1
    return [standards.first_row + row * standards.pitch for row in range(count)]


def fitting_thickness(standards: ShopStandards, beam: InchShape) -> float:
    """Return the thickness of a tab or a clip for this beam."""
    thinnest = 5 / 16 if standards.has_large_bolts else 1 / 4
    thickness = max(round_up(beam.tw + _OVER_WEB, 1 / 16), thinnest)
    return min(thickness, _THICKEST_FITTING)


def fitting_side(end: BeamEnd) -> int:
    """Return the side of the web, `LEFT` or `RIGHT`, on which a single fitting goes."""
    if end.beam.kind is Kind.CHANNEL:  # it is bolted by its back
        is_left = end.beam_side(LEFT) > 0
    elif end.slope:  # the obtuse side has more room
        is_left = end.slope < 0
    elif end.side:
        is_left = end.side == LEFT
    else:  # square beams all keep to one side of the building
        is_left = bool(end.left @ (1, 1, 0) > 0)
    return LEFT if is_left else RIGHT


def add_web_plate(structure: Structure, end: BeamEnd, corners: list[Corner], fill: float = 0.0) -> DraftPart:
    """Weld a plate to the support, beside the web. Its corners are forward and up from the top of steel.

    It stands off the web by the thickness of a `fill`.
    """
    thickness = fitting_thickness(structure.standards, end.beam.shape)
    side, half_web = fitting_side(end), end.beam.shape.tw / 2 + fill
    right_face, left_face = sorted((side * half_web, side * (half_web + thickness)))
    forward = max(end.slope * right_face, end.slope * left_face)  # a square edge touches a skewed face first
    plate = DraftPart.plate(
        thickness, corners, end.at(forward, left_face, 0), x=end.along, z=-end.left, role="TAB"
    )
    return structure.add(plate, on=end.support)


def add_tab(
    structure: Structure,
    end: BeamEnd,
    line_count: int = 1,
    is_slotted: bool = False,
    corner_clip: float = 0.0,
    fill: float = 0.0,
) -> None:
    """Add a shear tab of any kind. With a `fill`, a loose plate that thick lies on each side of the web."""
    standards = structure.standards
    rows = bolt_rows(standards, end)
    lines = [end.setback + standards.end_distance + line * standards.pitch for line in range(line_count)]
    width = lines[-1] + abs(end.slope) * end.beam.shape.tw / 2 + PLATE_EDGE
    slots = None
    if is_slotted:
        width += _SLOT_ALLOWANCE
        slots = short_slot(standards.bolt, end.along)
    width = round_up(width, 0.5)
    top, bottom = standards.edge_distance - rows[0], -rows[-1] - standards.edge_distance
    corners = rectangle(0, bottom, width, top)
    if corner_clip:
        corners[1:2] = [Corner(width - corner_clip, bottom), Corner(width, bottom + corner_clip)]
    plate = add_web_plate(structure, end, corners, fill)
    points = [end.at(line, 0, row) for line in lines for row in rows]
    fills = add_web_fills(structure, end.beam, points, fill) if fill else []
    structure.bolt([plate, *fills, end.beam], points, end.left, first_holes=slots, snap_first=True)


def _clip_angle(standards: ShopStandards, end: BeamEnd, side: int, top: float, bottom: float) -> DraftPart:
    """Return an angle with its heel between the beam's web and the support, and with leg A outstanding."""
    needs_long_legs = standards.gauge > 4.5 and standards.end_distance > 1.5
    legs = "4X4" if needs_long_legs else "4X3-1/2"
    thickness = min(fitting_thickness(standards, end.beam.shape), _THICKEST_CLIP)
    angle = inch_shape(f"L{legs}X{inches(round(thickness * 16))}")
    x = np.cross(side * end.left, end.along)
    runs_down = x[2] < 0
    origin = end.at(0, side * end.beam.shape.tw / 2, top if runs_down else bottom)
    return DraftPart.bar(angle, origin, x=x, z=end.along, length=bottom - top, role="CLIP")


def _add_clips(structure: Structure, end: BeamEnd, is_bolted: bool, stagger: float = 0.0) -> None:
    standards = structure.standards
    rows = bolt_rows(standards, end, stagger)
    top, bottom = rows[0] - standards.edge_distance, rows[-1] + stagger + standards.edge_distance
    pair = []
    for side in (LEFT, RIGHT):
        clip = structure.add(
            _clip_angle(standards, end, side, top, bottom), on=end.beam, welded=not is_bolted
        )
        points = [end.at(0, side * standards.gauge / 2, row) for row in rows]
        structure.bolt([clip, end.support], points, end.along, snap_first=True)
        pair.append(clip)
    if is_bolted:
        line = min(end.setback + standards.end_distance, pair[0].shape.bf - _NARROW_EDGE)
        structure.bolt([*pair, end.beam], [end.at(line, 0, row + stagger) for row in rows], end.left)


def _moment_plate_outline(end: BeamEnd, length: float) -> list[Corner]:
    """Return an outline that tapers from the column's width to the beam's, or else a rectangle."""
    half_root = round_up(end.support.shape.bf - _MOMENT_WELD_ROOM, 1) / 2
    half_tip = end.beam.shape.gauge / 2 + PLATE_EDGE
    if half_root <= half_tip + _MOMENT_LEAST_TAPER:
        return rectangle(0, -half_tip, length, half_tip)
    right = [Corner(0, -half_root), Corner(_MOMENT_ROOT_LENGTH, -half_root), Corner(length, -half_tip)]
    left = [Corner(corner.x, -corner.q) for corner in reversed(right)]
    return [*right, *left]
