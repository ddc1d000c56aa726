"""Holds the building while it is being detailed: its shop's standards, its parts, and their joints."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from steelenv.jobs.generator.bolts import standard_hole
from steelenv.jobs.generator.parts import DraftPart, HoleSize
from steelenv.steel.assembly import Floats

T = TypeVar("T")

_FILLET_LEGS = {1 / 4: 3 / 16, 3 / 8: 1 / 4}
"""A part that is no thicker than the key gets a fillet of this leg. They are typical shop values."""
_LARGEST_FILLET_LEG = 5 / 16


@dataclass(frozen=True)
class ShopStandards:
    """Holds the sizes that one shop keeps to all through a job."""

    bolt: float
    edge_distance: float
    """It runs from a fitting's last hole to its end."""
    end_distance: float
    """It runs from a beam's end to its line of holes."""
    setback: float
    """It is the gap between a beam's end and its support."""
    gauge: float
    """It runs between the lines of holes of a pair of clip angles."""
    cope_step: float
    """Copes are rounded up to a multiple of it."""
    pitch: float = 3.0
    row_drop: float = 0.0
    """It lowers the first row of holes, at an end that departs from the standard."""

    @classmethod
    def at_random(cls, rng: random.Random) -> "ShopStandards":
        return cls(
            bolt=rng.choice((3 / 4, 3 / 4, 7 / 8)),
            edge_distance=rng.choice((1.25, 1.5)),
            end_distance=rng.choice((1.5, 1.75, 2)),
            setback=rng.choice((0.5, 0.5, 0.625)),
            gauge=rng.choice((5.5, 4.5)),
            cope_step=rng.choice((1 / 8, 1 / 4)),
        )

    @property
    def has_large_bolts(self) -> bool:
        return self.bolt > 3 / 4

    @property
    def has_wide_edges(self) -> bool:
        """Return whether the shop uses the larger edge distance. Some other habits follow it, for variety."""
        return self.edge_distance > 1.25

    @property
    def first_row(self) -> float:
        """Return the depth of the first hole below the top of steel. It must clear the deepest cope."""
        return (3.5 if self.has_large_bolts else 3) + self.row_drop


@dataclass(frozen=True)
class DraftJoint:
    """A draft joint bolts parts together through some points, or else welds them.

    A bolted joint of one part anchors it to concrete or masonry.
    """

    parts: tuple[DraftPart, ...]
    points: tuple[Floats, ...] = ()
    axis: Floats | None = None
    bolt: float = 0.0
    weld: float = 0.0


@dataclass
class Structure:
    """A structure collects parts and joints, and makes every random choice about them."""

    rng: random.Random
    standards: ShopStandards
    hollow: bool
    """It says whether the job also uses channels, tees and tubes."""
    parts: list[DraftPart] = field(default_factory=list)
    joints: list[DraftJoint] = field(default_factory=list)

    def pick(self, *options: T) -> T:
        """Return one of the options at random. One that is given twice is twice as likely."""
        return self.rng.choice(options)

    def chance(self, probability: float) -> bool:
        """Return True with this probability."""
        return self.rng.random() < probability

    def between(self, low: float, high: float, step: float = 1.0) -> float:
        """Return a random multiple of the step, from low to high."""
        return self.rng.randint(round(low / step), round(high / step)) * step

    def with_standards(self, **changes: float) -> "Structure":
        """Return a view that adds to the same parts and joints, but keeps to other standards."""
        return replace(self, standards=replace(self.standards, **changes))

    def add(self, part: DraftPart, on: DraftPart | None = None, welded: bool = True) -> DraftPart:
        """Add a part and return it. `on` is the part that the shop fixes it to."""
        self.parts.append(part)
        part.main = on
        if on and welded:
            part.weld = self.weld(part, on)
        return part

    def weld(self, part: DraftPart, other: DraftPart) -> float:
        """Weld two parts together, and return the fillet's leg."""
        leg = _fillet_leg(part.shape.tw)
        self.joints.append(DraftJoint(parts=(part, other), weld=leg))
        return leg

    def bolt(
        self,
        parts: Sequence[DraftPart],
        points: Iterable[Floats],
        axis: Floats,
        diameter: float | None = None,
        first_holes: HoleSize | None = None,
        snap_first: bool = False,
    ) -> None:
        """Bolt parts together at each point, with the shop's usual bolt unless a diameter is given.

        The first part may have holes other than standard ones, and may have them snapped to sixteenths.
        """
        diameter = diameter or self.standards.bolt
        standard = standard_hole(diameter)
        first, *others = parts
        points = tuple(points)
        for point in points:
            first.drill(point, axis, first_holes or standard, snap=snap_first)
            for part in others:
                part.drill(point, axis, standard)
        self.joints.append(DraftJoint(parts=tuple(parts), points=points, axis=axis, bolt=diameter))


def _fillet_leg(thickness: float) -> float:
    for most_thickness, leg in _FILLET_LEGS.items():
        if thickness <= most_thickness:
            return leg
    return _LARGEST_FILLET_LEG
