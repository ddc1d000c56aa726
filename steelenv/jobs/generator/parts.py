"""A piece while it is being detailed: it stands in the building, and is cut and drilled there."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from steelenv.steel.assembly import Floats, Pose, vector
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.contour import tidy
from steelenv.steel.corners import COPE_RADIUS, Corner, rounded
from steelenv.steel.forming import deduction
from steelenv.steel.inches import INCH, inches, sixteenths
from steelenv.steel.piece import Bend, Element, Hole, Piece
from steelenv.steel.section import Kind, Section, Slab

X, Y, Z = np.eye(3)
COPE = COPE_RADIUS / INCH


@dataclass(frozen=True)
class Shape:
    """A section, with its sizes in inches."""

    section: Section
    d: float
    bf: float
    tw: float
    tf: float
    k: float

    @property
    def gauge(self) -> float:
        """Between the two lines of holes in a flange."""
        return 2.25 if self.bf < 5 else 2.75 if self.bf < 5.5 else 3.5 if self.bf < 7.9 else 5.5


def _shape(s: Section) -> Shape:
    sizes = (s.depth, s.width, s.web_thickness, s.flange_thickness, s.flange_thickness + s.radius)
    return Shape(s, *(size / INCH for size in sizes))


@cache
def shape(name: str) -> Shape:
    return _shape(lookup_shape(name))


@dataclass(frozen=True)
class Drill:
    diameter: float
    slot: float = 0.0
    """A slot's length overall."""
    along: tuple[float, float, float] = (0, 0, 0)


@dataclass(eq=False)
class Part:
    shape: Shape
    length: float
    pose: Pose
    role: str
    main: "Part | None" = None
    """The part that it leaves the shop fixed to."""
    weld: float = 0.0
    bend: Bend | None = None
    outlines: dict[str, list[Corner]] = field(default_factory=dict)
    holes: dict[tuple[str, float, float], Hole] = field(default_factory=dict)
    taken: list[tuple[float, float]] = field(default_factory=list)
    """The stretches of its length that something already uses."""

    @classmethod
    def bar(cls, shape: Shape, origin: Floats, x: Floats, z: Floats, length: float, role: str) -> "Part":
        return cls(shape, length, Pose(vector(origin), vector(x), vector(z)), role)

    @classmethod
    def plate(cls, thickness: float, corners: list[Corner], origin: Floats, x: Floats, z: Floats) -> "Part":
        """The corners are along x and z times x. It is turned so that its length is its longer side."""
        y = np.cross(z, x)
        (x0, y0), (x1, y1) = np.min(corners, axis=0)[:2], np.max(corners, axis=0)[:2]
        if y1 - y0 > x1 - x0 + 1e-6:
            return cls.plate(thickness, [Corner(c.q, -c.x, c.radius) for c in corners], origin, y, z)
        name = f"PL{inches(sixteenths(thickness * INCH))}X{inches(sixteenths((y1 - y0) * INCH))}"
        section = Section.plate(name, tidy(float(y1 - y0) * INCH), tidy(thickness * INCH))
        part = cls.bar(_shape(section), origin + x0 * x + y0 * y, x, z, float(x1 - x0), "PLATE")
        part.outlines["plate"] = [Corner(c.x - float(x0), c.q - float(y0), c.radius) for c in corners]
        return part

    @classmethod
    def bent(
        cls, thickness: float, legs: tuple[float, float], length: float, toe: Floats, out: Floats
    ) -> "Part":
        """Its first leg lies flat from the toe outwards, and its second rises. The blank is a round size."""
        radius = max(0.5, 1.5 * thickness)
        lost = deduction(thickness, radius)
        width = round((sum(legs) - lost) * 16) / 16
        part = cls.plate(thickness, box(0, 0, length, width), toe, np.cross(out, Z), Z)
        line = tidy((legs[0] - lost / 2) * INCH)
        part.bend = Bend((0, line), (tidy(length * INCH), line), 90, tidy(radius * INCH))
        return part

    @property
    def kind(self) -> Kind:
        return self.shape.section.kind

    def station(self, point: Floats) -> float:
        return float(self.pose.local(point)[0])

    def is_free(self, low: float, high: float) -> bool:
        return low >= 0 and high <= self.length and all(high <= a or b <= low for a, b in self.taken)

    def corners(self, name: str) -> list[Corner]:
        """An element's outline, anticlockwise, to be edited in place."""
        (slab,) = (slab for slab in self.shape.section.slabs if slab.name == name)
        return self.outlines.setdefault(name, box(0, slab.span[0] / INCH, self.length, slab.span[1] / INCH))

    def notch(self, name: str, corner: tuple[float, float], path: list[Corner]) -> None:
        """Put a path in place of the outline's corner nearest a point. It starts on the end, not the side."""
        ring = self.corners(name)
        index = min(range(len(ring)), key=lambda i: abs(ring[i].point - complex(*corner)))
        comes_along_end = abs(ring[index - 1].x - ring[index].x) < 1e-6
        ring[index : index + 1] = path if comes_along_end else path[::-1]

    def u_notch(self, name: str, mouth: complex, inward: complex, width: float, depth: float) -> None:
        """Cut a round-ended notch into the straight edge that `mouth` lies on."""
        ring = self.corners(name)
        detours = [
            abs(a.point - mouth) + abs(b.point - mouth) - abs(a.point - b.point) for a, b in _edges(ring)
        ]
        index = detours.index(min(detours)) + 1
        half = -1j * inward * width / 2
        path = (mouth - half, mouth - half + inward * depth, mouth + half + inward * depth, mouth + half)
        ring[index:index] = [
            Corner(p.real, p.imag, r * width / 2) for p, r in zip(path, (0, 1, 1, 0), strict=True)
        ]

    def drill(self, point: Floats, axis: Floats, drill: Drill, snap: bool = False) -> None:
        """Through the element nearest the point, or both walls of a tube. A hole already there is shared."""
        local, direction = self.pose.local(point), self.pose.axes @ axis
        normal = "y" if abs(direction[1]) > 0.99 else "z"
        level, q = local[1:] if normal == "y" else local[:0:-1]
        slabs = [slab for slab in self.shape.section.slabs if slab.normal == normal]
        nearest = min(slabs, key=lambda slab: abs(slab.middle / INCH - level))
        angle = 90.0 * bool(abs(self.pose.axes[0] @ drill.along) < 0.5)
        x, q = (round(value * 16) / 16 if snap else float(value) for value in (local[0], q))
        for slab in slabs if self.kind is Kind.TUBE else [nearest]:
            self.hole(slab.name, x, q, drill, angle)

    def hole(self, name: str, x: float, q: float, drill: Drill, angle: float = 0.0) -> None:
        travel = tidy((drill.slot - drill.diameter) * INCH) if drill.slot else 0
        hole = Hole(
            tidy(float(x) * INCH),
            tidy(float(q) * INCH),
            round(drill.diameter * INCH, 2),
            travel,
            angle * bool(travel),
        )
        self.holes.setdefault((name, round(x + 3e-4, 2), round(q + 3e-4, 2)), hole)

    def piece(self) -> Piece:
        """In millimetres, and still without a mark."""
        section = self.shape.section
        elements = tuple(map(self._element, section.slabs))
        grade = {Kind.BEAM: "A992", Kind.TEE: "A992", Kind.TUBE: "A500-C"}.get(self.kind, "A36")
        return replace(Piece("", section, elements, grade=grade), bends=(self.bend,) if self.bend else ())

    def _element(self, slab: Slab) -> Element:
        outline = rounded(
            [Corner(*(float(value) * INCH for value in corner)) for corner in self.corners(slab.name)]
        )
        holes = sorted((h for key, h in self.holes.items() if key[0] == slab.name), key=lambda h: (h.x, h.q))
        return Element(slab.name, outline, holes=tuple(holes))


def box(x0: float, q0: float, x1: float, q1: float) -> list[Corner]:
    return [Corner(x0, q0), Corner(x1, q0), Corner(x1, q1), Corner(x0, q1)]


def _edges(ring: list[Corner]) -> list[tuple[Corner, Corner]]:
    return list(zip(ring, [*ring[1:], ring[0]], strict=True))
