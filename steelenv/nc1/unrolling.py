"""Lays the outside of a round piece flat, as face v shows it.

The standard fixes neither the seam nor the direction. Here the surface is seen from outside, as every
face v is, and the seam is on the underside.
"""

import math

_SEAM = 270


def girth_at(turn: float, radius: float) -> float:
    """Return the distance round the outside from the seam to a turn."""
    return radius * math.radians((_SEAM - turn) % 360)


def turn_at(girth: float, radius: float) -> float:
    """Return the turn that lies this far round the outside from the seam."""
    return _SEAM - math.degrees(girth / radius)
