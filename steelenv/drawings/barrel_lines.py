"""This module finds which lines of one pipe or rod a reader sees, from any direction.

A point across the piece is y + zj, in its own frame. A curve has an odd number of points: those at even
places are joined by chords, and the one between each two says whether their chord is there, and is seen.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import Geometry

from steelenv.drawings.barrels import barrel_caps, section_rings
from steelenv.steel.assembly import Floats
from steelenv.steel.barrel import EndSlot, direction
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import barrel_of

_Across = NDArray[np.complexfloating[Any, Any]]

_CHORDS_PER_RIM = 72
_CHORDS_PER_SLOT_END = 12
_CHORDS_PER_SLOT_SIDE = 6

# These are in millimetres, and too small to see.
_GRID = 0.01
_GRAZING = 0.05
"""A line of sight that passes this near to an edge is not blocked."""
_END_ON = 1e-6


class _Curve(NamedTuple):
    x: Floats
    across: _Across


def barrel_lines(piece: Piece, caps: Floats) -> tuple[Geometry, Geometry]:
    """Return the visible lines and the hidden ones. `caps` are its `barrel_caps`, in the camera's frame."""
    own = barrel_caps(piece).reshape(-1, 3)
    to_camera, *_ = np.linalg.lstsq(np.column_stack([own, np.ones(len(own))]), caps.reshape(-1, 3))
    sight_x, sight_y, sight_z, _ = to_camera[:, 2]
    sight = complex(sight_y, sight_z)

    def on_paper(x: ArrayLike, across: _Across) -> Floats:
        columns = np.broadcast_arrays(x, across.real, across.imag, 1)
        return np.asarray(np.column_stack(columns) @ to_camera[:, :2])

    if abs(sight) < _END_ON:
        rings = [on_paper(0, np.array(ring)) for ring in section_rings(piece.section)]
        return shapely.MultiLineString(rings), shapely.LineString()

    solid = _Solid(piece)
    visible, hidden = [], []
    for x, across in solid.curves(sight):
        ends = on_paper(x[::2], across[::2])
        chords = np.stack([ends[:-1], ends[1:]], axis=1)
        is_there = solid.has_steel(x[1::2], across[1::2], margin=-_GRAZING)
        is_hidden = solid.blocks(x[1::2], across[1::2], sight_x, sight)
        visible.append(chords[is_there & ~is_hidden])
        hidden.append(chords[is_there & is_hidden])
    return _joined(visible), _joined(hidden)


def _joined(chords: list[Floats]) -> Geometry:
    return shapely.line_merge(shapely.union_all(shapely.linestrings(np.vstack(chords)), grid_size=_GRID))


def _with_middles(values: ArrayLike) -> Floats:
    """Return the values with the mean of each two neighbours between them."""
    given = np.asarray(values, float)
    return np.asarray(np.interp(np.arange(2 * len(given) - 1) / 2, np.arange(len(given)), given))


class _Solid:
    """This is the piece without its holes, which a view draws itself."""

    def __init__(self, piece: Piece) -> None:
        self._barrel = barrel_of(piece)
        self._radius = piece.section.depth / 2
        self._is_rod = not piece.section.bore
        self._radii = [self._radius] if self._is_rod else [self._radius, piece.section.bore / 2]
        self._slots = list(self._barrel.end_slots)
        if self._is_rod:
            self._slots += [replace(slot, turn=slot.turn + 180) for slot in self._slots]

    def has_steel(self, x: Floats, across: _Across, margin: float) -> NDArray[np.bool_]:
        """Return whether each point of a round surface is that far inside both ends and clear of any slot."""
        is_inside = np.ones(len(x), bool)
        for sawn in self._barrel.ends:
            plane = np.array([sawn.x_at(point, self._radius) for point in across])
            is_inside &= (plane - x) * sawn.end > margin
        for slot in self._slots:
            local = across / direction(slot.turn)
            past_root = (x - slot.root) * slot.end
            half = slot.width / 2
            if slot.is_rounded:
                is_in_slot = np.hypot(local.imag, np.minimum(past_root - half, 0)) < half + margin
            else:
                is_in_slot = (abs(local.imag) < half + margin) & (past_root > -margin)
            is_inside &= ~(is_in_slot & (local.real > 0))
        return is_inside

    def blocks(self, x: Floats, across: _Across, sight_x: float, sight: complex) -> NDArray[np.bool_]:
        """Return whether the line of sight from each point goes through a round surface of the steel."""
        is_blocked = np.zeros(len(x), bool)
        local = across / sight
        for radius in self._radii:
            square = (radius / abs(sight)) ** 2 - local.imag**2
            for sign in (1, -1):
                distance = sign * np.sqrt(np.maximum(square, 0)) - local.real
                meets = self.has_steel(x + distance * sight_x, across + distance * sight, _GRAZING)
                is_blocked |= (square > 0) & (distance > _GRAZING) & meets
        return is_blocked

    def curves(self, sight: complex) -> Iterator[_Curve]:
        for radius in self._radii:
            yield from self._rims(radius)
            for sign in (1j, -1j):
                yield self._along(sign * radius * sight / abs(sight))
        for slot in self._slots:
            yield from self._slot_edges(slot)

    def _rims(self, radius: float) -> Iterator[_Curve]:
        turns = np.linspace(0, 360, _CHORDS_PER_RIM + 1).tolist()
        for slot in self._slots:
            half = math.degrees(math.asin(min(slot.width / 2 / radius, 1)))
            turns += [(slot.turn - half) % 360, (slot.turn + half) % 360]
        across = np.array([radius * direction(turn) for turn in _with_middles(sorted(turns))])
        for sawn in self._barrel.ends:
            yield _Curve(np.array([sawn.x_at(point, self._radius) for point in across]), across)

    def _along(self, point: complex) -> _Curve:
        """Return the straight line through a point, from one end to the other."""
        first, last = (sawn.x_at(point, self._radius) for sawn in self._barrel.ends)
        roots = sorted(slot.root for slot in self._slots if first < slot.root < last)
        x = _with_middles([first, *roots, last])
        return _Curve(x, np.full(len(x), point))

    def _slot_edges(self, slot: EndSlot) -> Iterator[_Curve]:
        """Yield a slot's outline on each round surface, and then its edges through the wall."""
        half = slot.width / 2
        angles = _with_middles(np.linspace(-math.pi / 2, math.pi / 2, _CHORDS_PER_SLOT_END + 1))
        depths = half * (1 - np.cos(angles)) if slot.is_rounded else np.zeros(len(angles))
        root_x, sideways = slot.root + slot.end * depths, half * np.sin(angles)

        mouths, roots = [], []
        for radius in self._radii:
            across = direction(slot.turn) * (np.sqrt(np.maximum(radius**2 - sideways**2, 0)) + 1j * sideways)
            yield _Curve(root_x, across)
            for side in (0, -1):
                mouth = self._barrel.sawn(slot.end).x_at(across[side], self._radius)
                x = np.linspace(root_x[side], mouth, 2 * _CHORDS_PER_SLOT_SIDE + 1)
                yield _Curve(x, np.full(len(x), across[side]))
                mouths.append((mouth, across[side]))
            deepest = len(angles) // 2 if slot.is_rounded else 0
            roots.append((root_x[deepest], across[deepest]))
        if self._is_rod:
            # Its slot is listed twice, and each half reaches the plane through the axis.
            inner = [1j * direction(slot.turn) * (point / direction(slot.turn)).imag for _, point in mouths]
            mouths += [(self._barrel.sawn(slot.end).x_at(point, self._radius), point) for point in inner]
            roots.append((slot.root, 0j if slot.is_rounded else inner[0]))
        for (x0, outer), (x1, within) in ((mouths[0], mouths[2]), (mouths[1], mouths[3]), roots):
            yield _Curve(np.linspace(x0, x1, 3), np.linspace(outer, within, 3))
