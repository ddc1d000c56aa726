"""A frame's assemblies as the erector meets them: each with a marked end and a top."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from steelenv.jobs.frame import Frame, Placed
from steelenv.jobs.likeness import Signature, landmarks, middle_of, signatures
from steelenv.steel.assembly import Member, Pose, vector

_TOPS = {"BEAM": [(0, 0, 1)], "COLUMN": [(1, 0, 0), (-1, 0, 0)], "BRACE": [(0, 1, 0), (0, -1, 0)]}


def members_of(frame: Frame) -> list[Member]:
    """An assembly that also stands upside down gets a second mark, with a letter."""
    dice, roles = random.Random(f"ends {frame.name}"), {each.mark: each.role for each in frame.assemblies}
    shipped: dict[int, list[Placed]] = defaultdict(list)
    for placed in frame.placed:
        shipped[placed.main].append(placed)
    known: dict[Signature, Member] = {}
    members, counts = [], Counter[str]()
    for own in shipped.values():
        mark, role = own[0].assembly, roles[own[0].assembly]
        ways = [
            Member(mark, role, tuple((each.piece, each.pose.seen_from(pose)) for each in own), pose)
            for pose in _poses(own[0], role)
        ]
        named = {_signature(way): way for way in dice.sample(ways, len(ways))}
        if not (signature := next((each for each in named if each in known), None)):
            signature, way = next(iter(named.items()))
            known[signature] = Member(mark + "ABCDEFGH"[counts[mark]].strip("A"), role, way.pieces, way.pose)
            counts[mark] += 1
        members.append(Member(known[signature].mark, role, known[signature].pieces, named[signature].pose))
    return members


def _poses(main: Placed, role: str) -> Iterator[Pose]:
    piece, along = main.piece, np.array(main.pose.x)
    middle = middle_of(landmarks(piece))
    if role == "BEAM":
        middle[1] = piece.section.slabs[0].middle
    centre = main.pose.place(middle) + np.array([0, 0, piece.section.depth / 2 * (role == "BEAM")])
    for way in (along, -along):
        if role != "COLUMN" or way[2] > 0:
            yield from (
                Pose(vector(centre - way * piece.length / 2), vector(way), top) for top in _TOPS[role]
            )


def _signature(member: Member) -> Signature:
    points = [(pose, landmarks(piece)) for piece, pose in member.pieces]
    rows = [np.column_stack([pose.place(own[:, :3]), own[:, 3]]) for pose, own in points]
    return next(signatures(member.mark, np.vstack(rows)))[1]
