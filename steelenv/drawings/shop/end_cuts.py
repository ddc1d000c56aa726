"""This module takes a face's work apart by its two ends, so that each may be dimensioned in its own view.

An end is `LEFT` or `RIGHT`.
"""

from dataclasses import replace

from steelenv.drawings.faces import is_among
from steelenv.drawings.paper import LEFT, RIGHT
from steelenv.drawings.prisms import FlatFace
from steelenv.steel.contour import Contour, Vertex
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece

_END_ZONE = 20 * INCH
"""The face dimensioner measures a cut from an end only if it is this near."""


def end_station(piece: Piece, end: int) -> float:
    start, finish = piece.ends
    return start if end == LEFT else finish


def vertices_at(face: FlatFace, piece: Piece, end: int) -> list[Vertex]:
    """Return the outline's vertices in the half of the piece at that end."""
    middle = sum(piece.ends) / 2
    return [vertex for vertex in face.element.outline.vertices if (vertex.x - middle) * end > 0]


def is_cut_only_at_ends(face: FlatFace, piece: Piece) -> bool:
    """Return whether the face has its whole width, and no corner, everywhere but near its ends."""
    outline = face.element.outline
    reach = min(_END_ZONE, piece.length / 3)
    if any(min(abs(vertex.x - x) for x in piece.ends) > reach for vertex in outline.vertices):
        return False
    middle = sum(piece.ends) / 2
    long_edges = [edge for edge in outline.edges if (edge.start.real < middle) != (edge.end.real < middle)]
    points = [point for edge in long_edges for point in (edge.start, edge.end)]
    return not face.element.openings and all(is_among(point.imag, face.slab.span) for point in points)


def cut_ends(face: FlatFace, piece: Piece) -> list[int]:
    """Return the ends at which the face is not simply cut square across."""
    ends = []
    for end in (LEFT, RIGHT):
        vertices = vertices_at(face, piece, end)
        if len(vertices) != 2 or not is_among(vertices[0].x, [vertices[1].x]):
            ends.append(end)
    return ends


def squared(face: FlatFace, piece: Piece, *ends: int) -> FlatFace:
    """Return the face as it would be if it ran, uncut, to those ends of the piece."""
    for end in ends:
        dropped = vertices_at(face, piece, end)
        ring = face.element.outline.vertices
        first = next(n for n, vertex in enumerate(ring) if vertex not in dropped and ring[n - 1] in dropped)
        kept = [vertex for vertex in ring[first:] + ring[:first] if vertex not in dropped]
        x = end_station(piece, end)
        outline = Contour((*kept, Vertex(x, kept[-1].q), Vertex(x, kept[0].q)))
        face = FlatFace(face.slab, replace(face.element, outline=outline))
    return face


def only_cuts_at(face: FlatFace, piece: Piece, end: int) -> FlatFace:
    """Return the face with the cuts of that end, and without its holes or the other end's cuts."""
    slab, element = squared(face, piece, -end)
    return FlatFace(slab, replace(element, holes=()))
