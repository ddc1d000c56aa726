"""A piece as a draughtsman thinks of it: flat faces to dimension, and prisms and holes to project."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np
import shapely

from steelenv.drawings.figure import arc
from steelenv.steel.assembly import Assembly, Floats, Pose
from steelenv.steel.contour import Contour, Side
from steelenv.steel.forming import Formed
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.section import Kind, Section, Slab

Face = tuple[Slab, Element]


@dataclass(frozen=True)
class Prism:
    caps: Floats
    """Its outline on each of its two surfaces."""
    sharp: tuple[int, ...]
    """The points of the outline that are corners, or the ends of an arc."""


@dataclass(frozen=True)
class Bore:
    rims: Floats
    hole: Hole
    grip: float = 0.0
    """The thickness that a shop bolt in it holds together; 0 for an open hole."""
    is_covered: bool = False
    """Whether that bolt also goes through a slot."""

    @property
    def centre(self) -> Floats:
        return np.asarray(self.rims.mean(axis=(0, 1)))

    @property
    def axis(self) -> Floats:
        return np.asarray(self.rims[1, 0] - self.rims[0, 0])


@dataclass(frozen=True)
class Body:
    prisms: tuple[Prism, ...]
    bores: tuple[Bore, ...]

    @property
    def points(self) -> Floats:
        return np.vstack([prism.caps.reshape(-1, 3) for prism in self.prisms])


def faces_of(piece: Piece) -> list[Face]:
    """Its elements, or a bent plate's two legs as they are once formed."""
    if not piece.bends:
        return list(piece.placed())
    shape, (bend,) = Formed.of(piece), piece.bends
    flat = tuple(hole for hole in piece.holes if hole.q < bend.start[1])
    risen = tuple(replace(hole, q=round(shape.height(hole.q), 4)) for hole in piece.holes if hole not in flat)
    slabs = (
        Slab("first leg", "z", 0, shape.thickness, (0, shape.first), Side.LOW),
        Slab("second leg", "y", shape.first - shape.thickness, shape.first, (0, shape.second), Side.HIGH),
    )
    return [
        (slab, Element(slab.name, Contour.rectangle(0, 0, piece.length, slab.span[1]), holes=holes))
        for slab, holes in zip(slabs, (flat, risen), strict=True)
    ]


def body_of(piece: Piece, pose: Pose) -> Body:
    faces = faces_of(piece)
    prisms = [_formed(piece)] if piece.bends else [_element(*face) for face in faces]
    bores = (
        Bore(pose.place(_through(slab, _rim(hole))), hole)
        for slab, element in faces
        for hole in element.holes
    )
    return Body(tuple(Prism(pose.place(prism.caps), prism.sharp) for prism in prisms), tuple(bores))


def with_shop_bolts(assembly: Assembly) -> Body:
    """The main piece, with a bolt in each hole that lines up with one of a bolted fitting's."""
    body = body_of(assembly.main, Pose())
    plies = [bore for f in assembly.fittings if not f.weld for bore in body_of(f.piece, f.pose).bores]

    def bolted(bore: Bore) -> Bore:
        depth = float(np.linalg.norm(bore.axis))
        near = (ply for ply in plies if math.dist(ply.centre, bore.centre) < depth + 20)
        held = [ply for ply in near if np.linalg.norm(np.cross(ply.centre - bore.centre, bore.axis)) < depth]
        grip = sum(float(np.linalg.norm(each.axis)) for each in (bore, *held)) if held else 0
        return replace(bore, grip=grip, is_covered=any(ply.hole.travel for ply in held))

    return replace(body, bores=tuple(map(bolted, body.bores)))


def cross_section(section: Section, x: float) -> list[Prism]:
    """A thin slice of the stock, with its fillets."""
    strips = [
        shapely.box(s.low, s.span[0], s.high, s.span[1])
        if s.normal == "y"
        else shapely.box(s.span[0], s.low, s.span[1], s.high)
        for s in section.slabs
    ]
    whole, radius = shapely.union_all(strips), min(section.radius, section.width / 5)
    if section.kind is Kind.TUBE:
        outside = whole.envelope.buffer(-radius).buffer(radius, 4)
        rings = [outside.buffer(-section.web_thickness).exterior, outside.exterior]
    else:
        rings = [whole.buffer(radius, join_style="mitre").buffer(-radius, 4).exterior]
    return [
        Prism(np.array([[(at, *point) for point in ring.coords] for at in (x, x + 1)]), ()) for ring in rings
    ]


def _element(slab: Slab, element: Element) -> Prism:
    points: list[complex] = []
    sharp = []
    for edge in element.outline.edges:
        sharp.append(len(points))
        steps = math.ceil(abs(edge.sweep) / 0.2) or 1
        points += [edge.at(n / steps) for n in range(steps)]
    return Prism(_through(slab, points), tuple(sharp))


def _formed(piece: Piece) -> Prism:
    shape = Formed.of(piece)
    t, outer = shape.thickness, shape.radius + shape.thickness
    centre, tip = complex(shape.first - outer, outer), complex(shape.first, shape.second)
    outside = [0j, *arc(centre, outer, -90, 0), tip]
    profile = [*outside, tip - t, *arc(centre, shape.radius, 0, -90), 1j * t]
    caps = np.array([[(x, point.real, point.imag) for point in profile] for x in piece.ends])
    return Prism(caps, (0, len(outside) - 1, len(outside), len(profile) - 1))


def _rim(hole: Hole) -> list[complex]:
    way = cmath.rect(hole.diameter / 2, math.radians(hole.angle))
    half = [hole.reach + way * cmath.rect(1, math.pi * (n / 12 - 0.5)) for n in range(13)]
    return [hole.centre + sign * point for sign in (1, -1) for point in half]


def _through(slab: Slab, points: list[complex]) -> Floats:
    return np.array([[slab.point(p.real, p.imag, level) for p in points] for level in (slab.low, slab.high)])
