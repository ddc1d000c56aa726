"""This module finds the round stock that a solid was cut from, whether its skin is curved or faceted.

A solid that is not round still gets an axis and radii. The checks then find how far it is from them.
"""

from dataclasses import dataclass

import numpy as np

from steelenv.verifier.barrel.skin import across, facing, surface_points
from steelenv.verifier.geometry.arrays import Floats, cross, frame_about
from steelenv.verifier.geometry.mesh import SAG, Mesh

_TRIED_TRIANGLES = 32
"""So many triangles are paired to guess the axis. They are drawn by area, so that most are of the skin."""
_PAIR_STRIDES = (3, 7)
"""Each is paired with those this many places on, which are seldom in the same facet."""
_UPRIGHT = 0.05
"""A triangle whose normal has much more than this along the axis has no say in finding it."""
_FIT_STEPS = 12
_FINEST_SCALE = 1e-4
"""Residuals of under this many millimetres are all taken at full weight."""
_LEAST_BORE_SHARE = 0.02
"""A solid has a bore if at least this share of its skin faces the axis."""
_MOST_BULGE = 1.2
"""A corner of a bore's triangle is within this factor of its middle's radius, even in a hexagon."""
_CENTROID = np.full((1, 3), 1 / 3)


@dataclass(frozen=True)
class RoundStock:
    """A RoundStock is a solid laid on the X axis, at some turn, with the radii that most of its skin has."""

    rotation: Floats
    shift: Floats
    mesh: Mesh
    """The solid's mesh after that rotation and shift."""
    outer: float
    inner: float
    """It is 0 if there is no bore."""
    play: float
    """A faceted skin strays this far from its radius. It is 0 for a true cylinder."""
    ends: tuple[float, float]


def find_stock(mesh: Mesh) -> RoundStock:
    """Return the stock of a solid in any pose."""
    rotation = frame_about(_rough_axis(mesh))[[2, 0, 1]]
    shift = -rotation @ mesh.points.mean(axis=0)
    centre = _rough_centre(mesh.moved(rotation, shift))
    shift = shift - (0, centre.real, centre.imag)
    rotation, shift, corner_radius = _fitted_cylinder(mesh, rotation, shift)

    laid = mesh.moved(rotation, shift)
    faces = facing(laid)
    radii = abs(across(surface_points(laid, np.arange(len(faces)), _CENTROID)))[:, 0]
    is_outer = faces > 0 if (faces > 0).any() else np.ones(len(faces), bool)
    outer = _median(radii[is_outer], laid.areas[is_outer])
    # The side of a slot in a rod faces the axis too, but its corners are much further out than its middle.
    is_inner = (faces < 0) & (abs(across(laid.corners)).max(axis=1) < _MOST_BULGE * radii)
    has_bore = laid.areas[is_inner].sum() > _LEAST_BORE_SHARE * laid.areas[faces != 0].sum()
    inner = _median(radii[is_inner], laid.areas[is_inner]) if has_bore else 0.0
    return RoundStock(
        rotation=rotation,
        shift=shift,
        mesh=laid,
        outer=outer,
        inner=inner if inner < outer else 0.0,
        play=abs(corner_radius - outer),
        ends=(-_furthest(laid, -1, outer), _furthest(laid, 1, outer)),
    )


def _rough_axis(mesh: Mesh) -> Floats:
    """Return the direction that most area stands along, while it faces all round."""
    shares = (np.arange(_TRIED_TRIANGLES) + 0.5) / _TRIED_TRIANGLES
    tried = mesh.normals[np.searchsorted(mesh.areas.cumsum(), shares * mesh.areas.sum())]
    guesses = np.concatenate([cross(tried, np.roll(tried, stride, axis=0)) for stride in _PAIR_STRIDES])
    lengths = np.linalg.norm(guesses, axis=1)
    is_clear = lengths > _UPRIGHT
    squares = (mesh.normals[:, :, None] * mesh.normals[:, None]).reshape(-1, 9)
    _, principal = np.linalg.eigh((mesh.areas @ squares).reshape(3, 3))
    axes = np.concatenate([principal.T, guesses[is_clear] / lengths[is_clear, None]])
    for _ in range(3):
        weights = mesh.areas * np.exp(-((axes @ mesh.normals.T / _UPRIGHT) ** 2))
        spreads, directions = np.linalg.eigh((weights @ squares).reshape(-1, 3, 3))
        # Parallel flat faces stand along many axes, but spread their normals in one direction only.
        axes = directions[[spreads[:, 1].argmax()], :, 0]
    return np.asarray(axes[0])


def _rough_centre(mesh: Mesh) -> complex:
    """Return the point that most upright triangles face, or face away from."""
    areas = mesh.areas * np.exp(-((mesh.normals[:, 0] / _UPRIGHT) ** 2))
    tangents = np.column_stack([-mesh.normals[:, 2], mesh.normals[:, 1]])
    offsets = (tangents * mesh.centroids[:, 1:]).sum(axis=1)
    centre = _weighted_fit(tangents, offsets, areas)
    for _ in range(4):
        centre = _weighted_fit(tangents, offsets, _robust(areas, tangents @ centre - offsets))
    return complex(*centre)


def _fitted_cylinder(mesh: Mesh, rotation: Floats, shift: Floats) -> tuple[Floats, Floats, float]:
    """Return the pose and the radius of the cylinder through most corners of the outer skin."""
    laid = mesh.moved(rotation, shift)
    is_outer = (facing(laid) > 0) & (abs(laid.normals[:, 0]) < 2 * _UPRIGHT)
    by_point = np.bincount(mesh.triangles[is_outer].ravel(), mesh.areas[is_outer].repeat(3), len(mesh.points))
    points, areas = mesh.points[by_point > 0], by_point[by_point > 0].astype(float)
    if not len(points):
        return rotation, shift, 0.0
    for _ in range(_FIT_STEPS):
        moved = points @ rotation.T + shift
        xs, radii, outward = moved[:, 0], abs(across(moved)), np.exp(1j * np.angle(across(moved)))
        radius = _median(radii, areas)
        terms = np.column_stack(
            [outward.real, outward.imag, xs * outward.real, xs * outward.imag, xs * 0 + 1]
        )
        y, z, y_slope, z_slope, _ = _weighted_fit(terms, radii - radius, _robust(areas, radii - radius))
        step = _tilt(np.array([1, y_slope, z_slope]))
        rotation, shift = step @ rotation, step @ (shift - (0, y, z))
        if np.hypot(y + y_slope * xs, z + z_slope * xs).max() < 1e-8:
            break
    return rotation, shift, radius


def _tilt(axis: Floats) -> Floats:
    """Return the rotation that takes a direction near +x to +x."""
    x = axis / np.linalg.norm(axis)
    z = cross(x, np.array([0.0, 1, 0]))
    z /= np.linalg.norm(z)
    return np.array([x, cross(z, x), z])


def _furthest(mesh: Mesh, outward: int, radius: float) -> float:
    """Return how far the solid reaches along the axis. A mitre's tip lies between the mesh's points."""
    reaches = outward * mesh.points[:, 0]
    furthest = float(reaches.max())
    at_tip = (mesh.triangles == reaches.argmax()).any(axis=1)
    is_end = at_tip & ~mesh.curved & (outward * mesh.normals[:, 0] > _UPRIGHT / 5)
    if not is_end.any() or not mesh.curved[at_tip].any():
        return furthest
    triangle = np.flatnonzero(is_end)[0]
    normal = mesh.normals[triangle] / abs(mesh.normals[triangle, 0])
    slope = float(abs(across(normal)))
    tip = float(normal @ mesh.centroids[triangle] + slope * radius)
    return tip if 0 < tip - furthest <= SAG * slope else furthest


def _median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    totals = weights[order].cumsum()
    return float(values[order[np.searchsorted(totals, totals[-1] / 2)]])


def _robust(weights: Floats, residuals: Floats) -> Floats:
    """Return weights that all but ignore what is much further off than most is, by Cauchy's function."""
    scale = max(2 * _median(abs(residuals), weights), _FINEST_SCALE)
    return np.asarray(weights / (1 + (residuals / scale) ** 2))


def _weighted_fit(terms: Floats, values: Floats, weights: Floats) -> Floats:
    roots = np.sqrt(weights)
    return np.asarray(np.linalg.lstsq(terms * roots[:, None], values * roots)[0])
