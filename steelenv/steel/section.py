"""Cross-sections, and where each of their elements lies in the piece's frame."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal

from steelenv.steel.contour import Side


class Kind(StrEnum):
    PLATE = "plate"
    ANGLE = "angle"
    BEAM = "beam"
    CHANNEL = "channel"
    TEE = "tee"
    TUBE = "tube"


@dataclass(frozen=True)
class Slab:
    """The strip of a cross-section that one element fills."""

    name: str
    normal: Literal["y", "z"]
    low: float
    high: float
    span: tuple[float, float]
    """The stock's extent along q, which is the other of y and z."""
    outer: Side | None
    """The surface that stays put if the thickness changes; None if the middle does."""

    @property
    def across(self) -> Literal["y", "z"]:
        return "z" if self.normal == "y" else "y"

    @property
    def thickness(self) -> float:
        return self.high - self.low

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def level(self, side: Side, depth: float = 0.0) -> float:
        """The coordinate along the normal, at a depth below one surface."""
        return self.low + depth if side is Side.LOW else self.high - depth

    def point(self, x: float, q: float, level: float) -> tuple[float, float, float]:
        return (x, level, q) if self.normal == "y" else (x, q, level)


@dataclass(frozen=True)
class Section:
    """A cross-section with parallel flanges, in millimetres.

    An angle's leg A is its depth and web; leg B is its width and flange.
    A plate's depth, web and flange are all its thickness.
    """

    kind: Kind
    name: str
    depth: float
    width: float
    web_thickness: float
    flange_thickness: float
    radius: float = 0.0
    """The root fillet, or a tube's outer corner."""

    @classmethod
    def plate(cls, name: str, width: float, thickness: float) -> "Section":
        return cls(Kind.PLATE, name, thickness, width, thickness, thickness)

    @cached_property
    def slabs(self) -> tuple[Slab, ...]:
        """Every element of the section, the main one first."""
        d, b, tw, tf = self.depth, self.width, self.web_thickness, self.flange_thickness

        def top_and_bottom(noun: str) -> tuple[Slab, Slab]:
            return (
                Slab(f"top {noun}", "z", d - tf, d, (-b / 2, b / 2), Side.HIGH),
                Slab(f"bottom {noun}", "z", 0, tf, (-b / 2, b / 2), Side.LOW),
            )

        match self.kind:
            case Kind.PLATE:
                return (Slab("plate", "z", 0, d, (0, b), Side.LOW),)
            case Kind.ANGLE:
                return Slab("leg A", "z", 0, tw, (0, d), Side.LOW), Slab(
                    "leg B", "y", 0, tf, (0, b), Side.LOW
                )
            case Kind.BEAM:
                return Slab("web", "y", -tw / 2, tw / 2, (0, d), None), *top_and_bottom("flange")
            case Kind.CHANNEL:
                return Slab("web", "y", b / 2 - tw, b / 2, (0, d), Side.HIGH), *top_and_bottom("flange")
            case Kind.TEE:
                return (
                    Slab("flange", "y", d / 2 - tf, d / 2, (0, b), Side.HIGH),
                    Slab("stem", "z", (b - tw) / 2, (b + tw) / 2, (-d / 2, d / 2), None),
                )
            case Kind.TUBE:
                return (
                    Slab("near wall", "y", -b / 2, tw - b / 2, (0, d), Side.LOW),
                    Slab("far wall", "y", b / 2 - tw, b / 2, (0, d), Side.HIGH),
                    *top_and_bottom("wall"),
                )
