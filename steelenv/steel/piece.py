"""A piece is the union of its elements, each an outline taken through a thickness, less its holes.

A pipe or a rod has no elements, and a barrel instead.
"""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from steelenv.steel.barrel import Barrel, End, SawnEnd
from steelenv.steel.contour import Contour, Side, Vertex, tidy
from steelenv.steel.section import Kind, Section, Slab


@dataclass(frozen=True, order=True)
class Countersink:
    """A countersink is a cone at one mouth of a round hole."""

    side: Side
    diameter: float
    """It is measured at the surface."""
    angle: float
    """This is the cone's full angle."""
    depth: float = 0.0
    """The tool may go this deep, if that is past the cone's own depth."""

    def cone_depth(self, hole_diameter: float) -> float:
        """Return the depth at which the cone meets the hole's wall."""
        return (self.diameter - hole_diameter) / 2 / math.tan(math.radians(self.angle / 2))


@dataclass(frozen=True)
class Blind:
    """This says how far a blind hole goes in, and from which surface."""

    side: Side
    depth: float


@dataclass(frozen=True)
class Hole:
    """A hole is round or a slot, and is placed by its middle."""

    x: float
    q: float
    diameter: float
    travel: float = 0.0
    """The centres of a slot's ends are this far apart."""
    angle: float = 0.0
    """A slot's direction is measured from x towards q, from 0 up to 180."""
    blind: Blind | None = None
    countersinks: tuple[Countersink, ...] = ()

    @property
    def centre(self) -> complex:
        return complex(self.x, self.q)

    @property
    def reach(self) -> complex:
        """Return the step from the middle to the centre of one end."""
        return cmath.rect(self.travel / 2, math.radians(self.angle))


@dataclass(frozen=True)
class Stamp:
    """A stamp is text on a surface. It cuts nothing."""

    side: Side
    x: float
    q: float
    angle: float
    height: float
    text: str


@dataclass(frozen=True)
class Scribe:
    """A scribe is a punched or powder line, or with one point a centre mark. It cuts nothing."""

    side: Side
    points: tuple[Vertex, ...]
    powder: bool = False


@dataclass(frozen=True)
class Bend:
    """A bend is a line on a plate. The piece itself is the flat blank."""

    start: tuple[float, float]
    end: tuple[float, float]
    angle: float
    """It is positive towards +z."""
    radius: float = 0.0


@dataclass(frozen=True)
class Element:
    """An element is a plate, leg, web, flange or wall. It lies in its section's slab of the same name."""

    name: str
    outline: Contour
    openings: tuple[Contour, ...] = ()
    holes: tuple[Hole, ...] = ()
    stamps: tuple[Stamp, ...] = ()
    scribes: tuple[Scribe, ...] = ()

    @property
    def contours(self) -> tuple[Contour, ...]:
        return (self.outline, *self.openings)


@dataclass(frozen=True)
class Piece:
    """A piece is one length of steel, as the shop cuts it."""

    mark: str
    section: Section
    elements: tuple[Element, ...]
    """There is one for each of the section's slabs, in their order."""
    bends: tuple[Bend, ...] = ()
    order: str = ""
    drawing: str = ""
    phase: str = ""
    grade: str = ""
    quantity: int = 1
    notes: tuple[str, ...] = ()
    barrel: Barrel | None = None
    """A round piece has one, and no other piece does."""

    @classmethod
    def stock(cls, mark: str, section: Section, length: float) -> "Piece":
        """Return a bar sawn square, with nothing else done to it."""
        if section.kind.is_round:
            barrel = Barrel(start=SawnEnd(End.START, 0), far=SawnEnd(End.FAR, length))
            return cls(mark=mark, section=section, elements=(), barrel=barrel)
        elements = (
            Element(name=slab.name, outline=Contour.rectangle(0, slab.span[0], length, slab.span[1]))
            for slab in section.slabs
        )
        return cls(mark=mark, section=section, elements=tuple(elements))

    @property
    def kind(self) -> Kind:
        return self.section.kind

    @property
    def ends(self) -> tuple[float, float]:
        """Return the least and greatest x. On a round piece these are at the long points of the saw cuts."""
        if self.barrel:
            return self.barrel.start.tip, self.barrel.far.tip
        bounds = [element.outline.bounds for element in self.elements]
        return min(x0 for x0, _, _, _ in bounds), max(x1 for _, _, x1, _ in bounds)

    @property
    def length(self) -> float:
        return self.ends[1] - self.ends[0]

    @property
    def holes(self) -> tuple[Hole, ...]:
        """Return every hole. On a round piece, q is the distance round the outside from +y towards +z."""
        if self.barrel:
            radius = self.section.depth / 2
            return tuple(
                Hole(hole.x, tidy(radius * math.radians(hole.turn)), hole.diameter, hole.travel)
                for hole in self.barrel.holes
            )
        return tuple(hole for element in self.elements for hole in element.holes)

    def placed(self) -> Iterator[tuple[Slab, Element]]:
        """Yield each element with the slab that it fills."""
        return zip(self.section.slabs, self.elements, strict=True)

    def element(self, name: str) -> Element:
        return {element.name: element for element in self.elements}[name]

    def edit(self, name: str, **changes: Any) -> "Piece":
        """Return a copy with some fields of one element replaced."""
        edited = replace(self.element(name), **changes)
        return replace(self, elements=tuple(edited if e.name == name else e for e in self.elements))
