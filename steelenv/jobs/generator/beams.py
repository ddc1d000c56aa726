"""Frames a beam between two supports: finds its length, cuts it to clear them, and connects its ends."""

from dataclasses import dataclass

import numpy as np

from steelenv.jobs.generator import cuts
from steelenv.jobs.generator.connections import (
    CUT_CLEARANCE,
    END_PLATE_THICKNESS,
    BeamEnd,
    Connect,
    end_plate,
)
from steelenv.jobs.generator.parts import DraftPart, InchShape, Z, down_to
from steelenv.jobs.generator.structure import ShopStandards, Structure
from steelenv.steel.assembly import Floats
from steelenv.steel.inches import round_up
from steelenv.steel.section import Kind

# These are typical shop values, in inches.
_END_ZONE = 14
"""A beam keeps this length at each end for its connection."""
_SUPPORT_ZONE = 7
"""A support keeps this length on each side of a beam that frames into it."""
_COPE_PAST_FLANGE = 0.625
"""A cope goes at least this far into the web."""
_LEAST_BLOCK_WIDTH = 1
"""Blocking a flange takes about this much off each side, or more."""
_TUBE_OVERHANG = 0.9
"""A flange that is wider than a tube by more than this could hit the beam on the tube's next face."""
_TUBE_BLOCK_LENGTH = 2
_TUBE_BLOCK_INSET = 0.25
"""Such a flange is blocked to this far inside each of the tube's corners."""
_SLOPE_DECIMALS = 9
"""Slopes are rounded so that a square end's is exactly 0."""


@dataclass(frozen=True)
class Bearing:
    """A bearing says what carries one end of a beam, where, and by what kind of connection."""

    support: DraftPart
    point: Floats
    """This is where the beam's line meets the support's centre line, at the top of steel."""
    connect: Connect
    setback: float | None = None
    """The beam stops this far from the support's face, if the connection needs other than the usual gap."""


@dataclass(frozen=True)
class _SupportFace:
    """Describes the face of a support that a beam meets. Its last three fields are as in `BeamEnd`."""

    distance: float
    """It runs along the beam, from the support's centre line to the face."""
    setback: float
    slope: float
    is_in_web: bool


def frame_beam(structure: Structure, shape: InchShape, start: Bearing, finish: Bearing) -> DraftPart:
    """Add a beam with both of its connections, and return it."""
    span = float(np.linalg.norm(finish.point - start.point))
    along = (finish.point - start.point) / span
    start_face = _support_face(structure.standards, shape, start, along)
    finish_face = _support_face(structure.standards, shape, finish, -along)

    length = span - start_face.distance - finish_face.distance - start_face.setback - finish_face.setback
    top_of_start = start.point + (start_face.distance + start_face.setback) * along
    origin = top_of_start - shape.d * Z - shape.web_offset * np.cross(Z, along)
    beam = structure.add(DraftPart.bar(shape, origin, x=along, z=Z, length=length, role="BEAM"))
    beam.work_points = (start.point, finish.point)
    beam.reserve(0, _END_ZONE)
    beam.reserve(length - _END_ZONE, length)

    _connect_end(structure, beam, cuts.START, start, start_face, along)
    _connect_end(structure, beam, cuts.FINISH, finish, finish_face, -along)
    return beam


def _support_face(standards: ShopStandards, beam: InchShape, bearing: Bearing, along: Floats) -> _SupportFace:
    support = bearing.support
    _, y, z = support.pose.axes
    is_in_web = False
    if abs(y @ along) <= abs(z @ along):
        normal, thickness = z, support.shape.d
    elif support.kind is Kind.TUBE:
        normal, thickness = y, support.shape.bf
    else:
        normal, thickness = y, support.shape.tw
        is_in_web = True
    cosine = float(normal @ along)
    slope = round(-float(normal @ np.cross(Z, along)) / cosine, _SLOPE_DECIMALS)
    if bearing.connect is end_plate:
        setback = END_PLATE_THICKNESS
    elif bearing.setback is not None:
        setback = bearing.setback
    else:  # on a skew, one corner of the web is nearer the support than its middle is
        setback = standards.setback + abs(slope) * beam.tw / 2
    return _SupportFace(
        distance=thickness / 2 / abs(cosine), setback=setback, slope=slope, is_in_web=is_in_web
    )


def _connect_end(
    structure: Structure, beam: DraftPart, index: int, bearing: Bearing, face: _SupportFace, along: Floats
) -> None:
    station = bearing.support.station(bearing.point)
    bearing.support.reserve(station - _SUPPORT_ZONE, station + _SUPPORT_ZONE)
    bearing.support.carried.append((beam, bearing.point))
    end = BeamEnd(
        beam=beam,
        index=index,
        support=bearing.support,
        origin=bearing.point + face.distance * along,
        along=along,
        setback=face.setback,
        slope=face.slope,
        is_in_web=face.is_in_web,
    )
    _cut_to_clear(end, face.distance, structure.standards.cope_step)
    bearing.connect(structure, end)


def _cut_to_clear(end: BeamEnd, face_distance: float, step: float) -> None:
    """Cut the beam's flanges to miss the support's."""
    beam, support = end.beam.shape, end.support.shape
    if support.kind is Kind.TUBE:
        _block_for_tube(end)
    if not end.is_in_web:
        return
    flange_tip_distance = face_distance * support.bf / support.tw
    flange_reach = flange_tip_distance - face_distance + abs(end.slope) * beam.tw / 2
    length = round_up(flange_reach - end.setback + CUT_CLEARANCE, step)
    if end.is_on_beam:
        _cope_for_girder(end, length, step)
    else:
        _block_for_column(end, length)


def _block_for_tube(end: BeamEnd) -> None:
    tube_width = min(end.support.shape.d, end.support.shape.bf)
    if end.beam.shape.bf > tube_width + _TUBE_OVERHANG:
        cuts.block_flanges(end.beam, end.index, _TUBE_BLOCK_LENGTH, kept=tube_width / 2 - _TUBE_BLOCK_INSET)


def _block_for_column(end: BeamEnd, length: float) -> None:
    """Narrow the beam's flanges if they would not pass between the column's."""
    column = end.support.shape
    room = column.d / 2 - column.tf - CUT_CLEARANCE
    half_flange = end.beam.shape.bf / 2
    if room < half_flange:
        kept = min(down_to(room, 0.25), round_up(half_flange, 0.25) - _LEAST_BLOCK_WIDTH)
        cuts.block_flanges(end.beam, end.index, length, kept)


def _cope_for_girder(end: BeamEnd, length: float, step: float) -> None:
    beam, girder = end.beam.shape, end.support.shape
    least_depth = beam.tf + _COPE_PAST_FLANGE
    cuts.cope(end.beam, cuts.TOP, end.index, length, round_up(max(beam.k, girder.k, least_depth), step))
    if beam.d > girder.d - girder.k:
        depth = round_up(max(beam.d - girder.d + girder.k, least_depth), step)
        cuts.cope(end.beam, cuts.BOTTOM, end.index, length, depth)
    if end.slope:
        for flange in (cuts.TOP, cuts.BOTTOM):
            cuts.skew_flange(end.beam, flange, end.index, end.beam_side(end.slope), abs(end.slope))
