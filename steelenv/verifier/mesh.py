"""A solid's surface as triangles, which is all that the checks look at."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from steelenv.steel import plan

Floats = NDArray[np.floating[Any]]
Points = NDArray[np.complex128]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

SAG = 0.02
SLACK = SAG + plan.SAG
"""Taken off any distance measured on a curved face, so that chords never fail a true arc."""

SAMPLES = np.concatenate([np.eye(3), (1 - np.eye(3)) / 2, 0.49 - 0.47 * np.eye(3), np.full((1, 3), 1 / 3)])
"""Weights of a triangle's corners: those, its sides' middles, points just inside them, and its centroid."""

AXIS = {"y": 1, "z": 2}


@dataclass(frozen=True)
class Mesh:
    points: Floats
    triangles: Indices
    normals: Floats
    areas: Floats
    faces: Indices
    """The number of the face that each triangle came from."""
    curved: Mask

    @cached_property
    def corners(self) -> Floats:
        return self.points[self.triangles]

    @cached_property
    def centroids(self) -> Floats:
        return np.asarray(self.corners.sum(axis=1) / 3)

    @cached_property
    def sides(self) -> Indices:
        """A number for each side of each triangle, the same for the two that share it."""
        starts, ends = self.triangles.ravel(), self.triangles[:, [1, 2, 0]].ravel()
        return np.asarray(np.minimum(starts, ends) * len(self.points) + np.maximum(starts, ends))

    @cached_property
    def neighbours(self) -> Indices:
        """Two rows of positions in `sides` that are one side; a position over 3 is its triangle."""
        order = self.sides.argsort()
        shared = np.flatnonzero(np.diff(self.sides[order]) == 0)
        return np.stack([order[shared], order[shared + 1]])

    @property
    def genus(self) -> float:
        """How many passages run through it, by Euler's formula."""
        return 1 - (len(self.points) - len(self.triangles) / 2) / 2

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        return self.corners.min(axis=1), self.corners.max(axis=1)

    def moved(self, rotation: Floats, shift: Floats) -> "Mesh":
        return replace(self, points=self.points @ rotation.T + shift, normals=self.normals @ rotation.T)

    def section(self, kept: Mask, frame: Floats, level: float) -> tuple[Points, Mask]:
        """Where the kept triangles cross a level of the frame's third axis, and which crossings are curved.

        Segments are in the frame's first two axes, with the steel on their left.
        """
        across = frame[0] + 1j * frame[1]
        heights = (
            self.points @ frame[2] - level - 1.37e-5
        )  # a floor or a split face may lie on the level itself
        above = heights[self.triangles] > 0
        crossing = above != above[:, [1, 2, 0]]
        cut = kept & crossing.any(axis=1)
        triangles, crossing = self.triangles[cut], crossing[cut]
        a, b = np.sort([triangles[crossing], triangles[:, [1, 2, 0]][crossing]], axis=0)
        flat = self.points @ across
        segments = (flat[a] + (flat[b] - flat[a]) * (heights[a] / (heights[a] - heights[b]))).reshape(-1, 2)
        chords = segments[:, 1] - segments[:, 0]
        backwards = (chords * (self.normals[cut] @ across).conjugate()).imag < 0
        real = abs(chords) > 1e-9
        return np.where(backwards[:, None], segments[:, ::-1], segments)[real], self.curved[cut][real]

    def directions(self, most: int) -> Floats:
        """The normals of the largest families of parallel flat faces, largest first."""
        flat = ~self.curved if not self.curved.all() else self.curved
        normals, areas = self.normals[flat], self.areas[flat].copy()
        found: list[tuple[float, Floats]] = []
        while len(found) < 2 * most and areas.any():
            normal = normals[areas.argmax()]
            parallel = abs(normals @ normal) > 1 - 1e-12
            found.append((areas[parallel].sum(), normal))
            areas[parallel] = 0
        found.sort(key=lambda family: -family[0])
        return np.array([normal for _, normal in found[:most]])


def cross(a: Floats, b: Floats) -> Floats:
    """`np.cross` for vectors in the last axis, without its overhead."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", a, b))


def in_plane(points: Floats, normal: str) -> Points:
    """Points of space as x + qj, for an element with that normal."""
    return points[..., 0] + 1j * points[..., 3 - AXIS[normal]]


def frame_about(axis: Floats) -> Floats:
    """Rows of a right-handed frame whose third is the axis."""
    first = cross(axis, np.eye(3)[abs(axis).argmin()])
    first /= np.sqrt(first @ first)
    return np.array([first, cross(axis, first), axis])
