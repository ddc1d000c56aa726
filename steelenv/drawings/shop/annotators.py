"""A shop's annotator spaces its dimensions widely, and gives stations in one of two manners."""

import random
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, pairwise
from typing import NamedTuple

from steelenv.drawings.annotator import HOLE_GROUP_GAP, Annotator, Stations
from steelenv.drawings.dimensions import ChainLabel, draw_chain
from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.index import DetailIndex
from steelenv.drawings.leaders import NoteFrame
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import DOWN, HORIZONTAL, LEFT, UP, VERTICAL
from steelenv.drawings.shop import signs
from steelenv.drawings.shop.notes import Leader, NoteLine, draw_lines, note_options
from steelenv.drawings.shortening import split_at_gaps
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Vector
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind

_CHAINED_FROM_END = 12 * INCH
"""A group that starts this near to the left end is chained from it, and needs no running dimension."""

# A line stands at least so many points from the steel. Each view draws its own from these ranges.
_HOLE_CHAIN_CLEARANCE = (32, 44)
_SECTION_CLEARANCE = (14, 24)
_STUB_CLEARANCE = {UP: (42, 56), DOWN: (24, 44)}
_OVERALL_MARGIN = (14, 30)
"""The overall dimension stands this far outside all the others."""
_OVERALL_CLEARANCE = (40, 56)
_BEAM_OVERALL_CLEARANCE = (68, 96)
"""A beam's leaves room for a row of stubs, whether it has one or not."""
_LEADER_STRETCH = (0.8, 1.2)
_SHORTEST_LINK = 5
"""The figures of a chain's links that are shorter than this many points would stand in a heap."""
_ORIGIN_ABOVE_CHANCE = 0.4
_LABEL_PART_GAP = 0.3
_STUB_FALLBACK_COST = 3


class ShopAnnotator(Annotator, ABC):
    def __init__(
        self,
        view: DrawingView,
        index: DetailIndex,
        horizontal: complex,
        rng: random.Random,
        origin: float | None = None,
    ) -> None:
        """`origin` is the outer face of a fitting at the left end, where a chain of stations may start."""
        super().__init__(view, index, horizontal, origin)
        self.rng = rng

    @abstractmethod
    def locate_fitting(
        self, point: Vector, ends: Stations, side: complex, name: str, has_rival: bool
    ) -> None:
        """Give a fitting's station. It has a rival if another fitting stands almost at the same one."""

    @abstractmethod
    def locate_fitting_holes(self, stations: Stations, ends: Stations, side: complex, name: str) -> None:
        """Give the stations of a fitting's own holes."""

    @abstractmethod
    def finish_stations(self) -> None:
        """Draw whatever had to wait until all the stations were known."""

    def direction_of(self, axis: str) -> complex:
        along = self.view.direction_of(axis)
        # A figure must stand above its line once an upright column has been turned.
        return self.horizontal if along == VERTICAL and self.horizontal != HORIZONTAL else along

    def add_chain(
        self,
        axis: str,
        stations: Stations,
        datum: float,
        side: complex,
        *,
        beside: Sequence[Vector] = (),
        is_overall: bool = False,
        prefix: str = "",
        is_indexed: bool = True,
        levels: Iterable[float] | None = None,
    ) -> None:
        """Add a chain. If its inner links would be too small to tell apart, measure each from the datum."""
        if not is_overall:
            stations = self._chain_stations(axis, stations, datum)
        values = sorted(stations)
        inner_links = [(high - low) * self.view.shortening.scale for low, high in pairwise(values[1:-1])]
        chains = [stations]
        if is_indexed and min(inner_links, default=_SHORTEST_LINK) < _SHORTEST_LINK:
            datum = datum if datum in stations else values[0]
            nearest_first = sorted(set(values) - {datum}, key=lambda value: abs(value - datum))
            chains = [{datum: stations[datum], value: stations[value]} for value in nearest_first]
        for links in chains:
            super().add_chain(
                axis,
                links,
                datum,
                side,
                beside=beside,
                is_overall=is_overall,
                prefix=prefix,
                is_indexed=is_indexed,
                levels=levels or (None if beside or is_overall else self._chain_levels(axis, links, side)),
            )
            levels = None

    def add_note(
        self,
        lines: Sequence[str],
        targets: Iterable[Vector],
        *,
        frame: NoteFrame = "none",
        standoff: float = 0,
        pen: Pen = Pen.THIN,
        size: float | None = None,
    ) -> list[Text]:
        """Add a note in the one size of lettering. A frame holds a call-out and its gauge, but no remark."""
        framed = [
            NoteLine(words, frame if number == 0 or words.startswith("GA ") else "none")
            for number, words in enumerate(lines)
        ]
        points = list(targets)
        place = sum(self.view.to_paper(point) for point in points) / len(points)
        low, high = self.view.steel_box.corners
        way = complex(((place - (low + high) / 2) / self.horizontal).real, -1)
        return self.add_block(draw_lines(framed, self.style), points, way, standoff, pen)

    def add_block(
        self, block: Figure, targets: Iterable[Vector], way: complex, standoff: float = 0, pen: Pen = Pen.THIN
    ) -> list[Text]:
        """Point a block of lines at one of the targets, from the quadrant `way` if it can."""
        options = note_options(block, self.leader(targets, way), self.style, standoff, pen)
        return self.view.add_clearest(options).texts

    def leader(self, targets: Iterable[Vector], way: complex) -> Leader:
        points = [self.view.to_paper(target) for target in targets]
        return Leader(points, self.horizontal, self.view.steel_box, way, self.rng.uniform(*_LEADER_STRETCH))

    def add_overall(self, ends: Sequence[Vector], parts: Sequence[str], side: complex = UP) -> list[Text]:
        """Add a dimension outside all the others, and return each part of its label as a text of its own."""
        anchors = [self.view.to_paper(end) for end in ends]
        label = ChainLabel(0, 1, typeset("".join(parts), self.style, stack=True))
        levels = self._line_levels(HORIZONTAL, side, is_overall=True)
        first = next(levels) + side.imag * (self.rng.uniform(*_OVERALL_MARGIN) - _OVERALL_MARGIN[0])
        is_beam = self.index.piece.kind is Kind.BEAM
        clearance = self.rng.uniform(*(_BEAM_OVERALL_CLEARANCE if is_beam else _OVERALL_CLEARANCE))
        least = self._steel_edge(HORIZONTAL, side) + side.imag * clearance
        levels = self._from(max(first, least, key=lambda level: level * side.imag), HORIZONTAL, side)
        options = (draw_chain(anchors, [label], HORIZONTAL, level, self.style) for level in levels)
        (whole,) = self.view.add_clearest(options).texts
        self.view.texts.remove(whole)
        x = whole.box.left
        texts = []
        for words in parts:
            text = typeset(words, self.style, stack=True)
            texts.append(self.view.write(text, complex(x + text.width / 2, whole.centre.imag)))
            x += text.width + _LABEL_PART_GAP
        return texts

    def add_stub(
        self,
        axis: str,
        point: Vector,
        words: str,
        side: complex,
        clearance: float,
        way: int = LEFT,
        tag: str = "",
    ) -> tuple[Text, float]:
        """Add words on a stub from the point's extension line. Return their text, and the stub's level."""
        anchor, along = self.view.to_paper(point), self.direction_of(axis)
        label = typeset(words, self.style, stack=True)
        options = (
            signs.draw_stub(anchor, label, along, level, self.style, way, tag)
            for level in self.levels_beyond(clearance, along, side)
        )
        stub = self.view.add_clearest(options, _STUB_FALLBACK_COST)
        return stub.texts[0], (stub.strokes[-1].points[0] / along).imag

    def levels_beyond(self, clearance: float, along: complex, side: complex) -> Iterator[float]:
        """Yield the levels for a line on that side, from one that stands so far from the steel."""
        away = (side / along).imag
        return self._from(self._steel_edge(along, side) + away * clearance, along, side)

    def length_words(self, length: float) -> str:
        return self.style.format_length(self.style.units.steps(abs(length)))

    def _chain_stations(self, axis: str, stations: Stations, datum: float) -> Stations:
        """Return the stations that the shop would chain."""
        return stations

    def _chain_levels(self, axis: str, stations: Stations, side: complex) -> Iterator[float] | None:
        """Return the levels to try for a chain's line, or None for the nearest."""
        return None

    def _steel_edge(self, along: complex, side: complex) -> float:
        levels = [(corner / along).imag for corner in self.view.steel_box.corners]
        return max(levels) if (side / along).imag > 0 else min(levels)

    def _from(self, first: float, along: complex, side: complex) -> Iterator[float]:
        away = (side / along).imag
        further = dropwhile(lambda level: (level - first) * away <= 0, self._line_levels(along, side))
        return chain([first], further)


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
        """Mark the origin once, above the steel if any stub is there."""
        if not self._origins:
            return
        side = UP if UP in self._origins or self.rng.random() < _ORIGIN_ABOVE_CHANCE else DOWN
        anchor = self.view.to_paper(self._origins.get(side) or self._origins[DOWN])
        levels = self.levels_beyond(self._stub_clearances[side], HORIZONTAL, side)
        self.view.add_clearest(signs.draw_origin(anchor, HORIZONTAL, level, self.style) for level in levels)

    def _add_station(self, point: Vector, ends: Stations, side: complex, tag: str = "") -> tuple[Text, float]:
        start = min(ends)
        self._origins[side] = ends[start]
        words = self.length_words(point[0] - start)
        return self.add_stub("x", point, words, side, self._stub_clearances[side], tag=tag)


class _RunningStation(NamedTuple):
    point: Vector
    tag: str
    is_indexed: bool


class OrdinateAnnotator(ShopAnnotator):
    """It chains the holes, and then runs from the steel's end to each group and each fitting on one line.

    The chain starts at a clip's face, if there is one, so the two differ by the clip's projection.
    """

    def __init__(
        self,
        view: DrawingView,
        index: DetailIndex,
        horizontal: complex,
        rng: random.Random,
        origin: float | None = None,
    ) -> None:
        super().__init__(view, index, horizontal, rng, origin)
        self._waiting: dict[complex, list[_RunningStation]] = defaultdict(list)
        self._origins: dict[complex, Vector] = {}

    def locate_along_member(
        self, stations: Stations, ends: Stations, side: complex, is_indexed: bool = True
    ) -> None:
        if not stations:
            return
        start, end = sorted(ends)
        units = self.style.units
        # The face is taken to a whole step from the steel, so that both kinds of dimension round alike.
        first = start if self.origin is None else start - units.steps(start - self.origin) * units.step
        if is_indexed:
            chained = {first: (first, *ends[start][1:]), **stations, end: ends[end]}
            self.add_chain("x", chained, first, side)
        self._origins[side] = ends[start]
        groups = split_at_gaps(stations, HOLE_GROUP_GAP)
        if is_indexed:
            groups = _outside_even_rows(groups)
        for group in groups:
            for x in group[:1] if is_indexed else group:
                self._waiting[side].append(_RunningStation(stations[x], "", is_indexed))

    def locate_fitting(
        self, point: Vector, ends: Stations, side: complex, name: str, has_rival: bool
    ) -> None:
        """Put the station on the line of the web's holes, whatever side is asked for."""
        self._origins.setdefault(DOWN, ends[min(ends)])
        self._waiting[DOWN].append(_RunningStation(point, name, is_indexed=False))

    def locate_fitting_holes(self, stations: Stations, ends: Stations, side: complex, name: str) -> None:
        first = min(stations)
        self.add_chain("x", stations, first, side, is_indexed=False)
        self._origins.setdefault(side, ends[min(ends)])
        self._waiting[side].append(_RunningStation(stations[first], name, is_indexed=False))

    def finish_stations(self) -> None:
        for side, stations in self._waiting.items():
            origin = self._origins[side]
            lengths = [self.length_words(station.point[0] - origin[0]) for station in stations]
            labels = [
                typeset(f"{length}  {station.tag}".strip(), self.style)
                for length, station in zip(lengths, stations, strict=True)
            ]
            points = [origin, *(station.point for station in stations)]
            labels.insert(0, typeset("0", self.style))
            _, *texts = self.add_running_labels("x", points, labels, side, is_outermost=True)
            for station, text in zip(stations, texts, strict=True):
                if station.is_indexed:
                    self.index_span("x", (origin[0], station.point[0]), text)
        self._waiting.clear()


def _outside_even_rows(groups: list[list[float]]) -> list[list[float]]:
    """Leave out each lone station that lies midway between its neighbours. A count of spaces gives it."""
    kept = []
    for number, group in enumerate(groups):
        is_inner = len(group) == 1 and 0 < number < len(groups) - 1
        if not is_inner or round(groups[number - 1][-1] + groups[number + 1][0] - 2 * group[0], 1):
            kept.append(group)
    return kept
