"""The building while it is being detailed: its shop's standards, its parts, and the joints between them."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from steelenv.jobs.generator.parts import Drill, Part
from steelenv.steel.assembly import Floats, vector

T = TypeVar("T")

# By the bolt's diameter: a standard hole, a short and a long slot's length, and the least edge distance.
# The figures are those of AISC 360, tables J3.3 and J3.4.
BOLTS = {
    1 / 2: (9 / 16, 11 / 16, 1.25, 3 / 4),
    5 / 8: (11 / 16, 7 / 8, 25 / 16, 7 / 8),
    3 / 4: (13 / 16, 1.0, 1.875, 1.0),
    7 / 8: (15 / 16, 1.125, 35 / 16, 1.125),
}


def hole(bolt: float) -> Drill:
    return Drill(BOLTS[bolt][0])


def slot(bolt: float, along: Floats, long: bool = False) -> Drill:
    return Drill(BOLTS[bolt][0], BOLTS[bolt][1 + long], vector(along))


@dataclass(frozen=True)
class Standards:
    """What one shop does the same way all through a job."""

    bolt: float
    edge: float
    """From a fitting's last hole to its end."""
    end: float
    """From a beam's end to its line of holes."""
    gap: float
    gauge: float
    """Across a pair of clip angles."""
    step: float
    """Copes are rounded up to this."""
    pitch: float = 3.0

    @property
    def top(self) -> float:
        """From the top of steel to the first hole, which must clear the deepest cope."""
        return 3 if self.bolt < 0.8 else 3.5

    @classmethod
    def draw(cls, dice: random.Random) -> "Standards":
        choices = (
            (3 / 4, 3 / 4, 7 / 8),
            (1.25, 1.5),
            (1.5, 1.75, 2),
            (0.5, 0.5, 0.625),
            (5.5, 4.5),
            (1 / 8, 1 / 4),
        )
        return cls(*(dice.choice(options) for options in choices))


@dataclass(frozen=True)
class Tie:
    """Parts that are bolted together through some points, or else welded."""

    parts: tuple[Part, ...]
    points: tuple[Floats, ...] = ()
    axis: Floats | None = None
    bolt: float = 0.0
    weld: float = 0.0


@dataclass
class Site:
    dice: random.Random
    standards: Standards
    hollow: bool
    """Whether it also uses channels, tees and tubes."""
    parts: list[Part] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)

    def pick(self, *options: T) -> T:
        return self.dice.choice(options)

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    def between(self, low: float, high: float, step: float = 1.0) -> float:
        return self.dice.randint(round(low / step), round(high / step)) * step

    def add(self, part: Part, on: Part | None = None, welded: bool = True) -> Part:
        """`on` is the part that the shop fixes it to."""
        self.parts.append(part)
        part.main = on
        if on and welded:
            part.weld = self.weld(part, on)
        return part

    def weld(self, part: Part, other: Part) -> float:
        size = 3 / 16 if part.shape.tw <= 1 / 4 else 1 / 4 if part.shape.tw <= 3 / 8 else 5 / 16
        self.ties.append(Tie((part, other), weld=size))
        return size

    def bolt(
        self,
        parts: Sequence[Part],
        points: Iterable[Floats],
        axis: Floats,
        bolt: float | None = None,
        first: Drill | None = None,
        snap: bool = False,
    ) -> None:
        """The first part may have other holes than standard ones, and may have them rounded to sixteenths."""
        bolt, points = bolt or self.standards.bolt, tuple(points)
        for part in parts:
            is_first = part is parts[0]
            for point in points:
                part.drill(point, axis, first if first and is_first else hole(bolt), snap and is_first)
        self.ties.append(Tie(tuple(parts), points, axis, bolt))
