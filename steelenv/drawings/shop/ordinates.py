"""This is the manner of giving stations in which running dimensions stand upright on one line."""

import random
from collections import defaultdict
from typing import NamedTuple

from steelenv.drawings.annotator import HOLE_GROUP_GAP, Stations
from steelenv.drawings.index import DetailIndex
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import DOWN
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shortening import split_at_gaps
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Vector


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
