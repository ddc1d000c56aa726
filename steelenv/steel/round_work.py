"""Mitres, drills and slots a pipe or a rod, and measures what is left."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from steelenv.steel.barrel import Barrel, End, EndSlot, RadialHole, SawnEnd, direction, tidy_turn
from steelenv.steel.contour import tidy
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind


def barrel_of(piece: Piece) -> Barrel:
    """Return the barrel of a piece that is known to be round."""
    if piece.barrel is None:
        raise ValueError(f"{piece.mark} is a {piece.kind}, and not round")
    return piece.barrel


def mitred(piece: Piece, end: End, angle: float, turn: float) -> Piece:
    """Return the piece with one end sawn at an angle from square, and its long point at a turn.

    The long point keeps its x, so the length stays.
    """
    barrel = barrel_of(piece)
    sawn = SawnEnd(end, barrel.sawn(end).tip, abs(angle), turn if angle > 0 else turn + 180)
    start, far = (sawn, barrel.far) if end is End.START else (barrel.start, sawn)
    return replace(piece, barrel=replace(barrel, start=start, far=far))


def drilled(
    piece: Piece, x: float, turn: float, diameter: float, travel: float = 0.0, through: bool = True
) -> Piece:
    """Return the piece with one more hole. Through a pipe that is two holes, one in each wall."""
    barrel = barrel_of(piece)
    holes = [RadialHole(tidy(x), each, tidy(diameter), tidy(travel)) for each in _turns(piece, turn, through)]
    return replace(piece, barrel=replace(barrel, holes=(*barrel.holes, *holes)))


def slotted(
    piece: Piece,
    end: End,
    turn: float,
    width: float,
    depth: float,
    is_rounded: bool = False,
    through: bool = True,
) -> Piece:
    """Return the piece with an end slot, whose depth is measured from that end's long point."""
    barrel = barrel_of(piece)
    root = tidy(barrel.sawn(end).tip - end * depth)
    slots = [EndSlot(end, each, tidy(width), root, is_rounded) for each in _turns(piece, turn, through)]
    return replace(piece, barrel=replace(barrel, end_slots=(*barrel.end_slots, *slots)))


def _turns(piece: Piece, turn: float, through: bool) -> list[float]:
    if piece.kind is Kind.ROD:
        if not through:
            raise ValueError(f"{piece.mark}: a hole or a slot in a rod goes right through")
        return [tidy_turn(turn, 180)]
    return [tidy_turn(turn), tidy_turn(turn + 180)] if through else [tidy_turn(turn)]


def turned(piece: Piece, by: float) -> Piece:
    """Return the same piece, turned about its axis."""
    return _with_turns(piece, sense=1, shift=by)


def mirrored(piece: Piece) -> Piece:
    """Return the piece's mirror image in the plane z = 0."""
    return _with_turns(piece, sense=-1, shift=0)


def _with_turns(piece: Piece, sense: int, shift: float) -> Piece:
    barrel = barrel_of(piece)
    period = 180 if piece.kind is Kind.ROD else 360
    start, far = (replace(sawn, turn=sense * sawn.turn + shift) for sawn in barrel.ends)
    holes = [replace(hole, turn=tidy_turn(sense * hole.turn + shift, period)) for hole in barrel.holes]
    slots = [replace(slot, turn=tidy_turn(sense * slot.turn + shift, period)) for slot in barrel.end_slots]
    return replace(piece, barrel=Barrel(start, far, tuple(holes), tuple(slots)))


def rim(piece: Piece, end: End, count: int = 48, inside: bool = False) -> NDArray[np.float64]:
    """Return rows of (x, y, z) round the outer or the inner edge of one end, as it is before any slot.

    The first is at the long point.
    """
    sawn, radius = barrel_of(piece).sawn(end), piece.section.depth / 2
    own_radius = piece.section.bore / 2 if inside else radius
    points = [own_radius * direction(sawn.turn + 360 * index / count) for index in range(count)]
    return np.array([(sawn.x_at(point, radius), point.real, point.imag) for point in points])


def round_area(piece: Piece) -> float:
    """Return the area of a round piece's cross-section."""
    return math.pi / 4 * (piece.section.depth**2 - piece.section.bore**2)
