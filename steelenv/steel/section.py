"""Models cross-sections, and where each of their elements lies in the piece's frame."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal

from steelenv.steel.contour import Side


class Kind(StrEnum):
    """These are the shapes of cross-section that a piece may have."""

    PLATE = "plate"
    ANGLE = "angle"
    BEAM = "beam"
    CHANNEL = "channel"
    TEE = "tee"
    TUBE = "tube"
    PIPE = "pipe"
    """Any round tube is a pipe here, whatever the mill calls it."""
    ROD = "rod"
    """A rod is a solid round bar. Threads are not modelled."""

    @property
    def is_round(self) -> bool:
        return self in (Kind.PIPE, Kind.ROD)


FLAT_KINDS = tuple(kind for kind in Kind if not kind.is_round)
"""Pieces of these kinds are made of flat elements."""


@dataclass(frozen=True)
class Slab:
    """A slab is the strip of a cross-section that one element fills."""

    name: str
    normal: Literal["y", "z"]
    low: float
    """Its two surfaces lie at `low` and `high` along the normal."""
    high: float
    span: tuple[float, float]
    """The stock has this extent along q, which is the other of y and z."""
    outer: Side | None
    """This surface stays put if the thickness changes. It is None if the middle does."""

    @property
    def across(self) -> Literal["y", "z"]:
        """Return the axis that is this slab's q."""
        return "z" if self.normal == "y" else "y"

    @property
    def thickness(self) -> float:
        return self.high - self.low

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def level(self, side: Side, depth: float = 0.0) -> float:
        """Return the coordinate along the normal, at a depth below one surface."""
        return self.low + depth if side is Side.LOW else self.high - depth

    def point(self, x: float, q: float, level: float) -> tuple[float, float, float]:
        """Return the point (x, y, z) that lies at (x, q) and at a level along the normal."""
        return (x, level, q) if self.normal == "y" else (x, q, level)


@dataclass(frozen=True)
class Section:
    """A section is a cross-section that is round or has parallel flanges, in millimetres.

    An angle's leg A is its depth and web; leg B is its width and flange.
    A plate's depth, web and flange are all its thickness.
    A round section's depth and width are its diameter. Its web and flange are its wall, or a rod's radius.
    """

    kind: Kind
    name: str
    depth: float
    width: float
    web_thickness: float
    flange_thickness: float
    radius: float = 0.0
    """It is the radius of the root fillet, or of a tube's outer corner."""

    @classmethod
    def plate(cls, name: str, width: float, thickness: float) -> "Section":
        return cls(
            kind=Kind.PLATE,
            name=name,
            depth=thickness,
            width=width,
            web_thickness=thickness,
            flange_thickness=thickness,
        )

    @classmethod
    def pipe(cls, name: str, diameter: float, wall: float) -> "Section":
        return cls(Kind.PIPE, name, diameter, diameter, web_thickness=wall, flange_thickness=wall)

    @classmethod
    def rod(cls, name: str, diameter: float) -> "Section":
        radius = diameter / 2
        return cls(Kind.ROD, name, diameter, diameter, web_thickness=radius, flange_thickness=radius)

    @property
    def bore(self) -> float:
        """Return a pipe's inside diameter, or 0 for any other kind."""
        return self.depth - 2 * self.web_thickness if self.kind is Kind.PIPE else 0.0

    @cached_property
    def slabs(self) -> tuple[Slab, ...]:
        """Return the slab of every element, with the main one first. A round section has none."""
        d, b, tw, tf = self.depth, self.width, self.web_thickness, self.flange_thickness

        def top_and_bottom(noun: str) -> tuple[Slab, Slab]:
            return (
                Slab(
                    name=f"top {noun}", normal="z", low=d - tf, high=d, span=(-b / 2, b / 2), outer=Side.HIGH
                ),
                Slab(name=f"bottom {noun}", normal="z", low=0, high=tf, span=(-b / 2, b / 2), outer=Side.LOW),
            )

        match self.kind:
            case Kind.PLATE:
                return (Slab(name="plate", normal="z", low=0, high=d, span=(0, b), outer=Side.LOW),)
            case Kind.ANGLE:
                return (
                    Slab(name="leg A", normal="z", low=0, high=tw, span=(0, d), outer=Side.LOW),
                    Slab(name="leg B", normal="y", low=0, high=tf, span=(0, b), outer=Side.LOW),
                )
            case Kind.BEAM:
                return (
                    Slab(name="web", normal="y", low=-tw / 2, high=tw / 2, span=(0, d), outer=None),
                    *top_and_bottom("flange"),
                )
            case Kind.CHANNEL:
                return (
                    Slab(name="web", normal="y", low=b / 2 - tw, high=b / 2, span=(0, d), outer=Side.HIGH),
                    *top_and_bottom("flange"),
                )
            case Kind.TEE:
                return (
                    Slab(name="flange", normal="y", low=d / 2 - tf, high=d / 2, span=(0, b), outer=Side.HIGH),
                    Slab(
                        name="stem",
                        normal="z",
                        low=(b - tw) / 2,
                        high=(b + tw) / 2,
                        span=(-d / 2, d / 2),
                        outer=None,
                    ),
                )
            case Kind.TUBE:
                return (
                    Slab(
                        name="near wall", normal="y", low=-b / 2, high=tw - b / 2, span=(0, d), outer=Side.LOW
                    ),
                    Slab(
                        name="far wall", normal="y", low=b / 2 - tw, high=b / 2, span=(0, d), outer=Side.HIGH
                    ),
                    *top_and_bottom("wall"),
                )
            case Kind.PIPE | Kind.ROD:
                return ()
