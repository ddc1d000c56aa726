"""This is the manner of giving stations in which each running dimension rides on a stub."""

import random
from collections.abc import Iterator

from steelenv.drawings.annotator import HOLE_GROUP_GAP, Stations
from steelenv.drawings.index import DetailIndex
from steelenv.drawings.lettering import Text
from steelenv.drawings.paper import DOWN, HORIZONTAL, UP
from steelenv.drawings.shop import signs
from steelenv.drawings.shop.annotator import FURTHEST_FROM_STEEL, ShopAnnotator
from steelenv.drawings.shortening import split_at_gaps
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Vector
from steelenv.steel.inches import INCH

_CHAINED_FROM_END = 12 * INCH
"""A group that starts this near to the left end is chained from it, and needs no running dimension."""
_ORIGIN_ABOVE_CHANCE = 0.4

# A line stands at least so many points from the steel. Each view draws its own from these ranges.
_HOLE_CHAIN_CLEARANCE = (32, 44)
_SECTION_CLEARANCE = (14, 24)
_STUB_CLEARANCE = {UP: (42, 56), DOWN: (24, 44)}


class StubAnnotator(ShopAnnotator):
    """It gives each group of holes one running dimension, on a stub, and chains the rest of the group."""

    def __init__(
        self,
        view: DrawingView,
        index: DetailIndex,
        horizontal: complex,
        rng: random.Random,
        origin: float | None = None,
    ) -> None:
        super().__init__(view, index, horizontal, rng, origin)
        is_section = view.projection == "section"
        self._hole_clearance = rng.uniform(*(_SECTION_CLEARANCE if is_section else _HOLE_CHAIN_CLEARANCE))
        self._stub_clearances = {side: rng.uniform(*span) for side, span in _STUB_CLEARANCE.items()}
        self._origins: dict[complex, Vector] = {}
        """Each side that has a stub, with the point from which it is measured."""

    def _chain_stations(self, axis: str, stations: Stations, datum: float) -> Stations:
        """Leave a chain along the piece open at its far end."""
        start, end = self.index.piece.ends
        if axis == "x" and len(stations) > 2 and datum == start:
            return {x: point for x, point in stations.items() if x != end}
        return stations

    def _chain_levels(self, axis: str, stations: Stations, side: complex) -> Iterator[float] | None:
        """Stand a chain through holes well off the steel, so that a cope's depth fits inside it."""
        is_through_holes = any(hole.q in stations for hole in self.index.piece.holes)
        if axis != "x" and (is_through_holes or self.view.projection == "section"):
            return self.levels_beyond(self._hole_clearance, self.direction_of(axis), side)
        return None

    def locate_along_member(
        self, stations: Stations, ends: Stations, side: complex, is_indexed: bool = True
    ) -> None:
        start = min(ends)
        for group in split_at_gaps(stations, HOLE_GROUP_GAP):
            members = {x: stations[x] for x in group}
            if abs(group[0] - start) <= _CHAINED_FROM_END:
                self.add_chain("x", {start: ends[start], **members}, start, side, is_indexed=is_indexed)
                continue
            text, level = self._add_station(stations[group[0]], ends, side)
            if is_indexed:
                self.index_span("x", (start, group[0]), text)
            if len(group) > 1:
                levels = self._from(level, HORIZONTAL, side)
                self.add_chain("x", members, start, side, is_indexed=is_indexed, levels=levels)

    def locate_fitting(
        self, point: Vector, ends: Stations, side: complex, name: str, has_rival: bool
    ) -> None:
        if abs(point[0] - min(ends)) <= _CHAINED_FROM_END:
            self.locate_along_member({point[0]: point}, ends, side, is_indexed=False)
        else:
            self._add_station(point, ends, side, tag=f"(FOR {name})" if has_rival else "")

    def locate_fitting_holes(self, stations: Stations, ends: Stations, side: complex, name: str) -> None:
        self.locate_along_member(stations, ends, side, is_indexed=False)

    def finish_stations(self) -> None:
        """Mark the origin once, above the steel if any stub is there. A tall view has it on both sides."""
        if not self._origins:
            return
        sides = [UP if UP in self._origins or self.rng.random() < _ORIGIN_ABOVE_CHANCE else DOWN]
        if self.view.steel_box.height > FURTHEST_FROM_STEEL:
            sides = list(self._origins)
        for side in sides:
            anchor = self.view.to_paper(self._origins.get(side) or self._origins[DOWN])
            levels = self.levels_beyond(self._stub_clearances[side], HORIZONTAL, side)
            self.view.add_clearest(
                signs.draw_origin(anchor, HORIZONTAL, level, self.style) for level in levels
            )

    def _add_station(self, point: Vector, ends: Stations, side: complex, tag: str = "") -> tuple[Text, float]:
        start = min(ends)
        self._origins[side] = ends[start]
        words = self.length_words(point[0] - start)
        return self.add_stub("x", point, words, side, self._stub_clearances[side], tag=tag)
