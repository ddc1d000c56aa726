"""Tells when two pieces are alike: after a rotation, in a mirror, or in all but their length.

Pieces are compared by their landmarks. A landmark is a row of x, y, z and a tag, which is 0 for a vertex of
an outline, the diameter for a hole, and minus the radius for an end of a bend line.
"""

import hashlib
import io
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations, product

import numpy as np

from steelenv.steel.assembly import Floats, Pose
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.round_landmarks import hand_size, round_landmarks, turnings

Signature = tuple[str, bytes]
"""A signature is a name and rounded landmarks. Two things are the same if they share one."""

_TAG = 3
"""A landmark's tag is in this column."""
_MIRROR_IN_X = (-1, 1, 1, 1)
_SIXTEENTH = INCH / 16
"""A drawing rounds its dimensions to this."""
_NOISE = 0.01
"""An NC1 file gives lengths to this many millimetres, so a smaller difference means nothing."""
_SIGNATURE_STEP = 0.05
"""Signatures round to this many millimetres: above the noise, and far below what a drawing shows."""
_ROUNDING_OFFSET = 0.0137
"""This arbitrary share of a step keeps fractions of an inch off the boundary between two roundings."""
_END_ZONE = 20 * INCH
"""A member's copes and end connections lie within this distance of its ends."""
_CLEAR_HAND = 6.0
"""A mirror image that misses by this many millimetres is out by several times what a drawing allows."""
_LOOKALIKE_DISTANCE = INCH / 8 + 0.05
"""It is an eighth of an inch, with a little to spare for rounding."""
_HASH_LENGTH = 10


def landmarks(piece: Piece) -> Floats:
    """Return the points that fix a piece's shape, each with its tag."""
    if piece.barrel:
        return round_landmarks(piece)
    rows = []
    for slab, element in piece.placed():
        for level in (slab.low, slab.high):
            rows += [(*slab.point(vertex.x, vertex.q, level), 0.0) for vertex in element.outline.vertices]
        for hole in element.holes:
            # A slot has two ends, and a round hole has one.
            ends = {hole.centre + hole.reach, hole.centre - hole.reach}
            rows += [(*slab.point(end.real, end.imag, slab.middle), hole.diameter) for end in ends]
    for bend in piece.bends:
        rows += [(*end, 0.0, -bend.radius) for end in (bend.start, bend.end)]
    return np.array(rows)


def placed_landmarks(piece: Piece, pose: Pose) -> Floats:
    """Return a piece's landmarks where the pose puts them."""
    points = landmarks(piece)
    return np.column_stack([pose.place(points[:, :3]), points[:, _TAG]])


def box_centre(points: Floats) -> Floats:
    """Return the centre of the landmarks' bounding box."""
    return np.asarray((points[:, :3].min(axis=0) + points[:, :3].max(axis=0)) / 2)


def signatures(
    name: str, points: Floats, step: float = _SIGNATURE_STEP
) -> Iterator[tuple[Floats, Signature]]:
    """Yield each rotation that keeps the bounding box, with the signature that it gives.

    The identity comes first.
    """
    for rotation, rotated in _rotations(points):
        rounded = np.rint(rotated / step + _ROUNDING_OFFSET).astype("<i8")
        in_order = rounded[np.lexsort(rounded.T)]
        yield rotation, (name, in_order.tobytes())


def unrotated_signature(name: str, points: Floats) -> Signature:
    """Return the signature of the landmarks as they stand."""
    _, signature = next(signatures(name, points))
    return signature


def geometry_hash(piece: Piece) -> str:
    """Return a short name for a piece's shape, to a sixteenth of an inch. Its mark and pose do not count.

    Nor does a long piece's length: all that is over 20 inches from both ends is taken to be in its middle.
    """
    canonical = min(_shortened_signature(each) for each in _turnings(piece))
    return hashlib.sha256(canonical).hexdigest()[:_HASH_LENGTH]


def _shortened_signature(piece: Piece) -> bytes:
    points = _blank_landmarks(piece)
    if piece.length > 2 * _END_ZONE:
        from_start = points[:, 0] - piece.ends[0]
        from_end = piece.ends[1] - points[:, 0]
        if_near_start = np.minimum(from_start, _END_ZONE)
        if_near_end = 2 * _END_ZONE - np.minimum(from_end, _END_ZONE)
        points[:, 0] = np.where(from_start < from_end, if_near_start, if_near_end)
    _, canonical = min(signature for _, signature in signatures("", points, _SIXTEENTH))
    return canonical


def _turnings(piece: Piece) -> list[Piece]:
    """Return the piece in each pose that quarter turns cannot reach. Only a round one has any but its own."""
    return turnings(piece) if piece.barrel else [piece]


def has_clear_hand(piece: Piece) -> bool:
    """Return whether a piece differs clearly from its mirror image, however that is rotated."""
    if piece.barrel:
        return hand_size(piece) > _CLEAR_HAND
    points = landmarks(piece)
    return _least_mismatch(points, points * _MIRROR_IN_X) > _CLEAR_HAND


def are_twins(one: Piece, other: Piece) -> bool:
    """Return whether two pieces differ by so little that their drawings may read the same."""
    if one.section != other.section or abs(one.length - other.length) > _SIXTEENTH:
        return False
    points = landmarks(_turnings(one)[0])
    return any(
        points.shape == others.shape and _least_mismatch(points, others) < _SIXTEENTH - _NOISE
        for others in map(landmarks, _turnings(other))
    )


class Lookalikes:
    """Finds pieces within an eighth of an inch of known ones, which `geometry_hash` may round apart."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._known = [_blank_landmarks(_turnings(piece)[0]) for piece in pieces]
        self._box_sizes = np.array([_sorted_box_size(points) for points in self._known])

    def to_bytes(self) -> bytes:
        """Return all that it knows, for `from_bytes`."""
        file = io.BytesIO()
        ends = np.cumsum([len(points) for points in self._known])
        np.savez(file, points=np.vstack(self._known), ends=ends, box_sizes=self._box_sizes)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Lookalikes":
        lookalikes = cls([])
        with np.load(io.BytesIO(content)) as arrays:
            lookalikes._known = np.split(arrays["points"], arrays["ends"][:-1])
            lookalikes._box_sizes = arrays["box_sizes"]
        return lookalikes

    def has(self, piece: Piece) -> bool:
        """Return whether the piece looks like a known one."""
        return any(self._has_landmarks(_blank_landmarks(each)) for each in _turnings(piece))

    def _has_landmarks(self, points: Floats) -> bool:
        centred = _centred(points)
        box_errors = abs(self._box_sizes - _sorted_box_size(points))
        for index in np.flatnonzero((box_errors < _LOOKALIKE_DISTANCE).all(axis=1)):
            for _, rotated in _rotations(self._known[index], tolerance=np.inf):
                distances = _distances(centred, rotated)
                hausdorff = max(distances.min(axis=0).max(), distances.min(axis=1).max())
                if hausdorff < _LOOKALIKE_DISTANCE:
                    return True
        return False


@cache
def quarter_turns() -> list[Floats]:
    """Return the 24 rotations that map axes onto axes, the identity first."""
    rotations: list[Floats] = []
    for order in permutations(range(3)):
        for signs in product((1, -1), repeat=3):
            matrix = np.eye(3)[list(order)] * signs
            if np.linalg.det(matrix) > 0:
                rotations.append(matrix)
    return rotations


def _blank_landmarks(piece: Piece) -> Floats:
    """Return the landmarks without those of bend lines, since a blank is the same wherever it is bent."""
    points = landmarks(piece)
    return np.asarray(points[points[:, _TAG] >= 0])


def _sorted_box_size(points: Floats) -> Floats:
    return np.sort(np.ptp(points[:, :3], axis=0))


def _distances(points: Floats, others: Floats) -> Floats:
    """Return the Chebyshev distance from each point (by row) to each of the others (by column)."""
    return np.asarray(abs(points[:, None] - others).max(axis=2))


def _least_mismatch(points: Floats, others: Floats) -> float:
    """Return the directed Hausdorff distance from the points to the others, in their best rotation."""
    centred = _centred(points)
    mismatches = []
    for _, rotated in _rotations(others):
        to_nearest = _distances(centred, rotated).min(axis=1)
        mismatches.append(to_nearest.max())
    return float(min(mismatches))


def _centred(points: Floats) -> Floats:
    return np.column_stack([points[:, :3] - box_centre(points), points[:, _TAG]])


def _rotations(points: Floats, tolerance: float = _NOISE) -> Iterator[tuple[Floats, Floats]]:
    """Yield each quarter turn that keeps the bounding box, with the landmarks centred and rotated by it."""
    centred = points[:, :3] - box_centre(points)
    size = np.ptp(points[:, :3], axis=0)
    for rotation in quarter_turns():
        rotated_size = size @ abs(rotation)
        if (abs(rotated_size - size) < tolerance).all():
            yield rotation, np.column_stack([centred @ rotation, points[:, _TAG]])
