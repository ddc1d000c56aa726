"""Says how many calls an assembly task has, and the fewest with which it can be done."""

import math
from collections.abc import Iterable

from steelenv.contract.pictures import MOST_PIXELS
from steelenv.contract.tools import BUDGET
from steelenv.families.assembly.keys import AssemblyKey
from steelenv.families.assembly.sandboxed import PARTS_ON_A_PAGE
from steelenv.families.assembly.scripts import MEMBERS_IN_A_LOT

PIXELS_PER_POINT = 1.4
"""A framing plan's labels are then 13 pixels high, and its stacked fractions can still be read."""
_LOOKS_AT_EACH_PICTURE = 3
"""An agent may look at each part of a sheet, look closer, and come back to it."""
_RUNS_OF_EACH_LOT = 4
"""An agent may choose smaller lots than the oracle does, and mend each of them."""


def legible_pictures(sheet_sizes: Iterable[tuple[float, float]]) -> int:
    """Return how many pictures show every label on sheets of these sizes, in points."""
    return sum(math.ceil(width * height * PIXELS_PER_POINT**2 / MOST_PIXELS) for width, height in sheet_sizes)


def least_budget(key: AssemblyKey) -> int:
    """Return the calls that see the drawing once and build the whole once, or 1 for a task with no level."""
    if key.terms is None:
        return 1
    # A prompt that tells the move leaves nothing that must be seen.
    pictures = 0 if key.terms.tells_move else key.terms.pictures
    return pictures + _lots(key)


def budget(key: AssemblyKey) -> int:
    """Return the usual budget, with more for each picture, page of parts and lot of a task with a level."""
    if key.terms is None:
        return BUDGET
    looks = _LOOKS_AT_EACH_PICTURE * key.terms.pictures + parts_pages(key)
    return BUDGET + looks + _RUNS_OF_EACH_LOT * _lots(key)


def parts_pages(key: AssemblyKey) -> int:
    return math.ceil(len(key.files) / PARTS_ON_A_PAGE)


def _lots(key: AssemblyKey) -> int:
    return math.ceil(len(key.placed) / MEMBERS_IN_A_LOT) if key.takes_lots else 1
