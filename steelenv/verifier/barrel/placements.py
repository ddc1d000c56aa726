"""This module lists the ways to lay a round solid on its key, the likeliest first.

The solid may lie either way round, with either of its ends at the key's. Its turn about the axis comes from
bringing a hole, a slot or a mitre to one of the key's, or lies between two such turns. None is a reflection.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from steelenv.steel.barrel import End
from steelenv.steel.tiers import Limits
from steelenv.verifier.barrel.hole_checks import HolePairer
from steelenv.verifier.barrel.holes import RoundDrilling
from steelenv.verifier.barrel.key import RoundKey
from steelenv.verifier.barrel.outline import outline_radii
from steelenv.verifier.barrel.skin import across, facing
from steelenv.verifier.barrel.stock import RoundStock
from steelenv.verifier.geometry.arrays import Floats, Mask
from steelenv.verifier.geometry.mesh import CHORD_SLACK
from steelenv.verifier.results import EPSILON

_MOST_PROBES = 300
"""A placement is first judged by about so many points of the cut faces, and as many at mid-wall."""
_GUIDING_HOLES = 4
"""So many of the key's holes, spread along it, each suggest turns."""
_MOST_PARTNERS = 12
"""Each is tried against at most so many of the solid's holes, which are the nearest along the piece."""
_GUIDING_FACES = 6
"""So many of the solid's largest flat faces that are not skin suggest turns."""
_SQUARE = 1e-4
"""A face whose normal is within this sine of the axis is a square end, which has no turn."""
_SIDE_OF_A_SLOT = 0.05
"""A flat face whose normal has less than this along the axis may be the side of a slot."""
_WORTH_SHARING = (0.3, 4.0)
"""An error between these many limits may pass, or pass more surely, if the turn shares it among features."""
_FIRST_STEP, _LAST_STEP = 0.1, 1e-5
"""The search for a shared turn takes steps between these many radians."""


class Placement(NamedTuple):
    """A Placement takes the stock into the key's frame. It turns it end for end, then about x."""

    forward: int
    turn: float
    along: float

    @property
    def rotation(self) -> Floats:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        about_x = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
        return np.asarray(about_x * (self.forward, self.forward, 1))

    @property
    def shift(self) -> Floats:
        return np.array([self.along, 0, 0])


class Estimate(NamedTuple):
    """An Estimate orders placements before they are measured."""

    worst: float
    """The largest error, in limits."""
    usual: float
    """The mean error, which tells placements apart where one fault is the same in all of them."""
    fails_outline: bool
    """Whether `outline_shape` is sure to fail."""


class Placer:
    """A Placer makes and estimates the placements of one solid on one key."""

    def __init__(
        self, key: RoundKey, stock: RoundStock, drilling: RoundDrilling, section: Floats, limits: Limits
    ) -> None:
        self._key, self._stock, self._drilling, self._limits = key, stock, drilling, limits
        self.pairer = HolePairer(key, stock, drilling.holes, limits)
        self._is_cut = ~_is_skin(stock) & ~drilling.in_holes
        self._cut_points = _spread(stock.mesh.points[np.unique(stock.mesh.triangles[self._is_cut])])
        self._section_points = _spread(section[:, 0])

    def ranked(self) -> list[tuple[Estimate, Placement]]:
        """Return every placement that is worth measuring, with its estimate, the best first."""
        ranked: list[tuple[Estimate, Placement]] = []
        for forward in (1, -1):
            own_ends = sorted(forward * x for x in self._stock.ends)
            shifts = {
                round(key - own, 6): key - own for key, own in zip(self._key.ends, own_ends, strict=True)
            }
            for along in shifts.values():
                unturned = Placement(forward, 0, along)
                turns = {round(turn % math.tau, 6): turn for turn in self._turns(unturned)} or {0: 0}
                placements = [unturned._replace(turn=turn) for turn in turns.values()]
                estimated = [(self._estimate(placement), placement) for placement in placements]
                closest = min(estimated, key=lambda each: each[0].worst)
                if _WORTH_SHARING[0] < closest[0].worst < _WORTH_SHARING[1] and not self._key.is_plain:
                    estimated.append(self._shared(*closest))
                ranked += dict.fromkeys(estimated)
        return sorted(ranked, key=lambda each: each[0])

    def _estimate(self, placement: Placement) -> Estimate:
        key, rotation, shift = self._key, placement.rotation, placement.shift
        on_cuts = key.from_surface(self._cut_points @ rotation.T + shift, *outline_radii(key, self._stock))
        at_mid_wall = key.past_cuts(self._section_points @ rotation.T + shift)
        outline = (abs(np.concatenate([on_cuts, at_mid_wall, [0]])) - CHORD_SLACK) / self._limits.outline
        holes = np.append(self.pairer.nearest_gaps(rotation, shift), 0) / self._limits.position
        return Estimate(
            worst=round(float(max(outline.max(), holes.max())), 4),
            usual=round(float(outline.mean() + holes.mean()), 4),
            fails_outline=bool(outline.max() > 1 + EPSILON),
        )

    def _shared(self, estimate: Estimate, placement: Placement) -> tuple[Estimate, Placement]:
        """Return the turn near this one whose worst error is least, by a pattern search."""
        step = _FIRST_STEP
        while step > _LAST_STEP:
            for turn in (placement.turn + step, placement.turn - step):
                moved = placement._replace(turn=turn)
                if (found := self._estimate(moved)).worst < estimate.worst:
                    estimate, placement = found, moved
                    break
            else:
                step /= 3
        return estimate, placement

    def _turns(self, unturned: Placement) -> Iterator[float]:
        """Yield each turn that brings a feature of the solid to one of the key's."""
        barrel, rotation = self._key.barrel, unturned.rotation
        sides = (0, math.pi) if self._key.is_rod else (0,)
        mouths = np.array([hole.mouths[0] for hole in self._drilling.holes]).reshape(-1, 3)
        mouths = mouths @ rotation.T + unturned.shift
        for hole in barrel.holes[:: 1 + len(barrel.holes) // (_GUIDING_HOLES + 1)]:
            for mouth in mouths[abs(mouths[:, 0] - hole.x).argsort()[:_MOST_PARTNERS]]:
                yield from (math.radians(hole.turn) + side - float(np.angle(across(mouth))) for side in sides)
        for normal in self._flat_normals() @ rotation.T:
            facing_turn = float(np.angle(across(normal)))
            if abs(normal[0]) < _SIDE_OF_A_SLOT:
                for slot in barrel.end_slots:
                    yield from (math.radians(slot.turn + side) - facing_turn for side in (90, -90))
            elif abs(across(normal)) > _SQUARE:
                sawn = barrel.sawn(End.FAR if normal[0] > 0 else End.START)
                if sawn.angle:
                    # A mitre faces away from its long point.
                    yield math.radians(sawn.turn + 180) - facing_turn

    def _flat_normals(self) -> Floats:
        """Return the normals of the largest flat faces that are ends, and of those that may be sides."""
        mesh, normals = self._stock.mesh, []
        is_end = abs(mesh.normals[:, 0]) >= _SIDE_OF_A_SLOT
        is_flat = ~mesh.curved & ~self._drilling.in_holes
        for chosen in (is_flat & is_end, is_flat & ~is_end & self._is_cut):
            faces, firsts, rows = np.unique(mesh.faces[chosen], return_index=True, return_inverse=True)
            areas = np.bincount(rows, mesh.areas[chosen], len(faces))
            normals.append(mesh.normals[chosen][firsts[areas.argsort()[-_GUIDING_FACES:]]])
        return np.concatenate(normals)


def _is_skin(stock: RoundStock) -> Mask:
    """Return which triangles lie in the outer or the inner skin. A wide slot's side faces the axis too."""
    faces = facing(stock.mesh)
    rises = abs(across(stock.mesh.corners)) - np.where(faces > 0, stock.outer, stock.inner)[:, None]
    return np.asarray((faces != 0) & (abs(rises) <= stock.play + CHORD_SLACK).all(axis=1))


def _spread(points: Floats) -> Floats:
    return points[:: 1 + len(points) // _MOST_PROBES]
