"""What makes a piece hard to read from its drawing."""

import shapely

from steelenv.steel.corners import corners_of
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Element, Piece

DENSE = 8
"""Holes in one group, each within 6 inches of the next."""
MANY = 3


def difficulties(piece: Piece) -> set[str]:
    runs = [e.end - e.start for element in piece.elements for e in element.outline.edges if not e.radius]
    found = {
        "bent": bool(piece.bends),
        "dense": any(_largest_group(element) >= DENSE for element in piece.elements),
        "skew": any(min(abs(r.real), abs(r.imag), abs(abs(r.real) - abs(r.imag))) > 0.5 for r in runs),
        "many cuts": cuts(piece) >= MANY,
    }
    return {name for name, holds in found.items() if holds}


def is_hard(piece: Piece) -> bool:
    found = difficulties(piece)
    return "bent" in found or len(found) > 1


def burden(piece: Piece) -> int:
    """How much there is to read: each station and level of a hole, and each corner."""
    places = (len({h.x for h in e.holes}) + len({(h.q, h.diameter) for h in e.holes}) for e in piece.elements)
    return sum(places) + sum(len(element.outline.vertices) for element in piece.elements)


def cuts(piece: Piece) -> int:
    """Each bite out of an element's own rectangle. So a cope counts once, in the web."""
    outlines = (shapely.Polygon([c[:2] for c in corners_of(element.outline)]) for element in piece.elements)
    return sum(
        part.area > 1
        for each in outlines
        for part in shapely.get_parts(each.envelope.difference(each).buffer(0.01))
    )


def _largest_group(element: Element) -> int:
    points = shapely.MultiPoint([(hole.x, hole.q) for hole in element.holes])
    groups = shapely.get_parts(shapely.union_all(shapely.buffer(shapely.get_parts(points), 3.1 * INCH)))
    return max((int(shapely.get_num_geometries(points.intersection(group))) for group in groups), default=0)
