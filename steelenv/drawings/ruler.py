"""Puts dimensions and notes on a view, each where it runs into least, and enters them in the index."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise

from steelenv.drawings import dimensions, symbols
from steelenv.drawings.figure import Pen
from steelenv.drawings.index import Index, Span
from steelenv.drawings.lettering import Text, letter
from steelenv.drawings.views import View, groups
from steelenv.steel.assembly import Vector
from steelenv.steel.inches import INCH, sixteenths

Stations = Mapping[float, Vector]
"""Values along an axis, each with the point that its extension line starts from."""

GROUP = 6.5 * INCH
"""Holes that are nearer than this along a member are one group."""


class Ruler:
    def __init__(self, view: View, index: Index, level: complex = 1, origin: float | None = None) -> None:
        """`level` is the way that will be level on the sheet. Running dimensions start at any `origin`."""
        self.origin = origin
        self.view, self.index, self.level, self.style = view, index, level, view.style

    def chain(
        self,
        axis: str,
        stations: Stations,
        datum: float,
        side: complex,
        *,
        beside: Sequence[Vector] = (),
        is_overall: bool = False,
        prefix: str = "",
        known: bool = True,
    ) -> None:
        """On one side of the steel, or else `beside` some points on it. An overall one goes outside the rest.

        Values are rounded from the datum, so that their errors do not add up. A datum that is no station is
        a centre line between two. A dimension that is not `known` is a fitting's, and stays out of the index.
        """
        values = sorted(stations)
        is_centred = datum not in values
        datum = values[0] if is_centred else datum
        counts = [sixteenths(abs(value - datum)) * (1 if value > datum else -1) for value in values]
        steps = [(n, b - a) for n, (a, b) in enumerate(pairwise(counts))]
        labels = []
        # An edge distance is never one of the equal spaces, or 3@3 would suggest a hole too many.
        edges = [0] * (values[0] in self._edges(axis)) + [len(steps) - 1] * (values[-1] in self._edges(axis))
        for (step, _), run in groupby(steps, key=lambda entry: (entry[1], entry[0] in edges)):
            starts = [n for n, _ in run]
            is_cramped = step * INCH / 16 * self.view.shortening.scale < 15
            if (self.style.multiples or is_cramped) and len(starts) > 2 and step:
                words = f"{len(starts)}@{self.style.length(step)}={self.style.length(len(starts) * step)}"
                labels.append((starts[0], starts[-1] + 1, letter(words, self.style, stack=True)))
            else:
                labels += [
                    (n, n + 1, letter(prefix + self.style.length(step), self.style, stack=True))
                    for n in starts
                ]
        if not labels:
            return
        anchors, along = [self.view.paper(stations[value]) for value in values], self.along(axis)
        labels.sort(key=lambda label: (anchors[label[0]] / along).real)
        ways = [False, True][: 1 + (len(labels) == 1)]
        if along == 1j and len(labels) == 1:  # a cope's depth stays clear of the holes' dimensions
            ways = [sum(anchors).imag < self.view.steel[1] + self.view.steel[3]]
        options = (
            dimensions.chain(anchors, labels, along, level, self.style, backwards)
            for level in self.levels(along, side, beside, is_overall)
            for backwards in ways
        )
        chosen = self.view.choose(options, reluctance=6 if beside else 2)
        for (start, end, _), text in zip(labels, chosen.texts, strict=True) if known else ():
            self.index.spans.append(Span(axis, tuple(values[start : end + 1]), text, self.view, is_centred))

    def running(self, axis: str, stations: Stations, datum: float, side: complex, known: bool = True) -> None:
        values = [datum, *sorted(set(stations) - {datum})]
        if len(values) == 1:
            return
        words = ["RD", *(self.style.length(sixteenths(abs(value - datum))) for value in values[1:])]
        labels = [letter(word, self.style, stack=True) for word in words]
        anchors, along = [self.view.paper(stations[value]) for value in values], self.along(axis)
        chosen = self.view.choose(
            dimensions.running(anchors, labels, along, level, self.style)
            for level in self.levels(along, side)
        )
        for value, text in zip(values[1:], chosen.texts[1:], strict=True) if known else ():
            self.index.spans.append(Span(axis, (datum, value), text, self.view))

    def along_member(self, stations: Stations, ends: Stations, side: complex, known: bool = True) -> None:
        """In the shop's own manner."""
        start = min(ends)
        if not stations:
            return
        if self.style.along == "chained":
            self.chain("x", {**stations, **ends}, start, side, known=known)
            return
        firsts = list(stations)
        if self.style.along == "grouped":
            found = groups(stations, GROUP)
            firsts = [group[0] for group in found]
            for group in found:
                self.chain("x", {x: stations[x] for x in group}, start, side, known=known)
        origin = start if self.origin is None else self.origin
        self.running(
            "x", {origin: (origin, *ends[start][1:]), **{x: stations[x] for x in firsts}}, origin, side, known
        )

    def note(
        self,
        lines: Sequence[str],
        targets: Iterable[Vector],
        frame: symbols.Frame = "none",
        clear: float = 0,
        pen: Pen = Pen.THIN,
        size: float | None = None,
    ) -> list[Text]:
        texts = [letter(line, self.style, size or self.style.size - 1) for line in lines]
        points = [self.view.paper(target) for target in targets]
        return self.view.choose(symbols.leaders(texts, points, self.level, frame, clear, pen)).texts

    def _edges(self, axis: str) -> Iterable[float]:
        piece = self.index.piece
        return (
            piece.ends
            if axis == "x"
            else [edge for slab in piece.section.slabs if slab.across == axis for edge in slab.span]
        )

    def along(self, axis: str) -> complex:
        return 1 if self.view.camera[0, "xyz".index(axis)] else 1j

    def levels(
        self, along: complex, side: complex, beside: Sequence[Vector] = (), is_overall: bool = False
    ) -> Iterable[float]:
        """Across the dimension's own direction, nearest first."""
        boxes = [self.view.steel, *self.view.claims * is_overall]
        points = [*map(self.view.paper, beside)] or [
            complex(*box[n : n + 2]) for box in boxes for n in (0, 2)
        ]
        sign, edges = 1 if (side / along).imag > 0 else -1, [(point / along).imag for point in points]
        for step in range(200):
            for way in (sign, -sign)[: 1 + bool(beside)]:
                # The lettering stands above its line, so a line below the steel needs more room.
                first = 14 if way > 0 else 12 + 1.36 * self.style.size
                yield (max(edges) if way > 0 else min(edges)) + way * (first + 7 * step)
