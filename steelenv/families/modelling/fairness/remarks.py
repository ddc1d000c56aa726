"""Reads the notes that cut into a thickness: bevels, countersinks and blind holes, and a slot's skew."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from steelenv.families.modelling.fairness.paper import INCH, NUMBER, Paper, UnfairError
from steelenv.steel.contour import Bevel, Side
from steelenv.steel.piece import Blind, Countersink, Hole
from steelenv.steel.section import Kind, Slab

_SIZE = rf'((?:{NUMBER})"?)'
_ANGLE = r"(\d+(?:\.\d+)?)°"
_SURFACE = r"(NEAR|FAR|OUTER|INNER) FACE"
_COARSEST_ROUNDING = INCH / 32
"""A printed size is at most this far from the true one."""


@dataclass(frozen=True)
class RemarkReader:
    """Reads the notes on one face."""

    paper: Paper
    slab: Slab
    kind: Kind
    normal_sign: int
    """Whether the slab's normal runs with the sheet's axis of that name (1), or against it (-1)."""

    def hole(self, plain: Hole, lines: Sequence[str]) -> Hole:
        """Return the hole with what the lines under its size add. Its angle may yet be mirrored."""
        hole = plain
        for line in lines:
            if found := re.fullmatch(rf"AT {_ANGLE} TO LENGTH", line):
                hole = replace(hole, angle=float(found[1]))
            elif found := re.fullmatch(rf"{_SIZE} DEEP FROM {_SURFACE}", line):
                hole = replace(hole, blind=Blind(self._side(found[2]), self.paper.length(found[1])))
            elif found := re.fullmatch(rf"CSK Ø{_SIZE} x {_ANGLE} {_SURFACE}", line):
                sink = Countersink(self._side(found[3]), self.paper.length(found[1]), float(found[2]))
                hole = replace(hole, countersinks=(*hole.countersinks, sink))
        return hole

    def bevel(self, lines: Sequence[str]) -> Bevel:
        words = ", ".join(lines)
        found = re.fullmatch(
            rf"BEVEL {_ANGLE} {_SURFACE}, {_SIZE} BACK, (?:FULL DEPTH|{_SIZE} DEEP)(?:, ALL AROUND)?", words
        )
        if not found:
            raise UnfairError(f"{words!r} is no bevel")
        angle, surface, setback, depth = found.groups()
        bevel = Bevel(
            self._side(surface), float(angle), self.paper.length(depth) if depth else self.slab.thickness
        )
        slack = _COARSEST_ROUNDING * (1 + math.tan(math.radians(bevel.angle)))
        if abs(bevel.setback - self.paper.length(setback)) > slack:
            raise UnfairError(f"the angle and the sizes of {words!r} disagree")
        return bevel

    def _side(self, surface: str) -> Side:
        if surface in ("OUTER", "INNER"):
            if self.slab.outer is None or self.kind is Kind.PLATE:
                raise UnfairError(f"the {self.slab.name} has no {surface.lower()} face")
            return self.slab.outer if surface == "OUTER" else self.slab.outer.other
        # A plan is seen from high z, and an elevation from low y.
        near = Side.HIGH if (self.slab.normal == "z") == (self.normal_sign > 0) else Side.LOW
        return near if surface == "NEAR" else near.other
