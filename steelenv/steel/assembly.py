"""Pieces in place: a pose, and a shop assembly of a main piece with its fittings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from steelenv.steel.piece import Piece

Floats = NDArray[np.floating[Any]]
Vector = tuple[float, float, float]


def vector(values: ArrayLike) -> Vector:
    x, y, z = np.asarray(values, float).tolist()
    return x + 0.0, y + 0.0, z + 0.0


@dataclass(frozen=True)
class Pose:
    """Where a frame's origin is, and where its x, y and z point. It is never a reflection."""

    origin: Vector = (0, 0, 0)
    x: Vector = (1, 0, 0)
    z: Vector = (0, 0, 1)

    @cached_property
    def axes(self) -> Floats:
        (a, b, c), (d, e, f) = self.z, self.x
        return np.array([self.x, (b * f - c * e, c * d - a * f, a * e - b * d), self.z], float)

    def place(self, points: ArrayLike) -> Floats:
        return np.asarray(np.asarray(points, float) @ self.axes + self.origin)

    def local(self, points: ArrayLike) -> Floats:
        return np.asarray((np.asarray(points, float) - self.origin) @ self.axes.T)

    def within(self, outer: "Pose") -> "Pose":
        """This pose, given in the outer frame, as seen from outside it."""
        return Pose(
            vector(outer.place(self.origin)), vector(self.x @ outer.axes), vector(self.z @ outer.axes)
        )

    def seen_from(self, other: "Pose") -> "Pose":
        return Pose(
            vector(other.local(self.origin)), vector(other.axes @ self.x), vector(other.axes @ self.z)
        )


@dataclass(frozen=True)
class Fitting:
    piece: Piece
    pose: Pose
    """In the main piece's frame."""
    weld: float = 0.0
    """The fillet's leg; 0 if it is bolted on."""


@dataclass(frozen=True)
class Assembly:
    """What leaves the shop as one."""

    mark: str
    role: str
    """Such as BEAM or COLUMN."""
    main: Piece
    fittings: tuple[Fitting, ...] = ()
    quantity: int = 1

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """Each distinct one, the main piece first."""
        fittings = {fitting.piece.mark: fitting.piece for fitting in self.fittings}
        return (self.main, *(fittings[mark] for mark in sorted(fittings)))

    def count(self, piece: Piece) -> int:
        return (piece.mark == self.main.mark) + sum(f.piece.mark == piece.mark for f in self.fittings)


@dataclass(frozen=True)
class Member:
    """An assembly in the building.

    Its own frame runs along its line from the main piece's marked end, with its top towards z. A beam's line
    is along the top, over the middle of the web. A column's or a brace's is through its section's middle.
    """

    mark: str
    role: str
    pieces: tuple[tuple[Piece, Pose], ...]
    """In its own frame, the main piece first."""
    pose: Pose

    @property
    def ends(self) -> Floats:
        """Of its line, in the building, the marked one first."""
        return self.pose.place([(0, 0, 0), (self.pieces[0][0].length, 0, 0)])
