"""This module models a piece for drawing: as flat faces to dimension, and as prisms and bores to project."""

import cmath
import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import shapely

from steelenv.drawings.barrels import barrel_bores, barrel_caps, profiles, section_rings
from steelenv.drawings.figure import arc_points
from steelenv.steel.assembly import Assembly, Floats, Pose
from steelenv.steel.contour import Bevel, Contour, Edge, Side
from steelenv.steel.forming import Formed
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.section import Kind, Section, Slab

# Curves are drawn as chords, and these many look smooth at a drawing's scale.
_RADIANS_PER_CHORD = 0.2
_CHORDS_PER_HALF_RIM = 12
_CHORDS_PER_FILLET = 4

_LEAST_SETBACK = 0.2
"""Exporters write rounding noise as bevels. One that is narrower than this is not drawn."""
_SLOPED_CHANNEL = re.compile(r"M?C\d")
_CHANNEL_FLANGE_SLOPE = 1 / 6
"""The inner face of an American channel's flange rises 2 in 12. The tables give its mean thickness."""
_LEAST_WIDTH_IN_RADII = 5
"""A fillet is drawn small enough that the section is at least this many of its radii wide."""
_PLY_REACH = 20
"""A bolt takes in a fitting's hole up to this many millimetres, plus its own hole's depth, away."""


class FlatFace(NamedTuple):
    """A flat face is one element, such as a web or a flange, with the slab that it fills."""

    slab: Slab
    element: Element


@dataclass(frozen=True)
class Prism:
    """A prism is a flat outline that is extruded between two parallel caps."""

    caps: Floats
    """The outline on each of the two caps, as an array of 2 caps by n points by 3 coordinates."""
    corners: tuple[int, ...]
    """The indices of the outline's points that are corners, or the ends of an arc."""
    round_piece: Piece | None = None
    """If it is a pipe or a rod, its caps are that piece's `barrel_caps`, which need not be parallel."""


@dataclass(frozen=True)
class PlacedBore:
    """A placed bore is a hole or a slot in three dimensions."""

    rims: Floats
    """The hole's outline on each of its two surfaces, in the form of a prism's caps."""
    hole: Hole
    grip: float = 0.0
    """The thickness that a shop bolt in it holds together, or 0 for an open hole."""
    is_behind_slot: bool = False
    """Whether that bolt also goes through a fitting's slot."""

    @property
    def centre(self) -> Floats:
        return np.asarray(self.rims.mean(axis=(0, 1)))

    @property
    def axis(self) -> Floats:
        """Return the vector from one rim to the other."""
        return np.asarray(self.rims[1, 0] - self.rims[0, 0])

    @property
    def depth(self) -> float:
        return float(np.linalg.norm(self.axis))

    @property
    def station(self) -> float:
        """Return the x of its centre."""
        return float(self.rims[..., 0].mean())

    def is_closed_towards(self, direction: Floats) -> bool:
        """Return whether it is a blind hole whose mouth faces away from that direction."""
        if not self.hole.blind:
            return False
        outwards = self.axis if self.hole.blind.side is Side.HIGH else -self.axis
        return bool(outwards @ direction < 0)


@dataclass(frozen=True)
class PrismModel:
    """A prism model is a whole piece in place: the prisms of its steel, and the bores through them."""

    prisms: tuple[Prism, ...]
    bores: tuple[PlacedBore, ...]

    @property
    def points(self) -> Floats:
        """Return every point of every prism, one to a row."""
        return np.vstack([prism.caps.reshape(-1, 3) for prism in self.prisms])


def flat_faces(piece: Piece) -> list[FlatFace]:
    """Return the piece's elements, or a bent plate's two legs as they are once it is formed."""
    if piece.barrel:
        return [FlatFace(slab, element) for slab, element in profiles(piece)]
    if piece.bends:
        return _formed_legs(piece)
    return [FlatFace(slab, element) for slab, element in piece.placed()]


def prism_model(piece: Piece, pose: Pose) -> PrismModel:
    """Return the model of the piece at that pose."""
    if piece.barrel:
        return PrismModel(
            prisms=(Prism(caps=pose.place(barrel_caps(piece)), corners=(), round_piece=piece),),
            bores=tuple(PlacedBore(rims=pose.place(rims), hole=hole) for rims, hole in barrel_bores(piece)),
        )
    faces = flat_faces(piece)
    prisms = [_formed_prism(piece)] if piece.bends else [_face_prism(face) for face in faces]
    # An opening is drawn as a prism in front of its face, since a prism has only one outline.
    openings = [_contour_prism(slab, opening) for slab, element in faces for opening in element.openings]
    return PrismModel(
        prisms=tuple(replace(prism, caps=pose.place(prism.caps)) for prism in (*openings, *prisms)),
        bores=tuple(
            PlacedBore(rims=pose.place(_on_both_surfaces(_drilled_part(slab, hole), _rim(hole))), hole=hole)
            for slab, element in faces
            for hole in element.holes
        ),
    )


def real_bevels(edge: Edge) -> list[Bevel]:
    return [bevel for bevel in edge.bevels if bevel.setback >= _LEAST_SETBACK]


def has_only_end_bevels(outline: Contour) -> bool:
    """Return whether it is a rectangle with a bevel on one end or both, and none on its long edges."""
    bevelled = [edge for edge in outline.edges if real_bevels(edge)]
    return bool(bevelled) and outline.is_rectangle and all(e.start.real == e.end.real for e in bevelled)


def trace_edge(edge: Edge) -> list[float]:
    """Return the shares along an edge at which its chords start and end."""
    chords = max(math.ceil(abs(edge.sweep) / _RADIANS_PER_CHORD), 1)
    return [n / chords for n in range(chords + 1)]


def _drilled_part(slab: Slab, hole: Hole) -> Slab:
    """Return as much of the slab's thickness as the hole goes through."""
    if not hole.blind:
        return slab
    low, high = sorted((slab.level(hole.blind.side), slab.level(hole.blind.side, hole.blind.depth)))
    return replace(slab, low=low, high=high)


def with_shop_bolts(assembly: Assembly) -> PrismModel:
    """Return the main piece's model, with a bolt in each hole that lines up with a bolted fitting's."""
    model = prism_model(assembly.main, Pose())
    bolted = [fitting for fitting in assembly.fittings if not fitting.weld and not fitting.is_loose]
    fitting_bores = [bore for fitting in bolted for bore in prism_model(fitting.piece, fitting.pose).bores]
    return replace(model, bores=tuple(_with_bolt(bore, fitting_bores) for bore in model.bores))


def _with_bolt(bore: PlacedBore, fitting_bores: list[PlacedBore]) -> PlacedBore:
    plies = [other for other in fitting_bores if _share_a_bolt(bore, other)]
    if not plies:
        return bore
    grip = sum(ply.depth for ply in (bore, *plies))
    return replace(bore, grip=grip, is_behind_slot=any(ply.hole.travel for ply in plies))


def _share_a_bolt(bore: PlacedBore, other: PlacedBore) -> bool:
    """Return whether the other bore is close by, and within a millimetre of this one's axis."""
    depth = bore.depth
    offset = other.centre - bore.centre
    if math.hypot(*offset) >= depth + _PLY_REACH:
        return False
    # The cross product's length is the distance from the axis, times the axis's own length.
    return bool(np.linalg.norm(np.cross(offset, bore.axis)) < depth)


def cross_section(section: Section, x: float) -> list[Prism]:
    """Return a slice of the stock, with its fillets, that starts at `x` and is a millimetre thick."""
    if section.kind.is_round:
        return [
            Prism(caps=np.array([[(cap, at.real, at.imag) for at in ring] for cap in (x, x + 1)]), corners=())
            for ring in section_rings(section)
        ]
    is_sloped = section.kind is Kind.CHANNEL and _SLOPED_CHANNEL.match(section.name)
    strips = [
        _sloped_flange(slab) if is_sloped and slab.normal == "z" else _strip(slab) for slab in section.slabs
    ]
    square_cornered = shapely.union_all(strips)
    radius = min(section.radius, section.width / _LEAST_WIDTH_IN_RADII)
    if section.kind is Kind.TUBE:
        # Shrinking and then growing rounds the outside corners.
        outside = square_cornered.envelope.buffer(-radius).buffer(radius, _CHORDS_PER_FILLET)
        rings = [outside.buffer(-section.web_thickness).exterior, outside.exterior]
    else:
        # Growing and then shrinking rounds the inside corners.
        filleted = square_cornered.buffer(radius, join_style="mitre").buffer(-radius, _CHORDS_PER_FILLET)
        rings = [filleted.exterior]
    return [
        Prism(caps=np.array([[(cap, y, z) for y, z in ring.coords] for cap in (x, x + 1)]), corners=())
        for ring in rings
    ]


def _strip(slab: Slab) -> shapely.Polygon:
    """Return the slab's rectangle in the cross-section, in y and z."""
    start, end = slab.span
    if slab.normal == "y":
        return shapely.box(slab.low, start, slab.high, end)
    return shapely.box(start, slab.low, end, slab.high)


def _sloped_flange(slab: Slab) -> shapely.Polygon:
    """Return a channel's flange, which thins from the web to the toe and keeps its mean thickness."""
    toe, heel = slab.span
    # A light channel's thin flange slopes less, and keeps half of its thickness at the toe.
    change = min(_CHANNEL_FLANGE_SLOPE * (heel - toe), slab.thickness) / 2
    outer, inwards = (slab.high, -1) if slab.outer is Side.HIGH else (slab.low, 1)
    at_toe, at_heel = (outer + inwards * (slab.thickness + sign * change) for sign in (-1, 1))
    return shapely.Polygon([(toe, outer), (heel, outer), (heel, at_heel), (toe, at_toe)])


def _formed_legs(piece: Piece) -> list[FlatFace]:
    formed = Formed.of(piece)
    (bend,) = piece.bends
    first_holes = [hole for hole in piece.holes if hole.q < bend.start[1]]
    second_holes = [
        replace(hole, q=round(formed.height(hole.q), 4)) for hole in piece.holes if hole not in first_holes
    ]
    first_leg = Slab(
        name="first leg", normal="z", low=0, high=formed.thickness, span=(0, formed.first), outer=Side.LOW
    )
    second_leg = Slab(
        name="second leg",
        normal="y",
        low=formed.first - formed.thickness,
        high=formed.first,
        span=(0, formed.second),
        outer=Side.HIGH,
    )
    faces = []
    for slab, holes in ((first_leg, first_holes), (second_leg, second_holes)):
        outline = Contour.rectangle(0, 0, piece.length, slab.span[1])
        faces.append(FlatFace(slab, Element(name=slab.name, outline=outline, holes=tuple(holes))))
    return faces


def _face_prism(face: FlatFace) -> Prism:
    if has_only_end_bevels(face.element.outline):
        return _bevelled_prism(face)
    return _contour_prism(face.slab, face.element.outline)


def _contour_prism(slab: Slab, contour: Contour) -> Prism:
    points: list[complex] = []
    corners = []
    for edge in contour.edges:
        corners.append(len(points))
        points += [edge.at(share) for share in trace_edge(edge)[:-1]]
    return Prism(caps=_on_both_surfaces(slab, points), corners=tuple(corners))


def _bevelled_prism(face: FlatFace) -> Prism:
    """Return a rectangular face with bevelled ends as its profile, extruded across its width."""
    slab, outline = face.slab, face.element.outline
    x0, q0, x1, q1 = outline.bounds
    profile = shapely.box(x0, slab.low, x1, slab.high)
    for edge in outline.edges:
        x = edge.start.real
        for bevel in real_bevels(edge):
            surface, root = slab.level(bevel.side), slab.level(bevel.side, bevel.depth)
            back = x + bevel.setback if x == x0 else x - bevel.setback
            profile -= shapely.Polygon([(x, surface), (x, root), (back, surface)])
    points = profile.convex_hull.exterior.coords[:-1]
    caps = np.array([[slab.point(x, q, level) for x, level in points] for q in (q0, q1)])
    return Prism(caps=caps, corners=tuple(range(len(points))))


def _formed_prism(piece: Piece) -> Prism:
    """Return a bent plate as its L-shaped profile, extruded along its length."""
    formed = Formed.of(piece)
    thickness = formed.thickness
    outer_radius = formed.radius + thickness
    centre = complex(formed.first - outer_radius, outer_radius)
    toe = complex(formed.first, formed.second)
    outside = [0j, *arc_points(centre, outer_radius, -90, 0), toe]
    inside = [toe - thickness, *arc_points(centre, formed.radius, 0, -90), 1j * thickness]
    profile = outside + inside
    caps = np.array([[(x, point.real, point.imag) for point in profile] for x in piece.ends])
    return Prism(caps=caps, corners=(0, len(outside) - 1, len(outside), len(profile) - 1))


def _rim(hole: Hole) -> list[complex]:
    """Return points around a hole or a slot, as two half circles."""
    radius = cmath.rect(hole.diameter / 2, math.radians(hole.angle))
    angles = (math.pi * (n / _CHORDS_PER_HALF_RIM - 0.5) for n in range(_CHORDS_PER_HALF_RIM + 1))
    half = [hole.reach + radius * cmath.rect(1, angle) for angle in angles]
    return [hole.centre + sign * point for sign in (1, -1) for point in half]


def _on_both_surfaces(slab: Slab, outline: list[complex]) -> Floats:
    """Return the caps that a flat outline makes on the slab's low and high surfaces."""
    return np.array(
        [[slab.point(point.real, point.imag, level) for point in outline] for level in (slab.low, slab.high)]
    )
