"""A generated job: its pieces, where each stands in the building, and what it is joined to, in mm."""

from dataclasses import dataclass

from steelenv.steel.assembly import Assembly, Pose, Vector
from steelenv.steel.piece import Piece


@dataclass(frozen=True)
class Placed:
    piece: Piece
    pose: Pose
    main: int
    """The index of the piece that it leaves the shop with, which may be its own."""
    assembly: str
    """That assembly's mark."""


@dataclass(frozen=True)
class Joint:
    """Placed pieces, by index, that are bolted together or else welded."""

    members: tuple[int, ...]
    bolts: tuple[Vector, ...]
    """A point on each bolt's axis."""
    axis: Vector | None
    diameter: float
    weld: float


@dataclass(frozen=True)
class Frame:
    name: str
    bolt: float
    """The job's usual diameter."""
    grid: tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]
    """Column lines along X and Y, and the top of steel of each floor."""
    pieces: tuple[Piece, ...]
    assemblies: tuple[Assembly, ...]
    placed: tuple[Placed, ...]
    joints: tuple[Joint, ...]
