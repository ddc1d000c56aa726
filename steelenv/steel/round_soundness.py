"""Says what keeps a round piece from being one that can be built and graded."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from steelenv.steel.barrel import Barrel, End, EndSlot, RadialHole, SawnEnd, direction
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import barrel_of
from steelenv.steel.section import Kind

WIDEST_CUT = 0.9
"""A hole or a slot may take this share of a pipe's bore or a rod's diameter. A wider one is a saddle cut."""
_LEAST_LAND = 0.5
"""This much steel must stand between two cuts, or a hole could not be told from a notch."""


class RoundFault(NamedTuple):
    """A fault is a cause in words, and the hole or the slot that has it, if one does."""

    cause: str
    feature: RadialHole | EndSlot | None = None


class _Cut(NamedTuple):
    """A cut is a hole or a slot as a line along x, with a width about it."""

    feature: RadialHole | EndSlot
    low: float
    high: float
    width: float


def round_fault(piece: Piece) -> RoundFault | None:
    """Return the first fault of a round piece, or None if it is sound."""
    return next(_faults(piece, barrel_of(piece)), None)


def _faults(piece: Piece, barrel: Barrel) -> Iterator[RoundFault]:
    radius = piece.section.depth / 2
    on_axis = barrel.far.x_at(0, radius) - barrel.start.x_at(0, radius)
    if on_axis - abs(barrel.far.slope - barrel.start.slope) * radius < _LEAST_LAND:
        yield RoundFault("mitres that meet each other")
    cuts = list(_cuts(barrel))
    across = piece.section.bore or piece.section.depth
    for cut in cuts:
        if cut.width > WIDEST_CUT * across:
            what = "bore" if piece.kind is Kind.PIPE else "diameter"
            yield RoundFault(f"holes and slots over {WIDEST_CUT:.0%} of the {what}", cut.feature)
        for sawn in barrel.ends:
            if _land(piece, cut, sawn) < _LEAST_LAND:
                yield RoundFault("holes that break an end, and slots that barely enter one,", cut.feature)
    for one, other in combinations(cuts, 2):
        if _gap(one, other, piece.section.bore / 2) < _LEAST_LAND:
            yield RoundFault("holes and slots that run into each other", other.feature)


def _cuts(barrel: Barrel) -> Iterator[_Cut]:
    for hole in barrel.holes:
        yield _Cut(hole, hole.x - hole.travel / 2, hole.x + hole.travel / 2, hole.diameter)
    for slot in barrel.end_slots:
        # A square root is taken to reach as far as a half circle past it would, which covers its corners.
        inner = slot.root + slot.end * slot.width / 2 * slot.is_rounded
        low, high = (-math.inf, inner) if slot.end is End.START else (inner, math.inf)
        yield _Cut(slot, low, high, slot.width)


def _land(piece: Piece, cut: _Cut, sawn: SawnEnd) -> float:
    """Return the least steel along x between a cut and an end, or a slot's shortest side at its own."""
    radius, outward = piece.section.depth / 2, direction(cut.feature.turn)
    innermost = -radius if piece.kind is Kind.ROD else math.sqrt(piece.section.bore**2 - cut.width**2) / 2
    nearest = min(sawn.end * sawn.x_at(level * outward, radius) for level in (innermost, radius))
    sideways = abs((sawn.slope * outward.conjugate()).imag)
    reach = max(sawn.end * cut.low, sawn.end * cut.high)
    if math.isinf(reach):
        return nearest - min(sawn.end * cut.low, sawn.end * cut.high) - sideways * cut.width / 2
    return nearest - reach - math.hypot(1, sideways) * cut.width / 2


def _gap(one: _Cut, other: _Cut, inner_radius: float) -> float:
    """Return about how much steel lies between two cuts, on the inside, where they are closest."""
    along = max(one.low - other.high, other.low - one.high, 0)
    lengthwise = along - (one.width + other.width) / 2
    if not inner_radius:
        return lengthwise  # in a rod, every cut passes through the axis
    apart = math.radians(abs((one.feature.turn - other.feature.turn + 180) % 360 - 180))
    taken = sum(math.asin(cut.width / 2 / inner_radius) for cut in (one, other))
    return max(lengthwise, math.hypot(along, apart * inner_radius) - taken * inner_radius)
