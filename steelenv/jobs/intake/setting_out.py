"""Sets a piece out from a sheet's figures, first as a detailer usually would and then in any way at all."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from steelenv.jobs.intake.dimensions import Dimensions
from steelenv.jobs.intake.stations import SAME_STATION, Stations
from steelenv.steel.inches import INCH

ROUNDING = 1.5
"""A figure is its distance rounded up or down to a sixteenth, and so is off by less than 1.59 mm."""
_LEAST_OFFSET, _GREATEST_OFFSET = 3 / 16 * INCH, 12 * INCH
"""Running dimensions may start this far beyond the steel, at a fitting's face."""
_MOST_LINKS = 12
"""A place may be given from so many others on each side of it, which keeps the time linear."""


class Layout(NamedTuple):
    """A layout says which way a sheet's dimensions read."""

    degrees: int
    """Those along the piece read this way on the page."""
    turns_running: bool
    """The running dimensions of its holes read across the piece instead."""


LAYOUTS = [Layout(degrees, turns_running) for turns_running in (False, True) for degrees in (0, 90)]


class Link(NamedTuple):
    """A link is a distance by which a dimension could give a place."""

    distance: float
    datum: str
    degrees: int | None
    """The dimension would read this way. A gauge, which is called out, has none."""
    also_gives: float | None = None
    """A distance across a centre line gives the place at its other end too."""


class UsualSettingOut:
    """Gives each place from a usual datum, or from the next in its chain.

    It takes only plain dimensions that read along the place's axis, and uses each of them once.
    """

    def __init__(self, groups: Sequence[Stations], dimensions: Dimensions, layout: Layout) -> None:
        """Set out the groups in turn."""
        self.layout = layout
        self.used: dict[int, tuple[Stations, Link]] = {}
        """It holds what each dimension gave, by its index among the plain ones."""
        self._dimensions = dimensions
        self._placed: dict[Stations, set[float]] = {group: set() for group in groups}
        for group in groups:
            for place in group.places:
                self._place(group, place, self._datum_links(group, place))
            for places in (group.places, group.places[::-1]):
                for before, place in pairwise(places):
                    if before in self._placed[group]:
                        self._place(group, place, [self._chain_link(group, place, before)])

    def unplaced(self, group: Stations) -> list[float]:
        return [place for place in group.places if place not in self._placed[group]]

    def links(self, group: Stations, place: float) -> list[Link]:
        """Return the distances by which a place would usually be given, that from the nearest datum first."""
        at = bisect_left(group.places, place)
        beside = [other for other in group.places[max(at - 1, 0) : at + 2] if other in self._placed[group]]
        return [
            *self._datum_links(group, place),
            *(self._chain_link(group, place, other) for other in beside),
        ]

    def left_over(self, link: Link, tolerance: float) -> list[int]:
        """Return the unused dimensions that read the link's way and are near its distance, nearest first."""
        plain = self._dimensions.plain
        near = self._dimensions.plain_near(link.distance, tolerance)
        spare = [each for each in near if each not in self.used and plain[each].degrees == link.degrees]
        return sorted(spare, key=lambda each: abs(plain[each].length - link.distance))

    def _place(self, group: Stations, place: float, links: list[Link]) -> None:
        placed = self._placed[group]
        for link in links:
            if place in placed:
                return
            if link.distance < SAME_STATION:
                placed.add(place)
            elif spare := self.left_over(link, ROUNDING):
                self.used[spare[0]] = group, link
                placed.update((place,) if link.also_gives is None else (place, link.also_gives))

    def _way(self, group: Stations) -> int:
        return self.layout.degrees if group.is_lengthwise else 90 - self.layout.degrees

    def _chain_link(self, group: Stations, place: float, other: float) -> Link:
        return Link(abs(place - other), "the next", self._way(group))

    def _datum_links(self, group: Stations, place: float) -> list[Link]:
        way = self._way(group)
        if self.layout.turns_running and group.is_lengthwise and len(group.datums) == 1:
            way = 90 - way
        links = sorted(Link(abs(place - datum), f"the {name}", way) for datum, name in group.datums.items())
        if group.centre is not None and group.centre in group.datums:
            image, gauge = _mirror_image(group, place), 2 * abs(place - group.centre)
            links.append(Link(gauge, "the opposite line", None, image))
            if image is not None:
                links.append(Link(gauge, "the opposite line", way, image))
        return links


def reachable(
    groups: Sequence[Stations], dimensions: Dimensions, ends: tuple[float, float] | None
) -> set[float]:
    """Return the places on one axis that any chain of the sheet's numbers reaches, from any datum.

    `ends` are the piece's, if the axis is the lengthwise one.
    """

    def is_given(distance: float) -> bool:
        return distance < SAME_STATION or dimensions.has_number(distance, ROUNDING)

    places = sorted({place for group in groups for place in group.places})
    origins = _running_origins(places, dimensions, ends) if ends else []
    reached: set[float] = set()
    for group in groups:
        datums = (*group.datums, *group.other_datums, *origins)
        for place in group.places:
            distances = [abs(place - datum) for datum in datums]
            if group.centre is not None and (
                group.centre in group.datums or _mirror_image(group, place) is not None
            ):
                distances.append(2 * abs(place - group.centre))
            if any(map(is_given, distances)):
                reached.add(place)

    frontier = [at for at, place in enumerate(places) if place in reached]
    while frontier:
        at = frontier.pop()
        for other in range(max(at - _MOST_LINKS, 0), min(at + _MOST_LINKS + 1, len(places))):
            if places[other] not in reached and is_given(abs(places[other] - places[at])):
                reached.add(places[other])
                frontier.append(other)
    return reached


def _mirror_image(group: Stations, place: float) -> float | None:
    """Return the group's place that is as far from its centre on the other side, if it has one."""
    if group.centre is None:
        return None
    image = 2 * group.centre - place
    at = bisect_left(group.places, image - SAME_STATION)
    return group.places[at] if at < len(group.places) and group.places[at] < image + SAME_STATION else None


def _running_origins(places: list[float], dimensions: Dimensions, ends: tuple[float, float]) -> list[float]:
    """Return the point beyond the steel from which running dimensions start, if one suits more places."""
    start, end = ends

    def suited(offset: float) -> int:
        return sum(dimensions.has_number(place - start + offset, ROUNDING) for place in places)

    # The fitting's projection is dimensioned, or is what an overall dimension has to spare at one end or two.
    spare = [number - (end - start) for number in dimensions.numbers]
    offsets = sorted({*dimensions.numbers, *spare, *(each / 2 for each in spare)})
    best = max((each for each in offsets if _LEAST_OFFSET <= each <= _GREATEST_OFFSET), key=suited, default=0)
    return [start - best] if suited(best) > suited(0) else []
