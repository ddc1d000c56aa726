"""Puts pieces in place: in a shop assembly, and in the building."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from steelenv.steel.piece import Piece

Floats = NDArray[np.floating[Any]]
Vector = tuple[float, float, float]

_COMPASS = {"NORTH": (0, 1, 0), "EAST": (1, 0, 0), "SOUTH": (0, -1, 0), "WEST": (-1, 0, 0)}
_SLOPE_RUN = 12
"""A slope is given as its rise in this run."""
_PLUMB = 1e-6
"""A unit direction with less than this in plan is vertical."""


def vector(values: ArrayLike) -> Vector:
    """Return three numbers as a tuple of floats, with no negative zero."""
    x, y, z = np.asarray(values, float).tolist()
    return x + 0.0, y + 0.0, z + 0.0


@dataclass(frozen=True)
class Pose:
    """A pose says where a frame's origin is, and where its x and z point. It is never a reflection."""

    origin: Vector = (0, 0, 0)
    x: Vector = (1, 0, 0)
    z: Vector = (0, 0, 1)

    @cached_property
    def axes(self) -> Floats:
        """Return the frame's x, y and z as the rows of a matrix."""
        # The cross product is written out, since np.cross is slow on a single pair.
        x, z = self.x, self.z
        y = (z[1] * x[2] - z[2] * x[1], z[2] * x[0] - z[0] * x[2], z[0] * x[1] - z[1] * x[0])
        return np.array([x, y, z], float)

    def place(self, points: ArrayLike) -> Floats:
        """Take points from this frame to the one that it is given in."""
        return np.asarray(np.asarray(points, float) @ self.axes + self.origin)

    def local(self, points: ArrayLike) -> Floats:
        """Take points into this frame from the one that it is given in."""
        return np.asarray((np.asarray(points, float) - self.origin) @ self.axes.T)

    def within(self, outer: "Pose") -> "Pose":
        """Return this pose, which is given in the outer frame, as seen from outside that frame."""
        return Pose(
            origin=vector(outer.place(self.origin)),
            x=vector(self.x @ outer.axes),
            z=vector(self.z @ outer.axes),
        )

    def seen_from(self, other: "Pose") -> "Pose":
        """Return this pose in the other's frame. It is the inverse of `within`."""
        return Pose(
            origin=vector(other.local(self.origin)),
            x=vector(other.axes @ self.x),
            z=vector(other.axes @ self.z),
        )


class Finish(StrEnum):
    """These are the coatings with which an assembly may leave the shop."""

    PAINTED = "painted"
    GALVANIZED = "galvanized"
    BARE = "bare"


@dataclass(frozen=True)
class FieldBolts:
    """These are bolts of one size, which the erector needs to hang one copy of an assembly."""

    count: int
    diameter: float
    length: float


@dataclass(frozen=True)
class Landing:
    """A landing is the face of a tab, a clip or a gusset against which the next member is bolted."""

    point: Vector
    """It lies on that face, in the middle of the bolts."""
    normal: Vector
    """It points out of the face, towards the member."""


@dataclass(frozen=True)
class Carried:
    """This is a beam of another assembly that frames into a main piece."""

    section: str
    depth: float
    point: Vector
    """It is the beam's work point, at its top of steel."""
    direction: Vector
    """The beam runs this way from there."""


@dataclass(frozen=True)
class Site:
    """A site says where one copy of an assembly stands. Its points are in the main piece's frame."""

    pose: Pose
    """It puts the main piece in the building, whose X points east, Y north and Z up."""
    datum: float = 0.0
    """The building's z = 0, which is the top of its base plates, has this elevation."""
    work_points: tuple[Vector, ...] = ()
    """A beam or a brace has two, where its line meets those of its supports, the one at less x first."""
    floors: tuple[Vector, ...] = ()
    """A column has a point on its centre line at the top of steel of each floor, the lowest first."""
    base: Vector | None = None
    """This is on a column's centre line, at the underside of its base plate."""
    grid: str = ""
    """It names the column lines that a column stands on, as in B-2."""
    carried: tuple[Carried, ...] = ()

    @property
    def up(self) -> Vector:
        """Return the building's upward direction."""
        return vector(self.pose.axes[:, 2])

    @property
    def slope(self) -> float:
        """Return the rise in 12 towards greater x. It is infinite for a column."""
        east, north, rise = self.pose.x
        run = math.hypot(east, north)
        if run < _PLUMB:
            return math.copysign(math.inf, rise)
        return round(_SLOPE_RUN * rise / run, 6) + 0.0

    def elevation(self, point: ArrayLike) -> float:
        """Return the elevation of a point."""
        return self.datum + float(self.pose.place(point)[2])

    def facing(self, direction: ArrayLike) -> str:
        """Return the compass point that is nearest to a direction, or UP or DOWN if that is nearer."""
        in_building = np.asarray(direction, float) @ self.pose.axes
        names = {**_COMPASS, "UP": (0, 0, 1), "DOWN": (0, 0, -1)}
        return max(names, key=lambda name: float(in_building @ names[name]))

    def setbacks(self, main: Piece) -> tuple[float, float] | None:
        """Return how far each end of the steel stops short of its work point, along x."""
        if not self.work_points:
            return None
        start, finish = main.ends
        return start - self.work_points[0][0], self.work_points[1][0] - finish


@dataclass(frozen=True)
class Fitting:
    """A fitting is a piece that the shop welds or bolts to a main piece."""

    piece: Piece
    pose: Pose
    """It is given in the main piece's frame."""
    weld: float = 0.0
    """The fillet weld has this leg, which is 0 if the fitting is bolted on."""
    is_loose: bool = False
    """A loose fitting, such as a fill plate, is only wired to the main piece for shipping."""
    role: str = field(default="", compare=False)
    """The role is a word such as TAB, CLIP, GUSSET, BASE, CAP, FILL or STUD, if it is known."""
    landing: Landing | None = field(default=None, compare=False)
    """It is given in the fitting's own frame."""
    work_point: Vector | None = field(default=None, compare=False)
    """A gusset's braces aim at this point, which is given in the fitting's own frame."""

    @property
    def placed_landing(self) -> Landing | None:
        """Return the landing in the main piece's frame."""
        if self.landing is None:
            return None
        point, normal = self.pose.place(self.landing.point), self.landing.normal @ self.pose.axes
        return Landing(point=vector(point), normal=vector(normal))


@dataclass(frozen=True)
class Assembly:
    """An assembly is a main piece with its fittings, which leave the shop as one."""

    mark: str
    role: str
    """The role is a word such as BEAM or COLUMN."""
    main: Piece
    fittings: tuple[Fitting, ...] = ()
    quantity: int = 1
    finish: Finish = Finish.PAINTED
    field_bolts: tuple[FieldBolts, ...] = field(default=(), compare=False)
    """They are those of its first copy."""
    sites: tuple[Site, ...] = field(default=(), compare=False)
    """There is one for each copy, or none if it has no known place in a building."""

    @property
    def site(self) -> Site | None:
        """Return where its first copy stands. Other copies may stand higher, or face another way."""
        return self.sites[0] if self.sites else None

    @property
    def main_has_shipping_mark(self) -> bool:
        """Return whether the main piece goes by the assembly's mark, and has none of its own."""
        return self.main.mark == self.mark

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """Return each distinct piece, with the main piece first."""
        fittings = {fitting.piece.mark: fitting.piece for fitting in self.fittings}
        return (self.main, *(fittings[mark] for mark in sorted(fittings)))

    def count(self, piece: Piece) -> int:
        """Return how many pieces of this one's mark the assembly holds."""
        marks = [self.main.mark, *(fitting.piece.mark for fitting in self.fittings)]
        return marks.count(piece.mark)


@dataclass(frozen=True)
class Member:
    """A member is an assembly at its place in the building.

    Its own frame runs along its line from the main piece's marked end, with its top towards z. A beam's line
    is along the top, over the middle of the web. A column's or a brace's is through its section's middle.
    """

    mark: str
    role: str
    pieces: tuple[tuple[Piece, Pose], ...]
    """They are placed in the member's own frame, and the main piece comes first."""
    pose: Pose

    @property
    def ends(self) -> Floats:
        """Return the ends of its line in the building, with the marked one first."""
        main, _ = self.pieces[0]
        return self.pose.place([(0, 0, 0), (main.length, 0, 0)])
