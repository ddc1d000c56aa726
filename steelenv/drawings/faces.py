"""A drawn face is one flat face of a piece, such as a web or a flange, as it lies in one view.

A point of a face is `(x, q)`, where x runs along the piece and q runs across the face.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from steelenv.drawings.annotator import HOLE_GROUP_GAP, Annotator, Stations
from steelenv.drawings.mitres import mitred_corners, twins_of
from steelenv.drawings.outlines import SAME_STATION, DrawnCorner, drawn_corners, is_circle, notches_of
from steelenv.drawings.paper import DOWN, UP
from steelenv.drawings.prisms import FlatFace, flat_faces, has_only_end_bevels
from steelenv.drawings.shortening import split_at_gaps
from steelenv.steel.assembly import Vector
from steelenv.steel.contour import Contour, Edge, Side
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Kind, Slab

_LONGEST_SHORT_PIECE = 42 * INCH


class DrawnFace:
    def __init__(
        self, face: FlatFace, annotator: Annotator, role: str, faces: Sequence[FlatFace] = ()
    ) -> None:
        """Take the face, the annotator of its view, and its assembly's role, which a loose part lacks.

        A view that leaves some cuts to another gives all of the piece's `faces`, as it dimensions them.
        """
        self.slab, self.element = face
        self.annotator = annotator
        self.view = annotator.view
        self.piece = annotator.index.piece
        self.role = role
        self.start, self.end = self.piece.ends
        self.low, self.high = self.slab.span
        self.corners = list(drawn_corners(self.element.outline))
        self.faces = faces or flat_faces(self.piece)
        self.crossing = [other for other in self.faces if other.slab.normal != self.slab.normal]
        self.mitred = [self.corners[number] for number in mitred_corners(face, self.faces)]
        """The corners whose stations follow from a slope in a crossing face."""
        self.has_twin = self.slab.name in twins_of(self.faces).values()
        """Whether it is a tube's wall that stands for the opposite one too."""
        self.is_disc = is_circle(self.element.outline)
        self.is_short = is_short(self.piece)
        self.is_beam_web = self.slab.name == "web" and role != "COLUMN"
        self.notches = notches_of(self.element.outline)
        """The half-round end of each U that is cut into one of the long edges."""

    @property
    def is_front(self) -> bool:
        """Return whether it is the face that the piece's elevation shows."""
        upright = [other.slab for other in self.faces if other.slab.normal == "y"]
        return self.slab in upright[:1]

    @property
    def dimensioned_contours(self) -> tuple[Contour, ...]:
        """Return the contours that are located by their corners. A disc's diameter gives its outline."""
        return self.element.openings if self.is_disc else self.element.contours

    @property
    def dimensioned_corners(self) -> list[DrawnCorner]:
        return [corner for contour in self.dimensioned_contours for corner in drawn_corners(contour)]

    def is_near(self, side: Side) -> bool:
        """Return whether that surface of the face is towards the reader."""
        towards_reader = self.view.camera[2]["xyz".index(self.slab.normal)]
        return bool(towards_reader > 0) == (side is Side.HIGH)

    def surface_words(self, slab: Slab, side: Side) -> str:
        """Name a surface of this face or of a crossing one. Only a web, a stem or a plate has no inside."""
        if slab.outer is None or self.piece.kind is Kind.PLATE:
            return "NEAR FACE" if self.is_near(side) else "FAR FACE"
        return "OUTER FACE" if side is slab.outer else "INNER FACE"

    def is_seen_in_profile(self, flange: FlatFace, edge: Edge) -> bool:
        """Return whether the edge is a flange's end, whose bevel the elevation shows in profile."""
        is_flange = flange.slab.normal == "z" and flange.slab.outer is not None and len(self.faces) > 1
        return (
            is_flange and has_only_end_bevels(flange.element.outline) and edge in flange.element.outline.edges
        )

    def point(self, x: float, q: float) -> Vector:
        """Return a point of the face in the piece's frame, at mid-thickness."""
        return self.slab.point(x, q, self.slab.middle)

    def to_paper(self, x: float, q: float) -> complex:
        return self.view.to_paper(self.point(x, q))

    def hole_centres(self, holes: Iterable[Hole]) -> list[Vector]:
        return [self.point(hole.x, hole.q) for hole in holes]

    def side_of(self, q: float) -> complex:
        """Return `UP` if `q` is drawn in the upper half of the face, and otherwise `DOWN`."""
        mirrored = self.low + self.high - q
        return UP if self.to_paper(0, q).imag > self.to_paper(0, mirrored).imag else DOWN

    def edge_on(self, side: complex) -> float:
        """Return the q of the long edge that is drawn on that side."""
        return self.high if self.side_of(self.high) == side else self.low

    def nearer_edge(self, q: float) -> float:
        return self.edge_on(self.side_of(q))

    def end_stations(self, side: complex) -> Stations:
        """Return the piece's two ends, each anchored at its corner nearest to that side."""
        edge = self.edge_on(side)

        def anchor(x: float) -> Vector:
            nearest = min(
                self.corners, key=lambda corner: (round(abs(corner.x - x), 2), abs(corner.q - edge))
            )
            return self.point(x, nearest.q)

        return {self.start: anchor(self.start), self.end: anchor(self.end)}

    @property
    def datum(self) -> float:
        """Return the q from which holes are measured: a beam's top, an angle's heel, or a centre line."""
        kind, name = self.piece.kind, self.slab.name
        is_channel_flange = kind is Kind.CHANNEL and name != "web"
        if self.is_beam_web or is_channel_flange or name in ("first leg", "stem"):
            return self.high
        if kind in (Kind.PLATE, Kind.ANGLE):
            return self.low
        return round((self.low + self.high) / 2, 4)

    def corner_xs_on(self, q: float) -> list[float]:
        """Return the x of each corner that lies on that line along the face."""
        return [corner.x for corner in self.corners if is_among(corner.q, [q])]

    def is_in_notch(self, corner: DrawnCorner) -> bool:
        return any(is_among(corner.x, (notch.start.real, notch.end.real)) for notch in self.notches)

    def hole_groups(self) -> list[list[Hole]]:
        """Return the holes in groups along the member. A short piece's holes are all one group."""
        holes = self.element.holes
        gap = self.piece.length if self.is_short else HOLE_GROUP_GAP
        groups = split_at_gaps((hole.x for hole in holes), gap)
        return [[hole for hole in holes if hole.x in group] for group in groups]

    def hole_groups_by_size(self) -> list[tuple[Hole, ...]]:
        """Return the groups of holes along the member, each split further by size."""
        return [holes for group in self.hole_groups() for holes in group_by_size(group)]

    def cuts_through(self, crossing: Slab) -> list[float]:
        """Return the stations at which this face's outline cuts a crossing face too, as a cope cuts a flange.

        Any other cut in that face needs its own dimension, even if it lies level with one of these.
        """
        set_back = [corner.x for corner in self.set_back_ends() if corner.q == crossing.middle]
        return self._square_cuts_through(crossing) + set_back

    def set_back_ends(self) -> list[DrawnCorner]:
        """Return where the elevation shows a plain flange stop short, though this face is not cut there."""
        if not self.is_front:
            return []
        ends = []
        for flange in self.crossing:
            outline = flange.element.outline
            if outline.is_rectangle:
                corners = drawn_corners(outline)
                given = [self.start, self.end, *self._square_cuts_through(flange.slab)]
                given += [corners[number].x for number in mitred_corners(flange, self.faces)]
                x0, _, x1, _ = outline.bounds
                ends += [DrawnCorner(x, flange.slab.middle) for x in (x0, x1) if not is_among(x, given)]
        return ends

    def _square_cuts_through(self, crossing: Slab) -> list[float]:
        next_corners = [*self.corners[1:], self.corners[0]]
        return [
            a.x
            for a, b in zip(self.corners, next_corners, strict=True)
            if is_among(a.x, [b.x])
            and min(a.q, b.q) < crossing.middle < max(a.q, b.q)
            and a not in self.mitred
        ]


def is_short(piece: Piece) -> bool:
    """Return whether the piece is short enough to be drawn whole, and dimensioned in chains."""
    return piece.length <= _LONGEST_SHORT_PIECE


def is_among(value: float, others: Iterable[float]) -> bool:
    return any(abs(value - other) < SAME_STATION for other in others)


def is_skewed(edge: Edge) -> bool:
    """Return whether the line between an edge's ends is neither square nor at 45 degrees."""
    chord = edge.end - edge.start
    along, across = abs(chord.real), abs(chord.imag)
    return min(along, across, abs(along - across)) > SAME_STATION


def group_by_size(holes: Iterable[Hole]) -> list[tuple[Hole, ...]]:
    """Return the holes in groups that differ only in their places."""
    by_size = defaultdict(list)
    for hole in holes:
        by_size[replace(hole, x=0, q=0)].append(hole)
    return [tuple(group) for group in by_size.values()]


def gauge_lines(holes: Iterable[Hole]) -> set[float]:
    """Return the q of each line of holes along the member."""
    return {hole.q for hole in holes}


def grid_size(holes: tuple[Hole, ...]) -> int:
    """Return how many holes there would be if every line of them had one at every station."""
    return len(gauge_lines(holes)) * len({hole.x for hole in holes})
