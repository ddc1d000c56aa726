"""Measures how hard a piece is to read from its drawing."""

import shapely

from steelenv.steel.inches import INCH
from steelenv.steel.piece import Element, Piece
from steelenv.steel.plan import polygon

# These two are the benchmark's own definition of a hard piece.
_DENSE_GROUP = 8
"""A group of at least this many holes is dense."""
_MANY_CUTS = 3

_GROUP_RADIUS = 3.1 * INCH
"""Holes are in one group if circles of this radius round them touch, so a pitch of 6 inches is within it."""
_SKEW_TOLERANCE = 0.5
"""An edge that ends within this many millimetres of square, or of 45 degrees, is not skewed."""
_LEAST_CUT_AREA = 1
"""A smaller cut, in square millimetres, is only rounding."""
_CUT_MERGE_DISTANCE = 0.01
"""Cuts are grown by this many millimetres, so that two which meet at a point count as one."""


def difficulties(piece: Piece) -> set[str]:
    """Return the name of each thing that makes the piece hard."""
    found = set()
    if piece.bends:
        found.add("bent")
    if any(_largest_hole_group(element) >= _DENSE_GROUP for element in piece.elements):
        found.add("dense")
    if any(_has_skewed_edge(element) for element in piece.elements):
        found.add("skew")
    if piece.barrel and any(sawn.angle not in (0, 45) for sawn in piece.barrel.ends):
        found.add("skew")
    if count_cuts(piece) >= _MANY_CUTS:
        found.add("many cuts")
    return found


def is_hard(piece: Piece) -> bool:
    """Return whether the piece is bent, or has two other difficulties."""
    found = difficulties(piece)
    return "bent" in found or len(found) > 1


def count_dimensions(piece: Piece) -> int:
    """Return how much there is to read: each station of holes, each line of holes, and each vertex."""
    if piece.barrel:
        # Each end is one number and a mitre two more. An end slot has a turn, a width and a depth.
        mitres = sum(bool(sawn.angle) for sawn in piece.barrel.ends)
        places = {hole.x for hole in piece.holes} | {(hole.q, hole.diameter) for hole in piece.holes}
        return 2 + 2 * mitres + len(places) + 3 * len(piece.barrel.end_slots)
    count = 0
    for element in piece.elements:
        stations = {hole.x for hole in element.holes}
        lines = {(hole.q, hole.diameter) for hole in element.holes}
        count += len(stations) + len(lines) + len(element.outline.vertices)
    return count


def count_cuts(piece: Piece) -> int:
    """Return the number of cuts out of the elements' bounding rectangles.

    A cope counts once, in the web, since it only shortens the flange. A round piece's cuts are its mitres
    and its end slots.
    """
    if piece.barrel:
        return sum(bool(sawn.angle) for sawn in piece.barrel.ends) + len(piece.barrel.end_slots)
    return sum(len(cut_regions(element)) for element in piece.elements)


def count_holes_and_cuts(piece: Piece) -> int:
    """Return the piece's size as a task. An opening is a cut, and a hole through a tube is two holes."""
    openings = sum(len(element.openings) for element in piece.elements)
    return len(piece.holes) + openings + count_cuts(piece)


def cut_regions(element: Element) -> list[shapely.Polygon]:
    """Return what each cut takes out of the element's bounding rectangle, from left to right."""
    if element.outline.is_rectangle:
        return []
    outline = polygon(element.outline)
    removed = outline.envelope.difference(outline).buffer(_CUT_MERGE_DISTANCE)
    cuts = [cut for cut in shapely.get_parts(removed) if cut.area > _LEAST_CUT_AREA]
    return sorted(cuts, key=lambda cut: cut.bounds)


def _has_skewed_edge(element: Element) -> bool:
    for edge in element.outline.edges:
        if edge.radius:
            continue
        step = edge.end - edge.start
        run, rise = abs(step.real), abs(step.imag)
        if min(run, rise, abs(run - rise)) > _SKEW_TOLERANCE:
            return True
    return False


def _largest_hole_group(element: Element) -> int:
    centres = shapely.MultiPoint([(hole.x, hole.q) for hole in element.holes])
    circles = shapely.buffer(shapely.get_parts(centres), _GROUP_RADIUS)
    groups = shapely.get_parts(shapely.union_all(circles))
    sizes = [int(shapely.get_num_geometries(centres.intersection(group))) for group in groups]
    return max(sizes, default=0)
