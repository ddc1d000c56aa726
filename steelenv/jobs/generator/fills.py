"""Details fill plates, which pack a bolted joint. The shop wires each to its member, and welds none."""

from collections.abc import Sequence

import numpy as np

from steelenv.jobs.generator.parts import DraftPart, rectangle
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.assembly import Floats

_EDGE = 1.25
"""A fill runs this many inches past its bolts, which is a typical shop value."""


def add_web_fills(
    structure: Structure, beam: DraftPart, bolts: Sequence[Floats], thickness: float
) -> list[DraftPart]:
    """Add a plate on each side of a beam's web, over some bolts. The caller drills them."""
    along, left, _ = beam.pose.axes
    local = beam.pose.local(np.array(bolts))
    (x0, _, z0), (x1, _, z1) = local.min(axis=0) - _EDGE, local.max(axis=0) + _EDGE
    half_web = beam.shape.tw / 2
    fills = []
    for left_face in (half_web + thickness, -half_web):
        origin = beam.pose.place((0, beam.shape.web_offset + left_face, 0))
        fill = DraftPart.plate(thickness, rectangle(x0, z0, x1, z1), origin, x=along, z=-left, role="FILL")
        fills.append(_add_loose(structure, fill, beam))
    return fills


def add_stitch_fill(structure: Structure, angle: DraftPart, bolt: Floats, thickness: float) -> DraftPart:
    """Add a square plate on the back of an angle's leg A. The bolt's point is in its middle."""
    along, _, normal = angle.pose.axes
    corners = rectangle(-_EDGE, -_EDGE, _EDGE, _EDGE)
    fill = DraftPart.plate(thickness, corners, bolt - thickness / 2 * normal, x=along, z=normal, role="FILL")
    return _add_loose(structure, fill, angle)


def _add_loose(structure: Structure, fill: DraftPart, member: DraftPart) -> DraftPart:
    fill.is_loose = True
    return structure.add(fill, on=member, welded=False)
