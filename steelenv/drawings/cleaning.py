"""This module takes an exporter's noise out of a piece, so that its sheet has no dimension of nothing.

The read-back compares a sheet with the piece as it was given, so nothing that is lost here goes unnoticed.
"""

import cmath
import math
from collections.abc import Iterable
from dataclasses import replace

from steelenv.drawings.outlines import SAME_STATION, is_circle
from steelenv.drawings.prisms import real_bevels
from steelenv.steel.contour import Contour, Edge, Vertex, tidy
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.section import Kind

_NOISE = 0.4
"""Coordinates within this many millimetres are drawn as one. It is less than a dimension's rounding."""
_STRAIGHT_ON = 1e-4
"""Two edges that turn by fewer radians than this are one."""


def cleaned(piece: Piece) -> Piece:
    """Return the piece with like coordinates made equal, and with round openings and slots as holes."""
    piece = replace(piece, elements=tuple(map(with_openings_as_holes, piece.elements)))
    xs = _Stations(map(tidy, piece.ends))
    qs = {"y": _Stations([]), "z": _Stations([])}
    for slab, element in piece.placed():
        _, low, _, high = element.outline.bounds
        if piece.kind is Kind.PLATE:
            qs[slab.across].add([tidy(low), tidy(high)])
        else:
            qs[slab.across].add([*slab.span, sum(slab.span) / 2])
            qs[slab.normal].add([slab.low, slab.high])
    # The ends of arcs come next, since an arc whose end is moved is no longer tangent.
    for slab, element in piece.placed():
        arcs = [edge for contour in element.contours for edge in contour.edges if edge.radius]
        xs.add(point.real for arc in arcs for point in (arc.start, arc.end))
        qs[slab.across].add(point.imag for arc in arcs for point in (arc.start, arc.end))
    elements = [_cleaned_element(element, xs, qs[slab.across]) for slab, element in piece.placed()]
    return replace(piece, elements=tuple(elements))


def with_openings_as_holes(element: Element) -> Element:
    """Return the element with a hole for each opening that is a plain circle or a slot, as it is graded."""
    holes = {opening: _as_hole(opening) for opening in element.openings}
    return replace(
        element,
        openings=tuple(opening for opening, hole in holes.items() if hole is None),
        holes=(*element.holes, *(hole for hole in holes.values() if hole)),
    )


def _as_hole(opening: Contour) -> Hole | None:
    if any(real_bevels(edge) for edge in opening.edges):
        return None
    arcs = [edge for edge in opening.edges if edge.radius]
    if is_circle(opening):
        centre = arcs[0].centre
        return Hole(tidy(centre.real), tidy(centre.imag), tidy(2 * abs(arcs[0].start - centre)))
    if (
        len(opening.edges) != 4
        or len(arcs) != 2
        or not all(arc.is_half_circle and arc.radius > 0 for arc in arcs)
    ):
        return None
    first, second = arcs
    travel = second.centre - first.centre
    is_straight = abs(first.end + travel - second.start) < 2 * SAME_STATION
    if not is_straight or abs(cmath.phase(travel / first.heading(1))) > SAME_STATION:
        return None
    middle = first.centre + travel / 2
    angle = round(math.degrees(cmath.phase(travel)), 2) % 180
    return Hole(tidy(middle.real), tidy(middle.imag), 2 * first.radius, tidy(abs(travel)), angle)


class _Stations:
    """These are the coordinates along one axis that have been met so far."""

    def __init__(self, values: Iterable[float]) -> None:
        self._values = list(values)

    def add(self, values: Iterable[float]) -> None:
        for value in values:
            self.nearest(value)

    def nearest(self, value: float) -> float:
        """Return the station that the value stands for, which is a new one if none is near."""
        station = min(self._values, key=lambda known: abs(known - value), default=math.inf)
        if abs(station - value) < _NOISE:
            return station
        self._values.append(value)
        return value


def _cleaned_element(element: Element, xs: _Stations, qs: _Stations) -> Element:
    outline, *openings = (_cleaned_contour(contour, xs, qs) for contour in element.contours)
    holes = [
        replace(hole, x=xs.nearest(hole.x), q=qs.nearest(hole.q), angle=round(hole.angle, 1) % 180)
        for hole in element.holes
    ]
    holes.sort(key=lambda hole: (hole.x, hole.q))
    return replace(element, outline=outline, openings=tuple(openings), holes=tuple(holes))


def _cleaned_contour(contour: Contour, xs: _Stations, qs: _Stations) -> Contour:
    if is_circle(contour):
        return contour
    edges: list[Edge] = []
    for edge in contour.edges:
        start, end = (complex(xs.nearest(at.real), qs.nearest(at.imag)) for at in (edge.start, edge.end))
        if start == end:
            continue
        radius = (
            tidy(math.copysign(abs(end - start) / 2, edge.radius)) if edge.is_half_circle else edge.radius
        )
        moved = Edge(start, end, radius, tuple(real_bevels(edge)))
        if edges and _runs_straight_on(edges[-1], moved):
            moved = replace(moved, start=edges.pop().start)
        edges.append(moved)
    if len(edges) < 2:
        return contour
    return Contour(
        tuple(Vertex(edge.start.real, edge.start.imag, edge.radius, edge.bevels) for edge in edges)
    )


def _runs_straight_on(first: Edge, second: Edge) -> bool:
    if first.radius or second.radius or first.bevels != second.bevels:
        return False
    return abs(cmath.phase(second.heading(0) / first.heading(0))) < _STRAIGHT_ON
