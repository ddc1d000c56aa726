"""An annotator puts dimensions and notes on a view, each where it runs into least, and indexes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from steelenv.drawings.dimensions import ChainLabel, draw_chain, draw_running
from steelenv.drawings.figure import Pen
from steelenv.drawings.index import DetailIndex, DimensionSpan
from steelenv.drawings.leaders import NoteFrame, note_options
from steelenv.drawings.lettering import STACKED_LINE_HEIGHT, Text, typeset
from steelenv.drawings.paper import HORIZONTAL, VERTICAL
from steelenv.drawings.shortening import split_at_gaps
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Vector
from steelenv.steel.inches import INCH

Stations = Mapping[float, Vector]
"""Stations are values along an axis, each with the point of the steel that its extension line starts from."""

HOLE_GROUP_GAP = 6.5 * INCH
"""Holes no further apart than this along a member are one group. The value is a chosen one."""
NOTE_TEXT_SMALLER = 1
"""A note's lettering is this many points smaller than a dimension's."""

_CRAMPED_STEP = 15
"""A step of fewer points than this has no room for a label, so every style writes such steps as multiples."""
_FEWEST_IN_MULTIPLE = 3

# A dimension line is tried at distances from the steel that grow in steps, until it is clear of any view.
_FIRST_LINE_ABOVE = 14
_FIRST_LINE_BELOW = 12  # plus the height of its lettering, which stands above it
_LINE_STEP = 7
_LINE_STEPS = 200

# A chain that belongs beside some points would rather cross a line than move far from them.
_CHAIN_FALLBACK_COST = 2
_BESIDE_FALLBACK_COST = 6


class Annotator:
    def __init__(
        self,
        view: DrawingView,
        index: DetailIndex,
        horizontal: complex = HORIZONTAL,
        origin: float | None = None,
    ) -> None:
        self.view = view
        self.index = index
        self.style = view.style
        self.horizontal = horizontal
        """The direction in the view that will be horizontal on the sheet."""
        self.origin = origin
        """The x at which running dimensions start, or None for the piece's left end."""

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
        """Add a chain of dimensions through the stations, on one side of the steel or `beside` some points.

        Values are rounded from the datum, so that their errors do not add up. A datum that is no station is
        a centre line between two. An overall dimension goes outside all the others. A dimension that locates
        a fitting is not indexed. `levels` are the places to try for its line, if not the usual ones.
        """
        values = sorted(stations)
        is_centred = datum not in values
        labels = self._chain_labels(axis, values, values[0] if is_centred else datum, prefix)
        if not labels:
            return
        anchors = [self.view.to_paper(stations[value]) for value in values]
        along = self.direction_of(axis)
        labels.sort(key=lambda label: (anchors[label.start] / along).real)
        overflow_choices = self._overflow_choices(labels, anchors, along)
        options = (
            draw_chain(anchors, labels, along, level, self.style, overflows_at_start)
            for level in levels or self._line_levels(along, side, beside, is_overall)
            for overflows_at_start in overflow_choices
        )
        chosen = self.view.add_clearest(options, _BESIDE_FALLBACK_COST if beside else _CHAIN_FALLBACK_COST)
        if is_indexed:
            for label, text in zip(labels, chosen.texts, strict=True):
                self.index_span(axis, values[label.start : label.end + 1], text, is_centred)

    def add_running(
        self, axis: str, stations: Stations, datum: float, side: complex, is_indexed: bool = True
    ) -> None:
        """Add running dimensions from the datum, which is one of the stations, to each of the others."""
        values = sorted(set(stations) - {datum})
        if not values:
            return
        lengths = [self.style.format_length(self.style.units.steps(abs(value - datum))) for value in values]
        labels = [typeset(words, self.style, stack=True) for words in ("RD", *lengths)]
        points = [stations[value] for value in (datum, *values)]
        _, *texts = self.add_running_labels(axis, points, labels, side)
        if is_indexed:
            for value, text in zip(values, texts, strict=True):
                self.index_span(axis, (datum, value), text)

    def add_running_labels(
        self,
        axis: str,
        points: Sequence[Vector],
        labels: Sequence[Text],
        side: complex,
        is_outermost: bool = False,
    ) -> list[Text]:
        """Add running dimensions from the first point, with these labels, and return the labels as placed."""
        anchors = [self.view.to_paper(point) for point in points]
        along = self.direction_of(axis)
        levels = self._line_levels(along, side, is_overall=is_outermost)
        options = (draw_running(anchors, labels, along, level, self.style) for level in levels)
        return self.view.add_clearest(options).texts

    def locate_along_member(
        self, stations: Stations, ends: Stations, side: complex, is_indexed: bool = True
    ) -> None:
        """Dimension stations along x in the shop's own manner: chained, running or grouped."""
        if not stations:
            return
        start = min(ends)
        if self.style.hole_dimensions == "chained":
            self.add_chain("x", {**stations, **ends}, start, side, is_indexed=is_indexed)
            return
        running = stations
        if self.style.hole_dimensions == "grouped":
            groups = split_at_gaps(stations, HOLE_GROUP_GAP)
            for group in groups:
                self.add_chain("x", {x: stations[x] for x in group}, start, side, is_indexed=is_indexed)
            running = {group[0]: stations[group[0]] for group in groups}
        origin = start if self.origin is None else self.origin
        _, y, z = ends[start]
        self.add_running("x", {origin: (origin, y, z), **running}, origin, side, is_indexed)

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
        """Add a note whose leader stops `standoff` points short of one of the targets. Return its lines."""
        size = size or self.style.text_size - NOTE_TEXT_SMALLER
        texts = [typeset(line, self.style, size) for line in lines]
        points = [self.view.to_paper(target) for target in targets]
        options = note_options(texts, points, self.horizontal, frame, standoff, pen)
        return self.view.add_clearest(options).texts

    def direction_of(self, axis: str) -> complex:
        """Return the direction in the view along which that axis's dimensions are written."""
        return self.view.direction_of(axis)

    def index_span(self, axis: str, stations: Sequence[float], text: Text, is_centred: bool = False) -> None:
        """Record that a text on this view dimensions those stations."""
        self.index.spans.append(
            DimensionSpan(
                axis=axis, stations=tuple(stations), text=text, view=self.view, is_centred=is_centred
            )
        )

    def _line_levels(
        self, along: complex, side: complex, beside: Sequence[Vector] = (), is_overall: bool = False
    ) -> Iterator[float]:
        """Yield the levels at which a dimension line could lie, nearest first, as `dimensions` takes them.

        A line that goes beside some points may lie on either side of them, though `side` comes first.
        """
        if beside:
            points = [self.view.to_paper(point) for point in beside]
        else:
            points = list(self.view.steel_box.corners)
            if is_overall:
                points += [corner for box in self.view.reserved for corner in box.corners]
        ys = [(point / along).imag for point in points]
        bottom, top = min(ys), max(ys)
        first_below = _FIRST_LINE_BELOW + STACKED_LINE_HEIGHT * self.style.text_size
        prefers_above = (side / along).imag > 0
        for step in range(_LINE_STEPS):
            above = top + (_FIRST_LINE_ABOVE + _LINE_STEP * step)
            below = bottom - (first_below + _LINE_STEP * step)
            yield above if prefers_above else below
            if beside:
                yield below if prefers_above else above

    def _chain_labels(self, axis: str, values: list[float], datum: float, prefix: str) -> list[ChainLabel]:
        """Return a label for each step between the values, or one for a whole run of equal steps."""
        offsets = [self._signed_steps(value - datum) for value in values]
        steps = [end - start for start, end in pairwise(offsets)]
        # An edge distance is never one of the equal spaces, or 3@3 would suggest a hole too many.
        edges = self._stock_edges(axis)
        edge_distances = set()
        if values[0] in edges:
            edge_distances.add(0)
        if values[-1] in edges:
            edge_distances.add(len(steps) - 1)

        labels = []
        for (step, _), group in groupby(range(len(steps)), key=lambda n: (steps[n], n in edge_distances)):
            run = list(group)
            length = self.style.format_length(step)
            if self._is_multiple(step, len(run)):
                total = self.style.format_length(len(run) * step)
                text = typeset(f"{len(run)}@{length}={total}", self.style, stack=True)
                labels.append(ChainLabel(start=run[0], end=run[-1] + 1, text=text))
            else:
                text = typeset(prefix + length, self.style, stack=True)
                labels += [ChainLabel(start=n, end=n + 1, text=text) for n in run]
        return labels

    def _is_multiple(self, step: int, count: int) -> bool:
        """Return whether `count` equal steps of that length get one label such as 4@3=1'-0."""
        if step == 0 or count < _FEWEST_IN_MULTIPLE:
            return False
        is_cramped = step * self.style.units.step * self.view.shortening.scale < _CRAMPED_STEP
        return self.style.writes_multiples or is_cramped

    def _overflow_choices(
        self, labels: list[ChainLabel], anchors: list[complex], along: complex
    ) -> list[bool]:
        """Return the values of `overflows_at_start` that are worth trying for a chain."""
        if len(labels) > 1:
            return [False]
        if along == VERTICAL:
            # The label goes towards the steel's nearer edge, so a cope's depth stays clear of the holes'.
            steel = self.view.steel_box
            is_in_lower_half = sum(anchors).imag < steel.bottom + steel.top
            return [is_in_lower_half]
        return [False, True]

    def _stock_edges(self, axis: str) -> Sequence[float]:
        piece = self.index.piece
        if axis == "x":
            return piece.ends
        return [edge for slab in piece.section.slabs if slab.across == axis for edge in slab.span]

    def _signed_steps(self, length: float) -> int:
        """Round to the units' steps, in the same way on both sides of zero."""
        steps = self.style.units.steps(abs(length))
        return steps if length > 0 else -steps
