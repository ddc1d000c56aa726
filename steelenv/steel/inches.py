"""Lengths as a US shop writes them: to the nearest sixteenth of an inch."""

import math
from fractions import Fraction

INCH = 25.4


def sixteenths(millimetres: float) -> int:
    return math.floor(millimetres / INCH * 16 + 0.5 + 1e-6)


def thirty_seconds(millimetres: float) -> Fraction:
    """Still in sixteenths, but to the nearest half of one."""
    return Fraction(sixteenths(2 * millimetres), 2)


def sixty_fourths(millimetres: float) -> Fraction:
    """For a frame, where two members' roundings add up at a joint."""
    return Fraction(sixteenths(4 * millimetres), 4)


def inches(count: int | Fraction) -> str:
    """So many sixteenths, as in `3/8` or `15 1/4`."""
    whole, part = divmod(count, 16)
    return " ".join(
        filter(None, [str(whole) * bool(whole or not part), str(Fraction(part, 16)) * bool(part)])
    )


def feet_and_inches(count: int | Fraction) -> str:
    """As in `7 1/2`, `1'-0` or `20'-0 9/16`."""
    feet, rest = divmod(count, 12 * 16)
    return f"{feet}'-{'0 ' * (0 < rest < 16)}{inches(rest)}" if feet else inches(rest)


def up_to(value: float, step: float) -> float:
    return math.ceil(value / step - 1e-6) * step
