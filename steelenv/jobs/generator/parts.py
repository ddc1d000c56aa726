"""Models a piece while it is being detailed: it stands in the building, and is cut and drilled there."""

from dataclasses import dataclass, field
from functools import cache
from typing import Self

import numpy as np

from steelenv.jobs.generator.outlines import sawn, with_end_bevelled
from steelenv.nc1.cuts import CutPlane
from steelenv.steel.assembly import Finish, Floats, Pose, Vector, vector
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.contour import Bevel, tidy
from steelenv.steel.corners import Corner, rounded
from steelenv.steel.forming import bend_deduction
from steelenv.steel.inches import INCH, inches, round_up, sixteenths
from steelenv.steel.piece import Bend, Element, Hole, Piece
from steelenv.steel.section import Kind, Section, Slab

X, Y, Z = np.eye(3)
EPSILON = 1e-6
"""Lengths that differ by less than this many inches differ only by floating-point error."""

_FLANGE_GAUGES = {5: 2.25, 5.5: 2.75, 7.9: 3.5}
"""A flange narrower than the key has this gauge, after the workable gauges of AISC's Manual."""
_WIDE_FLANGE_GAUGE = 5.5
_GRADES = {Kind.BEAM: "A992", Kind.TEE: "A992", Kind.TUBE: "A500-C"}
_USUAL_GRADE = "A36"
_LEAST_BEND_RADIUS = 0.5
_BEND_RADIUS_PER_THICKNESS = 1.5
"""This is the usual least inside radius for cold bending of mild plate."""
_PARALLEL = 0.99
"""Two directions are parallel if their cosine is above this."""
_ROUNDING_OFFSET = 3e-4
"""It keeps a fraction of an inch off the boundary between two hundredths."""


@dataclass(frozen=True)
class InchShape:
    """Gives a section's sizes in inches, under AISC's symbols."""

    section: Section
    d: float
    """This is the depth, or an angle's leg A."""
    bf: float
    """This is the flange's width, or an angle's leg B."""
    tw: float
    """This is the thickness of the web, or of a plate."""
    tf: float
    """This is the thickness of the flange."""
    k: float
    """This runs from the flange's outer face to the toe of the web's fillet."""

    @classmethod
    def of(cls, section: Section) -> "InchShape":
        return cls(
            section=section,
            d=section.depth / INCH,
            bf=section.width / INCH,
            tw=section.web_thickness / INCH,
            tf=section.flange_thickness / INCH,
            k=(section.flange_thickness + section.radius) / INCH,
        )

    @property
    def kind(self) -> Kind:
        return self.section.kind

    @property
    def web_offset(self) -> float:
        """Return the y of the middle of the web. A channel's is off its centre."""
        return self.section.slabs[0].middle / INCH

    @property
    def gauge(self) -> float:
        """Return the distance between the two lines of holes in a flange."""
        for width, gauge in _FLANGE_GAUGES.items():
            if self.bf < width:
                return gauge
        return _WIDE_FLANGE_GAUGE


@cache
def inch_shape(name: str) -> InchShape:
    """Return the catalogue's section of this name."""
    return InchShape.of(lookup_shape(name))


@dataclass(frozen=True)
class HoleSize:
    """Describes a round hole or a slot, without its place."""

    diameter: float
    slot_length: float = 0.0
    """It is measured overall, and is 0 for a round hole."""
    slot_direction: Vector = (0, 0, 0)
    """It is given in the building's axes."""


@dataclass(eq=False)
class DraftPart:
    """A draft part is one piece in its place in the building, still open to cuts and holes."""

    shape: InchShape
    length: float
    pose: Pose
    role: str
    main: "DraftPart | None" = None
    """It leaves the shop fixed to this part."""
    weld: float = 0.0
    """A fillet of this leg fixes it to `main`. It is 0 if bolts do."""
    bend: Bend | None = None
    outlines: dict[str, list[Corner]] = field(default_factory=dict)
    """Each key is an element's name. An element that is not here is still a rectangle."""
    holes: dict[tuple[str, float, float], Hole] = field(default_factory=dict)
    """Each key is an element's name and a rounded x and q. The holes are already in millimetres."""
    saw_cuts: list[CutPlane] = field(default_factory=list)
    """They are already in millimetres, and are made after every other cut."""
    bevels: dict[tuple[str, float], Bevel] = field(default_factory=dict)
    """Each key is an element's name and the station of one of its square ends."""
    reserved: list[tuple[float, float]] = field(default_factory=list)
    """Something already uses these stretches of its length."""
    is_loose: bool = False
    """It says whether it is only wired to `main` for shipping."""
    finish: Finish = Finish.PAINTED
    work_points: tuple[Floats, ...] = ()
    """A beam's or a brace's line meets those of its supports at these points. A gusset has one."""
    carried: list[tuple["DraftPart", Floats]] = field(default_factory=list)
    """These beams frame into it, each at this work point."""
    base_plate: "DraftPart | None" = None
    """A column stands on it."""

    @classmethod
    def bar(cls, shape: InchShape, origin: Floats, x: Floats, z: Floats, length: float, role: str) -> Self:
        """Return an uncut length of a section."""
        pose = Pose(origin=vector(origin), x=vector(x), z=vector(z))
        return cls(shape=shape, length=length, pose=pose, role=role)

    @classmethod
    def plate(
        cls,
        thickness: float,
        corners: list[Corner],
        origin: Floats,
        x: Floats,
        z: Floats,
        role: str = "PLATE",
    ) -> "DraftPart":
        """Return a plate whose corners are measured from the origin along x and along z cross x.

        It is turned, if need be, so that its length is its longer side.
        """
        y = np.cross(z, x)
        x_low, y_low = np.min(corners, axis=0)[:2]
        x_high, y_high = np.max(corners, axis=0)[:2]
        length, width = float(x_high - x_low), float(y_high - y_low)
        if width > length + EPSILON:
            turned = [Corner(corner.q, -corner.x, corner.radius) for corner in corners]
            return cls.plate(thickness, turned, origin, x=y, z=z, role=role)
        name = f"PL{inches(sixteenths(thickness * INCH))}X{inches(sixteenths(width * INCH))}"
        shape = InchShape.of(Section.plate(name, tidy(width * INCH), tidy(thickness * INCH)))
        part = cls.bar(shape, origin + x_low * x + y_low * y, x=x, z=z, length=length, role=role)
        part.outlines["plate"] = [
            Corner(corner.x - float(x_low), corner.q - float(y_low), corner.radius) for corner in corners
        ]
        return part

    @classmethod
    def bent_plate(
        cls, thickness: float, legs: tuple[float, float], length: float, toe: Floats, outward: Floats
    ) -> "DraftPart":
        """Return a plate whose first leg lies flat from the toe outwards, and whose second leg rises."""
        radius = max(_LEAST_BEND_RADIUS, _BEND_RADIUS_PER_THICKNESS * thickness)
        deduction = bend_deduction(thickness, radius)
        width = nearest_sixteenth(sum(legs) - deduction)
        part = cls.plate(thickness, rectangle(0, 0, length, width), toe, x=np.cross(outward, Z), z=Z)
        line = tidy((legs[0] - deduction / 2) * INCH)
        part.bend = Bend(
            start=(0, line), end=(tidy(length * INCH), line), angle=90, radius=tidy(radius * INCH)
        )
        return part

    @property
    def kind(self) -> Kind:
        return self.shape.kind

    def station(self, point: Floats) -> float:
        """Return how far along the part a point of the building is."""
        return float(self.pose.local(point)[0])

    def centre_at(self, station: float) -> Floats:
        """Return the point of the building that is on a column's or a tube's centre line."""
        return self.pose.place((station, 0, self.shape.d / 2))

    def is_free(self, low: float, high: float) -> bool:
        """Return whether a stretch lies within the part's length, and none of it is reserved."""
        if low < 0 or high > self.length:
            return False
        return all(high <= start or end <= low for start, end in self.reserved)

    def reserve(self, low: float, high: float) -> None:
        """Keep later fittings and holes off a stretch of the part's length."""
        self.reserved.append((low, high))

    def corners(self, element: str) -> list[Corner]:
        """Return an element's outline, anticlockwise, as a list to be edited in place."""
        if element not in self.outlines:
            (slab,) = (slab for slab in self.shape.section.slabs if slab.name == element)
            self.outlines[element] = rectangle(0, slab.span[0] / INCH, self.length, slab.span[1] / INCH)
        return self.outlines[element]

    def notch(self, element: str, near: tuple[float, float], path: list[Corner]) -> None:
        """Replace the outline's corner nearest a point with a path that runs from the end to the side."""
        ring = self.corners(element)
        index = min(range(len(ring)), key=lambda each: abs(ring[each].point - complex(*near)))
        arrives_along_end = abs(ring[index - 1].x - ring[index].x) < EPSILON
        ring[index : index + 1] = path if arrives_along_end else path[::-1]

    def u_notch(
        self,
        element: str,
        mouth: complex,
        inward: complex,
        width: float,
        depth: float,
        is_rounded: bool = True,
    ) -> None:
        """Cut a notch, with a round or a square end, into the straight edge that `mouth` lies on."""
        ring = self.corners(element)
        # Going from one end of an edge to the other by way of the mouth is no detour if the mouth is on it.
        detours = [
            abs(start.point - mouth) + abs(end.point - mouth) - abs(start.point - end.point)
            for start, end in zip(ring, [*ring[1:], ring[0]], strict=True)
        ]
        index = detours.index(min(detours)) + 1
        half = -1j * inward * width / 2
        radius = width / 2 if is_rounded else 0.0
        ring[index:index] = [
            corner_at(mouth - half),
            corner_at(mouth - half + inward * depth, radius),
            corner_at(mouth + half + inward * depth, radius),
            corner_at(mouth + half),
        ]

    def saw(self, point: Floats, outward: Floats) -> None:
        """Cut off all that lies beyond a plane of the building, whose unit normal is `outward`."""
        normal = self.pose.axes @ outward
        offset = float(normal @ self.pose.local(point)) * INCH
        self.saw_cuts.append(CutPlane(normal=vector(normal), offset=offset, line=0))

    def slab_at(self, point: Floats, axis: Floats) -> Slab:
        """Return the slab that is nearest a point of the building, of those that an axis goes through."""
        _, y, z = self.pose.local(point)
        normal, level = ("y", y) if abs(self.pose.axes[1] @ axis) > _PARALLEL else ("z", z)
        slabs = [slab for slab in self.shape.section.slabs if slab.normal == normal]
        return min(slabs, key=lambda slab: abs(slab.middle / INCH - level))

    def drill(self, point: Floats, axis: Floats, size: HoleSize, snap: bool = False) -> None:
        """Drill the element nearest a point of the building, or both walls of a tube.

        With `snap`, the hole's place is rounded to sixteenths.
        """
        x, y, z = self.pose.local(point)
        nearest = self.slab_at(point, axis)
        q = z if nearest.normal == "y" else y
        slabs = [nearest]
        if self.kind is Kind.TUBE:
            slabs = [slab for slab in self.shape.section.slabs if slab.normal == nearest.normal]
        if snap:
            x, q = nearest_sixteenth(x), nearest_sixteenth(q)
        # A slot runs along the part or across it, so this cosine is 1 or 0.
        is_across = abs(self.pose.axes[0] @ size.slot_direction) < 0.5
        for slab in slabs:
            self.add_hole(slab.name, float(x), float(q), size, slot_angle=90.0 if is_across else 0.0)

    def add_hole(self, element: str, x: float, q: float, size: HoleSize, slot_angle: float = 0.0) -> None:
        """Add a hole in an element's own coordinates. A hole that is already there is shared."""
        travel = tidy((size.slot_length - size.diameter) * INCH) if size.slot_length else 0
        hole = Hole(
            x=tidy(float(x) * INCH),
            q=tidy(float(q) * INCH),
            diameter=round(size.diameter * INCH, 2),
            travel=travel,
            angle=slot_angle if travel else 0.0,
        )
        key = (element, round(x + _ROUNDING_OFFSET, 2), round(q + _ROUNDING_OFFSET, 2))
        self.holes.setdefault(key, hole)

    def to_piece(self) -> Piece:
        """Return the finished piece, in millimetres and still without a mark."""
        section = self.shape.section
        return Piece(
            mark="",
            section=section,
            elements=tuple(map(self._element, section.slabs)),
            grade=_GRADES.get(self.kind, _USUAL_GRADE),
            bends=(self.bend,) if self.bend else (),
        )

    def _element(self, slab: Slab) -> Element:
        corners = [
            Corner(float(corner.x) * INCH, float(corner.q) * INCH, float(corner.radius) * INCH)
            for corner in self.corners(slab.name)
        ]
        holes = [hole for (element, _, _), hole in self.holes.items() if element == slab.name]
        holes.sort(key=lambda hole: (hole.x, hole.q))
        outline = rounded(corners)
        for (element, station), bevel in self.bevels.items():
            if element == slab.name:
                outline = with_end_bevelled(outline, station * INCH, bevel)
        if self.saw_cuts:
            outline = sawn(outline, slab, self.saw_cuts)
        return Element(name=slab.name, outline=outline, holes=tuple(holes))


def rectangle(x0: float, q0: float, x1: float, q1: float) -> list[Corner]:
    """Return a rectangle's corners, anticlockwise from (x0, q0)."""
    return [Corner(x0, q0), Corner(x1, q0), Corner(x1, q1), Corner(x0, q1)]


def corner_at(point: complex, radius: float = 0.0) -> Corner:
    return Corner(point.real, point.imag, radius)


def nearest_sixteenth(length: float) -> float:
    return round(length * 16) / 16


def down_to(length: float, step: float) -> float:
    """Round a length down to a multiple of the step."""
    return -round_up(-length, step)
