"""This module lays out a picture. A long part is shown whole, and again enlarged without plain stretches."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from steelenv.render.raster import Floats
from steelenv.render.scene import AxisRange, Scene

# These are in pixels. The picture has the default size, and a run that sets a smaller one shrinks it.
WIDTH, HEIGHT = 1280, 896
MARGIN = 16
TITLE_HEIGHT = 92
LABEL_HEIGHT = 20
_LABEL_WIDTH = 112
_OVERVIEW_HEIGHT = 130

# A scale is in pixels to a millimetre.
_LEGIBLE_SCALE = 0.8
"""At this scale a bolt hole is over ten pixels wide, so the part needs no details."""
_LARGEST_DETAIL_SCALE = 3
_LEAST_ENLARGEMENT = 1.3
"""Details are not worth showing unless they are this many times as large as the whole part would be."""
_SCALES_TO_TRY = 60
_DETAIL_LENGTHS = (4, 2, 1)
"""If whole stretches do not fit, they are split into pieces of so many times the part's breadth."""
_MOST_PIECES = 100

# A detail keeps a margin of plain steel around its corners: a share of the breadth, but at least so many mm.
_MARGIN_SHARE = 0.2
_LEAST_MARGIN = 30
_SHORTEST_PLAIN_STRETCH = 3  # in margins


@dataclass(frozen=True)
class Panel:
    """A panel shows one stretch of a scene, at some scale and place in the picture."""

    stretch: AxisRange
    scale: float
    left: float
    top: float


def fitting_scale(size: Floats, room: Floats) -> float:
    """Return the largest scale at which something of that width and height fits in the room."""
    return float((room / size).min())


def lay_out_panels(scene: Scene, in_detail: bool) -> list[Panel]:
    """Return a panel of the whole part, and then its details if they can be shown much larger."""
    size = scene.projected_size(scene.full_range)
    room = np.array([WIDTH - 2 * MARGIN, HEIGHT - TITLE_HEIGHT - MARGIN])
    scale = fitting_scale(size, room)
    if in_detail and scale <= _LEGIBLE_SCALE:
        small_scale = fitting_scale(size, np.array([room[0], _OVERVIEW_HEIGHT]))
        width, height = size * small_scale
        overview = Panel(
            stretch=scene.full_range, scale=small_scale, left=(WIDTH - width) / 2, top=TITLE_HEIGHT
        )
        details = _largest_details(scene, _LEAST_ENLARGEMENT * scale, top=TITLE_HEIGHT + height + 2 * MARGIN)
        if details:
            return [overview, *details]
    left, top = (room - size * scale) / 2 + (MARGIN, TITLE_HEIGHT)
    return [Panel(stretch=scene.full_range, scale=scale, left=left, top=top)]


def _largest_details(scene: Scene, least_scale: float, top: float) -> list[Panel]:
    """Return the details at the largest scale at which they fit below `top`, or nothing if they never do."""
    stretches = _worked_stretches(scene)
    row_width = WIDTH - 2 * MARGIN - 1
    short_lengths = [times * scene.breadth for times in _DETAIL_LENGTHS]
    for scale in np.geomspace(_LARGEST_DETAIL_SCALE, least_scale, _SCALES_TO_TRY):
        for longest in (math.inf, row_width / scale, *short_lengths):
            pieces = [piece for stretch in stretches for piece in _split(stretch, longest)]
            if scene.runs_leftwards:
                pieces.reverse()
            details = _wrap_into_rows(scene, pieces, scale, top)
            if details:
                return details
    return []


def _worked_stretches(scene: Scene) -> list[AxisRange]:
    """Return the stretches that have corners in them. Between two, the section is the same all along."""
    stations = np.unique(scene.corners[..., scene.long_axis])
    margin = max(_MARGIN_SHARE * scene.breadth, _LEAST_MARGIN)
    is_plain_gap = np.diff(stations) > _SHORTEST_PLAIN_STRETCH * margin
    groups = np.split(stations, np.flatnonzero(is_plain_gap) + 1)
    return [(max(group[0] - margin, stations[0]), min(group[-1] + margin, stations[-1])) for group in groups]


def _split(stretch: AxisRange, longest: float) -> list[AxisRange]:
    """Return the stretch in equal pieces, each no longer than `longest` unless that would make too many."""
    start, end = stretch
    needed = math.ceil((end - start) / max(longest, 1))
    count = min(max(needed, 1), _MOST_PIECES)
    return list(pairwise(np.linspace(start, end, count + 1)))


def _wrap_into_rows(scene: Scene, stretches: list[AxisRange], scale: float, top: float) -> list[Panel]:
    """Set the details in rows, like words in a paragraph. Return nothing if they do not fit."""
    panels = []
    left: float = MARGIN
    bottom = top
    for stretch in stretches:
        width, height = scene.projected_size(stretch) * scale
        width = max(width, _LABEL_WIDTH)
        if left + width > WIDTH - MARGIN:
            left, top = MARGIN, bottom + MARGIN / 2
        bottom = max(bottom, top + height + LABEL_HEIGHT)
        if left + width > WIDTH - MARGIN or bottom > HEIGHT:
            return []
        panels.append(Panel(stretch=stretch, scale=scale, left=left, top=top))
        left += width + MARGIN
    return panels
