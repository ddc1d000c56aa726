"""Vertical bracing in a bay that runs along X: braces on their work lines, and the gussets that take them."""

import cmath
from dataclasses import dataclass

import numpy as np

from steelenv.jobs.generator.columns import Column
from steelenv.jobs.generator.parts import Part, Shape, X, Y, Z, shape
from steelenv.jobs.generator.site import Site, hole
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import up_to
from steelenv.steel.section import Kind

_ANGLES = ["L3X3X1/4", "L3-1/2X3X5/16", "L3-1/2X3-1/2X1/4", "L4X3X1/4", "L4X4X5/16", "L4X4X3/8", "L5X3X5/16"]
_ANGLES += ["L5X5X3/8", "L5X3-1/2X3/8", "L6X4X3/8", "L6X6X3/8"]
_OTHERS = ("HSS4X4X1/4", "HSS5X5X5/16", "HSS6X4X1/4", "HSS6X6X3/8", "WT4X12", "WT5X15", "WT6X17.5", "WT7X19")
_GAUGES = {3: (1.75,), 3.5: (2,), 4: (2.5,), 5: (3,), 6: (2.25, 4.75)}
"""From an angle's heel, by its leg."""


@dataclass(frozen=True)
class Bracing:
    section: Shape
    is_double: bool
    gusset: float
    mitre: float
    """How much of a brace's lower corner is cut off."""

    @property
    def kind(self) -> Kind:
        return self.section.section.kind

    @property
    def lines(self) -> tuple[float, ...]:
        """Of bolts, across from the work line."""
        if self.kind is Kind.ANGLE:
            gauges = _GAUGES[round(self.section.d, 1)]
            return tuple(gauge - gauges[0] for gauge in gauges)
        return (0,) if self.kind is Kind.TUBE else (-1.75, 1.75)

    @property
    def edges(self) -> tuple[float, float]:
        """Of the brace, across from the work line."""
        if self.kind is Kind.ANGLE:
            gauge = _GAUGES[round(self.section.d, 1)][0]
            return -gauge, self.section.d - gauge
        half = (self.section.d if self.kind is Kind.TUBE else self.section.bf) / 2
        return -half, half


@dataclass(frozen=True)
class Nook:
    """The corner between a beam and a column. Points in it are complex: out from each of the two faces."""

    corner: Floats
    out: Floats
    up: Floats
    work_point: complex
    bolts: int

    def at(self, point: complex) -> Floats:
        return np.asarray(self.corner + point.real * self.out + point.imag * self.up)


@dataclass(frozen=True)
class Grip:
    """One end of a brace, as distances from its work point."""

    nook: Nook
    way: complex
    tip: float
    bolts: tuple[float, ...]
    outline: tuple[complex, ...]
    """The gusset's, from the beam round to the column."""


def brace_bay(
    site: Site, columns: tuple[Column, Column], below: Part | None, above: Part, is_chevron: bool
) -> None:
    section = shape(site.pick(*(_OTHERS if site.hollow and site.chance(0.8) else _ANGLES)))
    is_double = section.section.kind is Kind.ANGLE and site.chance(0.5)
    bracing = Bracing(section, is_double, site.between(3 / 8, 3 / 4, 1 / 8), site.pick(0, 0, 1, 1.25))
    low = below.pose.origin[2] + below.shape.d if below else 0.0
    high = above.pose.origin[2]
    bolts = site.dice.randint(2, 5)
    faces = [c.foot + out * c.lifts[0].shape.d / 2 for c, out in zip(columns, (X, -X), strict=True)]

    def nook(side: int, level: float, beam: Part | None, up: Floats, count: int) -> Nook:
        work_point = -complex(columns[side].lifts[0].shape.d, beam.shape.d if beam else 0) / 2
        return Nook(faces[side] + level * Z, (X, -X)[side], up, work_point, count)

    count = bolts + site.pick(0, 0, 1)
    if is_chevron:
        apex = (columns[0].foot + columns[1].foot) / 2 + high * Z
        pairs = [
            (nook(side, low, below, Z, bolts), Nook(apex, out, -Z, -0.5j * above.shape.d, count))
            for side, out in enumerate((-X, X))
        ]
    else:
        pairs = [(nook(0, low, below, Z, bolts), nook(1, high, above, -Z, count))]
    head = None
    for side, (foot, top) in enumerate(pairs):
        grips = _grip(site, bracing, foot, top), _grip(site, bracing, top, foot)
        column = columns[side].at(low + 1)
        sole = _gusset(site, bracing, grips[0], below or column, column if below else columns[side].base)
        head = head or _gusset(site, bracing, grips[1], above, None if is_chevron else columns[1].at(high))
        _brace(site, bracing, grips, (sole, head))


def _grip(site: Site, bracing: Bracing, nook: Nook, other: Nook) -> Grip:
    """The brace stops an inch clear of both faces, and the gusset's far edge is square to it."""
    line = other.at(other.work_point) - nook.at(nook.work_point)
    way = cmath.rect(1, cmath.phase(complex(line @ nook.out, line @ nook.up)))
    half = max(map(abs, bracing.edges))
    corners = [nook.work_point + side * half * 1j * way for side in (-1, 1)]
    tip = up_to(max(max((1 - c.real) / way.real, (1 - c.imag) / way.imag) for c in corners), 1 / 16)
    bolts = tuple(tip + 2 + n * site.standards.pitch for n in range(nook.bolts))
    far = nook.work_point + (bolts[-1] + 1.5) * way
    low, high = (far + side * (half + 1) * 1j * way for side in (-1, 1))
    return Grip(nook, way, tip, bolts, (complex(low.real), low, high, 1j * high.imag))


def _gusset(site: Site, bracing: Bracing, grip: Grip, main: Part, other: Part | None) -> Part:
    """With no other part, it is the one at the top of a chevron."""
    nook, points = grip.nook, list(grip.outline)
    if other:
        points += [1j, 1]
    else:
        points = [*points[:3], *(-point.conjugate() for point in points[2::-1])]
    normal = np.cross(nook.out, nook.up)
    origin = nook.corner - normal * bracing.gusset / 2
    gusset = Part.plate(bracing.gusset, [Corner(p.real, p.imag) for p in points], origin, nook.out, normal)
    site.add(gusset, main)
    if other:
        site.weld(gusset, other)
    stations = [main.station(nook.at(point)) for point in points]
    main.taken.append((min(stations) - 3, max(stations) + 3))
    return gusset


def _brace(site: Site, bracing: Bracing, grips: tuple[Grip, Grip], gussets: tuple[Part, Part]) -> None:
    def along(grip: Grip, distance: float) -> Floats:
        return grip.nook.at(grip.nook.work_point + distance * grip.way)

    tips = [along(grip, grip.tip) for grip in grips]
    length = float(np.linalg.norm(tips[1] - tips[0]))
    way = (tips[1] - tips[0]) / length
    across, section, face = np.cross(Y, way), bracing.section, bracing.gusset / 2 * Y
    if bracing.kind is Kind.ANGLE:
        heel = bracing.edges[0] * across
        braces = [Part.bar(section, tips[0] + heel + face, way, Y, length, "BRACE")]
        braces += [Part.bar(section, tips[1] + heel - face, -way, -Y, length, "BRACE")] * bracing.is_double
        for end, brace in enumerate(braces if bracing.mitre and len(bracing.lines) == 1 else ()):
            tip, back = (length, length - 1.25 * bracing.mitre) if end else (0, 1.25 * bracing.mitre)
            brace.notch(
                "leg A", (tip, section.d), [Corner(tip, section.d - bracing.mitre), Corner(back, section.d)]
            )
        for brace in braces if bracing.is_double else ():  # for the stitch bolts between the pair
            for share in (1 / 3, 2 / 3):
                brace.drill(tips[0] + round(share * length) * way, Y, hole(5 / 8))
    else:
        behind = (face + section.d / 2 * Y) * (bracing.kind is Kind.TEE)
        braces = [
            Part.bar(section, tips[0] - bracing.edges[0] * across - behind, way, -across, length, "BRACE")
        ]
    for brace in braces:
        site.add(brace)
    for end, (grip, gusset) in enumerate(zip(grips, gussets, strict=True)):
        points = [along(grip, bolt) + line * across for bolt in grip.bolts for line in bracing.lines]
        if bracing.kind is Kind.TUBE:  # slotted over the gusset and welded, with one bolt to erect it
            for wall in ("top wall", "bottom wall"):
                depth = grip.bolts[-1] + 2.5 - grip.tip
                braces[0].u_notch(wall, end * length, 1 - 2 * end, bracing.gusset + 1 / 8, depth)
            site.weld(braces[0], gusset)
            points = points[1:2]
        site.bolt([gusset, *braces], points, Y)
