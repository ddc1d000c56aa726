"""Gives the points that fix a round piece's shape, so that two can be compared at any turn about the axis."""

import numpy as np
from numpy.typing import NDArray

from steelenv.steel.barrel import End, direction, tidy_turn
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import barrel_of, mirrored, turned
from steelenv.steel.section import Kind

_QUARTERS = (0, 90, 180, 270)
_ON_A_QUARTER = 0.01
"""A long point within this many degrees of a quarter turn is marked by that quarter's own point."""


def round_landmarks(piece: Piece) -> NDArray[np.float64]:
    """Return rows of x, y, z and a tag, which is 0 on an end, and otherwise a hole's or a slot's width."""
    barrel, radius = barrel_of(piece), piece.section.depth / 2
    sides = (1, -1) if piece.kind is Kind.ROD else (1,)
    marks: list[tuple[float, complex, float]] = []
    for sawn in barrel.ends:
        radii = [own for own in (radius, piece.section.bore / 2) if own]
        points = [own * direction(turn) for own in radii for turn in _QUARTERS]
        if _ON_A_QUARTER < sawn.turn % 90 < 90 - _ON_A_QUARTER:
            points.append(radius * direction(sawn.turn))
        marks += [(sawn.x_at(point, radius), point, 0.0) for point in points]
    for side in sides:
        for hole in barrel.holes:
            # A slot has two ends, and a round hole has one.
            ends = sorted({hole.x - hole.travel / 2, hole.x + hole.travel / 2})
            marks += [(x, side * radius * direction(hole.turn), hole.diameter) for x in ends]
        for slot in barrel.end_slots:
            point = side * radius * direction(slot.turn)
            shoulder = slot.root + slot.end * slot.width / 2 * slot.is_rounded
            xs = (slot.root, shoulder, barrel.sawn(slot.end).x_at(point, radius))
            marks += [(x, point, slot.width) for x in xs]
    return np.array([(x, point.real, point.imag, tag) for x, point, tag in marks])


def turnings(piece: Piece) -> list[Piece]:
    """Return the piece turned in each way that brings one of its features to a turn of 0.

    Mitres are used only if there is no hole or slot, since a slight one fixes a turn poorly.
    """
    barrel = barrel_of(piece)
    turns = [hole.turn for hole in barrel.holes] + [slot.turn for slot in barrel.end_slots]
    if piece.kind is Kind.ROD:
        turns += [turn + 180 for turn in turns]
    turns = turns or [sawn.turn for sawn in barrel.ends if sawn.angle] or [0]
    return [turned(piece, -turn) for turn in dict.fromkeys(map(tidy_turn, turns))]


def hand_size(piece: Piece) -> float:
    """Return how far the piece's landmarks are from its mirror image's, in the pose that suits them best."""
    own = _centred(turnings(piece)[0], End.FAR)
    images = [_centred(image, End.FAR) for image in turnings(mirrored(piece))]
    images += [_centred(image, End.START) for image in turnings(piece)]
    return min(float(abs(own[:, None] - image).max(axis=2).min(axis=1).max()) for image in images)


def _centred(piece: Piece, forward: End) -> NDArray[np.float64]:
    """Return the landmarks about the piece's middle. With the start forward, they are mirrored in x."""
    points = round_landmarks(piece)
    points[:, 0] = (points[:, 0] - sum(piece.ends) / 2) * forward
    return points
