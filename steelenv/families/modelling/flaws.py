"""Spoils a task's units of work at random, for the agent `flawed:P`."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import shapely

from steelenv.jobs.difficulty import count_holes_and_cuts, cut_regions
from steelenv.steel.barrel import Barrel
from steelenv.steel.contour import Contour
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Element, Piece
from steelenv.steel.plan import polygon

_NOISE = 0.05
"""A point that is within this many millimetres of the line through its neighbours is no corner."""


def flawed_piece(piece: Piece, chance: float, rng: random.Random) -> Piece:
    """Return the piece with each of its holes and cuts left out by that chance."""
    return _without(piece, [rng.random() < chance for _ in range(count_holes_and_cuts(piece))])


def flawed_list(pieces: Sequence[Piece], chance: float, rng: random.Random) -> list[Piece]:
    """Return the pieces, each with one fault by that chance."""
    return [_with_one_fault(piece, rng) if rng.random() < chance else piece for piece in pieces]


def _with_one_fault(piece: Piece, rng: random.Random) -> Piece:
    """Leave out one hole or cut. A piece that has neither is sawn an inch too long."""
    count = count_holes_and_cuts(piece)
    if not count:
        return Piece.stock(piece.mark, piece.section, piece.length + INCH)
    chosen = rng.randrange(count)
    return _without(piece, [number == chosen for number in range(count)])


def _without(piece: Piece, are_left_out: Sequence[bool]) -> Piece:
    """There is a flag for each hole, opening and cut of each element in turn."""
    flags = iter(are_left_out)
    if piece.barrel:
        return replace(piece, barrel=_barrel_without(piece.barrel, flags))
    for element in piece.elements:
        holes = tuple(hole for hole in element.holes if not next(flags))
        openings = tuple(opening for opening in element.openings if not next(flags))
        uncut = [region for region in cut_regions(element) if next(flags)]
        outline = _filled(element, uncut) if uncut else element.outline
        piece = piece.edit(element.name, holes=holes, openings=openings, outline=outline)
    return piece


def _barrel_without(barrel: Barrel, flags: Iterator[bool]) -> Barrel:
    """There is a flag for each hole, each mitre and each end slot in turn."""
    holes = tuple(hole for hole in barrel.holes if not next(flags))
    start, far = (replace(sawn, angle=0) if sawn.angle and next(flags) else sawn for sawn in barrel.ends)
    return Barrel(start, far, holes, tuple(slot for slot in barrel.end_slots if not next(flags)))


def _filled(element: Element, regions: Sequence[shapely.Polygon]) -> Contour:
    """Return the outline with the steel of those cuts still on it. Its other arcs become chords."""
    steel = polygon(element.outline)
    filled = shapely.union_all([steel, *regions]).intersection(steel.envelope).simplify(_NOISE)
    return Contour.of(filled.exterior.coords[:-1])
