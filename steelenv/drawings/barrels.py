"""This module models a pipe or a rod for drawing: its caps, its bores and its two profiles."""

import cmath
import math
from collections.abc import Iterator

import numpy as np

from steelenv.steel.assembly import Floats, Pose, Vector, vector
from steelenv.steel.barrel import End, RadialHole, SawnEnd, direction
from steelenv.steel.contour import Contour, Vertex, tidy
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.round_work import barrel_of, rim, turned
from steelenv.steel.section import Section, Slab

SIDE, TOP = "side", "top"
"""These name the profiles that an elevation and a plan see."""
_SAME_TURN = 0.05
"""Turns that differ by fewer degrees than this are the same, since a sheet gives them to a tenth."""

_MOUTH_START = 0.9
"""The mouth of a hole in a rod is drawn from this share of its radius outwards."""

_CHORDS_PER_RING = 48
_CHORDS_PER_HALF_RIM = 12


def is_level(turn: float) -> bool:
    """Return whether a turn points towards the reader of an elevation, or straight away."""
    return abs(math.remainder(turn, 180)) < _SAME_TURN


def is_upright(turn: float) -> bool:
    """Return whether a turn points straight up or down."""
    return is_level(turn - 90)


def is_square(turn: float) -> bool:
    """Return whether an elevation sees a feature at this turn face on or edge on."""
    return is_level(turn) or is_upright(turn)


def squared_up(piece: Piece) -> Piece:
    """Return a loose piece as a detailer would lay it down. One that is not round stays as it is.

    An elevation then sees a mitre edge on, or else a slot or a hole face on.
    """
    if not piece.barrel:
        return piece
    barrel = piece.barrel
    turns = [90 - sawn.turn for sawn in barrel.ends if sawn.angle]
    turns += [180 - slot.turn for slot in barrel.end_slots] + [180 - hole.turn for hole in barrel.holes]
    return turned(piece, turns[0]) if turns else piece


def heights(section: Section) -> tuple[float, float]:
    """Return the z of any section's bottom and top. A round one lies about its axis."""
    if section.kind.is_round:
        return -section.depth / 2, section.depth / 2
    return 0.0, section.depth


def foot(fitting: Piece, pose: Pose, main: Piece) -> Vector:
    """Return the point of a round fitting's axis at which it is welded on: the end nearer the main piece."""
    radius = fitting.section.depth / 2
    ends = pose.place([(sawn.x_at(0j, radius), 0, 0) for sawn in barrel_of(fitting).ends])
    ys = [y for slab in main.section.slabs if slab.across == "y" for y in slab.span] or [0.0]
    bottom, top = heights(main.section)
    start, end = main.ends
    nearest = np.clip(ends, (start, min(ys), bottom), (end, max(ys), top))
    return vector(ends[np.linalg.norm(ends - nearest, axis=1).argmin()].round(4))


def on_outside(piece: Piece, x: float, turn: float) -> tuple[float, float, float]:
    """Return the point of the outer surface at a station and a turn."""
    point = piece.section.depth / 2 * direction(turn)
    return x, point.real, point.imag


def short_point(sawn: SawnEnd, section: Section) -> float:
    """Return the x at which a mitre has taken most away."""
    radius = section.depth / 2
    return tidy(sawn.x_at(-radius * direction(sawn.turn), radius))


def barrel_caps(piece: Piece) -> Floats:
    """Return the outer rim of each end, in the form of a prism's caps.

    Both caps end in the root of each slot, so that no break is drawn through one.
    """
    roots = [on_outside(piece, slot.root, slot.turn) for slot in barrel_of(piece).end_slots]
    return np.array([[*rim(piece, end, _CHORDS_PER_RING), *roots] for end in End])


def barrel_bores(piece: Piece) -> Iterator[tuple[Floats, Hole]]:
    """Yield each hole's outline where it enters the steel and where it leaves, with the hole."""
    section = piece.section
    for radial, hole in zip(barrel_of(piece).holes, piece.holes, strict=True):
        turns = [radial.turn]
        if not section.bore and not is_square(radial.turn):
            turns.append(radial.turn + 180)
        for turn in turns:
            rims = []
            for level in _bore_levels(section, turn):
                across = [(at.real, direction(turn) * complex(level, at.imag)) for at in _outline(radial)]
                rims.append([(x, point.real, point.imag) for x, point in across])
            yield np.array(rims), hole


def hole_centre(piece: Piece, x: float, turn: float) -> tuple[float, float, float]:
    """Return a point on the axis of a hole: the middle of its way in from the outside."""
    inner, outer = _bore_levels(piece.section, turn)
    point = (max(inner, 0) + outer) / 2 * direction(turn)
    return x, point.real, point.imag


def section_rings(section: Section) -> list[list[complex]]:
    """Return a pipe's bore, and then the outside of a pipe or a rod, as closed rings of y + zj."""
    turns = np.linspace(0, 360, _CHORDS_PER_RING + 1)
    diameters = [diameter for diameter in (section.bore, section.depth) if diameter]
    return [[diameter / 2 * direction(turn) for turn in turns] for diameter in diameters]


def profiles(piece: Piece) -> list[tuple[Slab, Element]]:
    """Return the outlines from which a view's overall length, marks and fittings are set out.

    They stand in for the flat faces that a round piece lacks. The top one is a plain rectangle, and so gets
    no view, unless a plan would see a mitre edge on.
    """
    radius = piece.section.depth / 2
    span = (-radius, radius)
    side = Slab(name=SIDE, normal="y", low=-radius, high=radius, span=span, outer=None)
    top = Slab(name=TOP, normal="z", low=-radius, high=radius, span=span, outer=None)
    start, end = piece.ends
    from_above = Contour.rectangle(start, -radius, end, radius)
    if any(sawn.angle and is_level(sawn.turn) for sawn in barrel_of(piece).ends):
        from_above = _profile(piece, up=0)
    return [(side, Element(SIDE, _profile(piece, up=90))), (top, Element(TOP, from_above))]


def _profile(piece: Piece, up: float) -> Contour:
    """Return the outline through each end's two edges and its long point, in a view whose top is at `up`."""
    radius = piece.section.depth / 2
    vertices = []
    for sawn in reversed(barrel_of(piece).ends):
        turns = [up, up + 180]
        if sawn.angle and not is_level(sawn.turn - up):
            turns.append(sawn.turn)
        corners = [
            Vertex(
                tidy(sawn.x_at(radius * direction(turn), radius)), tidy(radius * direction(turn - up).real)
            )
            for turn in turns
        ]
        # Anticlockwise is up the far end, and down the start.
        vertices += sorted(corners, key=lambda corner: corner.q, reverse=sawn.end is End.START)
    return Contour(tuple(vertices))


def _bore_levels(section: Section, turn: float) -> tuple[float, float]:
    """Return how far from the axis a bore starts and ends. An oblique one in a rod shows only its mouths."""
    radius = section.depth / 2
    if section.bore:
        return section.bore / 2, radius
    return (-radius if is_square(turn) else _MOUTH_START * radius), radius


def _outline(hole: RadialHole) -> list[complex]:
    """Return points around a hole or a slot, as x plus j times the distance to its side."""
    angles = np.linspace(-math.pi / 2, math.pi / 2, _CHORDS_PER_HALF_RIM + 1)
    half = [hole.travel / 2 + cmath.rect(hole.diameter / 2, angle) for angle in angles]
    return [hole.x + sign * point for sign in (1, -1) for point in half]
