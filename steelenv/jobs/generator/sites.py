"""Works out what ties each assembly to the building: its site, its field bolts, and where members land.

Draft parts are in inches, and all that is returned is in millimetres. Nothing here is random.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from steelenv.jobs.generator.building import Building
from steelenv.jobs.generator.parts import EPSILON, DraftPart, Z
from steelenv.jobs.generator.structure import DraftJoint, Structure
from steelenv.steel.assembly import Carried, FieldBolts, Floats, Landing, Pose, Site, Vector, vector
from steelenv.steel.inches import INCH, round_up
from steelenv.steel.section import Kind, Slab

# These are typical shop values, in inches.
_PAST_GRIP = 0.25
"""A bolt is longer than its grip by its own diameter and this much, for the nut and the thread past it."""
_WASHER = 5 / 32
_BOLT_LENGTH_STEP = 0.25
_ON_GRID = 0.5
"""A column that is this near a column line stands on it."""

_HoleKey = tuple[DraftPart, str, float, float]
"""It names a hole by its part, its element, and its rounded x and q."""


@dataclass
class _Bolt:
    """Holds one field bolt while the joints that share it are being found."""

    diameter: float
    plies: dict[DraftPart, float]
    """It gives the thickness that each part adds to the grip."""
    member: DraftPart
    """The bolt is listed with this main part."""


def site_of(building: Building, main: DraftPart, pose: Pose) -> Site:
    """Return the site of a main part, whose piece has this pose in the building."""

    def local(point: Floats) -> Vector:
        return vector(pose.local(point * INCH))

    carried = []
    for beam, point in main.carried:
        away = max(beam.work_points, key=lambda end: float(np.linalg.norm(end - point))) - point
        direction = vector(pose.axes @ away / np.linalg.norm(away))
        section = beam.shape.section
        carried.append(Carried(section.name, section.depth, point=local(point), direction=direction))

    floors: tuple[Vector, ...] = ()
    base, grid = None, ""
    if main.role == "COLUMN":
        foot = main.centre_at(0)
        levels = sorted({round(float(point[2]), 6) for _, point in main.carried})
        floors = tuple(local(foot + (level - foot[2]) * Z) for level in levels)
        base = local(foot - main.base_plate.shape.tw * Z) if main.base_plate else None
        grid = _grid_name(building, foot)
    return Site(
        pose=pose,
        datum=building.datum * INCH,
        work_points=tuple(sorted(map(local, main.work_points))),
        floors=floors,
        base=base,
        grid=grid,
        carried=tuple(carried),
    )


def landings(structure: Structure, poses: Mapping[DraftPart, Pose]) -> dict[DraftPart, Landing]:
    """Return the landing of each fitting that takes a beam or a brace, in the frame of its given pose."""
    found = {}
    for joint in _field_joints(structure):
        assert joint.axis is not None
        fitting = joint.parts[0]
        if fitting.main is None or fitting in found:
            continue
        carried = [beam for beam, _ in fitting.main.carried]
        members = [part for part in joint.parts if part in carried or part.role == "BRACE"]
        # A slotted tube or a pair of angles lies on both faces.
        if len(members) != 1 or members[0].kind in (Kind.TUBE, Kind.PIPE):
            continue
        middle = np.mean(joint.points, axis=0)
        own, thickness = _middle_of_ply(fitting, middle, joint.axis)
        other, _ = _middle_of_ply(members[0], middle, joint.axis)
        normal = joint.axis * np.sign((other - own) @ joint.axis)
        point = (own + normal * thickness / 2) * INCH
        pose = poses[fitting]
        found[fitting] = Landing(point=vector(pose.local(point)), normal=vector(pose.axes @ normal))
    return found


def field_bolts(structure: Structure) -> dict[DraftPart, tuple[FieldBolts, ...]]:
    """Return the bolts of each main part. One that two beams share is listed with the later of them."""
    order = {part: index for index, part in enumerate(structure.parts)}
    bolts: list[_Bolt] = []
    bolt_in: dict[_HoleKey, _Bolt] = {}
    for joint in _field_joints(structure):
        assert joint.axis is not None
        # A member is detailed after what carries it.
        member = max((part.main or part for part in joint.parts), key=order.__getitem__)
        flat_parts = [part for part in joint.parts if not part.kind.is_round]
        slabs = {part: part.slab_at(joint.points[0], joint.axis) for part in flat_parts}
        plies = {part: _grip(part, slabs.get(part)) for part in joint.parts}
        for point in joint.points:
            holes = [_hole_key(part, slab, point) for part, slab in slabs.items()]
            bolt = next((bolt_in[hole] for hole in holes if hole in bolt_in), None)
            if bolt is None:
                bolt = _Bolt(diameter=joint.bolt, plies={}, member=member)
                bolts.append(bolt)
            bolt.plies.update(plies)
            bolt.member = member
            bolt_in.update(dict.fromkeys(holes, bolt))

    counts: dict[DraftPart, Counter[tuple[float, float]]] = defaultdict(Counter)
    for bolt in bolts:
        length = sum(bolt.plies.values()) + _WASHER + bolt.diameter + _PAST_GRIP
        counts[bolt.member][bolt.diameter, round_up(length - EPSILON, _BOLT_LENGTH_STEP)] += 1
    return {
        member: tuple(
            FieldBolts(count=count, diameter=diameter * INCH, length=length * INCH)
            for (diameter, length), count in sorted(sizes.items())
        )
        for member, sizes in counts.items()
    }


def _field_joints(structure: Structure) -> Iterator[DraftJoint]:
    """Yield the bolted joints between two assemblies."""
    for joint in structure.joints:
        if joint.points and len({part.main or part for part in joint.parts}) > 1:
            yield joint


def _middle_of_ply(part: DraftPart, point: Floats, axis: Floats) -> tuple[Floats, float]:
    """Return where a bolt passes through the middle of an element, and that element's thickness."""
    slab = part.slab_at(point, axis)
    local = part.pose.local(point)
    local["xyz".index(slab.normal)] = slab.middle / INCH
    return part.pose.place(local), slab.thickness / INCH


def _grip(part: DraftPart, slab: Slab | None) -> float:
    """Return how much of a bolt's length a part takes. A round part has no slab."""
    if slab is None:
        return part.shape.d
    if part.kind is Kind.TUBE:
        return part.shape.bf if slab.normal == "y" else part.shape.d
    return slab.thickness / INCH


def _hole_key(part: DraftPart, slab: Slab, point: Floats) -> _HoleKey:
    x, y, z = part.pose.local(point).tolist()
    # The offset keeps a fraction of an inch off the boundary between two tenths.
    offset = 3e-3
    return part, slab.name, round(x + offset, 1), round((z if slab.normal == "y" else y) + offset, 1)


def _grid_name(building: Building, foot: Floats) -> str:
    numbers = [index + 1 for index, x in enumerate(building.xs) if abs(x - foot[0]) < _ON_GRID]
    letters = [ascii_uppercase[index] for index, y in enumerate(building.ys) if abs(y - foot[1]) < _ON_GRID]
    return f"{letters[0]}-{numbers[0]}" if letters and numbers else ""
