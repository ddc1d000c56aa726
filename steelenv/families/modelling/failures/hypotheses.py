"""A hypothesis is a whole piece that a solid may have been meant as, with the fault that it would show."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steelenv.families.modelling.failures import codes
from steelenv.families.modelling.failures.faces import body_of, box_of
from steelenv.families.modelling.failures.faults import Fault
from steelenv.families.modelling.failures.sheet import ShownPieces
from steelenv.oracle import edits
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind
from steelenv.verifier.barrel.key import RoundKey
from steelenv.verifier.barrel.stock import find_stock
from steelenv.verifier.checks.volume import volume_range
from steelenv.verifier.geometry.arrays import Floats
from steelenv.verifier.solid.analysis import SolidAnalysis

# Each mark is slow to compare. So a few are tried if they are roughly like the solid, and the rest only if
# they are all but the same in size.
_MOST_MARKS = 4
_ROUGHLY_ALIKE = 0.5
_ALL_BUT_ALIKE = 0.02
_LEAST_EXTENT = 1e-6  # keeps a logarithm finite

# These costs are tuned; see `Fault.cost`. Of two hypotheses that give one solid, the cheaper is named.
_MIRROR_COST = 0.7
_SQUARE_CORNERS_COST = 0.8
_SUPERSEDED_COST = 0.85
_OTHER_MARK_COST = 0.9
_WRONG_SIDE_COST = 1.05


@dataclass(frozen=True)
class Hypothesis:
    """A Hypothesis is a piece that a solid is compared with."""

    piece: Piece
    fault: Fault | None = None
    """The fault of building that piece, or None for the key. Its evidence is a name for the piece."""
    is_from_sheet: bool = False
    """Whether it is another piece on the drawing, and not the key or an edit of it."""


def hypotheses(piece: Piece, shown: ShownPieces, analysis: SolidAnalysis) -> Iterator[Hypothesis]:
    """Yield the key, then edits of it, then its superseded issues, and last the likeliest other marks."""
    yield Hypothesis(piece=piece)
    for edited, fault in edits_of(piece):
        if edited != piece:
            yield Hypothesis(piece=edited, fault=fault)
    # A round piece has no elements to lay the solid out on.
    yield from (other for other in pieces_on_sheet(piece, shown, analysis) if not other.piece.barrel)


def pieces_on_sheet(piece: Piece, shown: ShownPieces, analysis: SolidAnalysis) -> Iterator[Hypothesis]:
    """Yield the piece's superseded issues, and then the likeliest other marks."""
    for old in shown.superseded:
        if old.mark == piece.mark:
            name = f"a superseded issue of {old.mark}"
            fault = Fault(mode=codes.SUPERSEDED_REVISION, evidence=name, cost=_SUPERSEDED_COST)
            yield Hypothesis(piece=old, fault=fault, is_from_sheet=True)
    others = [other for other in _every_mark(shown) if other.piece.mark != piece.mark]
    others.sort(key=lambda other: unlikeness(other.piece, analysis))
    for index, other in enumerate(others):
        if unlikeness(other.piece, analysis) < (_ROUGHLY_ALIKE if index < _MOST_MARKS else _ALL_BUT_ALIKE):
            yield other


def edits_of(piece: Piece) -> Iterator[tuple[Piece, Fault]]:
    """Yield the piece with each mistake that changes the whole of it, and the fault that this is."""
    if piece.kind is not Kind.PLATE:  # a plate that is turned over is its own mirror image
        fault = Fault(mode=codes.HAND_MIRRORED, evidence="the key's mirror image", cost=_MIRROR_COST)
        yield edits.mirrored(piece), fault

    name = "the key with its round corners square"
    fault = Fault(mode=codes.COPE_CORNER_SQUARE, evidence=name, cost=_SQUARE_CORNERS_COST)
    yield edits.each_corner(piece, edits.squared), fault

    fault = Fault(mode=codes.CUT_ON_WRONG_FLANGE, evidence="the key with its cuts on the other flange")
    yield edits.cuts_upturned(piece), fault

    name = "the key with its cuts at the other end"
    yield (
        edits.cuts_end_for_end(piece),
        Fault(mode=codes.CUT_ON_WRONG_SIDE, evidence=name, cost=_WRONG_SIDE_COST),
    )

    name = "the key with its cuts on the other side"
    yield (
        edits.cuts_side_for_side(piece),
        Fault(mode=codes.CUT_ON_WRONG_SIDE, evidence=name, cost=_WRONG_SIDE_COST),
    )


def _every_mark(shown: ShownPieces) -> Iterator[Hypothesis]:
    """Yield each piece on the drawing, as a wrong piece to have built."""
    for piece in shown.current:
        name = f"{piece.mark}, another mark on the sheet"
        fault = Fault(mode=codes.WRONG_PIECE, evidence=name, cost=_OTHER_MARK_COST)
        yield Hypothesis(piece=piece, fault=fault, is_from_sheet=True)
    for piece in shown.superseded:
        fault = Fault(mode=codes.WRONG_PIECE, evidence=f"a superseded issue of {piece.mark}, another mark")
        yield Hypothesis(piece=piece, fault=fault, is_from_sheet=True)


def volume_of(piece: Piece) -> float:
    """Return a piece's volume with half of its optional steel."""
    if piece.barrel:
        return RoundKey(piece.section, piece.barrel).volume
    return sum(volume_range(body_of(piece))) / 2


def key_box(piece: Piece) -> Floats:
    """Return the low and high corners of a piece, with all its optional steel."""
    if piece.barrel:
        (start, end), radius = piece.ends, piece.section.depth / 2
        return np.array([[start, -radius, -radius], [end, radius, radius]])
    return box_of(body_of(piece))


def extents_of(analysis: SolidAnalysis) -> Floats:
    """Return a solid's size along each of its own main directions."""
    return np.asarray(np.ptp(analysis.mesh.points @ analysis.directions.T, axis=0))


def unlikeness(piece: Piece, analysis: SolidAnalysis, scale: float = 1.0) -> float:
    """Return how unlike a piece a scaled solid is, by volume and by longest extent. It needs no placement.

    The measure is the sum of the sizes of the two ratios' logarithms, so 0 means alike.
    """
    volume_ratio = analysis.solid.volume * scale**3 / volume_of(piece)
    # The flat faces of a round piece may all be mitres, which say nothing of its length.
    extents = np.ptp(find_stock(analysis.mesh).mesh.points, axis=0) if piece.barrel else extents_of(analysis)
    longest = max(float(extents.max()), _LEAST_EXTENT)
    key_longest = float(np.ptp(key_box(piece), axis=0).max())
    return float(abs(np.log([volume_ratio, longest * scale / key_longest])).sum())
