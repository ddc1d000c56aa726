"""The `thickness` check of a round piece measures a pipe's wall, or a rod's diameter."""

import math

import numpy as np
import shapely

from steelenv.steel.tiers import Limits
from steelenv.verifier.barrel.key import RoundKey
from steelenv.verifier.barrel.skin import across, facing, follows_the_curve, surface_points
from steelenv.verifier.barrel.stock import RoundStock
from steelenv.verifier.geometry.arrays import Floats, Indices, Mask, dot
from steelenv.verifier.geometry.mesh import Mesh
from steelenv.verifier.results import Measurement

_WEIGHTS = np.concatenate([np.full((1, 3), 1 / 3), 0.001 + 0.997 * np.eye(3), 0.499 - 0.497 * np.eye(3)])
"""A triangle is sampled at its centroid, and just inside its corners and the middles of its sides."""
_RAYS_ROUND_AN_END = 36
_JUST_CLEAR = 1.01
"""The rays at each end are this many outline limits from it."""
_MOST_RAYS = 4000
"""Only so many of the samples that are furthest off are followed through the wall, to bound the time."""


def check_thickness(key: RoundKey, stock: RoundStock, limits: Limits) -> Measurement:
    """Compare the thickness that most of the solid has."""
    found, wanted = _thicknesses(key, stock)
    where = f"{'diameter' if key.is_rod else 'wall'}, {found:.2f} for {wanted:.2f}"
    return Measurement("thickness", abs(found - wanted), limits.thickness, where=where)


def check_patches(
    key: RoundKey, stock: RoundStock, mesh: Mesh, free: Mask, limits: Limits
) -> list[Measurement]:
    """Return the worst patch of a placed mesh, if it has any that could be past the limit."""
    usual, wanted = _thicknesses(key, stock)
    faces = facing(mesh) * free
    skin = np.flatnonzero(faces > 0 if key.is_rod else faces)
    points = surface_points(mesh, skin, _WEIGHTS)
    rises = abs(across(points)) - np.where(faces[skin] > 0, stock.outer, stock.inner)[:, None]
    # A patch that is past the limit has one of its two surfaces off by half of what the limit leaves.
    is_suspect = abs(rises) > max(limits.thickness - abs(usual - wanted), 0) / 2
    if not is_suspect.any():
        return []
    points, rises = points[is_suspect], rises[is_suspect]
    if key.is_rod:
        thicknesses = usual + np.sign(rises) * np.maximum(abs(rises) - stock.play, 0)
        is_clear = key.past_cuts(points) < -limits.outline
    else:
        points = np.concatenate([points[abs(rises).argsort()[-_MOST_RAYS:]], _near_the_ends(key, limits)])
        outer, inner = (_radii_under(points, mesh, np.flatnonzero(faces == side), side) for side in (1, -1))
        thicknesses = outer - inner
        is_clear = np.isfinite(thicknesses)
        for radius in (stock.inner, stock.outer):
            is_clear &= key.past_cuts(_at_radius(points, radius)) < -limits.outline
    if not is_clear.any():
        return []
    points, thicknesses = points[is_clear], thicknesses[is_clear]
    errors = np.maximum(abs(thicknesses - usual), abs(thicknesses - wanted))
    at = points[errors.argmax()].tolist()
    where = f"{key.noun}, a patch {thicknesses[errors.argmax()]:.2f} thick for {wanted:.2f}, {key.place(at)}"
    return [Measurement("thickness", errors.max(), limits.thickness, where=where, at=at)]


def _thicknesses(key: RoundKey, stock: RoundStock) -> tuple[float, float]:
    """Return the solid's usual thickness, and the key's."""
    if key.is_rod:
        return 2 * stock.outer, key.section.depth
    return stock.outer - stock.inner, key.section.web_thickness


def _near_the_ends(key: RoundKey, limits: Limits) -> Floats:
    """Return a ring of points just clear of each end. A wall that tapers has no other sample near there."""
    places = key.radius * np.exp(1j * np.linspace(0, math.tau, _RAYS_ROUND_AN_END, endpoint=False) + 0.01j)
    rows = []
    for sawn in key.barrel.ends:
        setback = _JUST_CLEAR * limits.outline * math.hypot(1, abs(sawn.slope))
        setback += abs(sawn.slope) * key.section.web_thickness
        rows += [
            (sawn.x_at(place, key.radius) - sawn.end * setback, place.real, place.imag) for place in places
        ]
    return np.array(rows)


def _at_radius(points: Floats, radius: float) -> Floats:
    places = radius * np.exp(1j * np.angle(across(points)))
    return np.column_stack([points[:, 0], places.real, places.imag])


def _radii_under(points: Floats, mesh: Mesh, triangles: Indices, side: int) -> Floats:
    """Return where the ray from the axis through each point last meets the triangles, going that way.

    It is infinite where the ray meets none.
    """
    places = across(mesh.corners[triangles])
    turns = np.angle(places[:, :1]) + np.angle(places / places[:, :1])
    corners = mesh.corners[triangles, :, 0] + 1j * turns
    tree = shapely.STRtree(
        shapely.box(corners.real.min(axis=1), turns.min(axis=1), corners.real.max(axis=1), turns.max(axis=1))
    )
    # A triangle may run on past half a turn either way, so each ray is tried a lap before and after too.
    rays = (points[:, 0] + 1j * (np.angle(across(points)) + math.tau * np.array([[-1], [0], [1]]))).ravel()
    ray_rows, rows = tree.query(shapely.points(rays.real, rays.imag))
    arms = corners[rows] - rays[ray_rows, None]
    weights = (arms[:, [1, 2, 0]].conjugate() * arms[:, [2, 0, 1]]).imag
    is_hit = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & weights.any(axis=1)
    weights, rows, ray_rows = weights[is_hit], rows[is_hit], ray_rows[is_hit] % len(points)

    on_curve = dot(weights, abs(places[rows])) / weights.sum(axis=1)
    hit = triangles[rows]
    on_axis, unit = _at_radius(points, 0)[ray_rows], _at_radius(points * (0, 1, 1), 1)[ray_rows]
    on_plane = dot(mesh.normals[hit], mesh.centroids[hit] - on_axis) / dot(mesh.normals[hit], unit)
    radii = np.full(len(points), -np.inf)
    np.maximum.at(radii, ray_rows, side * np.where(follows_the_curve(mesh)[hit], on_curve, on_plane))
    return np.asarray(side * radii)
