"""Models a pipe or a rod while it is being detailed. Its own x is its axis."""

import math
from dataclasses import dataclass, field, replace

from steelenv.jobs.generator.parts import DraftPart, HoleSize, nearest_sixteenth
from steelenv.nc1.cuts import CutPlane
from steelenv.steel.assembly import Floats
from steelenv.steel.barrel import End
from steelenv.steel.contour import tidy
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import drilled, mitred, slotted
from steelenv.steel.section import Kind

_GRADES = {Kind.PIPE: "A53-B", Kind.ROD: "A36"}
_STUD_GRADE = "A108"


@dataclass(eq=False)
class RoundPart(DraftPart):
    """A round part takes holes and slots right through it, and saw cuts that leave its length as it is."""

    worked: Piece | None = field(default=None, init=False)
    """It is the piece with the work that has been done so far, or None while it is plain stock."""

    def centre_at(self, station: float) -> Floats:
        return self.pose.place((station, 0, 0))

    def drill(self, point: Floats, axis: Floats, size: HoleSize, snap: bool = False) -> None:
        station = nearest_sixteenth(self.station(point)) if snap else self.station(point)
        diameter = round(size.diameter * INCH, 2)
        self.worked = drilled(self._piece(), station * INCH, self._turn_of(axis), diameter)

    def slot_end(self, end: End, through: Floats, width: float, depth: float, is_rounded: bool) -> None:
        """Slot both walls at one end, for a plate that lies along the direction `through`."""
        turn = self._turn_of(through)
        self.worked = slotted(self._piece(), end, turn, width * INCH, depth * INCH, is_rounded)

    def to_piece(self) -> Piece:
        piece = self._piece()
        for plane in self.saw_cuts:
            piece = _sawn(piece, plane)
        return replace(piece, grade=_STUD_GRADE if self.role == "STUD" else _GRADES[self.kind])

    def _piece(self) -> Piece:
        return self.worked or Piece.stock("", self.shape.section, tidy(self.length * INCH))

    def _turn_of(self, direction: Floats) -> float:
        _, y, z = self.pose.axes @ direction
        return math.degrees(math.atan2(z, y))


def _sawn(piece: Piece, plane: CutPlane) -> Piece:
    x, y, z = plane.normal
    angle = math.degrees(math.atan2(math.hypot(y, z), abs(x)))
    # The long point is on the side that the plane's normal leans away from.
    return mitred(piece, End.FAR if x > 0 else End.START, angle, turn=math.degrees(math.atan2(-z, -y)))
