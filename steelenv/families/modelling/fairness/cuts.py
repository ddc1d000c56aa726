"""The lengths and depths of a piece's cuts, each of which needs a dimension of its own.

Two cuts that happen to lie level are still two. A reader cannot tell that from a sheet that is not to scale.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import networkx

from steelenv.drawings.mitres import mitred_corners
from steelenv.drawings.outlines import drawn_corners, is_circle, notches_of
from steelenv.drawings.prisms import FlatFace
from steelenv.steel.section import Slab

LEVEL = 0.01
"""Coordinates this close are level, since files are written to 0.01 mm."""


@dataclass(frozen=True)
class Spot:
    """A point of a face's outline that an extension line could start from."""

    slab: Slab
    x: float
    q: float

    def along(self, axis: str) -> float:
        return self.x if axis == "x" else self.q


def cuts_of(faces: Sequence[FlatFace], ends: tuple[float, float]) -> Iterator[tuple[str, set[Spot]]]:
    """Yield an axis, and the spots that one edge holds level along it.

    What the stock fixes is left out, and so is what a mitre or a disc's diameter does.
    """
    lengths = networkx.Graph()
    contours = [(face, contour) for face in faces for contour in face.element.contours]
    for face, contour in contours:
        slab, is_outline = face.slab, contour is face.element.outline
        if is_outline and is_circle(contour):
            continue
        spots = [Spot(slab, corner.x, corner.q) for corner in drawn_corners(contour)]
        edges = list(zip(spots, spots[1:] + spots[:1], strict=True))
        depths = networkx.Graph((a, b) for a, b in edges if abs(a.q - b.q) < LEVEL)
        depths.add_nodes_from(spots)
        for level in networkx.connected_components(depths):
            if not _is_among(next(iter(level)).q, _stock_levels(slab, faces)):
                yield slab.across, level

        if is_outline:
            mitred = mitred_corners(face, faces)
            spots = [spot for number, spot in enumerate(spots) if number not in mitred]
            # A U in a long edge is located by its centre line, and its note gives its width.
            for arc in notches_of(contour):
                yield "x", {Spot(slab, arc.centre.real, arc.at(0.5).imag)}
                spots = [spot for spot in spots if not _is_among(spot.x, (arc.start.real, arc.end.real))]
        lengths.add_nodes_from(spots)
        lengths.add_edges_from(
            (a, b) for a, b in edges if a in spots and b in spots and abs(a.x - b.x) < LEVEL
        )

    # A cope ends the flange where it ends the web, so those two edges are one cut.
    runs = list(networkx.connected_components(lengths))
    lengths.add_edges_from((next(iter(a)), next(iter(b))) for a in runs for b in runs if _meet(a, b))
    for level in networkx.connected_components(lengths):
        if not _is_among(next(iter(level)).x, ends):
            yield "x", level


def _meet(one: Collection[Spot], other: Collection[Spot]) -> bool:
    """Return whether two edges, in faces that cross, pass through each other."""
    a, b = next(iter(one)), next(iter(other))
    if a.slab.normal == b.slab.normal or abs(a.x - b.x) > LEVEL:
        return False
    return _crosses(one, b.slab) and _crosses(other, a.slab)


def _crosses(edge: Collection[Spot], slab: Slab) -> bool:
    return min(spot.q for spot in edge) < slab.middle < max(spot.q for spot in edge)


def _stock_levels(slab: Slab, faces: Sequence[FlatFace]) -> list[float]:
    """Return a face's own edges, and the surfaces of the faces that cross it."""
    crossing = [other for other, _ in faces if other.normal == slab.across]
    return [*slab.span, *(level for other in crossing for level in (other.low, other.high))]


def _is_among(value: float, others: Iterable[float]) -> bool:
    return any(abs(value - other) < LEVEL for other in others)
