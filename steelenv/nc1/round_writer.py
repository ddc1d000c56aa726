"""Writes the sizes and blocks of a pipe or a rod. Its outside is unrolled on face v."""

import math
from collections.abc import Iterator

from steelenv.nc1.rows import format_number, format_row
from steelenv.nc1.unrolling import girth_at, turn_at
from steelenv.steel.barrel import Barrel, EndSlot, SawnEnd, direction
from steelenv.steel.piece import Piece

_POINTS_ROUND_A_MITRE = 72
"""The chords of the unrolled mitre then stray by under a thousandth of its rise."""


def cut_angles(barrel: Barrel) -> list[float]:
    """Return the header's four cut angles: the web's at the start and the end, then the flange's."""
    web = [-math.atan(sawn.slope.imag) for sawn in barrel.ends]
    flange = [math.atan(sawn.slope.real) for sawn in barrel.ends]
    return [math.degrees(angle) for angle in (*web, *flange)]


def barrel_blocks(piece: Piece, barrel: Barrel) -> Iterator[str]:
    """Yield the lines of the outline, if it is not the stock's, and of the holes and slots."""
    radius = piece.section.depth / 2
    if barrel.start.tip or barrel.start.angle or barrel.far.angle:
        ring = [*_unrolled(barrel.far, radius), *reversed(_unrolled(barrel.start, radius))]
        yield "AK"
        for x, q in (ring[-1], *ring):
            yield format_row("v", x, q, 0)
    if barrel.holes or barrel.end_slots:
        yield "BO"
    for hole in barrel.holes:
        yield _slot_row(hole.x - hole.travel / 2, girth_at(hole.turn, radius), hole.diameter, hole.travel)
    for slot in barrel.end_slots:
        yield _end_slot_row(slot, barrel.sawn(slot.end).tip, radius)


def _unrolled(sawn: SawnEnd, radius: float) -> list[tuple[float, float]]:
    steps = _POINTS_ROUND_A_MITRE if sawn.angle else 1
    girths = [math.tau * radius * step / steps for step in range(steps + 1)]
    return [(sawn.x_at(radius * direction(turn_at(q, radius)), radius), q) for q in girths]


def _end_slot_row(slot: EndSlot, tip: float, radius: float) -> str:
    """Return a slot that runs out past the tip. In the outline it could lie across the seam."""
    q = girth_at(slot.turn, radius)
    inner = slot.root + slot.end * slot.width / 2 if slot.is_rounded else slot.root
    first, last = sorted((inner, tip + slot.end * slot.width))
    if slot.is_rounded:
        return _slot_row(first, q, slot.width, last - first)
    return _slot_row(first, q - slot.width / 2, 0, last - first, across=slot.width)


def _slot_row(x: float, q: float, diameter: float, travel: float, across: float = 0.0) -> str:
    row = format_row("v", x, q, diameter, 0)
    if travel:
        row += f"l {format_number(travel)} {format_number(across)} {format_number(0)}"
    return row
