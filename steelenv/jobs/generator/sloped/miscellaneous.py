"""Details the steel that other trades build in: loose angles, lintels, embeds, posts and anchor rods.

It has no place in the frame, so each assembly lies by itself in a row south of the building. The sizes that
each function draws at random are typical shop values, in inches.
"""

import math
from collections.abc import Callable
from itertools import count, cycle, islice, product

import numpy as np

from steelenv.jobs.generator.bolts import ANGLE_GAUGES, long_slot, short_slot, standard_hole
from steelenv.jobs.generator.parts import DraftPart, X, Y, Z, inch_shape, rectangle
from steelenv.jobs.generator.sloped.round_parts import RoundPart
from steelenv.jobs.generator.structure import Structure
from steelenv.steel.assembly import Finish, Floats

_Maker = Callable[[Structure, Floats], DraftPart]
"""It adds one assembly at a point, and returns the main part."""

_ANGLES = (
    *("L3X3X1/4", "L3-1/2X3-1/2X1/4", "L4X3X1/4", "L4X3-1/2X5/16", "L4X4X1/4", "L4X4X3/8"),
    *("L5X3X1/4", "L5X3-1/2X5/16", "L6X4X3/8"),
)
_LINTEL_ANGLES = ("L3-1/2X3-1/2X5/16", "L4X3-1/2X5/16", "L5X3-1/2X5/16", "L6X3-1/2X3/8", "L6X4X3/8")
_LINTEL_BEAMS = ("W8X18", "W8X24", "W10X22", "HSS8X4X1/4", "HSS8X6X3/8", "HSS12X6X3/8")
_POST_TUBES = ("HSS4X4X1/4", "HSS5X5X5/16")
_STRUT_PIPES = ("PIPE2STD", "PIPE2-1/2STD", "PIPE3STD")
_STUDS = ("RB1/2", "RB5/8", "RB3/4")
_RODS = ("RB3/4", "RB7/8", "RB1")

_ROW_SPACING = 60
"""It is wider than any of these assemblies."""
_COPIES = (1, 1, 1, 2, 2, 4)
_GALVANIZED_CHANCE = 0.4
"""This is for what stands outside or in masonry."""
_ANCHOR_BOLTS = (1 / 2, 5 / 8, 3 / 4)
_ANCHOR_EDGE = 1.5
_LINTEL_PLATE_SETBACK = 8
"""A lintel's plate stops this far short of each end, where the beam bears on the wall."""


def add_miscellaneous(structure: Structure, wanted: int) -> None:
    """Add about so many different assemblies, and one of each kind at least. Some come in several copies."""
    origins = (-_ROW_SPACING * row * Y for row in count(2))
    for make in islice(cycle(_MAKERS), max(wanted, len(_MAKERS))):
        copies = structure.pick(*_COPIES)
        is_galvanized = structure.chance(_GALVANIZED_CHANCE) and make is not _braced_post
        state = structure.rng.getstate()
        for origin in islice(origins, copies):
            # Each copy repeats the same draws, and so comes out the same.
            structure.rng.setstate(state)
            main = make(structure, origin)
            if is_galvanized:
                main.finish = Finish.GALVANIZED


def _plain_angle(structure: Structure, origin: Floats) -> DraftPart:
    return _add_angle(structure, origin, structure.between(6, 240, 0.125))


def _ledger_angle(structure: Structure, origin: Floats) -> DraftPart:
    """Add an angle with a row of anchors into a wall, in holes or slots."""
    spacing, spaces = structure.pick(12, 16, 18, 24, 32), structure.rng.randint(1, 7)
    first, last = structure.between(2, 6, 0.25), structure.between(2, 8, 0.25)
    angle = _add_angle(structure, origin, first + spaces * spacing + last)
    _anchor_leg(structure, angle, [first + index * spacing for index in range(spaces + 1)])
    return angle


def _clip_angle(structure: Structure, origin: Floats) -> DraftPart:
    """Add a short angle that is anchored by one leg, and welded on site by the other."""
    edge, gauge = structure.between(1.5, 2.5, 0.25), structure.between(3, 8, 0.5)
    angle = _add_angle(structure, origin, 2 * edge + gauge)
    _anchor_leg(structure, angle, [edge, edge + gauge])
    return angle


def _kicker(structure: Structure, origin: Floats) -> DraftPart:
    """Add a sloping angle, mitred through both legs where it is welded. Its other end may be anchored."""
    angle = _add_angle(structure, origin, structure.between(24, 96, 0.125))
    slope = structure.between(4, 7, 0.5) / 12
    ends = structure.pick((-1,), (1,), (-1, 1))
    for end in ends:
        # The long point is at the heel if the cut leans towards the toe.
        lean = structure.pick(-1, 1)
        long_point = origin + (angle.length if end > 0 else 0) * X + (0 if lean > 0 else angle.shape.d) * Y
        angle.saw(long_point, (end * X + lean * slope * Y) / math.hypot(1, slope))
    if len(ends) == 1:
        distances = structure.pick((_ANCHOR_EDGE,), (_ANCHOR_EDGE, _ANCHOR_EDGE + 3))
        _anchor_leg(structure, angle, [each if ends[0] > 0 else angle.length - each for each in distances])
    return angle


def _angle_lintel(structure: Structure, origin: Floats) -> DraftPart:
    """Add one angle, or two that are stitch welded back to back."""
    shape, length = inch_shape(structure.pick(*_LINTEL_ANGLES)), structure.between(40, 112, 2)
    front = structure.add(DraftPart.bar(shape, origin, x=X, z=-Y, length=length, role="LINTEL"))
    if structure.pick(False, True, True):
        structure.add(
            DraftPart.bar(shape, origin + length * X, x=-X, z=Y, length=length, role="ANGLE"), on=front
        )
    return front


def _beam_lintel(structure: Structure, origin: Floats) -> DraftPart:
    """Add a beam or a tube, with a plate under it for the masonry."""
    shape, length = inch_shape(structure.pick(*_LINTEL_BEAMS)), structure.between(72, 200, 2)
    beam = structure.add(DraftPart.bar(shape, origin, x=X, z=Z, length=length, role="LINTEL"))
    thickness, near = structure.pick(1 / 4, 5 / 16, 3 / 8), math.ceil(shape.bf) / 2 + 0.5
    far = near + structure.between(0, 5, 0.5)
    corners = rectangle(_LINTEL_PLATE_SETBACK, -near, length - _LINTEL_PLATE_SETBACK, far)
    structure.add(DraftPart.plate(thickness, corners, origin - thickness * Z, x=X, z=Z), on=beam)
    return beam


def _embed(structure: Structure, origin: Floats) -> DraftPart:
    """Add a plate with studs, to be cast into concrete. A stud's head is not modelled."""
    rows, lines = structure.pick((2, 1), (2, 2), (2, 2), (3, 2), (4, 2))
    pitch, gauge, edge = structure.between(4, 8, 0.5), structure.between(4, 8), structure.between(1.5, 3, 0.5)
    corners = rectangle(-edge, -edge, (rows - 1) * pitch + edge, (lines - 1) * gauge + edge)
    thickness = structure.between(3 / 8, 3 / 4, 1 / 8)
    plate = structure.add(DraftPart.plate(thickness, corners, origin, x=X, z=Z, role="EMBED"))
    stud, length = inch_shape(structure.pick(*_STUDS)), structure.between(4, 8)
    for row, line in product(range(rows), range(lines)):
        foot = origin + row * pitch * X + line * gauge * Y + thickness * Z
        structure.add(RoundPart.bar(stud, foot, x=Z, z=X, length=length, role="STUD"), on=plate)
    return plate


def _bearing_plate(structure: Structure, origin: Floats) -> DraftPart:
    """Add a plate for a beam to sit on, with two anchors into the wall."""
    length, width = structure.between(10, 16, 0.5), structure.between(5, 8, 0.5)
    corners = rectangle(0, 0, length, width)
    plate = structure.add(DraftPart.plate(structure.between(0.5, 1, 0.125), corners, origin, x=X, z=Z))
    line = structure.pick(width / 2, 2)
    points = [origin + station * X + line * Y for station in (_ANCHOR_EDGE, length - _ANCHOR_EDGE)]
    structure.bolt([plate], points, Z, diameter=structure.pick(*_ANCHOR_BOLTS))
    return plate


def _pour_stop(structure: Structure, origin: Floats) -> DraftPart:
    """Add a bent plate, which is welded to the edge of the deck on site."""
    legs = structure.between(5, 12, 0.25), structure.between(3, 6.5, 0.25)
    thickness, length = structure.pick(3 / 16, 1 / 4, 5 / 16, 3 / 8), structure.between(48, 240, 0.5)
    return structure.add(DraftPart.bent_plate(thickness, legs, length, toe=origin, outward=Y))


def _braced_post(structure: Structure, origin: Floats) -> DraftPart:
    """Add a tube post on a foot plate, with a pipe strut that is mitred to the post and to a second plate."""
    tube, pipe = inch_shape(structure.pick(*_POST_TUBES)), inch_shape(structure.pick(*_STRUT_PIPES))
    run = structure.between(6, 12) / 12
    length = structure.between(36, 72, 0.25)
    # Each mitre's long point lies past the end of the strut's centre line.
    centre_line = length - pipe.d / 2 * (run + 1 / run)
    rising = (Z - run * X) / math.hypot(1, run)
    head = origin + tube.d / 2 * X + centre_line * rising[2] * Z
    foot = head - centre_line * rising

    height = math.ceil(head[2]) + structure.between(6, 24)
    post = structure.add(DraftPart.bar(tube, origin - tube.d / 2 * X, x=Z, z=X, length=height, role="POST"))
    start = foot - pipe.d / 2 * run * rising
    strut = structure.add(RoundPart.bar(pipe, start, x=rising, z=Y, length=length, role="STRUT"), on=post)
    strut.saw(foot, -Z)
    strut.saw(head, -X)
    thickness, bolt = structure.pick(3 / 8, 1 / 2), structure.pick(*_ANCHOR_BOLTS)
    to_anchor = tube.d / 2 + _ANCHOR_EDGE
    half = to_anchor + _ANCHOR_EDGE
    for centre, standing in ((origin, post), (foot, strut)):
        corners = rectangle(-half, -half, half, half)
        plate = DraftPart.plate(thickness, corners, centre - thickness * Z, x=X, z=Z, role="BASE")
        structure.add(plate, on=post, welded=False)
        plate.weld = structure.weld(plate, standing)
        points = [centre + to_anchor * (i * X + j * Y) for i, j in product((-1, 1), repeat=2)]
        structure.bolt([plate], points, Z, diameter=bolt)
    return post


def _anchor_rod(structure: Structure, origin: Floats) -> DraftPart:
    """Add a straight rod. Its thread is not modelled."""
    shape = inch_shape(structure.pick(*_RODS))
    return structure.add(RoundPart.bar(shape, origin, x=X, z=Z, length=structure.between(12, 30), role="ROD"))


def _add_angle(structure: Structure, origin: Floats, length: float) -> DraftPart:
    shape = inch_shape(structure.pick(*_ANGLES))
    return structure.add(DraftPart.bar(shape, origin, x=X, z=Z, length=length, role="ANGLE"))


def _anchor_leg(structure: Structure, angle: DraftPart, stations: list[float]) -> None:
    """Anchor either leg of an angle that lies along X, on its usual gauge."""
    leg, across, axis = structure.pick((angle.shape.d, Y, Z), (angle.shape.bf, Z, Y))
    gauge = ANGLE_GAUGES[round(leg, 1)][0]
    bolt = structure.pick(*_ANCHOR_BOLTS)
    sizes = [standard_hole(bolt), standard_hole(bolt), short_slot(bolt, X)]
    if min(min(stations), angle.length - max(stations)) > _ANCHOR_EDGE:
        sizes.append(long_slot(bolt, X))
    points = [np.array(angle.pose.origin) + station * X + gauge * across for station in stations]
    structure.bolt([angle], points, axis, diameter=bolt, first_holes=structure.pick(*sizes))


_MAKERS: tuple[_Maker, ...] = (
    *(_ledger_angle, _kicker, _angle_lintel, _embed, _clip_angle, _beam_lintel, _plain_angle, _braced_post),
    *(
        _ledger_angle,
        _kicker,
        _bearing_plate,
        _pour_stop,
        _anchor_rod,
        _clip_angle,
        _plain_angle,
        _ledger_angle,
    ),
)
"""They take turns, and about half are angles, as in a real job."""
