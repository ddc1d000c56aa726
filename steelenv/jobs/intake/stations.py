"""Lists the places that a sheet must dimension on a piece, and the datums from which a shop gives them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from steelenv.jobs.intake.letters import Bounds
from steelenv.steel.corners import Corner, corners_of
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.section import Kind, Slab
from steelenv.steel.tiers import DRAWING_LIMITS

SAME_STATION = 0.3
"""Places that are within this many millimetres are one, as an exporter has rounded them."""
_GROUP_GAP = 6.5 * INCH
"""Holes in a web that are further apart than this along it are two connections, each with its own rows."""
_SQUARE = 1e-3
"""A unit direction is along an axis if its other part is below this."""


@dataclass(frozen=True, eq=False)
class Stations:
    """Stations are the places of some features on one axis, which one chain of dimensions could give."""

    feature: str
    """A message calls each of them this, as in "holes in its web"."""
    is_lengthwise: bool
    places: tuple[float, ...]
    """They are in ascending order."""
    datums: dict[float, str]
    """These are the usual datums, with their names."""
    other_datums: tuple[float, ...]
    centre: float | None = None
    """Two places that lie evenly about this line may be given by the distance between them."""
    implied: frozenset[float] = frozenset()
    """A slope or a radius may fix these places, so they need no dimension."""


def stations_of(piece: Piece) -> list[Stations]:
    """Return the stations of a piece's holes and cuts. Like walls or flanges count once."""
    found = [*_lengthwise(piece)]
    seen = set()
    for slab, element in piece.placed():
        work = (slab.normal, element.contours, element.holes)
        if work not in seen:
            found += _crosswise(piece, slab, element)
        seen.add(work)
    return [stations for stations in found if stations.places]


def _lengthwise(piece: Piece) -> Iterator[Stations]:
    start, end = piece.ends
    others = (end, (start + end) / 2)
    hole_sets = {_distinct(hole.x for hole in element.holes): element for element in piece.elements}
    for places, element in hole_sets.items():
        implied = frozenset(places if _odd_edges(element) else ())
        feature = f"holes in its {element.name}"
        yield Stations(feature, True, places, {start: "start"}, others, implied=implied)
    if barrel := piece.barrel:
        yield Stations("holes", True, _distinct(hole.x for hole in barrel.holes), {start: "start"}, others)

    # A cut that slopes through one element ends the others at places that follow from their thicknesses.
    slopes = {
        element.name: [box[::2] for box in _odd_edges(element, with_bevels=False)]
        for element in piece.elements
    }
    cuts = []
    for element in piece.elements:
        spans = [span for name, spans in slopes.items() if name != element.name for span in spans]
        cuts += [
            corner.x
            for corner in _corners(element)
            if not any(_is_within(corner.x, span, -SAME_STATION) for span in spans)
        ]
    cuts += [slot.root for slot in barrel.end_slots] if barrel else []
    places = _distinct(x for x in cuts if not _is_at(x, (start, end)))
    spans = [box[::2] for element in piece.elements for box in _odd_edges(element)]
    implied = frozenset(x for x in places if any(_is_within(x, span) for span in spans))
    yield Stations("a cut", True, places, {start: "start", end: "far end"}, others, implied=implied)


def _crosswise(piece: Piece, slab: Slab, element: Element) -> Iterator[Stations]:
    low, high = element.outline.bounds[1::2] if piece.kind is Kind.PLATE else slab.span
    centre = (low + high) / 2
    surfaces = [
        level
        for other in piece.section.slabs
        if other.normal == slab.across
        for level in (other.low, other.high)
    ]
    others = (low, high, centre, *surfaces)
    edges = {high: "edge", low: "edge"}
    if slab.name == "web":
        hole_datums, groups = {high: "top"}, _connections(element.holes)
    else:
        hole_datums, groups = edges, [list(element.holes)]
        if piece.kind is Kind.ANGLE:
            hole_datums = {low: "heel"}
        elif piece.kind in (Kind.BEAM, Kind.TUBE):
            hole_datums = {centre: "centre line"}
    odd_edges = _odd_edges(element)
    for holes in groups:
        places = _distinct(hole.q for hole in holes)
        implied = frozenset(places if odd_edges else ())
        is_even = all(
            _is_at(a + b, [2 * centre], SAME_STATION) for a, b in zip(places, places[::-1], strict=True)
        )
        datums = hole_datums | {centre: "centre line"} if is_even else hole_datums
        yield Stations(f"holes in its {slab.name}", False, places, datums, others, centre, implied)

    cut_datums = hole_datums | edges if centre in hole_datums else edges
    middle = sum(piece.ends) / 2
    corners = [
        corner for corner in _corners(element) if not _is_at(corner.q, (low, high, *surfaces), SAME_STATION)
    ]
    spans = [box[1::2] for box in odd_edges]
    # A cut that is flush with a surface may be given a little clearance.
    spans += [
        (level - DRAWING_LIMITS.outline, level + DRAWING_LIMITS.outline) for level in (low, high, *surfaces)
    ]
    for is_at_start in (True, False):
        places = _distinct(corner.q for corner in corners if (corner.x < middle) == is_at_start)
        implied = frozenset(q for q in places if any(_is_within(q, span) for span in spans))
        yield Stations(f"a cut in its {slab.name}", False, places, cut_datums, others, centre, implied)


def _corners(element: Element) -> list[Corner]:
    return [corner for contour in element.contours for corner in corners_of(contour)]


def _odd_edges(element: Element, with_bevels: bool = True) -> list[Bounds]:
    """Return the box of each edge that slopes, has a bevel, or is an arc that rounds no square corner."""
    boxes = []
    for edge in (edge for contour in element.contours for edge in contour.edges):
        heading = edge.heading(0)
        is_square = min(abs(heading.real), abs(heading.imag)) < _SQUARE
        is_plain = not edge.radius or abs(abs(edge.sweep) - math.pi / 2) < _SQUARE
        if (with_bevels and edge.bevels) or not (is_square and is_plain):
            reach = max([abs(edge.radius), *(bevel.setback for bevel in edge.bevels)])
            xs, qs = (edge.start.real, edge.end.real), (edge.start.imag, edge.end.imag)
            boxes.append((min(xs) - reach, min(qs) - reach, max(xs) + reach, max(qs) + reach))
    return boxes


def _connections(holes: Iterable[Hole]) -> list[list[Hole]]:
    groups: list[list[Hole]] = []
    for hole in sorted(holes, key=lambda hole: hole.x):
        if not groups or hole.x - groups[-1][-1].x > _GROUP_GAP:
            groups.append([])
        groups[-1].append(hole)
    return groups


def _distinct(places: Iterable[float]) -> tuple[float, ...]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > SAME_STATION:
            kept.append(place)
    return tuple(kept)


def _is_at(place: float, others: Iterable[float], tolerance: float = DRAWING_LIMITS.outline) -> bool:
    return any(abs(place - other) <= tolerance for other in others)


def _is_within(place: float, span: tuple[float, float], margin: float = SAME_STATION) -> bool:
    return span[0] - margin <= place <= span[1] + margin
