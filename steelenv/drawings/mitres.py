"""This module finds what one face's view says of another: the ends that a mitre cuts, and a tube's twins.

One saw cut slopes the web's end and bevels both flanges. A sheet dimensions the slope, and that is all.
"""

from collections.abc import Sequence
from typing import NamedTuple

from steelenv.drawings.outlines import SAME_STATION, drawn_corners
from steelenv.drawings.prisms import FlatFace, real_bevels
from steelenv.steel.contour import Edge, Side
from steelenv.steel.section import Slab

OPPOSITE_WALLS = {"far wall": "near wall", "bottom wall": "top wall"}
"""A tube's far wall and its bottom wall are each drawn only if they differ from the wall that hides them."""

_ON_THE_CUT = 0.3
"""An edge within this many millimetres of a sloping cut is made by it."""


class Mitre(NamedTuple):
    """A mitre is a square edge of one face that is sawn along a sloping edge of a face that crosses it.

    Each edge is named by its face, and by the number of the corner that it leaves.
    """

    face: str
    corner: int
    guide: str
    guide_corner: int


def mitres_of(face: FlatFace, faces: Sequence[FlatFace]) -> list[Mitre]:
    """Return the edges of a face's outline that follow from a slope in another of the faces."""
    slab = face.slab
    slopes = [
        (other.slab.name, number, corner.leaving)
        for other in faces
        if other.slab.normal != slab.normal
        for number, corner in enumerate(drawn_corners(other.element.outline))
        if corner.leaving and crosses(corner.leaving, slab) and not traces_bevel(corner.leaving, slab)
    ]
    mitres = []
    for number, corner in enumerate(drawn_corners(face.element.outline)):
        for guide, guide_corner, slope in slopes:
            if corner.leaving and _is_sawn_along(corner.leaving, slab, slope):
                mitres.append(Mitre(slab.name, number, guide, guide_corner))
                break
    return mitres


def mitred_corners(face: FlatFace, faces: Sequence[FlatFace]) -> set[int]:
    """Return the numbers of the corners at both ends of each of the face's mitres."""
    count = len(drawn_corners(face.element.outline))
    return {(mitre.corner + step) % count for mitre in mitres_of(face, faces) for step in (0, 1)}


def crosses(edge: Edge, slab: Slab) -> bool:
    """Return whether an edge of a crossing face slopes right through the slab's thickness."""
    low, high = sorted((edge.start.imag, edge.end.imag))
    is_sloped = not edge.radius and abs((edge.end - edge.start).real) > SAME_STATION
    return is_sloped and low < slab.low + _ON_THE_CUT and high > slab.high - _ON_THE_CUT


def traces_bevel(edge: Edge, slab: Slab) -> bool:
    """Return whether an edge of a crossing face lies within the slab, as a web's does at a flange's bevel."""
    levels = (edge.start.imag, edge.end.imag)
    return slab.low - _ON_THE_CUT < min(levels) and max(levels) < slab.high + _ON_THE_CUT


def twins_of(faces: Sequence[FlatFace]) -> dict[str, str]:
    """Return the name of each wall that is cut and drilled as the one that hides it is, with that one's."""
    by_name = {face.slab.name: face for face in faces}
    return {
        hidden: shown
        for hidden, shown in OPPOSITE_WALLS.items()
        if hidden in by_name and _are_alike(by_name[hidden], by_name[shown], faces)
    }


def _are_alike(one: FlatFace, other: FlatFace, faces: Sequence[FlatFace]) -> bool:
    holes = set(one.element.holes)
    if holes != set(other.element.holes) or any(hole.blind or hole.countersinks for hole in holes):
        return False
    if set(one.element.openings) != set(other.element.openings):
        return False
    if any(opening.bevel_size for opening in one.element.openings):
        return False
    shape = _unmitred_shape(one, faces)
    return shape is not None and shape == _unmitred_shape(other, faces)


def _unmitred_shape(face: FlatFace, faces: Sequence[FlatFace]) -> list[tuple[float | None, ...]] | None:
    """Return a wall's corners, with no x where a mitre gives it. One with a bevel of its own gives None."""
    sawn = {mitre.corner for mitre in mitres_of(face, faces)}
    mitred = mitred_corners(face, faces)
    shape: list[tuple[float | None, ...]] = []
    for number, corner in enumerate(drawn_corners(face.element.outline)):
        edges = [corner.arc] if number in sawn else [corner.arc, corner.leaving]
        if any(edge and real_bevels(edge) for edge in edges):
            return None
        leaving_radius = corner.leaving.radius if corner.leaving else 0
        shape.append((None if number in mitred else corner.x, corner.q, corner.radius, leaving_radius))
    return shape


def _is_sawn_along(edge: Edge, slab: Slab, slope: Edge) -> bool:
    """Return whether a square edge, with its bevel, meets the sloping one on both of the slab's surfaces."""
    chord = edge.end - edge.start
    if edge.radius or abs(chord.real) > SAME_STATION:
        return False
    bevels = real_bevels(edge)
    if any(bevel.depth < slab.thickness - _ON_THE_CUT for bevel in bevels):
        return False
    # The steel lies to the left of an outline's edge.
    inwards = -1 if chord.imag > 0 else 1
    run = slope.end - slope.start
    for side in Side:
        x = edge.start.real + inwards * sum(bevel.setback for bevel in bevels if bevel.side is side)
        on_slope = slope.start.real + (slab.level(side) - slope.start.imag) * run.real / run.imag
        if abs(x - on_slope) > _ON_THE_CUT:
            return False
    return True
