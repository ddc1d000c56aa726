"""An end view shows a piece's cross-section from its right end, and dimensions the legs of an L."""

import math

from steelenv.drawings.annotator import Annotator
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP
from steelenv.drawings.prisms import PrismModel, cross_section, flat_faces
from steelenv.steel.forming import Formed
from steelenv.steel.section import Kind

_MID_BEND = round(1 - math.sqrt(0.5), 2)
"""The middle of a quarter circle is this share of its radius from each of its two tangents."""


def draw_end_view(annotator: Annotator, model: PrismModel, is_rolled: bool) -> None:
    """Draw the end view of the annotator's piece in its empty view."""
    piece = annotator.index.piece
    if piece.bends:
        formed = Formed.of(piece)
        annotator.view.draw_steel(model.prisms, bores=())
        _dimension_legs(annotator, heel_y=formed.first, is_rolled=is_rolled)
        inset = formed.thickness + _MID_BEND * formed.radius
        words = f"R{annotator.style.units.size(formed.radius)} INSIDE"
        annotator.add_note([words], [(0, formed.first - inset, inset)])
    else:
        annotator.view.draw_steel(cross_section(piece.section, 0), bores=())
        if piece.kind is Kind.ANGLE:
            _dimension_legs(annotator, heel_y=0, is_rolled=is_rolled)


def _dimension_legs(annotator: Annotator, heel_y: float, is_rolled: bool) -> None:
    """Dimension each leg along its outer face."""
    legs = {face.slab.normal: face.slab for face in flat_faces(annotator.index.piece)}
    flat_side: complex = DOWN
    upright_side = RIGHT if heel_y > 0 else LEFT
    if is_rolled:
        flat_side, upright_side = UP, -upright_side
    annotator.add_chain("y", {y: (0, y, 0) for y in legs["z"].span}, heel_y, flat_side)
    annotator.add_chain("z", {z: (0, heel_y, z) for z in legs["y"].span}, 0, upright_side)
