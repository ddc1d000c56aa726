"""Checks that a sheet's dimensions place each of a piece's holes and cuts where its NC1 file has it.

It does not follow a dimension's lines to the steel, but tries to set the piece out from the figures. A place
that no chain of them reaches is a miss. Among many figures, though, a wrong place is often reached by chance.
Its own dimension is then left over, so a dimension that is left over and nearly right can make a miss too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from steelenv.jobs.intake.dimensions import Dimension, Dimensions
from steelenv.jobs.intake.setting_out import LAYOUTS, ROUNDING, Link, UsualSettingOut, reachable
from steelenv.jobs.intake.sheet_text import has_near
from steelenv.jobs.intake.stations import Stations, stations_of
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import DRAWING_LIMITS

_NEARLY_RIGHT = INCH / 8 + 0.5
"""A dimension that is left over is nearly right if it would move a place by no more than this."""
_SLIP = INCH / 2
"""A message quotes a dimension that is left over if it is off by no more than this."""
_MOST_STRAY_FIGURES = 3
"""A sheet with no more plain dimensions than this, of which none fits, has only its length and a bill."""
_BESIDE, _ANOTHER_VIEW = 6, 15
"""Two figures are about one spot if so few of their letters' sizes apart, and are not if so many."""


class Miss(NamedTuple):
    """A miss is a place that the sheet does not give."""

    feature: str
    distance: float
    datum: str
    figure: float | None = None
    """It is the sheet's likeliest dimension for that distance, if it has one."""


class Outcome(NamedTuple):
    misses: list[Miss]
    unchecked: str = ""
    """It says which places could not be compared, and why."""


def check_positions(piece: Piece, dimensions: Dimensions, is_alone: bool) -> Outcome:
    """Compare a piece's places with a sheet. `is_alone` says that no other piece is detailed there."""
    groups = stations_of(piece)
    # The piece may lie level or stand upright, and the layout that uses most dimensions is the sheet's.
    ways = [UsualSettingOut(groups, dimensions, layout) for layout in LAYOUTS]
    usual = max(ways, key=lambda way: (len(way.used), way.layout.degrees in dimensions.section_degrees))
    misses = _chance_fits(groups, dimensions, usual) if is_alone else []
    unreached = list(_unreached(groups, dimensions, usual, piece))
    for group, place in unreached:
        if place not in group.implied:
            nearest_datum = usual.links(group, place)[0]
            miss = _left_over_for(group, usual.links(group, place), dimensions, usual, _SLIP)
            misses.append(miss or Miss(group.feature, nearest_datum.distance, nearest_datum.datum))

    # A miss that has a figure is the cause, and the others are chained to it.
    if with_figures := [miss for miss in misses if miss.figure is not None]:
        return Outcome(list(dict.fromkeys(with_figures)))
    if misses and not usual.used and len(dimensions.plain) <= _MOST_STRAY_FIGURES:
        return Outcome([], "its text has no dimensions of holes or cuts")
    has_round_mitre = piece.barrel is not None and any(end.angle for end in piece.barrel.ends)
    if (unreached or has_round_mitre) and not misses:
        return Outcome([], "some places follow from a slope or a radius")
    return Outcome(list(dict.fromkeys(misses)))


def _unreached(
    groups: Sequence[Stations], dimensions: Dimensions, usual: UsualSettingOut, piece: Piece
) -> Iterator[tuple[Stations, float]]:
    for is_lengthwise in (True, False):
        on_axis = [group for group in groups if group.is_lengthwise == is_lengthwise]
        if any(map(usual.unplaced, on_axis)):
            reached = reachable(on_axis, dimensions, piece.ends if is_lengthwise else None)
            yield from (
                (group, place) for group in on_axis for place in usual.unplaced(group) if place not in reached
            )


def _chance_fits(groups: Sequence[Stations], dimensions: Dimensions, usual: UsualSettingOut) -> list[Miss]:
    """Return the places whose own dimensions seem to be left over.

    This holds only on a sheet that is dimensioned in the usual way, so that at most one group is in doubt.
    """
    doubtful = [group for group in groups if not group.implied.issuperset(usual.unplaced(group))]
    if len(doubtful) > 1:
        return []
    if misses := _nearly_given(groups, dimensions, usual):
        return misses
    if not doubtful:
        return list(_given_in_a_fittings_view(dimensions, usual))
    # A wrong place may have taken the dimension that this group lacks, which shows if this group goes first.
    reordered = [*doubtful, *(group for group in groups if group not in doubtful)]
    return _nearly_given(groups, dimensions, UsualSettingOut(reordered, dimensions, usual.layout))


def _nearly_given(groups: Sequence[Stations], dimensions: Dimensions, usual: UsualSettingOut) -> list[Miss]:
    misses = []
    for group in groups:
        for place in usual.unplaced(group):
            miss = _left_over_for(group, usual.links(group, place), dimensions, usual, _NEARLY_RIGHT)
            if not miss or miss.figure is None:
                continue
            # The corners of a weld preparation lie in several chains, so the figure may skip a place.
            distances = {abs(place - other) for other in group.places}
            if place not in group.implied or not has_near(distances, miss.figure, ROUNDING):
                misses.append(miss)
    return misses


def _left_over_for(
    group: Stations, links: list[Link], dimensions: Dimensions, usual: UsualSettingOut, tolerance: float
) -> Miss | None:
    """Return the link for which the nearest wrong dimension is left over, if any is within the tolerance."""
    # Lines that lie evenly about a centre each take half of an error in their gauge.
    least_error = ROUNDING if group.centre in group.datums else DRAWING_LIMITS.position
    options = []
    for link in links:
        is_gauge = link.degrees is None  # a gauge moves each of its lines by half as much
        for each in usual.left_over(link, 2 * tolerance if is_gauge else tolerance):
            figure = dimensions.plain[each].length
            if abs(figure - link.distance) > least_error:
                options.append(
                    (abs(figure - link.distance), Miss(group.feature, link.distance, link.datum, figure))
                )
    return min(options)[1] if options else None


def _given_in_a_fittings_view(dimensions: Dimensions, usual: UsualSettingOut) -> Iterator[Miss]:
    """Yield each place whose figure stands among others', while one among the piece's is nearly right."""
    plain = dimensions.plain
    own = {(plain[each].length, plain[each].degrees) for each in usual.used}

    def is_among_own(dimension: Dimension, must_be_beside: bool = False) -> bool:
        others = (other for other in plain if other is not dimension)
        nearest = min(others, key=lambda other: abs(other.centre - dimension.centre))
        is_beside = abs(nearest.centre - dimension.centre) < _BESIDE * dimension.size
        return (nearest.length, nearest.degrees) in own and (is_beside or not must_be_beside)

    for group, link in usual.used.values():
        spare = (plain[each] for each in usual.left_over(link, _NEARLY_RIGHT))
        wrong = (each for each in spare if abs(each.length - link.distance) > DRAWING_LIMITS.position)
        rivals = [
            each
            for each in wrong
            if (each.length, each.degrees) not in own and is_among_own(each, must_be_beside=True)
        ]
        fitting = [
            plain[each]
            for each in dimensions.plain_near(link.distance, ROUNDING)
            if plain[each].degrees == link.degrees
        ]
        for rival in rivals:
            if all(
                abs(each.centre - rival.centre) > _ANOTHER_VIEW * rival.size and not is_among_own(each)
                for each in fitting
            ):
                yield Miss(group.feature, link.distance, link.datum, rival.length)
