"""Says how many calls a level's task needs, from the paper that must be read and the pieces to be built."""

import math
import re

from steelenv.contract.pictures import MOST_PIXELS
from steelenv.contract.tasks import DRAWING, Task
from steelenv.contract.tools import BUDGET
from steelenv.pages.looks import LEGIBLE_PIXELS_PER_POINT
from steelenv.steel.tiers import tier_named

_PAGE_SIZE = re.compile(rb"/MediaBox \[ 0 0 (\d+(?:\.\d+)?) (\d+(?:\.\d+)?) \]")
"""ReportLab writes a page's size so. A saved task may be anyone's, so no PDF library opens it here."""
_LOOKS_AT_ONE_DETAIL = 3
"""One piece is found on a picture of the whole page, and its detail is then read in two halves."""
_CALLS_PER_PICTURE = 3
"""Regions overlap, and a careful reader looks at a crowded one again."""
_CALLS_PER_PIECE = 2
"""Each piece may have its own section to look up, and its own trial build."""
_SPARE_CALLS = 16
"""These are for builds that fail, and for renders."""


def budget(task: Task) -> int:
    """Return the task's usual number of calls. Only a level's grows, so that other scores stay comparable."""
    if task.level is None:
        return BUDGET
    needed = _CALLS_PER_PICTURE * sum(_pictures_by_page(task)) + _CALLS_PER_PIECE * len(task.key)
    return max(BUDGET, needed + _SPARE_CALLS)


def least_budget(task: Task) -> int:
    """Return the calls that it takes to see all that is asked for legibly, and to build once."""
    if task.level is None:
        return 1
    pictures = _pictures_by_page(task)
    if not tier_named(task.tier).is_list:
        pictures = [min(count, _LOOKS_AT_ONE_DETAIL) for count in pictures]
    return sum(pictures) + 1


def _pictures_by_page(task: Task) -> list[int]:
    """Return how many legible pictures cover each page of the drawing."""
    drawing = task.given.get(DRAWING)
    if drawing is None:
        return []
    areas = [float(width) * float(height) for width, height in _PAGE_SIZE.findall(drawing)]
    return [math.ceil(area * LEGIBLE_PIXELS_PER_POINT**2 / MOST_PIXELS) for area in areas]
