"""Reads a pipe or a rod from its solid's cylinders and planes."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from steelenv.cad.programs.kernel import cq  # isort: split

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.TopAbs import TopAbs_REVERSED

from steelenv.cad.programs.recognition.rings import rounded
from steelenv.cad.programs.recognition.stock import SAME_LEVEL, SQUARE
from steelenv.steel.barrel import Barrel, End, EndSlot, RadialHole, SawnEnd, direction, tidy_turn
from steelenv.steel.section import Section
from steelenv.verifier.geometry.arrays import Floats, frame_about

_LEAST_AREA_SHARE = 0.3
"""The outside of a round piece is at least this share of its surface. A pipe's is nearly half."""
_HALF_OFFSET_SHARE = 0.3
"""The centroid of half a hole's wall is about 0.64 radii off its axis, and that of a whole one is on it."""


class _Cylinder(NamedTuple):
    origin: Floats
    axis: Floats
    radius: float
    is_concave: bool
    area: float
    centroid: Floats


class _Flat(NamedTuple):
    normal: Floats
    area: float
    centroid: Floats
    corners: Floats


def round_stock(solid: cq.Shape) -> tuple[Section, Barrel] | None:
    """Return the section and the barrel of a solid that is mostly one cylinder, unless it is a disc."""
    faces = solid.Faces()
    cylinders = [_cylinder(face) for face in faces if face.geomType() == "CYLINDER"]
    outside = max(
        (each for each in cylinders if not each.is_concave), key=lambda each: each.area, default=None
    )
    if outside is None:
        return None
    coaxial = [each for each in cylinders if _are_coaxial(each, outside)]
    if sum(each.area for each in coaxial if not each.is_concave) < _LEAST_AREA_SHARE * solid.Area():
        return None
    radius = rounded(2 * outside.radius) / 2
    bore = max((each.radius for each in coaxial if each.is_concave), default=0)
    section = Section.pipe("", 2 * radius, rounded(radius - bore)) if bore else Section.rod("", 2 * radius)

    flats = [_flat(face) for face in faces if face.geomType() == "PLANE"]
    drills = [each for each in cylinders if each.is_concave and abs(each.axis @ outside.axis) < SQUARE]
    frame = _frame(outside.axis, drills, flats)
    first_end = _sawn_end(End.START, _flats_in(frame, outside.origin, flats), radius)
    origin = outside.origin + (first_end.tip if first_end else 0) * frame[0]
    flats = _flats_in(frame, origin, flats)
    start, far = (_sawn_end(end, flats, radius) for end in End)
    if start is None or far is None or far.tip - start.tip < radius - bore:
        return None  # a disc or a washer is a plate
    drills = [
        each._replace(
            origin=frame @ (each.origin - origin),
            axis=frame @ each.axis,
            centroid=frame @ (each.centroid - origin),
        )
        for each in drills
    ]
    holes, slots = _holes_and_round_slots(drills, is_pipe=bool(bore))
    slots += _square_slots(flats, (start, far), radius, is_pipe=bool(bore))
    return section, Barrel(start, far, tuple(holes), tuple(slots))


def _cylinder(face: cq.Face) -> _Cylinder:
    cylinder = BRepAdaptor_Surface(face.wrapped).Cylinder()
    return _Cylinder(
        origin=np.array(cylinder.Location().Coord()),
        axis=np.array(cylinder.Axis().Direction().Coord()),
        radius=cylinder.Radius(),
        is_concave=cylinder.Direct() == (face.wrapped.Orientation() == TopAbs_REVERSED),
        area=face.Area(),
        centroid=np.array(face.Center().toTuple()),
    )


def _flat(face: cq.Face) -> _Flat:
    return _Flat(
        normal=np.array(face.normalAt().toTuple()),
        area=face.Area(),
        centroid=np.array(face.Center().toTuple()),
        corners=np.array([vertex.toTuple() for vertex in face.Vertices()]),
    )


def _are_coaxial(one: _Cylinder, other: _Cylinder) -> bool:
    is_parallel = np.linalg.norm(np.cross(one.axis, other.axis)) < SQUARE
    return bool(is_parallel and np.linalg.norm(np.cross(one.origin - other.origin, other.axis)) < SAME_LEVEL)


def _frame(axis: Floats, drills: list[_Cylinder], flats: list[_Flat]) -> Floats:
    """Return a frame along the axis, with y along a hole, or square to a mitre or a slot's side."""
    for each in (*(drill.axis for drill in drills), *(flat.normal for flat in flats)):
        y = each - (each @ axis) * axis
        if (length := np.linalg.norm(y)) > SQUARE:
            return np.array([axis, y / length, np.cross(axis, y / length)])
    return np.roll(frame_about(axis), 1, axis=0)


def _flats_in(frame: Floats, origin: Floats, flats: list[_Flat]) -> list[_Flat]:
    return [
        _Flat(
            frame @ each.normal,
            each.area,
            frame @ (each.centroid - origin),
            (each.corners - origin) @ frame.T,
        )
        for each in flats
    ]


def _turn(step: complex, is_pipe: bool = True) -> float:
    return tidy_turn(round(math.degrees(cmath.phase(step)), 2), 360 if is_pipe else 180)


def _sawn_end(end: End, flats: list[_Flat], radius: float) -> SawnEnd | None:
    """Return the plane of the face that lies furthest towards one end, of those that look that way."""
    looking = [flat for flat in flats if end * flat.normal[0] > SQUARE]
    if not looking:
        return None
    face = max(looking, key=lambda flat: (end * flat.corners[:, 0]).max())
    x, y, z = face.normal
    slope = -complex(y, z) / x
    on_axis = face.centroid @ face.normal / x
    angle = round(math.degrees(math.atan(abs(slope))), 2)
    return SawnEnd(end, rounded(on_axis + end * abs(slope) * radius), angle, _turn(end * slope))


def _holes_and_round_slots(drills: list[_Cylinder], is_pipe: bool) -> tuple[list[RadialHole], list[EndSlot]]:
    """Return what the walls of drills make. Two halves make a slot, and a lone half ends an end slot."""
    rows: dict[tuple[float, float], dict[float, list[_Cylinder]]] = defaultdict(lambda: defaultdict(list))
    for drill in drills:
        way = complex(*drill.axis[1:])
        if (complex(*drill.centroid[1:]) / way).real < 0:
            way = -way
        rows[_turn(way, is_pipe), rounded(2 * drill.radius)][rounded(drill.origin[0])].append(drill)

    holes, slots = [], []
    for (turn, diameter), walls_by_x in rows.items():
        opened_at = None
        for x, walls in sorted(walls_by_x.items()):
            offset = (
                np.average([wall.centroid[0] for wall in walls], weights=[wall.area for wall in walls]) - x
            )
            if abs(offset) < _HALF_OFFSET_SHARE * diameter / 2:
                holes.append(RadialHole(x, turn, diameter))
            elif offset < 0:
                opened_at = x
            elif opened_at is None:
                slots.append(EndSlot(End.START, turn, diameter, rounded(x + diameter / 2), is_rounded=True))
            else:
                holes.append(RadialHole(rounded((opened_at + x) / 2), turn, diameter, rounded(x - opened_at)))
                opened_at = None
        if opened_at is not None:
            slots.append(EndSlot(End.FAR, turn, diameter, rounded(opened_at - diameter / 2), is_rounded=True))
    return holes, slots


def _square_slots(
    flats: list[_Flat], ends: tuple[SawnEnd, SawnEnd], radius: float, is_pipe: bool
) -> Iterator[EndSlot]:
    """Yield a slot for each face that looks along the axis and is no end."""
    sides = [flat for flat in flats if abs(flat.normal[0]) < SQUARE]
    for root in flats:
        if np.linalg.norm(root.normal[1:]) > SQUARE:
            continue
        sawn = ends[0] if root.normal[0] < 0 else ends[1]
        x, place = root.centroid[0], complex(*root.centroid[1:])
        side = next((side for side in sides if _share_a_corner(side, root)), None)
        if side is None or abs(sawn.x_at(place, radius) - x) < SAME_LEVEL:
            continue
        way = 1j * complex(*side.normal[1:])
        turn = _turn(way if (place / way).real > 0 else -way, is_pipe)
        across = ((root.corners[:, 1] + 1j * root.corners[:, 2]) / direction(turn)).imag
        yield EndSlot(sawn.end, turn, rounded(float(np.ptp(across))), rounded(x))


def _share_a_corner(one: _Flat, other: _Flat) -> bool:
    return bool((abs(one.corners[:, None] - other.corners).max(axis=2) < SAME_LEVEL).any())
