"""A shop's annotator spaces its dimensions widely. Each shop's subclass gives stations in its own way."""

import cmath
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, pairwise

from steelenv.drawings.annotator import Annotator, Stations
from steelenv.drawings.dimensions import ChainLabel, draw_chain
from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.index import DetailIndex
from steelenv.drawings.leaders import NoteFrame
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import HORIZONTAL, LEFT, UP, VERTICAL
from steelenv.drawings.shop import signs
from steelenv.drawings.shop.notes import Leader, NoteLine, draw_lines, note_options
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Vector
from steelenv.steel.section import Kind

# These are on the paper, in points. A pair is a range to draw from.
_OVERALL_MARGIN = (14, 30)
"""The overall dimension stands this far outside all the others."""
_OVERALL_CLEARANCE = (40, 56)
_BEAM_OVERALL_CLEARANCE = (68, 96)
"""A beam's leaves room for a row of stubs, whether it has one or not."""
FURTHEST_FROM_STEEL = 200
"""A figure that a large fitting pushes further off than this needs an extension line at both its ends."""
_LEADER_STRETCH = (0.65, 1.25)
_LEADER_TURN = (-0.3, 0.3)  # radians
_OVERALL_DROP = 1.4
"""An overall label sits so low that its fractions nearly touch its line."""
_SHORTEST_LINK = 5
"""The figures of a chain's links that are shorter than this many points would stand in a heap."""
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
        self,
        block: Figure,
        targets: Iterable[Vector],
        way: complex,
        standoff: float = 0,
        pen: Pen = Pen.THIN,
        left_shift: complex = 0j,
    ) -> list[Text]:
        """Point a block of lines at one of the targets, from the quadrant `way` if it can."""
        options = note_options(block, self.leader(targets, way), self.style, standoff, pen, left_shift)
        return self.view.add_clearest(options).texts

    def leader(self, targets: Iterable[Vector], way: complex) -> Leader:
        points = [self.view.to_paper(target) for target in targets]
        stretch = cmath.rect(self.rng.uniform(*_LEADER_STRETCH), self.rng.uniform(*_LEADER_TURN))
        return Leader(points, self.horizontal, self.view.steel_box, way, stretch)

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
            texts.append(
                self.view.write(text, complex(x + text.width / 2, whole.centre.imag - _OVERALL_DROP))
            )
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
