"""Turns a building's draft parts into marked pieces and assemblies, in millimetres.

Pieces that a rotation makes alike share a mark. A mirror image gets its own.
"""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from steelenv.jobs.frame import Frame, Joint, Placed
from steelenv.jobs.generator.building import Building
from steelenv.jobs.generator.parts import DraftPart
from steelenv.jobs.generator.series import marks_in_series
from steelenv.jobs.generator.sites import field_bolts, landings, site_of
from steelenv.jobs.generator.structure import DraftJoint
from steelenv.jobs.likeness import (
    Signature,
    box_centre,
    landmarks,
    placed_landmarks,
    signatures,
    unrotated_signature,
)
from steelenv.steel.assembly import Assembly, Fitting, Floats, Pose, vector
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind

_PIECE_LETTERS = {
    Kind.PLATE: "p",
    Kind.ANGLE: "a",
    Kind.BEAM: "w",
    Kind.CHANNEL: "m",
    Kind.TEE: "t",
    Kind.TUBE: "h",
    Kind.PIPE: "r",
    Kind.ROD: "r",
}
_ASSEMBLY_LETTERS = {
    "BEAM": "B",
    "COLUMN": "C",
    "BRACE": "V",
    "POST": "C",
    "LINTEL": "L",
    "EMBED": "E",
    "FRAME": "D",
    "PLATE": "F",
    "ANGLE": "F",
    "ROD": "F",
}
"""A plate, an angle or a rod is an assembly only if it is shipped loose, for the field.

None is a piece's letter too, since some file systems take B1.nc1 and b1.nc1 for one file.
"""
_SITED_ROLES = ("BEAM", "COLUMN", "BRACE")
"""Only these are set out from the grid. The rest are set by eye, or by other trades."""


@dataclass(frozen=True)
class _Instance:
    """Says which distinct piece a draft part is, and the pose that puts that piece in the part's place."""

    piece_index: int
    pose: Pose


def assign_marks(building: Building, rng: random.Random, name: str) -> Frame:
    """Return the building as the frame of a job of this name."""
    structure = building.structure
    unmarked, instances = _distinct_pieces(structure.parts)
    first_number = rng.choice(building.first_numbers)
    # The numbers are shuffled and have gaps, so that a mark says nothing of when its piece was made.
    numbers = rng.sample(range(first_number, first_number + 2 * len(unmarked)), len(unmarked))
    quantities = Counter(instance.piece_index for instance in instances.values())
    pieces = [
        replace(piece, mark=f"{_PIECE_LETTERS[piece.kind]}{number}", order=name, quantity=quantities[index])
        for index, (piece, number) in enumerate(zip(unmarked, numbers, strict=True))
    ]
    assemblies, assembly_marks = _distinct_assemblies(building, pieces, instances, first_number + 1)

    index_of = {part: index for index, part in enumerate(structure.parts)}
    placed = []
    for part, instance in instances.items():
        main = part.main or part
        piece = pieces[instance.piece_index]
        placed.append(
            Placed(piece=piece, pose=instance.pose, main=index_of[main], assembly=assembly_marks[main])
        )
    return Frame(
        name=name,
        bolt=structure.standards.bolt * INCH,
        grid=(_in_millimetres(building.xs), _in_millimetres(building.ys), _in_millimetres(building.levels)),
        pieces=tuple(pieces),
        assemblies=tuple(assemblies),
        placed=tuple(placed),
        joints=tuple(_finished_joint(joint, index_of) for joint in structure.joints),
    )


def with_shipping_marks(frame: Frame) -> Frame:
    """Return the frame with each main piece under its assembly's mark, as most shops have it."""
    marks = marks_in_series(frame)
    mains = {
        assembly.mark: replace(assembly.main, mark=marks[assembly.mark], quantity=assembly.quantity)
        for assembly in frame.assemblies
    }
    quantities = Counter(each.piece.mark for index, each in enumerate(frame.placed) if each.main != index)
    fittings = {
        piece.mark: replace(piece, mark=marks[piece.mark], quantity=quantities[piece.mark])
        for piece in frame.pieces
        if piece.mark in quantities
    }
    assemblies = [
        replace(
            assembly,
            mark=marks[assembly.mark],
            main=mains[assembly.mark],
            fittings=tuple(replace(each, piece=fittings[each.piece.mark]) for each in assembly.fittings),
        )
        for assembly in frame.assemblies
    ]
    placed = [
        replace(
            each,
            piece=mains[each.assembly] if each.main == index else fittings[each.piece.mark],
            assembly=marks[each.assembly],
        )
        for index, each in enumerate(frame.placed)
    ]
    pieces = (*mains.values(), *fittings.values())
    return replace(frame, pieces=pieces, assemblies=tuple(assemblies), placed=tuple(placed))


def _distinct_pieces(parts: Sequence[DraftPart]) -> tuple[list[Piece], dict[DraftPart, _Instance]]:
    """Return the first piece of each shape, and which of them each part is."""
    pieces: list[Piece] = []
    centres: list[Floats] = []
    index_by_signature: dict[Signature, int] = {}
    instances = {}
    for part in parts:
        piece = part.to_piece()
        pose = replace(part.pose, origin=vector(np.multiply(part.pose.origin, INCH)))
        points = landmarks(piece)
        for rotation, signature in signatures(piece.section.name, points):
            if signature in index_by_signature:
                index = index_by_signature[signature]
                onto_part = _aligning_pose(rotation, centres[index], box_centre(points))
                instances[part] = _Instance(piece_index=index, pose=onto_part.within(pose))
                break
        else:
            index_by_signature[unrotated_signature(piece.section.name, points)] = len(pieces)
            instances[part] = _Instance(piece_index=len(pieces), pose=pose)
            pieces.append(piece)
            centres.append(box_centre(points))
    return pieces, instances


def _aligning_pose(rotation: Floats, known_centre: Floats, centre: Floats) -> Pose:
    """Return the pose that lays a known piece on a new one, which this rotation turns into the known one."""
    x, _, z = rotation.T
    return Pose(origin=vector(centre - known_centre @ rotation.T), x=vector(x), z=vector(z))


def _distinct_assemblies(
    building: Building, pieces: Sequence[Piece], instances: dict[DraftPart, _Instance], first_number: int
) -> tuple[list[Assembly], dict[DraftPart, str]]:
    """Return each different assembly with its mark and quantity, and the mark that each main part gets."""
    bolts_of = field_bolts(building.structure)
    assemblies: list[Assembly] = []
    centres: list[Floats] = []
    index_by_signature: dict[Signature, int] = {}
    marks = {}
    for main, fittings in _fittings_by_main(building, pieces, instances).items():
        main_piece, pose = pieces[instances[main].piece_index], instances[main].pose
        assembly = Assembly(
            mark=f"{_ASSEMBLY_LETTERS[main.role]}{first_number + len(assemblies)}",
            role=main.role,
            main=main_piece,
            fittings=tuple(fittings),
            quantity=0,
            finish=main.finish,
            field_bolts=bolts_of.get(main, ()),
        )
        points = _assembly_landmarks(assembly)
        name = " ".join([assembly.role, assembly.finish, *(piece.mark for piece in assembly.pieces)])
        for rotation, signature in signatures(name, points):
            if signature in index_by_signature:
                index = index_by_signature[signature]
                pose = _aligning_pose(rotation, centres[index], box_centre(points)).within(pose)
                break
        else:
            index = len(assemblies)
            index_by_signature[unrotated_signature(name, points)] = index
            assemblies.append(assembly)
            centres.append(box_centre(points))
        known = assemblies[index]
        sites = known.sites
        if main.role in _SITED_ROLES:
            sites += (site_of(building, main, pose),)
        assemblies[index] = replace(known, quantity=known.quantity + 1, sites=sites)
        marks[main] = known.mark
    return assemblies, marks


def _fittings_by_main(
    building: Building, pieces: Sequence[Piece], instances: dict[DraftPart, _Instance]
) -> dict[DraftPart, list[Fitting]]:
    landing_of = landings(building.structure, {part: each.pose for part, each in instances.items()})
    fittings_of: dict[DraftPart, list[Fitting]] = {part: [] for part in instances if part.main is None}
    for part, instance in instances.items():
        if part.main:
            fitting = Fitting(
                piece=pieces[instance.piece_index],
                pose=instance.pose.seen_from(instances[part.main].pose),
                weld=part.weld * INCH,
                is_loose=part.is_loose,
                role=part.role,
                landing=landing_of.get(part),
                work_point=vector(instance.pose.local(part.work_points[0] * INCH))
                if part.work_points
                else None,
            )
            fittings_of[part.main].append(fitting)
    return fittings_of


def _assembly_landmarks(assembly: Assembly) -> Floats:
    points = [landmarks(assembly.main)]
    points += [placed_landmarks(fitting.piece, fitting.pose) for fitting in assembly.fittings]
    return np.vstack(points)


def _finished_joint(joint: DraftJoint, index_of: dict[DraftPart, int]) -> Joint:
    return Joint(
        members=tuple(index_of[part] for part in joint.parts),
        bolts=tuple(vector(point * INCH) for point in joint.points),
        axis=None if joint.axis is None else vector(joint.axis),
        diameter=joint.bolt * INCH,
        weld=joint.weld * INCH,
    )


def _in_millimetres(lengths: Iterable[float]) -> tuple[float, ...]:
    return tuple(length * INCH for length in lengths)
