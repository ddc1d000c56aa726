"""The rule for what is round: a wall that stays within 0.2 mm of a circle or a slot."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.optimize import linprog

from steelenv.steel.piece import Hole
from steelenv.steel.plan import pairs
from steelenv.verifier.mesh import Floats, Points
from steelenv.verifier.verdict import EPSILON

ROUNDNESS = 0.2
_NEARLY_TRUE = 0.05


@dataclass(frozen=True)
class Round:
    centre: complex
    radius: float
    reach: complex = 0j
    """From a slot's middle to the centre of one end."""
    wobble: float = 0.0
    """How far the wall strays from it."""

    @property
    def is_true(self) -> bool:
        return self.wobble <= min(ROUNDNESS + EPSILON, self.radius / 5)

    def as_hole(self) -> Hole:
        angle = float(np.angle(self.reach, deg=True) % 180)
        return Hole(self.centre.real, self.centre.imag, 2 * self.radius, 2 * abs(self.reach), angle)

    def offsets(self, points: Points) -> Points:
        """Each point from the nearest point of the centre line."""
        return _offsets(points, self.centre, self.reach)[0]


def fit_round(vertices: Points, between: Points, sag: Floats | float) -> Round | None:
    """The circle, or else the slot, that a closed wall follows.

    The vertices are on the wall; the points between them may fall short of it by their sag.
    """

    points = np.concatenate([vertices, between.ravel()])
    sags = np.concatenate([np.zeros(len(vertices)), np.broadcast_to(sag, between.shape).ravel()])

    def about(centre: complex, reach: complex = 0j) -> Round:
        radii = abs(_offsets(points, centre, reach)[0]) + sags
        least, most = radii.min(), radii[: len(vertices)].max()
        return Round(centre, float(most + least) / 2, reach, float(most - least) / 2)

    def tightest(fitted: Round) -> Round:
        if not _NEARLY_TRUE < fitted.wobble < 2 * ROUNDNESS:
            return fitted
        moved = about(*_recentred(fitted, points, sags, len(vertices)))
        return moved if moved.wobble < fitted.wobble + _NEARLY_TRUE / 5 else fitted

    circle = about(_circle(vertices))
    if not circle.is_true and _dent(vertices, circle.centre) > 2 * (ROUNDNESS + EPSILON):
        return None
    if (circle := tightest(circle)).is_true:
        return circle
    slot = tightest(about(*_slot(vertices)))
    return slot if slot.is_true else None


def _dent(vertices: Points, centre: complex) -> float:
    """How deep the innermost lies in their hull. No convex shape strays from them by less than half that."""
    points = pairs(vertices)
    rim = shapely.boundary(shapely.convex_hull(shapely.linestrings(points)))
    return float(shapely.distance(rim, shapely.points(points[abs(vertices - centre).argmin()])))


def _recentred(fitted: Round, points: Points, sags: Floats, vertices: int) -> tuple[complex, complex]:
    """The centre and reach that the wall strays least from, which least squares only comes near.

    A flat or a groove leaves many that are as good. Of those, it is the one nearest the size of the rest.
    """
    offsets, shares = _offsets(points, fitted.centre, fitted.reach)
    radii, outward = abs(offsets) + sags, offsets / abs(offsets)
    extremes = radii < radii.min() + _NEARLY_TRUE, radii > radii[:vertices].max() - _NEARLY_TRUE
    if not fitted.reach and all(abs(outward[chosen].mean()) < 0.2 for chosen in extremes):
        return fitted.centre, fitted.reach  # a taper or a polygon strays alike all round

    # The unknowns: the centre's move, the reach's, the radius, the wobble, and the radius's departure.
    moves = np.array(
        [outward.real, outward.imag, shares * outward.real, shares * outward.imag, np.ones(len(points))]
    ).T
    usual = float(np.median(radii[:vertices]))
    rows = np.block(
        [
            [moves, np.tile((-1, 0), (len(points), 1))],
            [-moves[:vertices], np.tile((-1, 0), (vertices, 1))],
            [np.array([[0, 0, 0, 0, 1, 0, -1], [0, 0, 0, 0, -1, 0, -1]])],
        ]
    )
    most = np.concatenate([radii, -radii[:vertices], (usual, -usual)])
    bounds = [(-1, 1)] * 2 + [(-1, 1) if fitted.reach else (0, 0)] * 2 + [(0, None)] * 3
    x, y, u, v, *_ = linprog([0, 0, 0, 0, 0, 1, 0.05], rows, most, bounds=bounds).x
    return fitted.centre + complex(x, y), fitted.reach + complex(u, v)


def _offsets(points: Points, centre: complex, reach: complex) -> tuple[Points, Floats]:
    shares = np.clip(((points - centre) / reach).real, -1, 1) if reach else np.zeros(points.shape)
    return points - centre - shares * reach, shares


def _circle(points: Points) -> complex:
    """The centre, by least squares."""
    mean = complex(points.mean())
    arms = points - mean
    squares = arms.real**2 + arms.imag**2
    size, skew, pull = float(squares.sum()), complex(arms @ arms), complex(arms @ squares)
    spread = size**2 - abs(skew) ** 2
    return mean + (size * pull - skew * pull.conjugate()) / spread if spread > 1e-12 * size**2 else mean


def _slot(points: Points) -> tuple[complex, complex]:
    """Gauss-Newton steps from the two points furthest apart."""
    one = points[abs(points - points.mean()).argmax()]
    other = points[abs(points - one).argmax()]
    half = (other - one) / 2
    radius = np.ptp((points / half).imag) * abs(half) / 2
    centre, reach = complex(one + half), complex(half * max(1 - radius / abs(half), 0.01))
    last = np.inf
    for _ in range(12):
        offsets, shares = _offsets(points, centre, reach)
        errors = abs(offsets) - radius
        if abs(1 - (misfit := errors @ errors) / last) < 1e-4:  # as near as it will come
            break
        last = misfit or np.inf
        outward = offsets / np.maximum(abs(offsets), 1e-12)
        slopes = [
            outward.real,
            outward.imag,
            shares * outward.real,
            shares * outward.imag,
            np.ones(len(points)),
        ]
        step = np.linalg.lstsq(np.array(slopes).T, errors)[0]
        centre, reach, radius = centre + complex(*step[:2]), reach + complex(*step[2:4]), radius + step[4]
        if abs(step).max() < 1e-8:
            break
    return centre, reach
