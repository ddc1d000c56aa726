"""Reads each element's outline, openings and holes from slices through its slab.

A slice also cuts the elements that cross the slab, and the mill's rounded corners. Neither is a cut.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import Geometry, Polygon

from steelenv.cad.programs.recognition.bevels import bevels_of, countersinks_of
from steelenv.cad.programs.recognition.rings import corners_of, edges_of, hole_of, rounded
from steelenv.cad.programs.recognition.slices import GRID, Slices
from steelenv.cad.programs.recognition.stock import SAME_LEVEL, Stock
from steelenv.errors import InputError
from steelenv.steel.contour import Contour, Side, Vertex
from steelenv.steel.piece import Blind, Element, Hole
from steelenv.steel.plan import coordinate_rows, stretches
from steelenv.steel.section import Kind, Section, Slab
from steelenv.verifier.geometry.arrays import FAR, Points
from steelenv.verifier.geometry.rounds import DEBURR

_SLIVER = 0.5
"""A ring of fewer square millimetres comes of joining slices that all but agree."""
_CLEAR = 0.05
"""A strip is widened by this, so that its side does not run along a face."""
_LEAST_CROSSING = 0.2
"""An edge whose angle to the length has a smaller sine runs along the piece, and is not produced."""


def readings(stock: Stock) -> Iterator[tuple[Element, ...]]:
    """Yield the elements as a detailer would most likely give them, and then as the slices show them."""
    slices = [Slices(stock.mesh, slab) for slab in stock.section.slabs]
    features = [_holes_and_openings(each) for each in slices]
    holes = {each.slab: found for each, (found, _) in zip(slices, features, strict=True)}
    for is_tidied in (True,) if stock.section.kind is Kind.PLATE else (True, False):
        elements = []
        for each, (own_holes, openings) in zip(slices, features, strict=True):
            steel = _without_drill_marks(each, holes)
            if is_tidied:
                steel = _without_tongues(steel, each, slices, stock.section)
            outline, gaps = _outline_and_gaps(steel, each.slab)
            if stock.section.kind is not Kind.PLATE:
                outline = _with_square_corners(outline, each, stock.section, is_tidied)
            elements.append(
                Element(
                    name=each.slab.name,
                    outline=_contour(outline, each, is_outline=True),
                    openings=tuple(_contour(ring, each, is_outline=False) for ring in (*openings, *gaps)),
                    holes=tuple(sorted(own_holes, key=lambda hole: (hole.x, hole.q))),
                )
            )
        yield tuple(elements)


def _polygons(region: Geometry) -> list[Polygon]:
    return [part for part in shapely.get_parts(region) if part.area > _SLIVER]


def _inner_rings(region: Geometry) -> list[Polygon]:
    rings = [Polygon(ring) for part in _polygons(region) for ring in part.interiors]
    return [ring for ring in rings if ring.area > _SLIVER]


def _holes_and_openings(slices: Slices) -> tuple[list[Hole], list[Points]]:
    holes, openings = [], []
    for ring in _inner_rings(slices.shadow):
        corners = corners_of(ring.exterior)
        hole = hole_of(corners)
        if hole is None:
            openings.append(corners)
        elif hole.travel:
            holes.append(hole)
        else:
            holes.append(replace(hole, countersinks=countersinks_of(hole, slices)))

    for side in Side:
        for ring in _inner_rings(slices.under(side)):
            if slices.shadow.contains(ring) and (hole := hole_of(corners_of(ring.exterior))):
                depth = slices.floor_depth(side, hole.centre)
                if depth and depth > DEBURR:
                    holes.append(replace(hole, blind=Blind(side=side, depth=rounded(depth))))
    return holes, openings


def _without_drill_marks(slices: Slices, holes: dict[Slab, list[Hole]]) -> Geometry:
    """Return an element's steel, with its openings filled, and the notches that others' holes make in it."""
    slab = slices.slab
    parts = [Polygon(part.exterior) for part in _polygons(slices.shadow)]
    for crossing, crossing_holes in holes.items():
        for hole in crossing_holes if crossing.normal != slab.normal else ():
            half_x, half_q = (hole.diameter / 2 + abs(part) for part in (hole.reach.real, hole.reach.imag))
            if abs(hole.q - slab.middle) < half_q + slab.thickness / 2:
                x0, x1 = hole.x - half_x - _CLEAR, hole.x + half_x + _CLEAR
                parts.append(shapely.box(x0, crossing.low, x1, crossing.high))
    return shapely.union_all(parts, grid_size=GRID)


def _without_tongues(steel: Geometry, own: Slices, every: Sequence[Slices], section: Section) -> Geometry:
    """Return the steel without the stretches in which it is only the edge of an element that crosses it."""
    crossing = [each for each in every if each.slab.normal != own.slab.normal]
    if not crossing:
        return steel
    # A fillet may stay where only one of its two elements does.
    reach = _CLEAR if section.kind is not Kind.TUBE else section.radius
    strips = [shapely.box(-FAR, each.slab.low - reach, FAR, each.slab.high + reach) for each in crossing]
    proper = steel.difference(shapely.union_all(strips))
    kept = stretches(proper, -FAR, FAR)
    if not kept:
        return steel
    start, end = min(start for start, _ in kept), max(end for _, end in kept)
    x0, _, x1, _ = steel.bounds
    # The end of a mitre also lies within a strip, but is no longer than a few times its width.
    least = max(2 * (each.slab.thickness + reach) for each in crossing)
    start, end = (start if start - x0 > least else -FAR), (end if x1 - end > least else FAR)
    return steel.intersection(shapely.box(start, -FAR, end, FAR), grid_size=GRID)


def _outline_and_gaps(steel: Geometry, slab: Slab) -> tuple[Points, list[Points]]:
    """Return an element's outline. If cuts have parted it, also return the openings that do so."""
    parts = sorted(_polygons(steel), key=lambda part: part.bounds)
    if not parts:
        raise InputError(f"it has no {slab.name}")
    if len(parts) == 1:
        return corners_of(parts[0].exterior), []
    hull = shapely.union_all(parts).convex_hull
    gaps = _polygons(hull.difference(shapely.union_all(parts), grid_size=GRID))
    return corners_of(hull.exterior), [corners_of(gap.exterior) for gap in gaps]


def _with_square_corners(outline: Points, slices: Slices, section: Section, is_tidied: bool) -> Points:
    """Return an outline that runs straight on to the stock's sides, over toe radii or a tube's corners."""
    slab = slices.slab
    bounds = np.array([layer.bounds for layer in slices.layers if not layer.is_empty])
    low, high = slab.span
    widest_radius = max(slab.thickness, section.radius) + _CLEAR
    for edge, way, insets in ((low, 1, bounds[:, 1] - low), (high, -1, high - bounds[:, 3])):
        inset = insets.max() if is_tidied else insets.min()
        if SAME_LEVEL < inset < widest_radius:
            outline = _produced(outline, edge + way * (inset + _CLEAR), edge)
    return outline


def _produced(outline: Points, line: float, edge: float) -> Points:
    """Cut an outline off at a line of q, and produce the edges that meet that line to the stock's edge."""
    kept = shapely.box(-FAR, line, FAR, FAR if edge < line else -FAR)
    parts = _polygons(Polygon(coordinate_rows(outline)).buffer(0).intersection(kept))
    if len(parts) != 1:
        return outline
    corners = corners_of(parts[0].exterior)
    is_on_line = abs(corners.imag - line) < 2 * GRID
    produced = corners.copy()
    for index in np.flatnonzero(is_on_line):
        neighbour = (index + 1) % len(corners) if is_on_line[index - 1] else index - 1
        heading = corners[index] - corners[neighbour]
        is_across = abs(heading.imag) > _LEAST_CROSSING * abs(heading)
        run = heading.real / heading.imag if is_across else 0
        produced[index] += (edge - line) * complex(run, 1)
    return produced


def _contour(corners: Points, slices: Slices, is_outline: bool) -> Contour:
    vertices: list[Vertex] = []
    for edge in edges_of(corners):
        q = next((side for side in slices.slab.span if abs(edge.start.imag - side) < SAME_LEVEL), None)
        vertex = Vertex(
            x=rounded(edge.start.real),
            q=rounded(edge.start.imag) if q is None else q,
            radius=rounded(edge.radius),
            bevels=bevels_of(edge, slices, is_outline),
        )
        if vertices and (vertex.x, vertex.q) == (vertices[-1].x, vertices[-1].q):
            vertices.pop()
        vertices.append(vertex)
    return Contour(tuple(vertices))
