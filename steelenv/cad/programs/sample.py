"""A plate of our own, on which a server tries its functions before it takes any job."""

import io

from steelenv.cad.programs.kernel import cq  # isort: split

from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Section

_LENGTH, _WIDTH, _THICKNESS, _DIAMETER = 200.0, 100.0, 10.0, 20.0
_CENTRES = [(40.0, 30.0), (160.0, 30.0), (160.0, 70.0)]


def sample_piece() -> Piece:
    section = Section.plate("PL10X100", width=_WIDTH, thickness=_THICKNESS)
    holes = tuple(Hole(x=x, q=q, diameter=_DIAMETER) for x, q in _CENTRES)
    return Piece.stock("sample", section, _LENGTH).edit("plate", holes=holes)


def sample_brep() -> bytes:
    """Return the piece's solid as BREP text."""
    plate = cq.Workplane().box(_LENGTH, _WIDTH, _THICKNESS, centered=False)
    drills = cq.Workplane().pushPoints(_CENTRES).circle(_DIAMETER / 2).extrude(_THICKNESS)
    file = io.BytesIO()
    plate.cut(drills).findSolid().exportBrep(file)
    return file.getvalue()
