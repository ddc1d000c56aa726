"""Gives marks. Pieces that a turn makes alike share one; a mirror image does not."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from steelenv.jobs.frame import Frame, Joint, Placed
from steelenv.jobs.generator.building import Building
from steelenv.jobs.likeness import Signature, landmarks, middle_of, signatures
from steelenv.steel.assembly import Assembly, Fitting, Floats, Pose, vector
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind

_LETTERS = {
    Kind.PLATE: "p",
    Kind.ANGLE: "a",
    Kind.BEAM: "w",
    Kind.CHANNEL: "m",
    Kind.TEE: "t",
    Kind.TUBE: "h",
}
_ROLES = {"BEAM": "B", "COLUMN": "C", "BRACE": "V"}


def number(building: Building, dice: random.Random, name: str) -> Frame:
    site = building.site
    kinds: dict[Signature, tuple[int, Floats]] = {}
    pieces: list[Piece] = []
    which, poses = [], []
    for part in site.parts:
        piece = part.piece()
        pose = replace(part.pose, origin=vector(np.multiply(part.pose.origin, INCH)))
        points = landmarks(piece)
        for turn, signature in signatures(piece.section.name, points):
            if signature in kinds:
                index, middle = kinds[signature]
                x, _, z = turn.T
                pose = Pose(vector(middle_of(points) - middle @ turn.T), vector(x), vector(z)).within(pose)
                break
        else:
            index = len(pieces)
            kinds[next(signatures(piece.section.name, points))[1]] = index, middle_of(points)
            pieces.append(piece)
        which.append(index)
        poses.append(pose)

    numbers = dice.sample(range(first := dice.choice((1, 100, 1000)), first + 2 * len(pieces)), len(pieces))
    quantities = Counter(which)
    pieces = [
        replace(piece, mark=f"{_LETTERS[piece.kind]}{numbers[n]}", order=name, quantity=quantities[n])
        for n, piece in enumerate(pieces)
    ]
    index_of = {part: index for index, part in enumerate(site.parts)}
    members: dict[int, list[int]] = {}
    for index, part in enumerate(site.parts):
        members.setdefault(index_of[part.main or part], []).append(index)

    assemblies: list[Assembly] = []
    known: dict[Signature, int] = {}
    shipped = {}
    for main, (_, *others) in members.items():
        fittings = tuple(
            Fitting(pieces[which[n]], poses[n].seen_from(poses[main]), site.parts[n].weld * INCH)
            for n in others
        )
        assembly = Assembly("", site.parts[main].role, pieces[which[main]], fittings, 0)
        options = [signature for _, signature in _assembly_signatures(assembly)]
        index = next((known[option] for option in options if option in known), len(assemblies))
        if index == len(assemblies):
            known[options[0]] = index
            assemblies.append(replace(assembly, mark=f"{_ROLES[assembly.role]}{first + index + 1}"))
        assemblies[index] = replace(assemblies[index], quantity=assemblies[index].quantity + 1)
        shipped[main] = assemblies[index].mark

    placed = tuple(
        Placed(pieces[which[n]], poses[n], main := index_of[part.main or part], shipped[main])
        for n, part in enumerate(site.parts)
    )
    joints = tuple(
        Joint(
            tuple(index_of[part] for part in tie.parts),
            tuple(vector(point * INCH) for point in tie.points),
            None if tie.axis is None else vector(tie.axis),
            tie.bolt * INCH,
            tie.weld * INCH,
        )
        for tie in site.ties
    )
    x, y, z = (tuple(value * INCH for value in line) for line in (building.xs, building.ys, building.levels))
    return Frame(
        name, site.standards.bolt * INCH, (x, y, z), tuple(pieces), tuple(assemblies), placed, joints
    )


def _assembly_signatures(assembly: Assembly) -> Iterator[tuple[Floats, Signature]]:
    points = [landmarks(assembly.main)]
    for fitting in assembly.fittings:
        own = landmarks(fitting.piece)
        points.append(np.column_stack([fitting.pose.place(own[:, :3]), own[:, 3]]))
    return signatures(
        " ".join([assembly.role, *(piece.mark for piece in assembly.pieces)]), np.vstack(points)
    )
