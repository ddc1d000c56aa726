"""A piece: the union of its elements, each an outline taken through a thickness, less its holes."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from steelenv.steel.contour import Contour, Side, Vertex
from steelenv.steel.section import Kind, Section, Slab


@dataclass(frozen=True, order=True)
class Countersink:
    side: Side
    diameter: float
    """At the surface."""
    angle: float
    """The cone's full angle."""
    depth: float = 0.0
    """How deep the tool may go, if that is past the cone's own depth."""

    def cone_depth(self, hole_diameter: float) -> float:
        return (self.diameter - hole_diameter) / 2 / math.tan(math.radians(self.angle / 2))


@dataclass(frozen=True)
class Blind:
    """How far a hole that stops short goes in, and from which surface."""

    side: Side
    depth: float


@dataclass(frozen=True)
class Hole:
    """A round hole or a slot, by its middle."""

    x: float
    q: float
    diameter: float
    travel: float = 0.0
    """A slot's length between the centres of its ends."""
    angle: float = 0.0
    """A slot's direction from x towards q, from 0 up to 180."""
    blind: Blind | None = None
    countersinks: tuple[Countersink, ...] = ()

    @property
    def centre(self) -> complex:
        return complex(self.x, self.q)

    @property
    def reach(self) -> complex:
        """From the middle to the centre of one end."""
        return cmath.rect(self.travel / 2, math.radians(self.angle))


@dataclass(frozen=True)
class Stamp:
    """Text on a surface. It cuts nothing."""

    side: Side
    x: float
    q: float
    angle: float
    height: float
    text: str


@dataclass(frozen=True)
class Scribe:
    """A punched or powder line; with one point, a centre mark. It cuts nothing."""

    side: Side
    points: tuple[Vertex, ...]
    powder: bool = False


@dataclass(frozen=True)
class Bend:
    """A plate's bend line. The piece itself is the flat blank."""

    start: tuple[float, float]
    end: tuple[float, float]
    angle: float
    """Positive towards +z."""
    radius: float = 0.0


@dataclass(frozen=True)
class Element:
    """A plate, leg, web, flange or wall, in the plane of its section's slab of the same name."""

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
    """One steel piece, as the shop cuts it."""

    mark: str
    section: Section
    elements: tuple[Element, ...]
    """One for each of the section's slabs, in their order."""
    bends: tuple[Bend, ...] = ()
    order: str = ""
    drawing: str = ""
    phase: str = ""
    grade: str = ""
    quantity: int = 1
    notes: tuple[str, ...] = ()

    @classmethod
    def stock(cls, mark: str, section: Section, length: float) -> "Piece":
        """A bar sawn square, with nothing else done to it."""
        elements = (
            Element(s.name, Contour.rectangle(0, s.span[0], length, s.span[1])) for s in section.slabs
        )
        return cls(mark, section, tuple(elements))

    @property
    def kind(self) -> Kind:
        return self.section.kind

    @property
    def ends(self) -> tuple[float, float]:
        """The least and greatest x."""
        bounds = [element.outline.bounds for element in self.elements]
        return min(b[0] for b in bounds), max(b[2] for b in bounds)

    @property
    def length(self) -> float:
        return self.ends[1] - self.ends[0]

    @property
    def holes(self) -> tuple[Hole, ...]:
        return tuple(hole for element in self.elements for hole in element.holes)

    def placed(self) -> Iterator[tuple[Slab, Element]]:
        """Each element with the slab that it fills."""
        return zip(self.section.slabs, self.elements, strict=True)

    def element(self, name: str) -> Element:
        return {element.name: element for element in self.elements}[name]

    def edit(self, name: str, **changes: Any) -> "Piece":
        """A copy with some fields of one element replaced."""
        edited = replace(self.element(name), **changes)
        return replace(self, elements=tuple(edited if e.name == name else e for e in self.elements))
