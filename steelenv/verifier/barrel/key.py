"""A round key is measured against by formula. Its holes are left out, since the hole checks own them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steelenv.steel.barrel import Barrel, EndSlot, SawnEnd, direction
from steelenv.steel.section import Kind, Section
from steelenv.verifier.barrel.skin import across
from steelenv.verifier.geometry.arrays import Floats, Points
from steelenv.verifier.results import near

_STEPS_ROUND_A_MITRE = 180
_STEPS_ROUND_A_ROOT = 48
_STEPS_ACROSS_A_CUT = 64
"""A hole's or a slot's volume is summed over so many strips."""


@dataclass(frozen=True)
class RoundKey:
    """A RoundKey is a pipe or a rod, as the checks need it."""

    section: Section
    barrel: Barrel

    @property
    def is_rod(self) -> bool:
        return self.section.kind is Kind.ROD

    @property
    def radius(self) -> float:
        return self.section.depth / 2

    @property
    def noun(self) -> str:
        return "rod" if self.is_rod else "wall"

    @property
    def is_plain(self) -> bool:
        """Whether it looks the same at every turn."""
        barrel = self.barrel
        return not (barrel.holes or barrel.end_slots or barrel.start.angle or barrel.far.angle)

    def place(self, point: Sequence[float]) -> str:
        """Return a point in words. On plain stock its turn means nothing, and is left out."""
        x, y, z = point
        return near(x=x) if self.is_plain else near(x=x, y=y, z=z)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest x of its steel, which is short of a long point that a slot has taken."""
        start, far = (self.edge(sawn, self.radius).real for sawn in self.barrel.ends)
        return float(start.min()), float(far.max())

    @cached_property
    def volume(self) -> float:
        barrel, bore = self.barrel, self.section.bore
        length = barrel.far.x_at(0, self.radius) - barrel.start.x_at(0, self.radius)
        volume = math.pi * (self.radius**2 - bore**2 / 4) * length
        for hole in barrel.holes:
            offsets, areas, _ = self._strips(hole.diameter)
            volume -= float(areas @ (hole.travel + np.sqrt(hole.diameter**2 - 4 * offsets**2)))
        for slot in barrel.end_slots:
            offsets, areas, levels = self._strips(slot.width)
            mouths = self._plane(barrel.sawn(slot.end), (levels + 1j * offsets) * direction(slot.turn))
            volume -= float(areas @ abs(mouths - _root(slot, offsets)))
        return float(volume)

    def _strips(self, width: float) -> tuple[Floats, Floats, Floats]:
        """Divide a cut's cross-section into strips: their offsets, their areas, and their middles' levels."""
        offsets = width * ((np.arange(_STEPS_ACROSS_A_CUT) + 0.5) / _STEPS_ACROSS_A_CUT - 0.5)
        outer = np.sqrt(self.radius**2 - offsets**2)
        inner = -outer if self.is_rod else np.sqrt(self.section.bore**2 / 4 - offsets**2)
        return offsets, (outer - inner) * width / _STEPS_ACROSS_A_CUT, (outer + inner) / 2

    def _plane(self, sawn: SawnEnd, points: Points) -> Floats:
        return np.asarray(sawn.x_at(0, self.radius) + (points * sawn.slope.conjugate()).real)

    def past_cuts(self, points: Floats) -> Floats:
        """Return how far each point is past an end or into a slot, which is negative among the steel."""
        xs, places = points[..., 0], across(points)
        distances: list[Floats] = [
            sawn.end * (xs - self._plane(sawn, places)) * math.cos(math.radians(sawn.angle))
            for sawn in self.barrel.ends
        ]
        for slot in self.barrel.end_slots:
            local = places / direction(slot.turn)
            inside = -_from_slot(slot, xs, local.imag)
            distances.append(inside if self.is_rod else np.minimum(inside, local.real))
        return np.asarray(np.max(distances, axis=0))

    def from_surface(self, points: Floats, inner: float, outer: float) -> Floats:
        """Return how far each point is outside the key with these radii, which is negative inside it."""
        radii = abs(across(points))
        past_skin = np.maximum(radii - outer, inner - radii) if inner else radii - outer
        return np.asarray(np.maximum(self.past_cuts(points), past_skin))

    def edge(self, sawn: SawnEnd, radius: float) -> Points:
        """Return the line in which an end and its slots meet a cylinder, unrolled. It goes once round."""
        slots = [
            (slot, turn)
            for slot in self.barrel.end_slots
            if slot.end is sawn.end
            for turn in self._turns(slot)
        ]
        sides = [(turn, math.asin(min(slot.width / 2 / radius, 1)), slot) for slot, turn in slots]
        sides.sort(key=lambda side: side[0])
        if not sides:
            return self._along_plane(sawn, radius, 0, math.tau)
        parts = []
        following = [*sides[1:], (sides[0][0] + math.tau, *sides[0][1:])]
        for (turn, half, slot), (next_turn, next_half, _) in zip(sides, following, strict=True):
            offsets = math.sin(half) * radius * -np.cos(np.linspace(0, math.pi, _STEPS_ROUND_A_ROOT + 1))
            parts.append(_root(slot, offsets) + 1j * radius * (turn + np.arcsin(offsets / radius)))
            parts.append(self._along_plane(sawn, radius, turn + half, next_turn - next_half))
        return np.concatenate([*parts, parts[0][:1] + 1j * math.tau * radius])

    def _turns(self, slot: EndSlot) -> list[float]:
        """Return, in radians, where a slot comes out of the skin."""
        return [math.radians(slot.turn + extra) for extra in ((0, 180) if self.is_rod else (0,))]

    def _along_plane(self, sawn: SawnEnd, radius: float, first: float, last: float) -> Points:
        turns = np.linspace(first, last, 2 + int(_STEPS_ROUND_A_MITRE * abs(last - first) / math.tau))
        long_point = first + (math.radians(sawn.turn) - first) % math.tau
        if long_point < last:
            turns = np.sort(np.append(turns, long_point))
        return self._plane(sawn, radius * np.exp(1j * turns)) + 1j * radius * turns


def _root(slot: EndSlot, offsets: Floats) -> Floats:
    """Return the x of a slot's closed end, at offsets from its middle."""
    half = slot.width / 2
    shortfalls = half - np.sqrt(np.maximum(half**2 - offsets**2, 0))
    return np.asarray(slot.root + slot.end * shortfalls * slot.is_rounded)


def _from_slot(slot: EndSlot, xs: Floats, offsets: Floats) -> Floats:
    """Return the distance from a slot as it is seen from above, which is negative inside it."""
    half = slot.width / 2
    past_root = slot.end * (slot.root - xs)
    if slot.is_rounded:
        return np.asarray(np.hypot(np.maximum(past_root + half, 0), offsets) - half)
    beside = abs(offsets) - half
    outside = np.hypot(np.maximum(past_root, 0), np.maximum(beside, 0))
    return np.asarray(outside + np.minimum(np.maximum(past_root, beside), 0))


def rolled(points: Points, radius: float) -> Floats:
    """Return unrolled points of a cylinder as points of space."""
    turns = points.imag / radius
    return np.column_stack([points.real, radius * np.cos(turns), radius * np.sin(turns)])
