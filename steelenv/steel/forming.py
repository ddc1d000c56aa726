"""A plate with one square bend along its length, between its flat blank and its formed shape."""

import math
from dataclasses import dataclass

from steelenv.steel.piece import Piece


def deduction(thickness: float, radius: float) -> float:
    """How much shorter the blank is than its two legs, with the neutral line at mid-thickness."""
    return 2 * (radius + thickness) - math.pi / 2 * (radius + thickness / 2)


@dataclass(frozen=True)
class Formed:
    """The first leg stays where it is, from y = 0 to the heel. The second rises from there along +z."""

    first: float
    second: float
    thickness: float
    radius: float
    blank: float

    @classmethod
    def of(cls, piece: Piece) -> "Formed":
        (bend,) = piece.bends
        thickness, width = piece.section.depth, piece.section.width
        half = deduction(thickness, bend.radius) / 2
        return cls(bend.start[1] + half, width - bend.start[1] + half, thickness, bend.radius, width)

    def height(self, q: float) -> float:
        """Where a line of the blank ends up on the second leg."""
        return self.second - (self.blank - q)
