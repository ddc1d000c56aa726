"""Turns a frame's assemblies into members as the erector meets them, each with a marked end and a top."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from steelenv.jobs.frame import Frame, Placed
from steelenv.jobs.likeness import Signature, box_centre, landmarks, placed_landmarks, unrotated_signature
from steelenv.steel.assembly import Member, Pose, vector

_TOPS = {"BEAM": [(0, 0, 1)], "COLUMN": [(1, 0, 0), (-1, 0, 0)], "BRACE": [(0, 1, 0), (0, -1, 0)]}
"""The top of a member of each role may face in these directions of the building."""
_MARK_SUFFIXES = ("", *"BCDEFGH")


def members_of(frame: Frame) -> list[Member]:
    """Return the frame's members. An assembly that also stands upside down gets a second, lettered mark."""
    rng = random.Random(f"ends {frame.name}")
    roles = {assembly.mark: assembly.role for assembly in frame.assemblies}
    by_main: dict[int, list[Placed]] = defaultdict(list)
    for placed in frame.placed:
        by_main[placed.main].append(placed)

    first_seen: dict[Signature, Member] = {}
    marks_given = Counter[str]()
    members = []
    for pieces in by_main.values():
        mark = pieces[0].assembly
        candidates = list(_candidates(pieces, roles[mark]))
        # They are shuffled so that which end is marked cannot be guessed.
        by_signature = {_signature(member): member for member in rng.sample(candidates, len(candidates))}
        signature = next((each for each in by_signature if each in first_seen), None)
        if signature is None:
            signature = next(iter(by_signature))
            lettered = mark + _MARK_SUFFIXES[marks_given[mark]]
            first_seen[signature] = replace(by_signature[signature], mark=lettered)
            marks_given[mark] += 1
        members.append(replace(first_seen[signature], pose=by_signature[signature].pose))
    return members


def _candidates(pieces: list[Placed], role: str) -> Iterator[Member]:
    """Yield one assembly as a member, once for each choice of its marked end and its top."""
    main = pieces[0]
    for pose in _poses(main, role):
        local = tuple((placed.piece, placed.pose.seen_from(pose)) for placed in pieces)
        yield Member(mark=main.assembly, role=role, pieces=local, pose=pose)


def _poses(main: Placed, role: str) -> Iterator[Pose]:
    piece = main.piece
    local_centre = box_centre(landmarks(piece))
    rise = 0.0
    if role == "BEAM":  # a beam's line runs along its top, over the middle of its web
        if not piece.barrel:
            local_centre[1] = piece.section.slabs[0].middle
        rise = piece.section.depth / 2
    centre = main.pose.place(local_centre) + np.array([0, 0, rise])
    along = np.array(main.pose.x)
    for direction in (along, -along):
        if role == "COLUMN" and direction[2] <= 0:
            continue  # a column is marked at its foot
        marked_end = centre - direction * piece.length / 2
        for top in _TOPS[role]:
            yield Pose(origin=vector(marked_end), x=vector(direction), z=top)


def _signature(member: Member) -> Signature:
    points = np.vstack([placed_landmarks(piece, pose) for piece, pose in member.pieces])
    return unrotated_signature(member.mark, points)
