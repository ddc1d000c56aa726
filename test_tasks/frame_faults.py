"""Finds what is unsound in a generated frame, from its finished pieces and poses alone."""

from itertools import combinations

import numpy as np
import shapely

from steelenv.steel.barrel import direction
from steelenv.steel.section import Kind
from test_verifier.solids import oracle_solid

INCH = 25.4
# AISC 360 table J3.4, by the standard hole, in sixteenths.
LEAST_EDGE = {9: 12, 11: 14, 13: 16, 15: 18}
HOLLOW = (Kind.TUBE, Kind.PIPE)


def polygon(element):
    points = [edge.at(n / 8) for edge in element.outline.edges for n in range(8 if edge.radius else 1)]
    return shapely.Polygon([(point.real, point.imag) for point in points])


def broken_rules(piece):
    for slab, element in piece.placed():
        outline = polygon(element)
        if not outline.is_valid:
            yield "the outline crosses itself"
        for hole in element.holes:
            size = round(hole.diameter / INCH * 16)
            least = LEAST_EDGE.get(size, size * 0.75) / 16 * INCH
            centre = shapely.Point(hole.x, hole.q)
            if not outline.contains(centre) or outline.exterior.distance(centre) < least - 0.8:
                yield f"{slab.name}: {hole} is {outline.exterior.distance(centre):.1f} from an edge"
            for other in piece.section.slabs:
                if (
                    other.normal != slab.normal
                    and abs(hole.q - other.middle) < (other.thickness + hole.diameter) / 2 + 6
                ):
                    yield f"{slab.name}: {hole} is too near the {other.name}"
        for one, other in combinations(element.holes, 2):
            if abs(one.centre - other.centre) < 8 / 3 * (min(one.diameter, other.diameter) - 1.6):
                yield f"{slab.name}: {one} and {other} are too close"


def placed_holes(placed):
    """Return the centres of a piece's holes in the building, and the holes."""
    piece = placed.piece
    found = [(s.point(h.x, h.q, s.middle), h) for s, e in piece.placed() for h in e.holes]
    for hole in piece.barrel.holes if piece.barrel else ():
        on_wall = direction(hole.turn) * piece.section.depth / 2
        found.append(((hole.x, on_wall.real, on_wall.imag), hole))
    centres = np.reshape([centre for centre, _ in found], (-1, 3))
    return placed.pose.place(centres), [hole for _, hole in found]


def bolted_holes(frame):
    """Yield each bolt's piece by its index, with the indexes of those of its holes that the bolt fits."""
    for joint in frame.joints:
        for index in joint.members if joint.bolts else ():
            centres, holes = placed_holes(frame.placed[index])
            for bolt in joint.bolts:
                off = np.linalg.norm(np.cross(centres - bolt, joint.axis), axis=1)
                in_line = np.flatnonzero(off <= INCH / 32 + 0.05)
                yield index, [each for each in in_line if holes[each].diameter > joint.diameter + 1.5]


def joined_to_first(frame):
    """Return the indexes of the pieces that joints tie to the first."""
    reached, joints = {0}, [set(joint.members) for joint in frame.joints]
    while fresh := [members for members in joints if members & reached and members - reached]:
        reached = reached.union(*fresh)
    return reached


def clashes_and_gaps(frame):
    """Yield what the CAD kernel finds. A bent plate is taken as its first leg."""
    import cadquery as cq

    solids = {piece.mark: oracle_solid(piece) for piece in frame.pieces}
    placed = [
        solids[p.piece.mark].moved(cq.Location(cq.Plane(p.pose.origin, p.pose.x, p.pose.z)))
        for p in frame.placed
    ]
    boxes = np.array(
        [[b.xmin, b.ymin, b.zmin, b.xmax, b.ymax, b.zmax] for b in (s.BoundingBox() for s in placed)]
    )
    overlap = (
        np.minimum(boxes[:, None, 3:], boxes[:, 3:]) - np.maximum(boxes[:, None, :3], boxes[:, :3])
    ).min(2)
    for one, other in zip(*np.nonzero(np.triu(overlap > 0.1, 1)), strict=True):
        if (volume := placed[one].intersect(placed[other]).Volume()) > 5:
            yield f"{frame.placed[one].piece.mark} runs into {frame.placed[other].piece.mark}: {volume:.0f}"
    for joint in frame.joints:
        if len(joint.members) == 1:
            continue  # it is anchored to concrete
        for one in joint.members:
            distances = (placed[one].distance(placed[other]) for other in joint.members if other != one)
            is_slotted = frame.placed[one].piece.kind in HOLLOW or (
                len(joint.members) == 2 and any(frame.placed[n].piece.kind in HOLLOW for n in joint.members)
            )
            if all(distance > (1.6 if is_slotted else 0.1) for distance in distances):
                yield f"{frame.placed[one].piece.mark} is off the pieces that it is joined to"
