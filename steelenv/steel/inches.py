"""Rounds and writes lengths as a US shop does: to the nearest sixteenth of an inch."""

import math
from fractions import Fraction

INCH = 25.4
_SIXTEENTHS_IN_A_FOOT = 12 * 16
_EPSILON = 1e-6
"""This keeps floating-point error from deciding which way a value on a boundary is rounded."""


def sixteenths(millimetres: float) -> int:
    """Return the nearest whole number of sixteenths. A half is rounded up."""
    return math.floor(millimetres / INCH * 16 + 0.5 + _EPSILON)


def inches(count: int | Fraction) -> str:
    """Write a number of sixteenths as inches, as in `3/8` or `15 1/4`."""
    whole, remainder = divmod(count, 16)
    if not remainder:
        return str(whole)
    fraction = Fraction(remainder, 16)
    if not whole:
        return str(fraction)
    return f"{whole} {fraction}"


def feet_and_inches(count: int | Fraction) -> str:
    """Write a number of sixteenths as feet and inches, as in `7 1/2`, `1'-0` or `20'-0 9/16`."""
    feet, remainder = divmod(count, _SIXTEENTHS_IN_A_FOOT)
    if not feet:
        return inches(remainder)
    if 0 < remainder < 16:
        return f"{feet}'-0 {inches(remainder)}"
    return f"{feet}'-{inches(remainder)}"


def round_up(value: float, step: float) -> float:
    """Return the least multiple of the step that is not below the value."""
    return math.ceil(value / step - _EPSILON) * step
