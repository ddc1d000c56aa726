"""Reads the BO block, which gives holes, slots, blind holes, countersinks and centre marks."""

import cmath
import math
from dataclasses import dataclass, field, replace

from steelenv.errors import NC1Error, UnsupportedNC1Error
from steelenv.nc1.faces import FaceRow, NC1Face
from steelenv.nc1.lines import MAX_NUMBER, DataRow
from steelenv.steel.contour import Contour, Vertex, tidy
from steelenv.steel.piece import Blind, Countersink, Hole, Scribe
from steelenv.steel.section import Section

LEAST_LAND = 0.05
"""Bevels or countersinks that leave less square wall than this take the whole thickness."""

_DEPTH_ROUNDING = 0.005
"""A depth this close to the thickness is the thickness, written to 0.01 mm."""
_SAME_CENTRE = 0.05
"""A countersink belongs to the hole whose centre is this close, which allows for rounding in both rows."""
_DRILL_OVERRUN = 0.5
"""A depth may pass the element's far surface by this much and still mean only a through hole."""

# The letter after q gives the type of the hole. A plain hole has none.
_CENTRE_MARK = "m"
_COUNTERSINK = "s"
_THREADS = ("g", "l")


@dataclass
class Nc1Drilling:
    """What the BO rows put on one element. Holes and openings map to the lines that gave them."""

    holes: dict[Hole, int] = field(default_factory=dict)
    openings: dict[Contour, int] = field(default_factory=dict)
    centre_marks: list[Scribe] = field(default_factory=list)


@dataclass(frozen=True)
class HoleRow:
    """A row of a BO block, in the file's frame."""

    face: NC1Face
    line: int
    type_letter: str
    point: complex
    """For a slot, this is the centre of its first end."""
    diameter: float
    depth: float
    is_slot: bool
    travel: complex
    """A slot's last centre is this far from its first, before the slot is turned by the angle."""
    angle: float

    @property
    def is_blind(self) -> bool:
        return 0 < self.depth < self.face.slab.thickness - _DEPTH_ROUNDING

    @property
    def is_centre_mark(self) -> bool:
        is_rectangle = self.is_slot and self.travel.real and self.travel.imag
        return not is_rectangle and (self.type_letter == _CENTRE_MARK or not tidy(self.diameter))

    @property
    def placed_point(self) -> tuple[float, float]:
        """Return the point in the piece's frame."""
        return self.face.place(self.point.real, self.point.imag)


def read_drilling(rows: list[FaceRow], section: Section) -> Nc1Drilling:
    """Read all the BO rows of one element."""
    drilling = Nc1Drilling()
    # Countersinks come last, since each needs its hole.
    for face, data in sorted(rows, key=lambda each: each.row.q_letter == _COUNTERSINK):
        row = parse_hole_row(face, data)
        if row.type_letter == _COUNTERSINK:
            _add_countersink(drilling, row)
        elif row.is_slot and row.travel.real and row.travel.imag:
            drilling.openings.setdefault(_rounded_rectangle(row), row.line)
        elif row.is_centre_mark:
            drilling.centre_marks.append(Scribe(side=face.near, points=(Vertex(*row.placed_point),)))
        else:
            hole = _hole(row)
            if _reaches_another_element(hole, row.depth, face, section):
                cause = f"holes drilled on past the {face.slab.name} into more steel are not supported"
                raise UnsupportedNC1Error(cause, row.line)
            drilling.holes.setdefault(hole, row.line)
    return drilling


def parse_hole_row(face: NC1Face, row: DataRow) -> HoleRow:
    """Read one row of a BO block."""
    # The letter l marks a slot. It follows the depth, or the diameter if the depth is left out.
    is_slot = "l" in row.letters[2:4]
    if row.letters[2] == "l":
        x, q, diameter, width, height, angle, _ = row.padded(7)
        depth = 0.0
    else:
        x, q, diameter, depth, width, height, angle = row.padded(7)
    if row.q_letter in _THREADS:
        raise UnsupportedNC1Error("threaded holes are not supported", row.line.number)
    if row.q_letter not in ("", _CENTRE_MARK, _COUNTERSINK) or "".join(row.letters[2:]) not in ("", "l"):
        raise row.line.error(f"the letters '{''.join(row.letters[1:])}' have no meaning in a hole")
    if min(diameter, depth) < 0 or max(map(abs, row.numbers)) > MAX_NUMBER:
        raise row.line.error(f"a hole's diameter and depth must be from 0 to {MAX_NUMBER:,}")
    if not is_slot and (width or height):
        raise row.line.error("a slot's sizes are given without the letter l that marks a slot")
    return HoleRow(
        face=face,
        line=row.line.number,
        type_letter=row.q_letter,
        point=complex(x, q),
        diameter=diameter,
        depth=depth,
        is_slot=is_slot,
        travel=complex(width, height),
        angle=angle,
    )


def _hole(row: HoleRow) -> Hole:
    """Return the round hole, or the slot that travels one way, that a row gives."""
    travel = row.travel * cmath.rect(1, math.radians(row.angle))
    middle = row.point + travel / 2
    x, q = row.face.place(middle.real, middle.imag)
    angle = 0.0
    if travel:
        # It is rounded first, so that a hair under 0 does not become 180.
        direction = tidy(row.face.sense * math.degrees(cmath.phase(travel)))
        angle = tidy(direction % 180)
    blind = Blind(side=row.face.near, depth=tidy(row.depth)) if row.is_blind else None
    return Hole(x=x, q=q, diameter=tidy(row.diameter), travel=tidy(abs(travel)), angle=angle, blind=blind)


def _reaches_another_element(hole: Hole, depth: float, face: NC1Face, section: Section) -> bool:
    """Say whether a hole of this depth goes through its own element and on into another."""
    slab = face.slab
    depth -= _DRILL_OVERRUN
    if depth <= slab.thickness:
        return False
    # Past its own element, the drill runs between these two levels.
    drill_low, drill_high = sorted((slab.level(face.near.other), slab.level(face.near, depth)))
    half_width = hole.diameter / 2 + abs(hole.reach.imag)
    for other in section.slabs:
        if other == slab:
            continue
        if other.normal == slab.normal:
            low, high = other.low, other.high
        elif abs(hole.q - other.middle) < half_width + other.thickness / 2:
            low, high = other.span
        else:
            continue
        if low < drill_high and drill_low < high:
            return True
    return False


def _add_countersink(drilling: Nc1Drilling, row: HoleRow) -> None:
    sink = Countersink(
        side=row.face.near, diameter=tidy(row.diameter), angle=tidy(row.angle), depth=tidy(row.depth)
    )
    if row.is_slot or not 0 < sink.angle < 180:
        raise UnsupportedNC1Error("counterbores are not supported", row.line)
    hole = _round_hole_at(drilling, complex(*row.placed_point))
    if hole is None or hole.diameter >= sink.diameter:
        raise NC1Error("a countersink needs a smaller round hole at the same place", row.line)
    sinks = tuple(sorted({*hole.countersinks, sink}))
    total_depth = sum(each.cone_depth(hole.diameter) for each in sinks)
    if hole.blind or total_depth > row.face.slab.thickness - LEAST_LAND:
        cause = "countersinks on a blind hole, or through the whole thickness, are not supported"
        raise UnsupportedNC1Error(cause, row.line)
    # The dictionary is made again so that the hole keeps its place in the order.
    countersunk = replace(hole, countersinks=sinks)
    drilling.holes = {(countersunk if each is hole else each): line for each, line in drilling.holes.items()}


def _round_hole_at(drilling: Nc1Drilling, centre: complex) -> Hole | None:
    for hole in drilling.holes:
        if abs(hole.centre - centre) < _SAME_CENTRE and not hole.travel:
            return hole
    return None


def _rounded_rectangle(row: HoleRow) -> Contour:
    """Return the opening that a slot makes if it travels both ways."""
    if row.is_blind:
        raise UnsupportedNC1Error("blind rectangular pockets are not supported", row.line)
    radius = row.diameter / 2
    x0, x1 = sorted((0, row.travel.real))
    q0, q1 = sorted((0, row.travel.imag))
    # Going anticlockwise, each corner's arc starts in this direction from its centre.
    corners = {complex(x1, q0): -1j, complex(x1, q1): 1, complex(x0, q1): 1j, complex(x0, q0): -1}
    offsets = []
    for centre, direction in corners.items():
        offsets.append((centre + radius * direction, radius))
        if radius:
            offsets.append((centre + radius * direction * 1j, 0))
    rotation = cmath.rect(1, math.radians(row.angle))
    points = []
    for offset, arc_radius in offsets:
        point = row.point + offset * rotation
        x, q = row.face.place(point.real, point.imag)
        points.append((x, q, row.face.sense * arc_radius))
    return Contour.of(points)
