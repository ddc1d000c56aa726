"""Saws and bevels an element's finished outline. Lengths are in millimetres."""

from collections.abc import Sequence
from dataclasses import replace

from steelenv.nc1.cuts import CutPlane, cut_outline
from steelenv.steel.contour import ROUNDING, Bevel, Contour
from steelenv.steel.section import Slab


def sawn(outline: Contour, slab: Slab, planes: Sequence[CutPlane]) -> Contour:
    """Return the outline after each of the cuts, as the NC1 reader would give it, but with its arcs whole."""
    clipped = cut_outline(outline, slab, planes)
    known = {(vertex.x, vertex.q) for vertex in outline.vertices}
    kept = []
    for vertex, (before, edge, _) in zip(clipped.vertices, clipped.edges_with_neighbours(), strict=True):
        # Clipping splits even an arc that it keeps, and a sheet would dimension each part.
        is_within_arc = before.radius and edge.radius and (vertex.x, vertex.q) not in known
        if not is_within_arc:
            kept.append(vertex)
    return Contour(tuple(kept))


def with_end_bevelled(outline: Contour, x: float, bevel: Bevel) -> Contour:
    """Return the outline with a bevel on its square end at this station."""
    vertices = []
    for vertex, edge in zip(outline.vertices, outline.edges, strict=True):
        is_on_end = abs(edge.start.real - x) < ROUNDING and abs(edge.end.real - x) < ROUNDING
        vertices.append(replace(vertex, bevels=(bevel,)) if is_on_end else vertex)
    return Contour(tuple(vertices))
