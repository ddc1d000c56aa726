"""This module finds the skin of a mesh whose axis is the X axis, and where that skin truly lies."""

import numpy as np

from steelenv.verifier.geometry.arrays import Floats, Indices, Mask, Points
from steelenv.verifier.geometry.mesh import Mesh

_RADIAL = 0.7
"""The cosine, about 45 degrees, within which a triangle of the skin faces straight out or straight in."""
_LEAST_CHORD_SHARE = 0.9
"""A triangle whose middle is nearer the axis than this share of its corners' radius follows no skin."""


def across(points: Floats) -> Points:
    """Return points or vectors as y + zj."""
    return points[..., 1] + 1j * points[..., 2]


def facing(mesh: Mesh) -> Indices:
    """Return 1 for each triangle that faces away from the axis, -1 for one that faces it, and otherwise 0."""
    outward = np.exp(1j * np.angle(across(mesh.centroids)))
    cosines = (across(mesh.normals) * outward.conjugate()).real
    return np.where(abs(cosines) > _RADIAL, np.sign(cosines), 0).astype(np.intp)


def follows_the_curve(mesh: Mesh) -> Mask:
    """Return which triangles are chords of a curved skin, which bulges between their corners."""
    is_narrow = abs(across(mesh.centroids)) > _LEAST_CHORD_SHARE * abs(across(mesh.corners)).mean(axis=1)
    return np.asarray(mesh.curved & is_narrow & (facing(mesh) != 0))


def surface_points(mesh: Mesh, chosen: Mask | Indices, weights: Floats) -> Floats:
    """Return a point of each chosen triangle for each row of weights, lifted from its chord to a curved skin.

    The kernel's long triangles round a hole sag by more than the mesh's usual slack.
    """
    corners = mesh.corners[chosen]
    points = weights @ corners
    radii = abs(across(corners)) @ weights.T
    lift = radii / np.maximum(abs(across(points)), 1e-9)
    points[..., 1:] *= np.where(follows_the_curve(mesh)[chosen, None], lift, 1)[..., None]
    return np.asarray(points)
