"""The three hole checks of a round piece pair holes by where their axes leave the steel."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from steelenv.steel.barrel import RadialHole, direction
from steelenv.steel.tiers import Limits
from steelenv.verifier.barrel.holes import FoundHole
from steelenv.verifier.barrel.key import RoundKey
from steelenv.verifier.barrel.stock import RoundStock
from steelenv.verifier.geometry.arrays import FAR, Floats
from steelenv.verifier.geometry.rounds import ROUNDNESS
from steelenv.verifier.results import EPSILON, Measurement, worst


class HoleChecks(NamedTuple):
    """HoleChecks is what comparing the holes has found."""

    number: Measurement
    diameters: Measurement
    positions: Measurement


class HolePairer:
    """A HolePairer compares one solid's holes with one key's, in any placement."""

    def __init__(self, key: RoundKey, stock: RoundStock, found: list[FoundHole], limits: Limits) -> None:
        self._key, self._found, self._limits = key, found, limits
        self._wanted = key.barrel.holes
        # The key takes the solid's radii, so that a wrong wall or diameter moves no hole.
        levels = (stock.outer, -stock.outer if key.is_rod else stock.inner)
        self._wanted_mouths = np.array(
            [[_point(hole, level) for level in levels] for hole in self._wanted]
        ).reshape(-1, 2, 3)
        self._found_mouths = np.array([hole.mouths for hole in found]).reshape(-1, 2, 3)

    def _gaps(self, rotation: Floats, shift: Floats) -> Floats:
        """Return how far each found hole, in columns, is from each of the key's, at its worse mouth."""
        mouths = self._found_mouths @ rotation.T + shift
        orders = (mouths, mouths[:, ::-1]) if self._key.is_rod else (mouths,)
        gaps = [np.linalg.norm(self._wanted_mouths[:, None] - each, axis=3).max(axis=2) for each in orders]
        return np.asarray(np.min(gaps, axis=0))

    def nearest_gaps(self, rotation: Floats, shift: Floats) -> Floats:
        """Return how far each hole of the smaller set is from the nearest of the other."""
        gaps = self._gaps(rotation, shift)
        return np.asarray(gaps.min(axis=int(len(self._wanted) <= len(self._found)), initial=np.inf))

    def check(self, rotation: Floats, shift: Floats) -> HoleChecks:
        """Pair as many holes within the limit as there can be, and compare the pairs."""
        limits, gaps = self._limits, self._gaps(rotation, shift)
        is_close = gaps <= limits.position + EPSILON
        rows, columns = linear_sum_assignment(np.where(is_close, gaps, FAR + gaps))
        count = self._check_count(rows.tolist(), columns.tolist(), rotation, shift)
        if not count.passed:
            return HoleChecks(
                number=count,
                diameters=Measurement("hole_diameters", math.inf, limits.diameter, where="the counts differ"),
                positions=Measurement("hole_positions", math.inf, limits.position, where="the counts differ"),
            )
        positions: list[Measurement] = []
        diameters: list[Measurement] = []
        for row, column in zip(rows, columns, strict=True):
            wanted = self._wanted[row]
            positions.append(self._finding(wanted, "hole_positions", gaps[row, column], limits.position))
            if is_close[row, column]:
                diameters += self._compare_sizes(wanted, self._found[column], rotation)
        if not is_close[rows, columns].all():
            diameters.append(self._compare_sorted_sizes())
        return HoleChecks(
            number=count,
            diameters=worst(*diameters, Measurement("hole_diameters", 0, limits.diameter, where="no holes")),
            positions=worst(*positions, Measurement("hole_positions", 0, limits.position, where="no holes")),
        )

    def _check_count(
        self, rows: list[int], columns: list[int], rotation: Floats, shift: Floats
    ) -> Measurement:
        expected, found = len(self._wanted), len(self._found)
        where, at = f"{found} found for {expected}", None
        if found < expected:
            missing = next(hole for row, hole in enumerate(self._wanted) if row not in rows)
            what, at = "missing", _point(missing, self._key.radius)
        elif found > expected:
            extras = np.delete(self._found_mouths[:, 0], columns, axis=0) @ rotation.T + shift
            what, at = "extra", min(extras.round(6).tolist())
        if at:
            where += f"; {what}: {self._place(at)}"
        return Measurement(
            "hole_count", abs(found - expected), 0, where, expected=expected, found=found, at=at
        )

    def _compare_sizes(self, wanted: RadialHole, found: FoundHole, rotation: Floats) -> Iterator[Measurement]:
        limits, name = self._limits, "hole_diameters"
        what = f"diameter {found.diameter:.2f} for {wanted.diameter:.2f}"
        yield self._finding(wanted, name, abs(found.diameter - wanted.diameter), limits.diameter, what)
        if found.cover > ROUNDNESS:
            yield self._finding(wanted, name, found.cover, ROUNDNESS, "steel reaches over it")
        half_travel = float(np.linalg.norm(found.reach))
        if wanted.travel or half_travel:
            length, wanted_length = found.diameter + 2 * half_travel, wanted.diameter + wanted.travel
            what = f"slot {length:.2f} long for {wanted_length:.2f}"
            yield self._finding(wanted, name, abs(length - wanted_length), limits.position, what)
        if half_travel:
            heading = rotation @ found.reach / half_travel
            swing = wanted.travel / 2 * math.hypot(1 - abs(heading[0]), *heading[1:])
            yield self._finding(wanted, name, swing, limits.position, "slot turned, at its end")

    def _compare_sorted_sizes(self) -> Measurement:
        """Compare all the diameters in order of size, which covers the holes that have no partner."""
        own, wanted = (sorted(hole.diameter for hole in holes) for holes in (self._found, self._wanted))
        own_size, size = max(zip(own, wanted, strict=True), key=lambda pair: abs(pair[0] - pair[1]))
        where = f"in order of size, a diameter of {own_size:.2f} for {size:.2f}"
        return Measurement("hole_diameters", abs(own_size - size), self._limits.diameter, where=where)

    def _finding(
        self, hole: RadialHole, name: str, measured: float, limit: float, what: str = ""
    ) -> Measurement:
        at = _point(hole, self._key.radius)
        where = f"{self._place(at)}, {what}" if what else self._place(at)
        return Measurement(name, measured, limit, where=where, at=at)

    def _place(self, point: list[float]) -> str:
        return f"{self._key.noun}, hole {self._key.place(point)}"


def _point(hole: RadialHole, level: float) -> list[float]:
    place = level * direction(hole.turn)
    return [hole.x, place.real, place.imag]
