"""Frames a rafter: a beam that follows the roof's slope, between two girders or two columns."""

import math
from dataclasses import dataclass

import numpy as np

from steelenv.jobs.generator import cuts
from steelenv.jobs.generator.bolts import short_slot
from steelenv.jobs.generator.connections import CUT_CLEARANCE, PLATE_EDGE, fitting_thickness
from steelenv.jobs.generator.fills import add_web_fills
from steelenv.jobs.generator.parts import (
    EPSILON,
    DraftPart,
    InchShape,
    Z,
    down_to,
    nearest_sixteenth,
    rectangle,
)
from steelenv.jobs.generator.sloped.columns import face_distance, half_width
from steelenv.jobs.generator.sloped.ends import FILL_THICKNESSES, SLOTTED_CHANCE
from steelenv.jobs.generator.structure import ShopStandards, Structure
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import round_up

# These odds are chosen for variety.
_PLUMB_CUT_CHANCE = 0.6
_PLUMB_HOLES_CHANCE = 0.6
_FILL_CHANCE = 0.25

_LEAST_HOLE_STEP = 1 / 8
"""Holes go on a plumb line only if each is then more than this many inches along from the last."""
_LEAST_ROWS = 2


@dataclass(frozen=True)
class Seat:
    """A seat is what carries one end of a rafter, and the work point there."""

    support: DraftPart
    point: Floats


@dataclass(frozen=True)
class _RafterEnd:
    """Describes one end. Stations run into the rafter from the work point, and depths down from its top."""

    seat: Seat
    along: Floats
    up: Floats
    face: float
    """The support's face is this far from the work point, in plan."""
    cope_depth: float
    """It is 0 at a column."""

    @property
    def level(self) -> Floats:
        """Return the direction into the rafter, in plan."""
        return np.asarray((self.along - self.along[2] * Z) / self.up[2])

    @property
    def slope(self) -> float:
        """Return how far the rafter rises for each inch away from the support."""
        return float(self.along[2] / self.up[2])

    def at(self, station: float, depth: float) -> Floats:
        return np.asarray(self.seat.point + station * self.along - depth * self.up)

    def station_of_plumb(self, distance: float, depth: float) -> float:
        """Return the station, at a depth, of the plumb line that is this far from the work point."""
        return float(distance / self.up[2] - depth * self.slope)


def frame_rafter(structure: Structure, shape: InchShape, low: Seat, high: Seat) -> DraftPart:
    """Add a rafter with a tab at each end, and return it. Its ends are cut plumb, or left square."""
    standards = structure.standards
    span = float(np.linalg.norm(high.point - low.point))
    along = (high.point - low.point) / span
    up = (Z - along[2] * along) / math.sqrt(1 - along[2] ** 2)
    ends = [
        _rafter_end(standards, shape, seat, inward, up) for seat, inward in ((low, along), (high, -along))
    ]
    is_plumb = structure.chance(_PLUMB_CUT_CHANCE)
    has_clear_step = standards.pitch * ends[0].slope > _LEAST_HOLE_STEP + EPSILON
    has_plumb_holes = is_plumb and has_clear_step and structure.chance(_PLUMB_HOLES_CHANCE)

    start_tip, finish_tip = (_tip(standards, shape, end, is_plumb) for end in ends)
    length = down_to(span - start_tip - finish_tip, 1 / 16)
    origin = ends[0].at(start_tip, shape.d)
    rafter = structure.add(DraftPart.bar(shape, origin, x=along, z=up, length=length, role="BEAM"))
    rafter.work_points = (low.point, high.point)
    for index, end, tip in zip(
        (cuts.START, cuts.FINISH), ends, (start_tip, span - start_tip - length), strict=True
    ):
        end.seat.support.carried.append((rafter, end.seat.point))
        if end.cope_depth:
            _cope(standards, rafter, index, end, tip)
        if is_plumb:
            _cut_plumb(rafter, end, tip)
        _add_tab(structure, rafter, end, _holes(standards, shape, end, tip, is_plumb, has_plumb_holes))
    return rafter


def _rafter_end(
    standards: ShopStandards, shape: InchShape, seat: Seat, along: Floats, up: Floats
) -> _RafterEnd:
    support = seat.support
    if support.role == "COLUMN":
        return _RafterEnd(seat, along, up, face=face_distance(support, along), cope_depth=0)
    # The tip of the girder's flange lies deeper in a rafter that rises away from it.
    sunk = max(float(along[2] / up[2]), 0) * support.shape.bf / 2
    depth = round_up(max(shape.k, support.shape.k) + sunk, standards.cope_step)
    return _RafterEnd(seat, along, up, face=support.shape.tw / 2, cope_depth=depth)


def _tip(standards: ShopStandards, shape: InchShape, end: _RafterEnd, is_plumb: bool) -> float:
    """Return the station of the steel's long point. At a column's web, it stays outside the flanges."""
    support = end.seat.support
    reach = half_width(support, end.along) if support.role == "COLUMN" else end.face
    stations = [end.station_of_plumb(reach + standards.setback, depth) for depth in (end.cope_depth, shape.d)]
    return round_up(min(stations) if is_plumb else max(stations), 1 / 16)


def _cope(standards: ShopStandards, rafter: DraftPart, index: int, end: _RafterEnd, tip: float) -> None:
    clear = end.seat.support.shape.bf / 2 + CUT_CLEARANCE
    back = max(end.station_of_plumb(clear, depth) for depth in (0, end.cope_depth))
    cuts.cope(rafter, cuts.TOP, index, round_up(back - tip, standards.cope_step), end.cope_depth)


def _long_point_depth(shape: InchShape, end: _RafterEnd) -> float:
    return shape.d if end.slope > 0 else end.cope_depth


def _cut_plumb(rafter: DraftPart, end: _RafterEnd, tip: float) -> None:
    """Saw the end through its long point. The cut's offset is rounded to a sixteenth."""
    height = rafter.shape.d - end.cope_depth
    slope = nearest_sixteenth(height * end.slope) / height
    outward = (slope * end.up - end.along) / math.hypot(1, slope)
    rafter.saw(end.at(tip, _long_point_depth(rafter.shape, end)), outward)


def _holes(
    standards: ShopStandards,
    shape: InchShape,
    end: _RafterEnd,
    tip: float,
    is_plumb: bool,
    on_plumb_line: bool,
) -> list[tuple[float, float]]:
    """Return the station and the depth of each hole, the top one first."""
    room = shape.d - shape.k - standards.first_row - standards.edge_distance
    count = max(int(room / standards.pitch + EPSILON) + 1, _LEAST_ROWS)
    depths = [standards.first_row + row * standards.pitch for row in range(count)]
    lean = end.slope if is_plumb else 0.0
    cut_back = [(_long_point_depth(shape, end) - depth) * lean for depth in depths]
    if on_plumb_line:
        first = tip + round_up(cut_back[0], 1 / 16) + standards.end_distance
        return [(first - (depth - depths[0]) * lean, depth) for depth in depths]
    line = tip + round_up(max(cut_back), 1 / 4) + standards.end_distance
    return [(line, depth) for depth in depths]


def _add_tab(
    structure: Structure, rafter: DraftPart, end: _RafterEnd, holes: list[tuple[float, float]]
) -> None:
    """Add a tab that is square to its line of holes. If that is not plumb, its welded edge slopes."""
    standards = structure.standards
    (line, top), (last_line, bottom) = holes[0], holes[-1]
    points = [end.at(station, depth) for station, depth in holes]
    edge, fill = standards.edge_distance, 0.0
    if abs(line - last_line) > EPSILON:
        forward, origin = end.level, points[0]
        to_face = float((origin - end.seat.point) @ forward) - end.face
        height = nearest_sixteenth(float(points[0][2] - points[-1][2]))
        corners = rectangle(-to_face, -height - edge, round_up(to_face + PLATE_EDGE, 0.25) - to_face, edge)
    else:
        forward, origin = end.along, end.seat.point
        top, bottom = top - edge, bottom + edge
        at_top, at_bottom = (end.station_of_plumb(end.face, depth) for depth in (top, bottom))
        heel = min(at_top, at_bottom)
        toe = heel + round_up(line + PLATE_EDGE - heel, 0.25)
        corners = [Corner(at_bottom, -bottom), Corner(toe, -bottom), Corner(toe, -top), Corner(at_top, -top)]
        if structure.chance(_FILL_CHANCE):
            fill = structure.pick(*FILL_THICKNESSES)

    right = np.cross(end.level, Z)
    thickness, stand_off = fitting_thickness(standards, rafter.shape), rafter.shape.tw / 2 + fill
    origin = origin + structure.pick(stand_off, -stand_off - thickness) * right
    tab = DraftPart.plate(thickness, corners, origin, x=forward, z=right, role="TAB")
    structure.add(tab, on=end.seat.support)
    fills = add_web_fills(structure, rafter, points, fill) if fill else []
    slots = short_slot(standards.bolt, forward) if structure.chance(SLOTTED_CHANCE) else None
    structure.bolt([tab, *fills, rafter], points, right, first_holes=slots)
