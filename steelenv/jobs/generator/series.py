"""Numbers a job's marks as a shop does: a series for each sort of assembly, and then the fittings."""

import random
from string import digits

from steelenv.jobs.frame import Frame

_SERIES = {
    "COLUMN": "C",
    "POST": "C",
    "BEAM": "B",
    "BRACE": "V",
    "LINTEL": "LT",
    "FRAME": "FR",
    "EMBED": "EM",
}
_MISCELLANEOUS = "M"
_ORDER = ("C", "B", "V", _MISCELLANEOUS, "LT", "FR", "EM")
_FIRST_NUMBERS = (1000, 1000, 1000, 2000)
_ROUND_NUMBERS = {"B": 100, _MISCELLANEOUS: 100, "V": 50}
"""Such a series starts after a round number. A short one follows the last, after a small gap."""
_SMALL_GAPS = range(2, 30)
_PART_GAPS = range(1, 4)
_UNUSED_NUMBERS = 100
"""Up to so many numbers of a long series went to steel of other releases."""
_NUMBER_FIRST_CHANCE = 0.4
"""Detailers write a mark both as B1207 and as 1207B, even within one job."""


def marks_in_series(frame: Frame) -> dict[str, str]:
    """Return a new mark for each assembly and each fitting, by its old one. No two share a number."""
    rng = random.Random(f"series {frame.name}")
    number = rng.choice(_FIRST_NUMBERS)
    marks = {}
    for letters in _ORDER:
        if step := _ROUND_NUMBERS.get(letters):
            number += -number % step + rng.randrange(_UNUSED_NUMBERS * step // max(_ROUND_NUMBERS.values()))
        elif letters != _ORDER[0]:
            number += rng.choice(_SMALL_GAPS)
        for assembly in frame.assemblies:
            if _SERIES.get(assembly.role, _MISCELLANEOUS) == letters:
                number += 1
                is_number_first = rng.random() < _NUMBER_FIRST_CHANCE
                marks[assembly.mark] = f"{number}{letters}" if is_number_first else f"{letters}{number}"
    number += rng.choice(_SMALL_GAPS)
    for mark in sorted({fitting.piece.mark for each in frame.assemblies for fitting in each.fittings}):
        number += rng.choice(_PART_GAPS)
        marks[mark] = f"{mark.rstrip(digits)}{number}"
    return marks
