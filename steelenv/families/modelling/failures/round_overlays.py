"""These functions cut a pipe or a rod for a picture: along its axis, and across it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from steelenv.families.modelling.failures.faces import EMPTY_AREA, section_at
from steelenv.oracle.source import oracle_source
from steelenv.render.flat_views import FlatView
from steelenv.steel.barrel import direction
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import barrel_of
from steelenv.verifier.geometry.mesh import Mesh
from steelenv.verifier.solid.kernel_mesh import triangulate

_TURN_OFFSETS = (0, -2, 2)
"""A fault's point may lie on the side of a slot, so sections are tried so many degrees to each side."""
_MOST_VIEWS = 3
"""The key's features give at most so many lengthwise sections. A fault may add one of its own."""


@dataclass(frozen=True)
class RoundSections:
    """This cuts a round key, and any meshes that lie on it."""

    piece: Piece
    key: Mesh
    meshes: list[Mesh]

    @classmethod
    def of(cls, piece: Piece, meshes: list[Mesh]) -> "RoundSections":
        """Build the key with its oracle, since it has no flat elements to draw."""
        names: dict[str, Any] = {}
        exec(oracle_source(piece), names)
        solid = names["result"].val()
        return cls(piece, triangulate(solid.wrapped, piece.length, solid.Volume()), meshes)

    def at(self, x: float) -> FlatView:
        """Return the cross-section at x."""
        key, *built = (section_at(mesh, axes=[1, 2, 0], level=x) for mesh in (self.key, *self.meshes))
        title = f"Section at x={x:.0f}: y to the right, z up"
        return FlatView(title=title, key=key, built=shapely.union_all([EMPTY_AREA, *built]), station=x)

    def along(self, turn: float) -> FlatView:
        """Return the section through the axis that has this turn at its top."""
        up = direction(turn)
        rotation = np.array([[1, 0, 0], [0, up.real, up.imag], [0, -up.imag, up.real]])
        turned = (mesh.moved(rotation, np.zeros(3)) for mesh in (self.key, *self.meshes))
        key, *built = (section_at(mesh, axes=[0, 1, 2], level=0) for mesh in turned)
        title = f"Section along the axis: x to the right, up at {turn:.0f} degrees from +y towards +z"
        return FlatView(title=title, key=key, built=shapely.union_all([EMPTY_AREA, *built]))

    def lengthwise(self) -> dict[int, FlatView]:
        """Return a section through each of the key's features, by its turn in whole degrees under 180."""
        barrel = barrel_of(self.piece)
        exact = [sawn.turn for sawn in barrel.ends if sawn.angle]
        exact += [slot.turn for slot in barrel.end_slots] + [hole.turn for hole in barrel.holes]
        turns = list(dict.fromkeys(round(turn) % 180 for turn in exact)) or [90]
        return {turn: self.along(turn) for turn in turns[:_MOST_VIEWS]}

    def through(self, point: Sequence[float], reach: float) -> tuple[int, FlatView, tuple[float, float]]:
        """Return the turn whose section best shows a fault at a point, that section, and the point in it."""
        x, y, z = point
        found = []
        for offset in _TURN_OFFSETS:
            turn = (round(math.degrees(math.atan2(z, y))) + offset) % 180
            view, centre = self.along(turn), (x, (complex(y, z) / direction(turn)).real)
            difference = view.key.symmetric_difference(view.built) & shapely.Point(centre).buffer(reach)
            found.append((difference.area, turn, view, centre))
        # The point's own turn is kept unless it all but misses the fault.
        largest = max(area for area, *_ in found)
        return next((turn, view, centre) for area, turn, view, centre in found if area >= largest / 2)
