"""Says whether a reading is close enough to its key, without building either.

Listing a job's tasks must need no sandbox, so this stands in for the verifier there. It is the stricter of
the two: it tries one placement only, and adds a bevel's error to its outline's.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import shapely
from shapely import affinity

from steelenv.drawings.barrels import squared_up
from steelenv.drawings.cleaning import with_openings_as_holes
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.families.modelling.fairness.read_back import Reading
from steelenv.steel.barrel import direction
from steelenv.steel.contour import Bevel, Edge, Side
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.plan import blank, breaks_edge, coordinate_rows, trace
from steelenv.steel.round_work import barrel_of
from steelenv.steel.section import Kind
from steelenv.steel.tiers import DRAWING_LIMITS

_VOLUME_SHARE = 0.02
"""This is less than the verifier's 3 %, since the sum here leaves out holes and bevels."""
_SAME_SINK = 0.5
"""The verifier lets this many millimetres of steel stand in a countersink."""
_POINTS_PER_EDGE = 4
_TOO_SMALL = "it is too small for a sheet's rounding, which changes its volume"


def require_close(reading: Reading, key: Piece) -> None:
    """Raise `UnfairError` unless the piece that was read is within a drawing's limits of the key."""
    read = reading.piece
    if reading.is_mirrored or read.kind is not key.kind:
        raise UnfairError("the sheet shows another hand or another kind of piece")
    if key.barrel:
        _require_same_barrel(read, squared_up(key))
        return
    # A reading starts at x = 0, and a plate's at y = 0 too.
    origin = complex(key.ends[0], key.elements[0].outline.bounds[1] if key.kind is Kind.PLATE else 0)
    for (slab, one), (key_slab, other) in zip(read.placed(), key.placed(), strict=True):
        _require_within(
            abs(slab.thickness - key_slab.thickness), DRAWING_LIMITS.thickness, "thickness", one.name
        )
        _require_same_element(with_openings_as_holes(one), with_openings_as_holes(other), origin)
    if abs(_volume(read) / _volume(key) - 1) > _VOLUME_SHARE:
        raise UnfairError(_TOO_SMALL)


def _require_same_element(read: Element, key: Element, origin: complex) -> None:
    steel, key_steel = blank(read), blank(key)
    if not steel.is_valid:
        raise UnfairError(f"the outline of the {read.name} crosses itself, once its sizes are rounded")
    moved = affinity.translate(steel, origin.real, origin.imag)
    gap = shapely.hausdorff_distance(moved.boundary, key_steel.boundary, densify=1 / _POINTS_PER_EDGE)
    _require_within(gap, DRAWING_LIMITS.outline, "outline", read.name)
    bevel_gaps = [*_bevel_gaps(read, key, origin), *_bevel_gaps(key, read, -origin)]
    _require_within(gap + max(bevel_gaps, default=0), DRAWING_LIMITS.outline, "bevel", read.name)

    if len(read.holes) != len(key.holes):
        raise UnfairError(f"the sheet gives the {read.name} {len(read.holes)} holes, not {len(key.holes)}")
    unpaired = list(read.holes)
    for hole in key.holes:
        partner = min(unpaired, key=lambda other: _unlikeness(other, hole, origin))
        unpaired.remove(partner)
        _require_within(
            abs(partner.centre + origin - hole.centre), DRAWING_LIMITS.position, "hole", read.name
        )
        _require_same_size(partner, hole, read.name)
        if breaks_edge(partner, steel) != breaks_edge(hole, key_steel):
            raise UnfairError(f"rounding decides whether a hole breaks the edge of the {read.name}")


def _unlikeness(read: Hole, key: Hole, origin: complex) -> float:
    """Two holes may share a centre, as a counterbore and its hole do, so their sizes count too."""
    return abs(read.centre + origin - key.centre) + abs(read.diameter - key.diameter)


def _require_same_size(read: Hole, key: Hole, where: str) -> None:
    _require_within(abs(read.diameter - key.diameter), DRAWING_LIMITS.diameter, "hole's size", where)
    slot_gap = 2 * min(abs(read.reach - key.reach), abs(read.reach + key.reach))
    _require_within(slot_gap, DRAWING_LIMITS.position, "slot", where)
    for side in Side:
        gap = abs(_blind_depth(read, side) - _blind_depth(key, side))
        is_same_kind = bool(_blind_depth(read, side)) == bool(_blind_depth(key, side))
        _require_within(gap if is_same_kind else math.inf, DRAWING_LIMITS.outline, "blind hole", where)
        gap = abs(_cone(read, side) - _cone(key, side))
        _require_within(gap, _SAME_SINK, "countersink", where)


def _blind_depth(hole: Hole, side: Side) -> float:
    return hole.blind.depth if hole.blind and hole.blind.side is side else 0.0


def _cone(hole: Hole, side: Side) -> complex:
    """Return how far a countersink on that side widens the hole's radius, and how deep it goes."""
    sinks = [sink for sink in hole.countersinks if sink.side is side]
    return sum(complex((sink.diameter - hole.diameter) / 2, sink.cone_depth(hole.diameter)) for sink in sinks)


def _bevel_gaps(one: Element, other: Element, shift: complex) -> Iterator[float]:
    """Yield how far each of one element's bevels is from that on the other's nearest edge."""
    others = [edge for contour in other.contours for edge in contour.edges]
    for edge in (edge for contour in one.contours for edge in contour.edges if edge.bevels):
        partner = _nearest_edge(others, edge.at(0.5) + shift)
        for bevel in edge.bevels:
            none = replace(bevel, depth=0)
            yield _slope_gap(bevel, next((each for each in partner.bevels if each.side is bevel.side), none))


def _nearest_edge(edges: Sequence[Edge], point: complex) -> Edge:
    lines = [shapely.linestrings(coordinate_rows([*trace(edge), edge.end])) for edge in edges]
    return edges[int(shapely.distance(lines, shapely.Point(point.real, point.imag)).argmin())]


def _slope_gap(one: Bevel, other: Bevel) -> float:
    """Return how far the ends of the second bevel's slope are from the first's, square to it."""
    angle = math.radians(one.angle)
    return max(
        abs(one.setback - other.setback) * math.cos(angle), abs(one.depth - other.depth) * math.sin(angle)
    )


def _require_same_barrel(read: Piece, key: Piece) -> None:
    """Compare two pipes or rods that are turned alike."""
    ours, theirs = barrel_of(read), barrel_of(key)
    radius, start, where = key.section.depth / 2, key.ends[0], str(key.kind)
    for one, other in zip(ours.ends, theirs.ends, strict=True):
        on_axis = one.x_at(0, radius) + start - other.x_at(0, radius)
        gap = abs(on_axis) + abs(one.slope - other.slope) * radius
        _require_within(gap, DRAWING_LIMITS.outline, "end", where)
    if abs(read.length / key.length - 1) > _VOLUME_SHARE:
        raise UnfairError(_TOO_SMALL)
    if (len(ours.holes), len(ours.end_slots)) != (len(theirs.holes), len(theirs.end_slots)):
        raise UnfairError(f"the sheet gives the {where} other holes or slots than it has")

    def apart(turn: float, other_turn: float) -> float:
        ways = (1, -1) if key.kind is Kind.ROD else (1,)
        return radius * min(abs(direction(turn) - way * direction(other_turn)) for way in ways)

    for hole in theirs.holes:
        gaps = [
            math.hypot(each.x + start - hole.x, apart(each.turn, hole.turn)) + abs(each.travel - hole.travel)
            for each in ours.holes
            if abs(each.diameter - hole.diameter) <= DRAWING_LIMITS.diameter
        ]
        _require_within(min(gaps, default=math.inf), DRAWING_LIMITS.position, "hole", where)
    for slot in theirs.end_slots:
        gaps = [
            math.hypot(
                each.root + start - slot.root, apart(each.turn, slot.turn) + abs(each.width - slot.width)
            )
            for each in ours.end_slots
            if (each.end, each.is_rounded) == (slot.end, slot.is_rounded)
        ]
        _require_within(min(gaps, default=math.inf), DRAWING_LIMITS.outline, "slot", where)


def _volume(piece: Piece) -> float:
    return sum(slab.thickness * element.outline.area for slab, element in piece.placed())


def _require_within(gap: float, limit: float, feature: str, where: str) -> None:
    if gap > limit:
        amount = f" by {gap:.2f} mm" if math.isfinite(gap) else ""
        raise UnfairError(f"the sheet is wrong{amount} for the {where}: its {feature}")
