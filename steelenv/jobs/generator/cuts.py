"""Makes the cuts at the end of a flanged member. An end is 0 for the start and 1 for the finish.

A side is the sign of the member's own y.
"""

from steelenv.jobs.generator.parts import EPSILON, DraftPart, nearest_sixteenth
from steelenv.steel.corners import COPE_RADIUS, Corner
from steelenv.steel.inches import INCH

TOP, BOTTOM = "top flange", "bottom flange"
START, FINISH = 0, 1

_RADIUS = COPE_RADIUS / INCH
_LEAST_SKEW_RUN = 0.5
"""A sloped cut runs at least this far along the member, so that it is never a sliver."""


def station_from_end(part: DraftPart, end: int, distance: float) -> float:
    """Return the station that is this far in from an end."""
    return part.length - distance if end == FINISH else distance


def coped_length(part: DraftPart, flange: str, end: int) -> float:
    """Return how far a cope has already taken the flange back."""
    stations = [corner.x for corner in part.corners(flange)]
    return part.length - max(stations) if end == FINISH else min(stations)


def cope(part: DraftPart, flange: str, end: int, length: float, depth: float) -> None:
    """Cut away the end of a flange, and the web to this depth."""
    if flange == TOP:
        face, root = part.shape.d, part.shape.d - depth
    else:
        face, root = 0, depth
    tip = station_from_end(part, end, 0)
    back = station_from_end(part, end, length)
    part.notch("web", (tip, face), [Corner(tip, root), Corner(back, root, _RADIUS), Corner(back, face)])
    shorten_flange(part, flange, end, length)


def shorten_flange(part: DraftPart, flange: str, end: int, length: float) -> None:
    """Take the whole width of a flange back from an end, and leave the web as it is."""
    tip = station_from_end(part, end, 0)
    back = station_from_end(part, end, length)
    part.outlines[flange] = [
        corner._replace(x=back) if abs(corner.x - tip) < EPSILON else corner
        for corner in part.corners(flange)
    ]


def trim_flange(part: DraftPart, flange: str, end: int, side: int, length: float, kept: float) -> None:
    """Take one side of a flange back, keeping this much of its width from the centre line."""
    tip = station_from_end(part, end, coped_length(part, flange, end))
    back = station_from_end(part, end, length)
    edge = side * part.shape.bf / 2
    root = side * kept
    part.notch(flange, (tip, edge), [Corner(tip, root), Corner(back, root, _RADIUS), Corner(back, edge)])


def block_flanges(part: DraftPart, end: int, length: float, kept: float) -> None:
    """Narrow both flanges from both sides, keeping this much of each from the centre line."""
    for flange in (TOP, BOTTOM):
        for side in (-1, 1):
            trim_flange(part, flange, end, side, length, kept)


def skew_flange(part: DraftPart, flange: str, end: int, side: int, slope: float) -> None:
    """Cut one side of a flange on a slope, from the face of the web to the flange's edge."""
    half_flange, half_web = part.shape.bf / 2, part.shape.tw / 2
    run = max(nearest_sixteenth((half_flange - half_web) * slope), _LEAST_SKEW_RUN)
    coped = coped_length(part, flange, end)
    tip = station_from_end(part, end, coped)
    back = station_from_end(part, end, coped + run)
    edge = side * half_flange
    part.notch(flange, (tip, edge), [Corner(tip, side * half_web), Corner(back, edge)])
