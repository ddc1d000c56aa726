"""This module dimensions the cuts and the holes of one face."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from steelenv.drawings.annotator import Stations
from steelenv.drawings.faces import (
    DrawnFace,
    gauge_lines,
    grid_size,
    group_by_size,
    is_among,
    is_skewed,
)
from steelenv.drawings.figure import Pen
from steelenv.drawings.outlines import SAME_STATION, DrawnCorner
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP
from steelenv.drawings.round_dimensions import dimension_round
from steelenv.steel.assembly import Vector
from steelenv.steel.contour import Edge
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Hole
from steelenv.steel.section import Kind

_END_CUT_REACH = 20 * INCH
"""A cut this near to a member's end, such as a cope, is measured from that end."""
_END_HOLE_REACH = 10 * INCH
"""Web holes this near to a member's end have their heights given beyond that end, and not beside them."""
_CENTRE_LINE_OVERHANG = 9


class FaceDimensioner:
    def __init__(self, face: DrawnFace) -> None:
        self._face = face
        self._annotator = face.annotator

    def dimension(self, hole_side: complex, given_elsewhere: Iterable[float] = ()) -> None:
        """Dimension the face, with the holes' stations on `hole_side`.

        `given_elsewhere` are the stations of cuts that another view already dimensions.
        """
        face = self._face
        if face.piece.barrel:
            dimension_round(face, hole_side)
            return
        self._annotator.index.faces[face.slab.name] = face.view
        if self._takes_ordinates():
            self._add_ordinates()
        else:
            middle_cuts = self._dimension_end_cuts(given_elsewhere)
            self._dimension_cut_depths()
            self._dimension_holes_across()
            self._locate_along({**middle_cuts[hole_side], **self._hole_stations(hole_side)}, hole_side)
            self._locate_along(middle_cuts[-hole_side], -hole_side)
        if face.datum not in (face.low, face.high):
            start = face.to_paper(face.start, face.datum) - _CENTRE_LINE_OVERHANG
            end = face.to_paper(face.end, face.datum) + _CENTRE_LINE_OVERHANG
            face.view.line(start, end, pen=Pen.CENTRE)

    def _takes_ordinates(self) -> bool:
        """Return whether chains would crowd the face, so that it takes running dimensions both ways.

        That is so with an irregular opening, on a plate with any opening or a curved edge, and on a gusset:
        a plate with a skewed edge, whose holes form no rectangular grid.
        """
        face, element = self._face, self._face.element
        if face.notches or face.is_disc:
            return False
        if face.piece.kind is not Kind.PLATE:
            return any(is_skewed(edge) for opening in element.openings for edge in opening.edges)
        if element.openings or any(corner.leaving and corner.leaving.radius for corner in face.corners):
            return True
        is_any_skewed = any(is_skewed(edge) for edge in element.outline.edges)
        return is_any_skewed and grid_size(element.holes) > len(element.holes)

    def _add_ordinates(self) -> None:
        """Give every corner and hole two running dimensions, each on the nearer side of the face."""
        for side in (DOWN, UP):
            self._add_ordinates_on(side, measured=0)
        for side in (LEFT, RIGHT):
            self._add_ordinates_on(side, measured=1)

    def _add_ordinates_on(self, side: complex, measured: int) -> None:
        """Dimension one coordinate, 0 for x or 1 for q, of the points in the half nearer to `side`."""
        face = self._face
        other = 1 - measured
        axes = ("x", face.slab.across)
        limits = ((face.start, face.end), (face.low, face.high))
        datum = limits[measured][0]
        middle = sum(limits[other]) / 2
        is_high_side = side in (UP, RIGHT)

        corners = face.dimensioned_corners
        if measured == 0:
            corners = [corner for corner in (*corners, *face.set_back_ends()) if corner not in face.mitred]
        points = [(corner.x, corner.q) for corner in corners]
        points += [(hole.x, hole.q) for hole in face.element.holes]
        nearest_last = sorted(points, key=lambda point: point[other], reverse=not is_high_side)
        on_datum = [point for point in nearest_last if is_among(point[measured], [datum])]
        # A web or a flange need not reach the piece's end, or its own stock's edge.
        origin = on_datum[-1] if on_datum else (face.start, face.low)
        stations = {datum: face.point(*origin)}
        # Of points that share a station the furthest is kept, so that its extension line runs through all.
        for point in reversed(nearest_last):
            is_in_high_half = point[other] > middle
            if is_in_high_half == is_high_side and not is_among(point[measured], limits[measured]):
                stations[point[measured]] = face.point(*point)
        self._annotator.add_running(axes[measured], stations, datum, side)

    def _hole_stations(self, side: complex) -> Stations:
        """Return the holes' stations along the member, each anchored at its hole nearest to that side."""
        edge = self._face.edge_on(side)
        nearest_last = sorted(self._face.element.holes, key=lambda hole: -abs(hole.q - edge))
        return {hole.x: self._face.point(hole.x, hole.q) for hole in nearest_last}

    def _locate_along(self, stations: Stations, side: complex) -> None:
        face = self._face
        ends = face.end_stations(side)
        if stations and face.is_short:
            self._annotator.add_chain("x", {**stations, **ends}, face.start, side)
        else:
            self._annotator.locate_along_member(stations, ends, side)

    def _dimension_end_cuts(self, given_elsewhere: Iterable[float]) -> dict[complex, Stations]:
        """Dimension each cut near an end from that end. Return the other cuts' stations, by their side."""
        face = self._face
        reach = min(_END_CUT_REACH, face.piece.length / 2)
        given = {face.start, face.end, *given_elsewhere}
        middle_cuts: dict[complex, Stations] = {}
        for side in (UP, DOWN):
            corners = self._cut_corners(side, given)
            ends = face.end_stations(side)
            for end in (face.start, face.end):
                near = self._corner_stations(corner for corner in corners if abs(corner.x - end) <= reach)
                corners = [corner for corner in corners if corner.x not in near]
                self._annotator.add_chain("x", {end: ends[end], **near}, end, side)
                if face.piece.kind is Kind.TUBE and self._is_one_cut(near):
                    # A slot in a tube's end has corners on both sides, and needs its length only once.
                    given.update(near)
            middle_cuts[side] = {**self._corner_stations(corners), **self._notch_stations(side)}
        return middle_cuts

    def _cut_corners(self, side: complex, given: set[float]) -> list[DrawnCorner]:
        """Return the corners on that side that need a station. The last at each station is its anchor."""
        face = self._face
        edge = face.edge_on(side)
        corners = [
            corner
            for corner in (*face.dimensioned_corners, *face.set_back_ends())
            if face.side_of(corner.q) == side
            and corner not in face.mitred
            and not is_among(corner.x, given)
            and not face.is_in_notch(corner)
        ]
        nearest_last = sorted(corners, key=lambda corner: -abs(corner.q - edge))
        if not face.view.style.is_fresh:
            return nearest_last
        # Separate cuts that lie level share an extension line, which starts at the furthest.
        furthest_last = nearest_last[::-1]
        shared = _of_separate_cuts(furthest_last, measured=0)
        if face.piece.kind is Kind.PLATE:
            shared = [corner for corner in furthest_last if corner.radius or corner in shared]
        return [*nearest_last, *shared]

    def _is_one_cut(self, stations: Stations) -> bool:
        """Return whether the corners at each of the stations are joined by edges that run square across."""
        corners = [corner for corner in self._face.dimensioned_corners if corner.x in stations]
        return not _of_separate_cuts(corners, measured=0)

    def _corner_stations(self, corners: Iterable[DrawnCorner]) -> Stations:
        return {corner.x: self._face.point(corner.x, corner.q) for corner in corners}

    def _notch_stations(self, side: complex) -> Stations:
        """Return the centre line of each notch on that side, anchored at the bottom of the notch."""
        face = self._face
        return {
            round(notch.centre.real, 4): face.point(notch.centre.real, notch.at(0.5).imag)
            for notch in face.notches
            if face.side_of(notch.start.imag) == side
        }

    def _dimension_cut_depths(self) -> None:
        face = self._face
        for (side, datum), corners in self._cut_corners_by_chain().items():
            self._add_depth_chain(corners, datum, side)
        if not face.is_short:
            for notch in face.notches:
                self._dimension_notch_depth(notch)

    def _cut_corners_by_chain(self) -> dict[tuple[int, float], list[DrawnCorner]]:
        """Return the corners that need a depth, by the end that they are nearer to and by their datum."""
        face = self._face
        # The section already fixes the face's own edges, and the surfaces of the elements that cross it.
        fixed = [face.low, face.high]
        for slab in face.piece.section.slabs:
            if slab.normal == face.slab.across:
                fixed += [slab.low, slab.high]
        is_from_centre = face.piece.kind in (Kind.BEAM, Kind.TUBE) and face.slab.name != "web"
        chains = defaultdict(list)
        for corner in face.dimensioned_corners:
            has_own_dimension = face.is_in_notch(corner) and not face.is_short
            if not has_own_dimension and not is_among(corner.q, fixed):
                datum = face.datum if is_from_centre else face.nearer_edge(corner.q)
                chains[self._nearer_end(corner.x), datum].append(corner)
        return chains

    def _add_depth_chain(self, corners: list[DrawnCorner], datum: float, side: int) -> None:
        face = self._face
        nearest_last = sorted(corners, key=lambda corner: corner.x * side)
        datum_x = _furthest_towards(side, face.corner_xs_on(datum) or [nearest_last[-1].x])
        # A row of notches shares one extension line, which starts at the furthest and runs through all.
        notch_corners = [corner for corner in reversed(nearest_last) if face.is_in_notch(corner)]
        if face.view.style.is_fresh:
            shared = _of_separate_cuts(nearest_last[::-1], measured=1)
            notch_corners = [corner for corner in nearest_last[::-1] if corner in (*notch_corners, *shared)]
        stations = {datum: face.point(datum_x, datum)}
        for corner in nearest_last + notch_corners:
            stations[corner.q] = face.point(corner.x, corner.q)
        self._annotator.add_chain(face.slab.across, stations, datum, side)

    def _dimension_notch_depth(self, notch: Edge) -> None:
        """Put the depth of a notch in a long member beside the notch."""
        face = self._face
        side = self._nearer_end(notch.centre.real)
        x = notch.centre.real + side * abs(notch.radius)
        bottom = round(notch.at(0.5).imag, 4)
        edge = face.nearer_edge(bottom)
        stations = {edge: face.point(x, edge), bottom: face.point(x, bottom)}
        self._annotator.add_chain(face.slab.across, stations, edge, side, beside=list(stations.values()))

    def _dimension_holes_across(self) -> None:
        """Give each group in a beam's web its own chain. Elsewhere, carry the gauge lines to an end."""
        face = self._face
        if face.is_beam_web:
            for group in face.hole_groups():
                self._dimension_web_holes(group)
            return
        given: set[float] = set()
        for holes in group_by_size(face.element.holes):
            if not gauge_lines(holes) <= given:
                given |= gauge_lines(holes)
                self._dimension_gauge_lines(holes)

    def _dimension_web_holes(self, holes: Sequence[Hole]) -> None:
        face = self._face
        side = self._chain_side(holes)
        nearest_last = sorted(holes, key=lambda hole: hole.x * side)
        stations = {hole.q: face.point(hole.x, hole.q) for hole in nearest_last}
        if face.is_short or min(self._distances_to_ends(holes)) <= _END_HOLE_REACH:
            self._add_hole_chain(stations, self._datum_end(side), side)
        else:
            x, _, _ = stations[holes[0].q]
            self._add_hole_chain(stations, x, side, beside=face.hole_centres(holes))

    def _dimension_gauge_lines(self, holes: Sequence[Hole]) -> None:
        """Draw each line of holes from its furthest hole to an end, and dimension the lines there."""
        face = self._face
        side = self._chain_side(holes)
        end = self._end_on(side)
        stations = {}
        for q in gauge_lines(holes):
            furthest = _furthest_towards(-side, [hole.x for hole in face.element.holes if hole.q == q])
            face.view.line(face.to_paper(end, q), face.to_paper(furthest, q), pen=Pen.CENTRE)
            stations[q] = face.point(end, q)
        self._add_hole_chain(stations, self._datum_end(side), side)

    def _add_hole_chain(
        self, lines: Stations, datum_x: float, side: int, beside: Sequence[Vector] = ()
    ) -> None:
        """Add a chain across the face through lines of holes. Any other station is anchored at `datum_x`."""
        face = self._face
        stations = dict(lines)
        straddles_datum = len(lines) == 2 and abs(sum(lines) - 2 * face.datum) <= SAME_STATION
        if not straddles_datum:
            stations.setdefault(face.datum, face.point(datum_x, face.datum))
        if len(stations) == 1 or (face.piece.kind is Kind.PLATE and face.is_short):
            # The chain runs on to both edges.
            for edge in (face.low, face.high):
                stations[edge] = face.point(datum_x, edge)
        self._annotator.add_chain(face.slab.across, stations, face.datum, side, beside=beside)

    def _distances_to_ends(self, holes: Sequence[Hole]) -> tuple[float, float]:
        return holes[0].x - self._face.start, self._face.end - holes[-1].x

    def _chain_side(self, holes: Sequence[Hole]) -> int:
        """Return the end that the holes are nearer to. A short piece has all such chains on its left."""
        to_start, to_end = self._distances_to_ends(holes)
        return RIGHT if to_end < to_start and not self._face.is_short else LEFT

    def _nearer_end(self, x: float) -> int:
        return LEFT if x < (self._face.start + self._face.end) / 2 else RIGHT

    def _end_on(self, side: int) -> float:
        return self._face.end if side == RIGHT else self._face.start

    def _datum_end(self, side: int) -> float:
        """Return the x at which the datum's edge stops on that side, which a cope may cut short."""
        face = self._face
        return _furthest_towards(side, face.corner_xs_on(face.datum) or [self._end_on(side)])


def _of_separate_cuts(corners: list[DrawnCorner], measured: int) -> list[DrawnCorner]:
    """Return the corners, in order, whose x (0) or q (1) is shared by another that no edge joins them to."""

    def level(point: complex) -> float:
        return point.imag if measured else point.real

    def runs_on_level(corner: DrawnCorner) -> bool:
        edge = corner.leaving
        if edge is None:  # It is the first half of a round end, and the second lies along the chord.
            edge = corner.arc
        return edge is not None and is_among(level(edge.start), [level(edge.end)])

    # Each cut's corners follow one another, and an edge leaves the level only from the last of them.
    cut_counts = Counter(level(corner.point) for corner in corners if not runs_on_level(corner))
    return [corner for corner in corners if cut_counts[level(corner.point)] > 1]


def _furthest_towards(side: int, xs: list[float]) -> float:
    return max(xs) if side == RIGHT else min(xs)
